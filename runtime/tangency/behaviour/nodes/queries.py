"""Rays, sweeps and overlaps."""

from typing import Any, NamedTuple

from tangency.behaviour.declaration import action
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import ColliderId, Items, ProfileName, SlotId
from tangency.geometry.transforms import Vector
from tangency.physics.hit import Hit
from tangency.rules.traits import context_of
from tangency.scene.fields import ZERO

DOWN: Vector = (0.0, -1.0, 0.0)
QUERY_COST = 10
"""What a query takes from the budget, in nodes."""


class HitOutputs(NamedTuple):
    hit: bool
    slot: SlotId
    collider: ColliderId
    point: Vector
    normal: Vector
    distance: float


class OverlapOutputs(NamedTuple):
    slots: Items
    colliders: Items
    count: float  # type: ignore[assignment]


@action("Queries")
def raycast(
    it: Instance,
    origin: Vector,
    direction: Vector = DOWN,
    max_distance: float = 100,
    profile: ProfileName = "Engine.BlockAll",
    include_blocks: bool = True,
    include_overlaps: bool = False,
    skip_self: bool = True,
) -> HitOutputs:
    """Finds the nearest thing along a ray, in world space.

    With no hit, `distance` is `max_distance`. A hit on the endless ground has no slot.
    """
    options = _query_options(it, profile, include_blocks, include_overlaps, skip_self)
    return _hit_outputs(it.world.raycast(origin, direction, max_distance, **options), max_distance)


@action("Queries")
def sweep_sphere(
    it: Instance,
    origin: Vector,
    radius: float = 0.5,
    direction: Vector = DOWN,
    max_distance: float = 100,
    profile: ProfileName = "Engine.BlockAll",
    include_blocks: bool = True,
    include_overlaps: bool = False,
    skip_self: bool = True,
) -> HitOutputs:
    """Finds the first thing that a moving sphere would touch."""
    options = _query_options(it, profile, include_blocks, include_overlaps, skip_self)
    hit = it.world.sweep_sphere(origin, radius, direction, max_distance, **options)
    return _hit_outputs(hit, max_distance)


@action("Queries")
def overlap_sphere(
    it: Instance,
    center: Vector,
    radius: float = 1,
    profile: ProfileName = "Engine.BlockAll",
    include_blocks: bool = True,
    include_overlaps: bool = False,
    skip_self: bool = True,
) -> OverlapOutputs:
    """Finds the colliders that a sphere touches, and their owners. `count` is of the owners."""
    options = _query_options(it, profile, include_blocks, include_overlaps, skip_self)
    colliders = tuple(it.world.overlap_sphere(center, radius, **options))
    collider_slots = it.world.scene.collider_slots
    slots = tuple(dict.fromkeys(_owner(it, collider_slots[each]) for each in colliders))
    return OverlapOutputs(slots, colliders, len(slots))


def _owner(it: Instance, slot_id: str) -> str:
    return context_of(it.world.scene, slot_id).owner or slot_id


def _query_options(
    it: Instance, profile: str, blocks: bool, overlaps: bool, skip_self: bool
) -> dict[str, Any]:
    """A query's filter arguments. It also charges the query to the budget."""
    it.budget -= QUERY_COST - 1
    skipped = [_owner(it, it.slot_id)] if skip_self and it.world.has_slot(it.slot_id) else []
    return {
        "profile": profile,
        "include_blocks": blocks,
        "include_overlaps": overlaps,
        "exclude": skipped,
    }


def _hit_outputs(hit: Hit | None, max_distance: float) -> HitOutputs:
    if hit is None:
        return HitOutputs(False, None, None, ZERO, ZERO, max_distance)
    return HitOutputs(True, hit.slot, hit.collider, hit.point, hit.normal, hit.distance)
