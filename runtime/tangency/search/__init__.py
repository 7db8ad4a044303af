"""Tries a character's moves against a recorded level, with no world around it."""
