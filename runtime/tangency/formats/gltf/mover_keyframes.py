"""What a Mover does to its slot, as keyframes."""

from collections.abc import Iterator
from math import hypot
from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    floats,
    from_rotation_vector,
    lengths,
    multiply,
    normalised,
)
from tangency.scene.choices import MoverMode
from tangency.scene.components import Mover
from tangency.scene.slot import Slot

_KEYS_PER_TURN = 8
"""Blender blends rotations along a chord, which with 45° between keys is 0.1° out at most."""


class Track(NamedTuple):
    """One round of a slot's "translation" or "rotation". One that `repeats` ends as it began."""

    path: str
    times: Floats
    values: Floats
    repeats: bool

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def repeated(self, rounds: int, seconds: float) -> "Track":
        """So many rounds, which take so many seconds in all."""
        starts = np.arange(rounds)[:, None]
        shares = np.append(0.0, starts + self.times[1:] / self.seconds) / rounds
        # A whole turn negates a quaternion, and the next must go on from there.
        signs = (-1.0 if self.path == "rotation" else 1.0) ** starts[..., None]
        values = np.concatenate([self.values[:1], *(signs * self.values[1:])])
        return self._replace(times=shares * seconds, values=values)


def tracks_of(slot: Slot) -> Iterator[Track]:
    """None if the slot has no Mover, or one that goes nowhere."""
    if (mover := slot.enabled(Mover)) is None:
        return
    if mover.speed and any(map(any, mover.waypoints)):
        yield _travel(slot, mover)
    if rate := hypot(*mover.spin):
        shares = np.linspace(0, 1, _KEYS_PER_TURN + 1)
        turns = from_rotation_vector(np.outer(shares * 2 * np.pi, floats(mover.spin) / rate))
        yield Track(
            "rotation", shares * 360 / rate, multiply(normalised(slot.rotation), turns), True
        )


def _travel(slot: Slot, mover: Mover) -> Track:
    way = floats([(0, 0, 0), *mover.waypoints])
    legs = {
        MoverMode.PingPong: [way, way[::-1]],
        MoverMode.Loop: [np.concatenate([way, way[:1]])],
    }.get(mover.mode)
    points, spans = [way[:1]], [np.zeros(1)]
    for leg in legs or [way]:
        points.append(leg[1:])
        spans.append(lengths(np.diff(leg, axis=0)) / mover.speed)
        if legs and mover.wait:
            points.append(leg[-1:])
            spans.append(floats([mover.wait]))
    times = np.cumsum(np.concatenate(spans))
    return Track("translation", times, np.concatenate(points) + slot.position, bool(legs))
