"""Core glTF 2.0: the container, its nodes and its meshes. Physics and scenes are in `gltf`."""
