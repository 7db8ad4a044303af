"""Finds the models that an export wrote in pieces, each of which is read as one mesh again."""

from collections.abc import Sequence

from tangency.formats.gltf import extras
from tangency.formats.gltf_core.nodes import PlacedNode


def without_pieces(nodes: Sequence[PlacedNode]) -> tuple[list[PlacedNode], set[int]]:
    """The nodes that are not pieces, and the numbers of those that hold pieces.

    If anything but a plain mesh was put among a model's pieces, each of them becomes a slot.
    """
    holders: dict[int | None, int] = {}
    broken = set()
    for number, node, parent, _ in nodes:
        own = extras.own_extras(node)
        if parent in holders:
            holders[number] = holders[parent]
            if own or node.extensions or node.camera is not None:
                broken.add(holders[parent])
        if isinstance(record := own.get(extras.EXPORTED), dict) and "model" in record:
            holders[number] = number
    whole = set(holders.values()) - broken
    return [each for each in nodes if holders.get(each.parent) not in whole], whole
