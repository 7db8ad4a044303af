"""The 3D view: camera, picking, tools and gizmos."""
