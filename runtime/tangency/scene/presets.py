"""Ready-made slots."""

from tangency.scene.choices import ColliderType, Part
from tangency.scene.components import (
    BodyPart,
    CharacterController,
    Collider,
    HapticPointSampler,
    User,
)
from tangency.scene.fields import ZERO, Vec3
from tangency.scene.shapes import Capsule, Sphere
from tangency.scene.slot import Slot

_PAWN = "Engine.Pawn"
_PARTS = (
    ("head", "Head", Part.Head, (0.0, 1.65, 0.0), 0.12),
    ("left_hand", "Left hand", Part.LeftHand, (-0.3, 1.15, -0.3), 0.06),
    ("right_hand", "Right hand", Part.RightHand, (0.3, 1.15, -0.3), 0.06),
)


def player_slots(id: str = "player", position: Vec3 = ZERO) -> list[Slot]:
    """A complete user, with its origin at its feet, and a sampler on its head and each hand."""
    shape = Collider(
        id=f"{id}.shape",
        shape=Capsule(height=1.8, radius=0.35),
        offset=(0.0, 0.9, 0.0),
        type=ColliderType.CharacterController,
        character_collider=True,
        profile=_PAWN,
    )
    slots = [
        Slot(
            id,
            "Player",
            position=position,
            tags=("player",),
            components=(CharacterController(), User(), shape),
        )
    ]
    for suffix, name, part, place, radius in _PARTS:
        own = f"{id}_{suffix}"
        components = (
            BodyPart(part),
            Collider(id=f"{own}.shape", shape=Sphere(radius), profile=_PAWN),
            Collider(
                id=f"{own}.sampler",
                shape=Sphere(radius),
                type=ColliderType.HapticSampler,
                profile=_PAWN,
            ),
            HapticPointSampler(),
        )
        slots.append(Slot(own, name, parent=id, position=place, components=components))
    return slots
