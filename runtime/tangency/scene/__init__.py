"""The typed document: its declarations, edits, validation, reading and writing."""
