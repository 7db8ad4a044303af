"""EXT_mesh_gpu_instancing: a node that shows its mesh many times."""

import numpy as np

from tangency.formats.gltf_core.accessors import read_floats
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.schema import Count, Document, Node, Property, entry, typed
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST, NO_ROTATION, ONE, ZERO
from tangency.scene.limits import MAX_SLOTS, check_limit

INSTANCING = "EXT_mesh_gpu_instancing"
_POSE = {"TRANSLATION": ZERO, "ROTATION": NO_ROTATION, "SCALE": ONE}


class _Instancing(Property):
    attributes: dict[str, Count]


def is_instanced(node: Node) -> bool:
    return node.mesh is not None and INSTANCING in node.extensions


def check_instance_count(document: Document) -> None:
    """Many nodes can share one accessor, so the file's size does not bound it."""
    counts = (_count(document, each) for each in document.nodes if is_instanced(each))
    check_limit(sum(counts), MAX_SLOTS, "instances of meshes")


def read_instances(file: GltfFile, node: Node) -> list[Node]:
    """A child of the node for each instance, with only its pose. Call `check_instance_count`."""
    count, used, columns = _count(file.document, node), _accessors(node), []
    for name, default in _POSE.items():
        values = np.tile(np.array(default, float), (count, 1))
        if name in used:
            values = read_floats(file, used[name], f"VEC{len(default)}")
        if len(values) != count or not (np.abs(values) <= LARGEST).all():
            raise SceneError(f"{name} needs a finite value for each of {count:,}", INSTANCING)
        columns.append(map(tuple, values.tolist()))
    return [Node(translation=t, rotation=r, scale=s) for t, r, s in zip(*columns, strict=True)]


def _accessors(node: Node) -> dict[str, int]:
    return typed(node.extensions[INSTANCING], _Instancing, INSTANCING).attributes


def _count(document: Document, node: Node) -> int:
    used = (entry(document.accessors, each, "accessors") for each in _accessors(node).values())
    return max((each.count for each in used), default=1)
