"""glTF meshes as triangles with their base colours."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tangency.formats.colors import UNPAINTED, screen_colors
from tangency.formats.gltf.accessors import read_floats, read_indices
from tangency.formats.gltf.container import GltfFile
from tangency.formats.gltf.nodes import walk
from tangency.formats.gltf.schema import Document, Primitive, entry
from tangency.formats.limits import MAX_TRIANGLES, MAX_VERTICES, check_limit
from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.scene.errors import SceneError

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_INSTANCING = "EXT_mesh_gpu_instancing"


def read_gltf_mesh(path: Path) -> TriangleMesh:
    """All that the default scene shows. If it shows nothing, every mesh as it is stored."""
    file = GltfFile(path)
    placed = _placed_meshes(file.document) or [
        (index, np.eye(4)) for index in range(len(file.document.meshes))
    ]
    check_size(file.document, [index for index, _ in placed])
    meshes = {index: read_one_mesh(file, index) for index in dict(placed)}
    return joined([meshes[index].transformed(at[:3, :3], at[:3, 3]) for index, at in placed])


def _placed_meshes(document: Document) -> list[tuple[int, Floats]]:
    placed = []
    for number, node, _, matrix in walk(document):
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
    for primitive in _surfaces(document, mesh):
        corners = points = entry(document.accessors, primitive.attributes["POSITION"], "accessors")
        if primitive.indices is not None:
            corners = entry(document.accessors, primitive.indices, "accessors")
        triangles += corners.count // 3 if primitive.mode == _TRIANGLES else corners.count
        vertices += points.count
    return triangles, vertices


def _surfaces(document: Document, mesh: int) -> list[Primitive]:
    """A mesh's primitives, less its points and lines."""
    primitives = entry(document.meshes, mesh, "meshes").primitives
    return [
        each for each in primitives if each.mode >= _TRIANGLES and "POSITION" in each.attributes
    ]


def read_one_mesh(file: GltfFile, index: int) -> TriangleMesh:
    """One entry of `meshes`, in its own space. Call `check_size` first."""
    surfaces = _surfaces(file.document, index)
    try:
        return joined([_read_primitive(file, primitive) for primitive in surfaces])
    except SceneError as error:
        raise error.under(f"meshes[{index}]") from None


def _read_primitive(file: GltfFile, primitive: Primitive) -> TriangleMesh:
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
    if primitive.material is None and "COLOR_0" not in primitive.attributes:
        return None
    light = np.ones((len(triangles), 3))
    if primitive.material is not None:
        material = entry(file.document.materials, primitive.material, "materials")
        light *= material.pbr_metallic_roughness.base_color_factor[:3]
    if "COLOR_0" in primitive.attributes:
        painted = read_floats(file, primitive.attributes["COLOR_0"], "VEC3", "VEC4")
        if len(painted) != count:
            raise SceneError(f"there are {len(painted)} colours for {count} vertices")
        light *= painted[triangles, :3].mean(axis=1)
    return screen_colors(light)


def joined(parts: Sequence[TriangleMesh]) -> TriangleMesh:
    if not parts:
        return triangle_mesh([], [])
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    triangles = [part.triangles + start for part, start in zip(parts, starts, strict=True)]
    colors = None
    if any(part.colors is not None for part in parts):
        colors = np.concatenate([_painted(part) for part in parts])
    vertices = np.concatenate([part.vertices for part in parts])
    return TriangleMesh(vertices, np.concatenate(triangles), colors)


def _painted(part: TriangleMesh) -> Floats:
    return (
        np.tile(floats(UNPAINTED), (len(part.triangles), 1)) if part.colors is None else part.colors
    )
