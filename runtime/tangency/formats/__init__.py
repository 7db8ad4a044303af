"""Meshes and scenes in other programs' formats."""
