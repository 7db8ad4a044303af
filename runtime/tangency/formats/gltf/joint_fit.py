"""The nearest Joint to a joint of six axes, with what had to change."""

from collections.abc import Callable, Sequence
from math import degrees, inf, isfinite, pi
from typing import Any, NamedTuple

import numpy as np

from tangency.formats.gltf.joint_schema import Drive, JointDescription, Limit
from tangency.geometry.transforms import Floats, from_matrix, lengths, to_rotation_vector
from tangency.scene.choices import JointType
from tangency.scene.fields import LARGEST
from tangency.scene.joint_fields import TURNING

_LOCKED = 1e-6
"""A range that is narrower than this allows no motion."""
_MISALIGNED = 0.01
"""Metres or radians by which a file's pose may be off its locked axes, unreported."""
_FREE = (-inf, inf)
Range = tuple[float, float]


class Fitted(NamedTuple):
    """`axis` is one of the frame's three, and `fields` are the Joint's limits, motor and spring."""

    type: JointType
    axis: int
    fields: dict[str, Any]


class JointFitter:
    """Owns the range of each axis. `offset` is the connected node's frame, in the joint node's.

    `note` is told each difference. `inertia` gives the mass that a drive of a type and axis moves.
    """

    def __init__(
        self,
        description: JointDescription,
        offset: Floats,
        note: Callable[[str], None],
        inertia: Callable[[str, int], float],
    ) -> None:
        self._drives, self._note, self._inertia = description.drives, note, inertia
        self._shift, self._turn = offset[:3, 3], offset[:3, :3]
        self._linear: list[Range] = [_FREE] * 3
        self._angular: list[Range] = [_FREE] * 3
        self._distance: Range | None = None
        self._cone: tuple[int, float] | None = None
        for limit in description.limits:
            self._add(limit)

    def fit(self) -> Fitted | None:
        slides, turns = _unlocked(self._linear), _unlocked(self._angular)
        if len(slides) > 1:
            fitted = self._rope(slides)
        elif slides:
            if turns:
                self._note("Joints that both slide and turn became Sliders")
            fitted = self._along_one_axis(JointType.Slider, slides[0])
        elif len(turns) > 1:
            fitted = self._ball()
        elif turns:
            fitted = self._along_one_axis(JointType.Hinge, turns[0])
        else:
            fitted = Fitted(JointType.Fixed, 1, {})
        if fitted:
            self._note_misalignment(fitted)
            self._add_drives(fitted)
        return fitted

    def _add(self, limit: Limit) -> None:
        low, high = (
            -inf if limit.min is None else limit.min,
            inf if limit.max is None else limit.max,
        )
        if isfinite(limit.stiffness) and limit.stiffness >= 0:
            self._note("Soft limits of joints became hard")
        for axes, ranges in (
            (limit.linear_axes, self._linear),
            (limit.angular_axes, self._angular),
        ):
            for axis in axes:
                ranges[axis] = (low, high) if len(axes) == 1 else (-abs(high), abs(high))
        if _LOCKED < high < inf:
            if len(limit.linear_axes) == 3:
                self._distance = low, high
            if len(limit.angular_axes) == 2:
                self._cone = 3 - sum(limit.angular_axes), high

    def _rope(self, slides: Sequence[int]) -> Fitted | None:
        if self._distance:
            least, length = self._distance
            if least > _LOCKED:
                self._note("Joints that keep a least distance became Ropes, which do not")
        else:
            length = float(np.linalg.norm([max(map(abs, each)) for each in self._linear]))
            if length > LARGEST:
                self._note("Joints that slide freely in a plane or in space were left out")
                return None
            self._note("Joints that slide on several axes became Ropes that reach as far")
        if any(map(_is_limited, self._angular)):
            self._note("Joints that became Ropes lost their limits on turning")
        return Fitted(JointType.Rope, slides[0], {"limits": (0.0, length)})

    def _along_one_axis(self, kind: JointType, axis: int) -> Fitted:
        is_hinge = kind is JointType.Hinge
        span = (self._angular if is_hinge else self._linear)[axis]
        if not (_is_limited(span) if is_hinge else span != _FREE):
            return Fitted(kind, axis, {})
        low, high = (self._from_pose(kind, axis, each) for each in span)
        return Fitted(kind, axis, {"limits": (low, high)})

    def _ball(self) -> Fitted:
        reaches = [max(map(abs, each)) if _is_limited(each) else inf for each in self._angular]
        if self._cone:
            axis, cone = self._cone
        else:
            # The twist is about the axis that has the most alike pair beside it.
            capped = np.minimum(reaches, 2 * pi)
            driven = [each.axis for each in self._drives if each.velocity_target]
            order = [*driven, 0, 1, 2]
            axis = min(order, key=lambda each: abs(capped[each - 1] - capped[each - 2]))
            swings = reaches[axis - 1], reaches[axis - 2]
            cone = max(swings)
            if min(swings) < inf:
                self._note(
                    "Joints that limit each swing alone became Balls with the widest as cone"
                )
        if reaches[axis] < inf:
            self._note("Joints that limit their twist became Balls, which twist freely")
        return Fitted(JointType.Ball, axis, {"limits": (0.0, degrees(cone))} if cone < pi else {})

    def _from_pose(self, kind: JointType, axis: int, value: float) -> float:
        """A file measures from where the frames meet, and a Joint from the authored pose."""
        if kind is JointType.Slider:
            value -= self._shift[axis]
        else:
            turn = from_matrix(self._turn)
            value = degrees(value - 2 * np.arctan2(turn[axis], turn[3]))
        return float(np.clip(value, -LARGEST, LARGEST))

    def _note_misalignment(self, fitted: Fitted) -> None:
        if fitted.type is JointType.Rope:
            return
        angles = to_rotation_vector(from_matrix(self._turn))
        away = [
            abs(now - low)
            for values, ranges in ((self._shift, self._linear), (angles, self._angular))
            for now, (low, high) in zip(values, ranges, strict=True)
            if high - low < _LOCKED
        ]
        if max(away, default=0) > _MISALIGNED:
            self._note("Joints whose two nodes are not aligned hold their bodies as they stand")
        tilt = lengths(self._turn[:, fitted.axis] - np.eye(3)[fitted.axis])
        if fitted.type is JointType.Ball and fitted.fields and tilt > _MISALIGNED:
            self._note("Cones of Balls are measured from the pose in the file")

    def _add_drives(self, fitted: Fitted) -> None:
        kind, axis, fields = fitted
        moved = "angular" if kind in TURNING else "linear" if kind is JointType.Slider else None
        ordered = sorted(self._drives, key=lambda each: each.axis != axis)
        for drive in (each for each in ordered if each.stiffness or each.damping):
            new = self._drive_fields(drive, kind) if drive.type == moved else {}
            if new and drive.axis == axis:
                fields |= new
                continue
            # A Ball has one spring for all three axes.
            is_spring = kind is JointType.Ball and abs(new.pop("target", inf)) < 0.01
            if not (is_spring and all(fields.setdefault(x, to) == to for x, to in new.items())):
                self._note("Drives on axes that a Joint does not drive were left out")

    def _drive_fields(self, drive: Drive, kind: JointType) -> dict[str, float]:
        scale = 1.0
        if drive.mode == "acceleration":
            self._note(
                "Drives by acceleration became drives by force, from the body's mass and size"
            )
            scale = self._inertia(drive.type, drive.axis)
        speed, damping = drive.velocity_target, drive.damping * scale
        if drive.stiffness or not (speed or drive.max_force < inf):
            if speed or drive.max_force < inf:
                self._note("Drives with a stiffness became springs, with no speed or force limit")
            target = self._from_pose(kind, drive.axis, drive.position_target) * bool(
                drive.stiffness
            )
            return {"stiffness": drive.stiffness * scale, "damping": damping, "target": target}
        at_standstill = damping * abs(speed) if speed else inf
        if at_standstill < drive.max_force:
            self._note("Drives toward a speed became motors, as strong as they are at a standstill")
        return {
            "motor_speed": degrees(speed) if kind in TURNING else speed,
            "motor_force": min(at_standstill, drive.max_force),
        }


def _unlocked(ranges: Sequence[Range]) -> list[int]:
    return [axis for axis, (low, high) in enumerate(ranges) if high - low >= _LOCKED]


def _is_limited(angles: Range) -> bool:
    """Programs write half a turn or more each way for an axis that is free."""
    return angles[0] > 1e-4 - pi or angles[1] < pi - 1e-4
