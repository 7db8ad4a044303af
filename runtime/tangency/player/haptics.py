"""What a sampler feels."""

import numpy as np

from tangency.geometry.transforms import floats, lengths
from tangency.kernel import shapes
from tangency.kernel.vectors import to_local
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import ColliderType, Sensation
from tangency.scene.components import HapticPointSampler, HapticVolume


def sensations_at(physics: PhysicsSystem, slot_id: str) -> dict[str, float]:
    """For each sensation, the strongest volume that the slot's samplers touch."""
    slot, felt = physics.scene.slot(slot_id), {sensation.value: 0.0 for sensation in Sensation}
    if not slot.enabled(HapticPointSampler):
        return felt
    for sampler in (each.id for each in slot.colliders if each.type is ColliderType.HapticSampler):
        for zone in physics.contacts.touching(sampler):
            for volume in physics.scene.locate(zone)[0].components:
                if isinstance(volume, HapticVolume) and volume.enabled:
                    share = 1 - _share_to_edge(physics, zone, sampler) if volume.falloff else 1
                    name = volume.sensation.value
                    felt[name] = max(felt[name], volume.intensity * share)
    return felt


def _share_to_edge(physics: PhysicsSystem, zone: str, sampler: str) -> float:
    """0 at the zone's centre, and 1 at its surface."""
    shape, centre, rotation = physics.queries.placed(zone)
    local = to_local((centre, rotation), physics.queries.placed(sampler)[1])
    shares = np.abs(local) / (floats(shape.half_extents) + shape.convex_radius)
    if shape.kind == shapes.CYLINDER:
        return float(max(np.hypot(shares[0], shares[2]), shares[1]))
    return float(lengths(shares) if shape.kind <= shapes.CAPSULE else shares.max())
