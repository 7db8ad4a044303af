"""Checks that a slot's colliders still fit its Visuals.

Colliders often differ from what is drawn on purpose, so each rule looks for the signs of a fit that
was lost. Bounds are compared, along the slot's own axes.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from operator import sub
from typing import NamedTuple

from tangency.checks.layout import local_bounds
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix, setting_collider
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import mesh_collider_for, mesh_in_slot, middle_of, sized
from tangency.geometry.transforms import Vector, as_vector, floats
from tangency.scene.choices import SOLID_TYPES
from tangency.scene.components import BodyPart, Collider
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Capsule, ConvexHull, Mesh, Ramp, Shape, Stairs
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape, drawn_shapes

_SLACK = 0.1
"""A side may be off by this share of the Visual's longest side, within the next two."""
_LEAST_SLACK, _MOST_SLACK = 0.02, 0.25
_ROUND_SLACK = 0.25
"""The share for a round shape about a model, which it can only roughly follow."""
_HIDING_SIZE = 0.02
"""Metres. A Visual this small is there to hide the colliders."""
_SMALL_TRIGGER = 0.6
"""A trigger is too small if its width and its depth are both under this share of the Visual's."""
_SAME = 0.01
"""Two sides that differ by less than this share were fitted to each other."""
_Y = 1

_Placed = tuple[PlacedShape, ...]


class _Bounds(NamedTuple):
    low: Vector
    high: Vector

    @property
    def size(self) -> Vector:
        (x, y, z), high = self
        return high[0] - x, high[1] - y, high[2] - z

    def scaled(self, scale: Vector) -> "_Bounds":
        (x, y, z), (low, high) = scale, self
        return _Bounds(
            (low[0] * x, low[1] * y, low[2] * z), (high[0] * x, high[1] * y, high[2] * z)
        )


def misfit_colliders(scene_index: SceneIndex) -> Iterator[Problem]:
    scene, meshes = scene_index.scene, scene_index.meshes
    misfit = cache(partial(_misfit, meshes))
    for slot in scene_index.with_other_components:
        if not (drawn := drawn_shapes(slot)):
            continue
        present = [each for each in slot.colliders if each.enabled]
        solids = [each for each in present if each.type in SOLID_TYPES]
        colliders = solids or [each for each in present if each.is_trigger]
        placed = tuple(PlacedShape(each.shape, each.offset) for each in colliders)
        if not placed or placed == drawn or slot.enabled(BodyPart):
            continue
        scale = _scale(scene, slot)
        if not misfit(placed, drawn, scale, bool(solids)) or _shares_with_children(scene, slot):
            continue
        own, seen = (_bounds(meshes, each).scaled(scale) for each in (placed, drawn))
        what = "collider" if solids else "trigger"
        noun, verb = (what, "does") if len(placed) == 1 else (f"{what}s", "do")
        text = f"The {noun} of {slot.label} {verb} not fit its Visual: {_how(own, seen)}."
        fixes = tuple(_refit(scene_index, colliders[0], drawn)) if len(placed) == 1 else ()
        yield Problem("collider-misfit", Severity.warning, text, slot.id, fixes)


def _scale(scene: Scene, slot: Slot) -> Vector:
    """Roughly that in the world, which is enough to choose the slack."""
    x, y, z = slot.scale
    while slot.parent is not None:
        slot = scene.slots[slot.parent]
        x, y, z = x * slot.scale[0], y * slot.scale[1], z * slot.scale[2]
    return abs(x), abs(y), abs(z)


def _shares_with_children(scene: Scene, slot: Slot) -> bool:
    """Whether a child is only drawn or only collides, so that the two may add up to a fit."""
    below = (scene.slots[each] for each in scene.subtree(slot.id) if each != slot.id)
    return any(
        not drawn_shapes(each) and any(x.type in SOLID_TYPES for x in each.colliders)
        if each.colliders
        else drawn_shapes(each)
        for each in below
    )


def _bounds(meshes: MeshLibrary, placed: _Placed) -> _Bounds:
    if len(placed) == 1:
        return _bounds_of_one(meshes, placed[0])
    corners = floats([_bounds_of_one(meshes, each) for each in placed])
    return _Bounds(as_vector(corners[:, 0].min(axis=0)), as_vector(corners[:, 1].max(axis=0)))


