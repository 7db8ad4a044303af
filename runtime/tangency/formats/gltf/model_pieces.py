"""A model that is several meshes in its own file goes out as a node for each.

Joined, they would lose their names and origins, and Blender would merge those of one material.
"""

from typing import NamedTuple

import numpy as np

from tangency.formats.gltf.mesh_fit import is_invertible
from tangency.formats.gltf.poses_out import Pose, rounded_pose
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.meshes import has_surface, mesh_fragment, meshes_named
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.transforms import compose

_MOST_PIECES = 100
"""Each is a node wherever the model is placed."""


class Piece(NamedTuple):
    name: str
    source: str
    pose: Pose


def pieces_of(source: str, library: MeshLibrary) -> list[Piece]:
    """For a model that can be read. Empty if it is one mesh, or must be written as one."""
    name, fragment = split_reference(source)
    file = library.file_of(source)
    if not isinstance(file, GltfFile):
        return []
    placed = [each for each in meshes_named(file, fragment) if has_surface(file.document, each[0])]
    if not 1 < len(placed) <= _MOST_PIECES:
        return []
    pieces = []
    for index, matrix in placed:
        if not is_invertible(matrix):
            return []
        pose = rounded_pose(matrix)
        if not np.allclose(compose(*pose), matrix, rtol=0, atol=1e-6 * max(map(abs, pose.scale))):
            return []  # A node cannot shear.
        label = file.document.meshes[index].name or f"mesh {index}"
        pieces.append(Piece(label, f"{name}#{mesh_fragment(file, index)}", pose))
    return pieces
