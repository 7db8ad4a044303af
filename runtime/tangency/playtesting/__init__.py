"""Explores a level with its own user, and reports what is wrong with it."""
