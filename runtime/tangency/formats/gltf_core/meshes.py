"""glTF meshes as triangles, and which of them a path names."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

import numpy as np

from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.instances import check_instance_count, is_instanced, read_instances
from tangency.formats.gltf_core.nodes import local_matrix, walk
from tangency.formats.gltf_core.primitives import (
    TRIANGLES,
    claimed_size,
    read_attribute,
    read_primitive,
)
from tangency.formats.gltf_core.schema import Document, Node, Primitive, entry
from tangency.formats.limits import MAX_TRIANGLES, MAX_VERTICES
from tangency.formats.mesh_ops import joined
from tangency.formats.model_file import quoted_fragment
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats
from tangency.scene.errors import SceneError, unknown
from tangency.scene.fields import LARGEST
from tangency.scene.limits import check_limit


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
        placed = _placed_meshes(file, _fragment_index(fragment, {}))
    else:
        placed = _placed_meshes(file) or [(i, np.eye(4)) for i in range(len(document.meshes))]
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


def _placed_meshes(file: GltfFile, top: int | None = None) -> list[tuple[int, Floats]]:
    check_instance_count(file.document)
    placed = []
    for number, node, _, matrix in walk(file.document, top):
        if node.mesh is None:
            continue
        try:
            instances = read_instances(file, node) if is_instanced(node) else [Node()]
        except SceneError as error:
            raise error.under(f"nodes[{number}]") from None
        # A skinned mesh is placed by its joints, so its node's transform does not count.
        matrix = matrix if node.skin is None else np.eye(4)
        placed += [(node.mesh, matrix @ local_matrix(each)) for each in instances]
    return placed


def check_size(document: Document, meshes: Sequence[int]) -> None:
    """Refuses, from the counts alone, meshes that would be too large with all their repeats."""
    sizes = {index: _claimed_size(document, index) for index in dict.fromkeys(meshes)}
    check_limit(sum(sizes[index][0] for index in meshes), MAX_TRIANGLES, "triangles")
    check_limit(sum(sizes[index][1] for index in meshes), MAX_VERTICES, "vertices")


def _claimed_size(document: Document, mesh: int) -> tuple[int, int]:
    sizes = [claimed_size(document, each) for each in surfaces_of(document, mesh)]
    return sum(each[0] for each in sizes), sum(each[1] for each in sizes)


def is_surface(primitive: Primitive) -> bool:
    return primitive.mode >= TRIANGLES and "POSITION" in primitive.attributes


def has_surface(document: Document, mesh: int) -> bool:
    return _claimed_size(document, mesh)[0] > 0


def surfaces_of(document: Document, mesh: int) -> list[Primitive]:
    """A mesh's primitives, less its points and lines."""
    return list(filter(is_surface, entry(document.meshes, mesh, "meshes").primitives))


def read_points(file: GltfFile, index: int) -> Floats:
    """A mesh's vertices, even if it has no triangles."""
    primitives = entry(file.document.meshes, index, "meshes").primitives
    used = {x.attributes["POSITION"]: x for x in primitives if "POSITION" in x.attributes}
    counts = (entry(file.document.accessors, each, "accessors").count for each in used)
    check_limit(sum(counts), MAX_VERTICES, "vertices")
    read = (read_attribute(file, each, "POSITION", "VEC3") for each in used.values())
    points = np.concatenate([np.zeros((0, 3)), *read])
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
