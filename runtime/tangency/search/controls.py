"""From a wish to the controls that a player would hold, and back, exactly as a world does it."""

import math

from tangency.kernel.vectors import Quat, Vec, from_rotation_vector, length, rotate, unit

Controls = tuple[float, float, float]
"""Yaw in degrees, then right and forward. They are rounded, so that a saved test is readable."""


def controls_for(wish: Vec, yaw: float, turns: bool) -> Controls:
    """A user that `turns` faces its way. Another keeps `yaw`, and steps sideways."""
    if turns and length(wish) > 0.0:
        heading = math.degrees(math.atan2(-wish[0], -wish[2]))
        return _rounded(heading, 10.0), 0.0, _rounded(length(wish), 100.0)
    right, _y, back = rotate(facing(-yaw), wish)
    return yaw, _rounded(right, 1000.0), _rounded(-back, 1000.0)


def facing(yaw: float) -> Quat:
    return from_rotation_vector((0.0, math.radians(yaw), 0.0))


def wish_of(controls: Controls) -> Vec:
    yaw, right, forward = controls
    wish = rotate(facing(yaw), (right, 0.0, -forward))
    return wish if length(wish) <= 1.0 else unit(wish)


def _rounded(value: float, per_unit: float) -> float:
    return float(math.floor(value * per_unit + 0.5)) / per_unit