def _bounds_of_one(meshes: MeshLibrary, placed: PlacedShape) -> _Bounds:
    if placed.is_turned_or_scaled:
        with suppress(SceneError):
            return _Bounds(*map(as_vector, mesh_in_slot(placed, meshes).bounds))
    (x, y, z), ((a, b, c), (i, j, k)) = placed.offset, local_bounds(meshes, placed.shape)
    return _Bounds((x + a - i, y + b - j, z + c - k), (x + a + i, y + b + j, z + c + k))


def _misfit(
    meshes: MeshLibrary, placed: _Placed, drawn: _Placed, scale: Vector, is_solid: bool
) -> bool:
    unscaled = _bounds(meshes, drawn)
    own, seen = _bounds(meshes, placed).scaled(scale), unscaled.scaled(scale)
    longest = max(seen.size)
    slack = min(max(_SLACK * longest, _LEAST_SLACK), _MOST_SLACK)
    if is_solid and max(map(abs, map(sub, own.low + own.high, seen.low + seen.high))) <= slack:
        return False
    if not any(own.size) or max(unscaled.size) <= _HIDING_SIZE:
        return False
    is_model = any(type(each.shape) is Mesh for each in drawn)
    if not is_solid:
        return not is_model and all(own.size[i] < _SMALL_TRIGGER * seen.size[i] for i in (0, 2))
    kind = type(placed[0].shape)
    is_round = kind not in (Box, Ramp, Stairs, Mesh, ConvexHull)
    if is_round and is_model:
        slack = max(slack, _ROUND_SLACK * longest)
    # A round shape that encloses the Visual is wider than it one way or another.
    room = _bounds(meshes, (_enclosing(kind, unscaled),)).scaled(scale) if is_round else seen
    over = [i for i in range(3) if _exceeds(own, room, i, slack)]
    under = [i for i in range(3) if _exceeds(seen, own, i, slack)]
    top, bottom = (
        abs(a[_Y] - b[_Y]) <= _SAME * longest for a, b in zip(own[::-1], seen[::-1], strict=True)
    )
    # A floor is made thicker downward, and a fence taller, on purpose. A Capsule is neither.
    if over and not (over == [_Y] and (top or bottom) and kind is not Capsule):
        return True
    if not under or not is_model:
        return bool(under)
    # A model may be solid in part only, as a tree or a table is.
    shares = [a / b for a, b in zip(own.size, room.size, strict=True) if b > _HIDING_SIZE]
    is_rescaled = bool(shares) and max(shares) < min(1 - _SLACK, min(shares) * (1 + _SLACK))
    was_fitted = kind is Box and sum(abs(each - 1) < _SAME for each in shares) == 2
    return is_rescaled or (was_fitted and not (under == [_Y] and top))


def _exceeds(one: _Bounds, other: _Bounds, axis: int, slack: float) -> bool:
    return max(one.high[axis] - other.high[axis], other.low[axis] - one.low[axis]) > slack


def _enclosing(kind: type, bounds: _Bounds) -> PlacedShape:
    shape = sized(kind, floats(bounds.size))
    offset = (floats(bounds.low) + bounds.high) / 2 - middle_of(shape)
    return PlacedShape(shape, as_vector(offset.round(6) + 0.0))


def _how(own: _Bounds, seen: _Bounds) -> str:
    ours, theirs = (
        " \N{MULTIPLICATION SIGN} ".join(f"{x:.3g}" for x in each.size) for each in (own, seen)
    )
    return "their centres are apart" if ours == theirs else f"{ours} m against {theirs} m"


def _refit(scene_index: SceneIndex, collider: Collider, drawn: _Placed) -> Iterator[Fix]:
    kind, meshes = type(collider.shape), scene_index.meshes
    shape: Shape
    if isinstance(collider.shape, Mesh | ConvexHull):
        if len(drawn) > 1:
            return
        shape, offset = mesh_collider_for(drawn[0], type(collider.shape), meshes)
    else:
        # A trigger keeps the room that it has, such as its height above a plate.
        kept = (PlacedShape(collider.shape, collider.offset),) if collider.is_trigger else ()
        shape, offset, *_ = _enclosing(kind, _bounds(meshes, (*drawn, *kept)))
    label = "Fit it to the Visual"
    yield setting_collider(scene_index.scene, collider.id, label, shape=shape, offset=offset)
