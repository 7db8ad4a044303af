"""Movers as animations.

Blender and Godot play one animation at a time, so all that repeats shares one where it can.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tangency.formats.gltf.export_report import ExportReport
from tangency.formats.gltf.mover_keyframes import Track, tracks_of
from tangency.formats.gltf_core.writer import Channel, GltfWriter
from tangency.geometry.transforms import Floats, floats
from tangency.scene.choices import MoverMode
from tangency.scene.components import Mover
from tangency.scene.names import unique_name
from tangency.scene.slot import Slot

_SHORTEST, _LONGEST = 1e-3, 1e6
"""Seconds that one round may take."""
_LONGEST_LOOP = 240.0
"""Seconds, unless one round takes longer."""
_MOST_ROUNDS = 1000
_EXACT, _SLIGHT, _MOST_RETIMING = 1e-6, 0.005, 0.02
"""Shares by which a speed changes, so that whole rounds fill a loop."""


class _SlotTrack(NamedTuple):
    node: int
    slot: Slot
    track: Track

    def channel(self, track: Track) -> Channel:
        return Channel(self.node, track.path, track.times, track.values)


def write_animations(
    slots: Iterable[tuple[int, Slot]], writer: GltfWriter, report: ExportReport
) -> None:
    """`slots` are the active ones, each with the number of its node."""
    tracks = []
    for node, slot in slots:
        for track in tracks_of(slot):
            if _SHORTEST <= track.seconds <= _LONGEST:
                tracks.append(_SlotTrack(node, slot, track))
            else:
                report.gameplay.add(
                    "Movers that are too fast or too slow for keyframes", slot.label
                )
    repeating = [each for each in tracks if each.track.repeats]
    for count, channels in enumerate(_loops(repeating, report), 1):
        # Godot repeats an animation whose name begins or ends with "loop".
        writer.add_animation(f"Movers {count} loop" if count > 1 else "Movers loop", channels)
    names: set[str] = set()
    for each in tracks:
        if not each.track.repeats:
            opens = (each.slot.enabled(Mover) or Mover()).mode is MoverMode.OpenClose
            name = unique_name(f"{'Open' if opens else 'Move'} {each.slot.label} once", names)
            names.add(name)
            writer.add_animation(name, [each.channel(each.track)])


def _loops(waiting: list[_SlotTrack], report: ExportReport) -> Iterator[list[Channel]]:
    """The slowest always fits, and those that do not fit with it wait for the next loop."""
    is_first = True
    while waiting:
        periods = floats([each.track.seconds for each in waiting])
        seconds = _loop_seconds(np.unique(periods))
        channels, left = [], []
        for each, change in zip(waiting, _retiming(seconds, periods), strict=True):
            if change > _MOST_RETIMING:
                left.append(each)
                continue
            rounds = round(seconds / each.track.seconds)
            channels.append(each.channel(each.track.repeated(rounds, seconds)))
            if change > _EXACT:
                topic = f"Movers' speeds change by up to {_MOST_RETIMING:.0%}, to share one loop"
                report.slight.add(topic, each.slot.label)
            if not is_first:
                topic = "Movers that do not fit the first loop are in another"
                report.gameplay.add(topic, each.slot.label)
        yield channels
        waiting, is_first = left, False


def _loop_seconds(periods: Floats) -> float:
    """The shortest loop that is exact, or else nearly so, or else the one that fits best."""
    slowest = float(periods.max())
    most = int(np.clip(_LONGEST_LOOP / slowest, 1, _MOST_ROUNDS))

    def rank(seconds: float) -> tuple[int, float]:
        changes = _retiming(seconds, periods)
        fits = changes <= _MOST_RETIMING
        worst = float(changes[fits].max())
        return -int(fits.sum()), 0.0 if worst <= _EXACT else max(worst, _SLIGHT)

    return min((slowest * rounds for rounds in range(1, most + 1)), key=rank)


def _retiming(seconds: float, periods: Floats) -> Floats:
    rounds = (seconds / periods).round()
    return np.where(rounds > _MOST_ROUNDS, np.inf, np.abs(rounds * periods / seconds - 1))
