"""Reads a model file, whatever its format, as one triangle mesh."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tangency.formats.gltf.meshes import read_gltf_mesh
from tangency.formats.obj import read_obj
from tangency.formats.stl import read_stl
from tangency.geometry.mesh import TriangleMesh
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST

_READERS: dict[str, Callable[[Path], TriangleMesh]] = {
    ".glb": read_gltf_mesh,
    ".gltf": read_gltf_mesh,
    ".obj": read_obj,
    ".stl": read_stl,
}
MESH_SUFFIXES = tuple(_READERS)


def read_mesh(path: Path) -> TriangleMesh:
    """Every triangle in the file, and only the vertices that they use. Raises SceneError."""
    try:
        reader = _READERS.get(path.suffix.lower())
        if reader is None:
            raise SceneError(f"a mesh file's name must end in one of {', '.join(_READERS)}")
        with np.errstate(all="ignore"):  # Bad numbers are refused below, in one place.
            mesh = reader(path)
        return _checked(mesh)
    except SceneError as error:
        raise error.in_file(path) from None


def _checked(mesh: TriangleMesh) -> TriangleMesh:
    if not len(mesh.triangles):
        raise SceneError("the file has no triangles")
    used = np.zeros(len(mesh.vertices), dtype=bool)
    used[mesh.triangles] = True
    vertices = mesh.vertices[used]
    if not (np.abs(vertices) <= LARGEST).all():
        raise SceneError(f"a vertex is not a number, or is more than {LARGEST:g} from the origin")
    colors = None if mesh.colors is None else np.clip(np.nan_to_num(mesh.colors), 0, 1)
    return TriangleMesh(vertices, (np.cumsum(used) - 1)[mesh.triangles], colors)
