"""Reads a model file, whatever its format, as triangles that collide or as they are drawn."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.meshes import read_gltf_mesh
from tangency.formats.gltf_core.render_meshes import read_gltf_render_mesh
from tangency.formats.images import ImageFiles
from tangency.formats.model_file import ModelFile
from tangency.formats.obj import read_obj
from tangency.formats.render_mesh import RenderMesh
from tangency.formats.stl import read_stl
from tangency.geometry.mesh import TriangleMesh
from tangency.scene.errors import SceneError, as_scene_error
from tangency.scene.fields import LARGEST
from tangency.scene.paths import folder_of, real_path

GLTF_SUFFIXES = (".glb", ".gltf")
MESH_SUFFIXES = (*GLTF_SUFFIXES, ".obj", ".stl")
_WITH_FRAGMENT = re.compile(
    r"(.*\.(?:glb|gltf|obj|stl))#((?:mesh|node|object)=[^/\\]*)", re.IGNORECASE | re.DOTALL
)


def split_reference(reference: str) -> tuple[str, str]:
    """The file, and the fragment after a #, such as "mesh=Floor". That may be empty."""
    found = _WITH_FRAGMENT.fullmatch(reference)
    return (found[1], found[2]) if found else (reference, "")


def open_model(path: Path) -> GltfFile | ModelFile:
    suffix = _suffix(path)
    if suffix in GLTF_SUFFIXES:
        return GltfFile(path)
    with np.errstate(all="ignore"):
        return read_obj(path) if suffix == ".obj" else read_stl(path)


def read_mesh(
    path: Path, fragment: str = "", opener: Callable[[Path], GltfFile | ModelFile] = open_model
) -> TriangleMesh:
    """Every triangle, and only the vertices that they use. Raises SceneError."""
    try:
        file = opener(path)
        if isinstance(file, GltfFile):
            with np.errstate(all="ignore"):  # Bad numbers are refused below, in one place.
                mesh = read_gltf_mesh(file, fragment)
        else:
            mesh = file.object_mesh(_object_name(fragment)) if fragment else file.mesh
        return _checked(mesh, fragment)
    except (SceneError, MemoryError) as error:
        raise as_scene_error(error).in_file(path) from None


def read_render_mesh(file: GltfFile | ModelFile, fragment: str, images: ImageFiles) -> RenderMesh:
    """Call `read_mesh` first, which refuses bad geometry. Bad art goes into the file's notes."""
    with np.errstate(all="ignore"):
        if isinstance(file, GltfFile):
            return read_gltf_render_mesh(file, fragment, images)
        return file.render_mesh(_object_name(fragment) if fragment else None, images)


def _object_name(fragment: str) -> str:
    return unquote(fragment.partition("=")[2])


def files_of_model(path: Path) -> list[Path]:
    """The model, then the buffers, images and material files that it names."""
    named = open_model(path).dependencies
    # A model that is a link may have its dependencies beside its target.
    is_at_target = named and all(each.is_relative_to(folder_of(path)) for each in named)
    return [real_path(path) if is_at_target else path, *named]


def _suffix(path: Path) -> str:
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise SceneError(f"a mesh file's name must end in one of {', '.join(MESH_SUFFIXES)}")
    return path.suffix.lower()


def _checked(mesh: TriangleMesh, fragment: str) -> TriangleMesh:
    if not len(mesh.triangles):
        raise SceneError(f"{fragment or 'the file'} has no triangles")
    used = np.zeros(len(mesh.vertices), dtype=bool)
    used[mesh.triangles] = True
    vertices = mesh.vertices[used]
    if not (np.abs(vertices) <= LARGEST).all():
        cause = f"a vertex is not a number, or is more than {LARGEST:g} from the origin"
        raise SceneError(cause, fragment)
    return TriangleMesh(vertices, (np.cumsum(used) - 1)[mesh.triangles])
