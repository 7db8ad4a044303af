"""The Assets panel: the project's scenes, prefabs and models."""
