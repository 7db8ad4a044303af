"""Shapes, distances, casts, rays and trees. It is compiled, and knows nothing of scenes."""
