"""The tree of nodes, and where each one is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tangency.formats.gltf_core.schema import Document, Node, Triple, entry
from tangency.geometry.transforms import (
    Floats,
    Quaternion,
    affine,
    compose,
    decompose,
    floats,
    rotation_matrices,
)
from tangency.scene.errors import SceneError
from tangency.scene.fields import ONE


class PlacedNode(NamedTuple):
    number: int
    node: Node
    parent: int | None
    world_matrix: Floats


def local_matrix(node: Node) -> Floats:
    if node.matrix is not None:
        return floats(node.matrix).reshape(4, 4).T
    return compose(node.translation, node.rotation, node.scale)


def world_rotation(world_matrix: Floats, own_scale: Triple = ONE) -> Quaternion:
    """The signs of the node's own scale say which of its axes a mirror is on."""
    return decompose(world_matrix, own_scale)[1]


def scale_and_shear(world_matrix: Floats, own_scale: Triple) -> Floats:
    """The 3x3 scale and shear that are left of a world matrix without its rotation."""
    return rotation_matrices(world_rotation(world_matrix, own_scale)).T @ world_matrix[:3, :3]


def rigid_frame(matrix: Floats) -> Floats:
    """Without scale, shear or mirror. X keeps its direction, and Y its plane with X."""
    axes, stretch = np.linalg.qr(matrix[:3, :2])
    x, y = (axes * np.where(np.diag(stretch) < 0, -1, 1)).T
    return affine(floats([x, y, np.cross(x, y)]).T, matrix[:3, 3])


def root_nodes(document: Document) -> tuple[int, ...]:
    """The roots of the default scene, or every node with no parent if there is no scene."""
    if document.scenes:
        return entry(document.scenes, document.scene, "scenes").nodes
    children = {child for node in document.nodes for child in node.children}
    roots = tuple(number for number in range(len(document.nodes)) if number not in children)
    if document.nodes and not roots:
        raise SceneError("the nodes form a cycle", "nodes")
    return roots


def walk(document: Document, top: int | None = None) -> Iterator[PlacedNode]:
    """The default scene's nodes in the file's order, parents before their children.

    With `top`, it is that node and those below it, in that node's own space.
    """
    seen: set[int] = set()
    waiting: list[tuple[int, int | None, Floats]]
    roots = root_nodes(document) if top is None else (top,)
    waiting = [(root, None, np.eye(4)) for root in reversed(roots)]
    while waiting:
        number, parent, above = waiting.pop()
        node = entry(document.nodes, number, "nodes")
        if number in seen:
            raise SceneError("it is in a cycle, or has two parents", f"nodes[{number}]")
        seen.add(number)
        matrix = above if number == top else above @ local_matrix(node)
        yield PlacedNode(number, node, parent, matrix)
        waiting.extend((child, number, matrix) for child in reversed(node.children))
