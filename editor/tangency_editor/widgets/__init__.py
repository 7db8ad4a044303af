"""Qt building blocks and the editor's style. None of them knows about the open scene."""
