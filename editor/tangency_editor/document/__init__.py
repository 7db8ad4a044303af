"""The open scene, with its selection, history and autosave."""
