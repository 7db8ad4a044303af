"""Reads a model file, whatever its format, as one triangle mesh."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tangency.formats.gltf.container import GltfFile
from tangency.formats.gltf.meshes import read_gltf_mesh
from tangency.formats.obj import material_files, read_obj
from tangency.formats.stl import read_stl
from tangency.geometry.mesh import TriangleMesh
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST

GLTF_SUFFIXES = (".glb", ".gltf")
MESH_SUFFIXES = (*GLTF_SUFFIXES, ".obj", ".stl")
_WITH_PART = re.compile(r"(.*\.gl(?:b|tf))#((?:mesh|node)=[^/\\]*)", re.IGNORECASE | re.DOTALL)


def split_reference(reference: str) -> tuple[str, str]:
    """The file, and the part of it after a #, such as "mesh=Floor". The part may be empty."""
    found = _WITH_PART.fullmatch(reference)
    return (found[1], found[2]) if found else (reference, "")


def read_mesh(
    path: Path, part: str = "", open_gltf: Callable[[Path], GltfFile] = GltfFile
) -> TriangleMesh:
    """Every triangle, and only the vertices that they use. Raises SceneError."""
    try:
        suffix = _suffix(path)
        with np.errstate(all="ignore"):  # Bad numbers are refused below, in one place.
            if suffix in GLTF_SUFFIXES:
                mesh = read_gltf_mesh(open_gltf(path), part)
            else:
                mesh = read_obj(path) if suffix == ".obj" else read_stl(path)
        return _checked(mesh, part)
    except SceneError as error:
        raise error.in_file(path) from None


def files_of_model(path: Path) -> list[Path]:
    """The model, then the buffers, pictures and material files that it names."""
    suffix, named = _suffix(path), []
    if suffix != ".stl":
        named = material_files(path) if suffix == ".obj" else GltfFile(path).companions
    return [path, *named]


def _suffix(path: Path) -> str:
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise SceneError(f"a mesh file's name must end in one of {', '.join(MESH_SUFFIXES)}")
    return path.suffix.lower()


def _checked(mesh: TriangleMesh, part: str) -> TriangleMesh:
    if not len(mesh.triangles):
        raise SceneError(f"{part or 'the file'} has no triangles")
    used = np.zeros(len(mesh.vertices), dtype=bool)
    used[mesh.triangles] = True
    vertices = mesh.vertices[used]
    if not (np.abs(vertices) <= LARGEST).all():
        cause = f"a vertex is not a number, or is more than {LARGEST:g} from the origin"
        raise SceneError(cause, part)
    colors = None if mesh.colors is None else np.clip(np.nan_to_num(mesh.colors), 0, 1)
    return TriangleMesh(vertices, (np.cumsum(used) - 1)[mesh.triangles], colors)
