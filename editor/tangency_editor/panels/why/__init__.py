"""The panel that says why two things do or do not interact."""
