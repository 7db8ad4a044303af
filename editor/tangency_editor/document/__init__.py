"""The open scene, with its selection, history, running copy and autosave."""
