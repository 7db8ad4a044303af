"""glTF meshes as triangles with their base colours."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

import numpy as np

from tangency.formats.colors import linear_to_srgb
from tangency.formats.gltf_core.accessors import read_floats, read_indices
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.nodes import walk
from tangency.formats.gltf_core.schema import Document, Material, Primitive, entry, typed
from tangency.formats.gltf_core.textures import texture_colors
from tangency.formats.limits import MAX_TRIANGLES, MAX_VERTICES
from tangency.formats.mesh_ops import joined
from tangency.formats.model_file import quoted_fragment
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.scene.errors import SceneError, unknown
from tangency.scene.fields import LARGEST
from tangency.scene.limits import check_limit

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_INSTANCING = "EXT_mesh_gpu_instancing"


def read_gltf_mesh(file: GltfFile, fragment: str = "") -> TriangleMesh:
    placed = meshes_named(file, fragment)
    meshes = {index: read_one_mesh(file, index) for index in dict(placed)}
    return joined([meshes[index].transformed(at[:3, :3], at[:3, 3]) for index, at in placed])


def meshes_named(file: GltfFile, fragment: str) -> list[tuple[int, Floats]]:
    """Each mesh's index and matrix. A `fragment` is "mesh=NAME", "mesh=INDEX" or "node=INDEX".

    With none, it is all that the default scene shows, or else every mesh as it is stored.
    """
    document = file.document
    kind, _, name = fragment.lower().partition("=")
    if kind == "mesh":
        placed = [(_fragment_index(fragment, file.named_meshes), np.eye(4))]
    elif name:
        placed = _placed_meshes(document, _fragment_index(fragment, {}))
    else:
        placed = _placed_meshes(document) or [(i, np.eye(4)) for i in range(len(document.meshes))]
    check_size(document, [index for index, _ in placed])
    return placed


def mesh_fragment(file: GltfFile, index: int) -> str:
    """How a path names one mesh. A name outlasts a new export of the file; an index may not."""
    name = entry(file.document.meshes, index, "meshes").name
    if not name or name.isdigit() or name not in file.named_meshes or not name.isprintable():
        return f"mesh={index}"
    return f"mesh={quoted_fragment(name)}"


def _fragment_index(fragment: str, named: Mapping[str, int]) -> int:
    kind, _, name = fragment.partition("=")
    if re.fullmatch("[0-9]{1,10}", name):
        return int(name)
    if unquote(name) not in named:
        raise unknown(kind, unquote(name), named)
    return named[unquote(name)]


def _placed_meshes(document: Document, top: int | None = None) -> list[tuple[int, Floats]]:
    placed = []
    for number, node, _, matrix in walk(document, top):
        if _INSTANCING in node.extensions:
            raise SceneError(f"{_INSTANCING} is not supported", f"nodes[{number}]")
        if node.mesh is not None:
            # A skinned mesh is placed by its joints, so its node's transform does not count.
            placed.append((node.mesh, matrix if node.skin is None else np.eye(4)))
    return placed


def check_size(document: Document, meshes: Sequence[int]) -> None:
    """Refuses, from the counts alone, meshes that would be too large with all their repeats."""
    sizes = {index: _claimed_size(document, index) for index in dict.fromkeys(meshes)}
    check_limit(sum(sizes[index][0] for index in meshes), MAX_TRIANGLES, "triangles")
    check_limit(sum(sizes[index][1] for index in meshes), MAX_VERTICES, "vertices")


def _claimed_size(document: Document, mesh: int) -> tuple[int, int]:
    triangles = vertices = 0
    for primitive in surfaces_of(document, mesh):
        corners = points = entry(document.accessors, primitive.attributes["POSITION"], "accessors")
        if primitive.indices is not None:
            corners = entry(document.accessors, primitive.indices, "accessors")
        triangles += corners.count // 3 if primitive.mode == _TRIANGLES else corners.count
        vertices += points.count
    return triangles, vertices


def is_surface(primitive: Primitive) -> bool:
    return primitive.mode >= _TRIANGLES and "POSITION" in primitive.attributes


def has_surface(document: Document, mesh: int) -> bool:
    return _claimed_size(document, mesh)[0] > 0


def surfaces_of(document: Document, mesh: int) -> list[Primitive]:
    """A mesh's primitives, less its points and lines."""
    return list(filter(is_surface, entry(document.meshes, mesh, "meshes").primitives))


def read_points(file: GltfFile, index: int) -> Floats:
    """A mesh's vertices, even if it has no triangles."""
    primitives = entry(file.document.meshes, index, "meshes").primitives
    used = {each.attributes["POSITION"] for each in primitives if "POSITION" in each.attributes}
    counts = (entry(file.document.accessors, each, "accessors").count for each in used)
    check_limit(sum(counts), MAX_VERTICES, "vertices")
    points = np.concatenate([np.zeros((0, 3)), *(read_floats(file, each, "VEC3") for each in used)])
    if not len(points) or not (np.abs(points) <= LARGEST).all():
        raise SceneError("it has no vertices, or one that is not a number", f"meshes[{index}]")
    return points


def read_one_mesh(file: GltfFile, index: int) -> TriangleMesh:
    """One entry of `meshes`, in its own space. Call `check_size` first."""
    surfaces = surfaces_of(file.document, index)
    try:
        return joined([read_primitive(file, primitive) for primitive in surfaces])
    except SceneError as error:
        raise error.under(f"meshes[{index}]") from None


def read_primitive(file: GltfFile, primitive: Primitive) -> TriangleMesh:
    vertices = read_floats(file, primitive.attributes["POSITION"], "VEC3")
    if primitive.indices is None:
        corners = np.arange(len(vertices))
    else:
        corners = read_indices(file, primitive.indices, len(vertices))
    triangles = _triangles(corners, primitive.mode)
    return TriangleMesh(vertices, triangles, _colors(file, primitive, triangles, len(vertices)))


def _triangles(corners: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(corners) - 2, 0))
    if mode == _FAN:
        return corners[np.column_stack([first + 1, first + 2, first * 0])]
    odd = first % 2
    strip = corners[np.column_stack([first, first + 1 + odd, first + 2 - odd])]
    # Strips are joined by triangles that repeat a corner.
    return np.compress((strip != np.roll(strip, 1, axis=1)).all(axis=1), strip, axis=0)


def _colors(file: GltfFile, primitive: Primitive, triangles: Ints, count: int) -> Floats | None:
    layers = []
    if primitive.material is not None:
        material = typed(entry(file.document.materials, primitive.material, "materials"), Material)
        pbr = material.pbr_metallic_roughness
        factor, use = pbr.base_color_factor, pbr.base_color_texture
        textured = texture_colors(file, use, primitive, triangles) if use else None
        if textured is not None:
            layers.append(textured)
        # White under a texture that is missing says nothing of the colour.
        if not use or factor[:3] != (1, 1, 1):
            layers.append(np.tile(floats(factor[:3]), (len(triangles), 1)))
    if "COLOR_0" in primitive.attributes:
        vertex_colors = read_floats(file, primitive.attributes["COLOR_0"], "VEC3", "VEC4")
        if len(vertex_colors) != count:
            raise SceneError(f"there are {len(vertex_colors)} colours for {count} vertices")
        layers.append(vertex_colors[triangles, :3].mean(axis=1))
    return linear_to_srgb(np.prod(layers, axis=0)) if layers else None
