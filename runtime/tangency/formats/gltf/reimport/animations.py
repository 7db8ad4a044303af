"""Tells the animations that an export made of its Movers from any others."""

from collections.abc import Mapping

import numpy as np

from tangency.formats.gltf.mover_keyframes import Track, tracks_of
from tangency.formats.gltf.reimport.nodes import ExportedNode
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.gltf_core.accessors import read_floats
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.schema import Animation, AnimationChannel, entry
from tangency.geometry.transforms import Floats, floats, lengths
from tangency.scene.errors import SceneError

_LONGEST_FRAME = 0.1
"""Seconds. Blender samples an animation at its frames, and so cuts the corners of a path."""


def mover_animations(
    file: GltfFile, nodes: Mapping[int, ExportedNode], report: ChangeReport
) -> set[int]:
    """Those that move only slots with Movers. A Mover is never changed to follow its keys."""
    found = set()
    for index, animation in enumerate(file.document.animations):
        owned = 0
        for channel in animation.channels:
            node = None if channel.target.node is None else nodes.get(channel.target.node)
            tracks = {} if node is None or node.slot_node else _tracks_by_path(node)
            if node and tracks:
                owned += 1
                if _has_changed(file, animation, channel, tracks.get(channel.target.path)):
                    report.note("Edited keyframes are not taken up: change the Mover", node.label)
        if owned and owned == len(animation.channels):
            found.add(index)
    return found


def _tracks_by_path(node: ExportedNode) -> dict[str, Track]:
    return {each.path: each for each in tracks_of(node.authored)}


def _has_changed(
    file: GltfFile, animation: Animation, channel: AnimationChannel, track: Track | None
) -> bool:
    """Compares how far it goes along each axis, or else whether it changes at all."""
    try:
        sampler = entry(animation.samplers, channel.sampler, "samplers")
        values = read_floats(file, sampler.output, "VEC3", "VEC4")
    except SceneError:
        return True
    if sampler.interpolation == "CUBICSPLINE":
        values = values[1::3]
    if not len(values):
        return True
    rounding = 1e-4 * (1 + np.abs(values).max())
    if track is None or track.path == "rotation":
        return bool(_extent(values).max() > rounding) == (track is None)
    speed = lengths(np.diff(track.values, axis=0)).sum() / track.seconds
    difference = np.abs(_extent(values)[:3] - _extent(track.values)).max()
    return not difference <= speed * _LONGEST_FRAME + rounding


def _extent(values: Floats) -> Floats:
    return floats(np.ptp(values, axis=0))
