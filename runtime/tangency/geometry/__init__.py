"""Transforms, meshes, solids, distances and the spatial index. Knows nothing of scenes."""
