"""What a sampler feels."""

import numpy as np

from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import conjugate, lengths, rotate
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import rows_of
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import ColliderType, Sensation
from tangency.scene.components import HapticPointSampler, HapticVolume


def sensations_at(engine: PhysicsSystem, slot: int) -> dict[str, float]:
    """For each sensation, the strongest volume that the slot's samplers touch."""
    stage, pairs, colliders = engine.stage, engine.pairs, engine.stage.colliders
    felt = {sensation.value: 0.0 for sensation in Sensation}
    if not stage.scene.slots[stage.slots.id[slot]].enabled(HapticPointSampler):
        return felt
    samplers = [
        row
        for row in stage.slots.colliders[slot]
        if colliders.record(row).type is ColliderType.HapticSampler
    ]
    rows = pairs.involving(rows_of(samplers))
    rows = rows[
        pairs.touching[rows] & colliders.present[pairs.a[rows]] & colliders.present[pairs.b[rows]]
    ]
    for a, b in zip(pairs.a[rows].tolist(), pairs.b[rows].tolist(), strict=True):
        sampler, zone = (a, b) if a in samplers else (b, a)
        for volume in stage.scene.slots[stage.slots.id[colliders.slot[zone]]].components:
            if isinstance(volume, HapticVolume) and volume.enabled:
                share = 1 - _share_to_edge(colliders, zone, sampler) if volume.falloff else 1
                felt[volume.sensation.value] = max(
                    felt[volume.sensation.value], volume.intensity * share
                )
    return felt


def _share_to_edge(colliders: ColliderTable, zone: int, sampler: int) -> float:
    """0 at the zone's centre, and 1 at its surface."""
    local = rotate(
        conjugate(colliders.rotation[zone]), colliders.position[sampler] - colliders.position[zone]
    )
    shares = np.abs(local) / (colliders.half_extents[zone] + colliders.convex_radius[zone])
    if colliders.kind[zone] == ShapeKind.CYLINDER:
        return float(max(np.hypot(shares[0], shares[2]), shares[1]))
    return float(lengths(shares) if colliders.kind[zone] <= ShapeKind.CAPSULE else shares.max())
