"""A pair of colliders from its Start to its End, as its two sides see it."""

from typing import Any

from msgspec import Struct

from tangency.events.types import ContactEvent
from tangency.geometry.transforms import Vector
from tangency.physics.contacts import ColliderInfo
from tangency.rules.filter_classes import Pairing
from tangency.scene.choices import EndReason, Phase


class Side(Struct, eq=False):
    """`subscribers` holds the listeners that this side is owed to, each with a note of its own."""

    contact: "Contact"
    own: ColliderInfo
    other: ColliderInfo
    is_first: bool
    hears: bool
    reached: bool = True
    subscribers: dict[Any, Any] = {}

    def fields(self, phase: Phase, step: int) -> tuple[Any, ...]:
        """The fields of this side's ContactEvent."""
        contact, own, other = self.contact, self.own, self.other
        x, y, z = normal = contact.normal
        return (
            phase,
            step,
            contact.response,
            own.collider,
            own.owner,
            other.collider,
            other.owner,
            contact.point,
            normal if self.is_first else (0.0 - x, 0.0 - y, 0.0 - z),
            contact.impulse,
            contact.reason,
        )

    def event(self, phase: Phase, step: int) -> ContactEvent:
        return ContactEvent(*self.fields(phase, step))


class Contact:
    __slots__ = (
        "begun",
        "impulse",
        "key",
        "normal",
        "pairing",
        "point",
        "reason",
        "response",
        "sides",
        "until",
    )

    def __init__(self, key: int, a: ColliderInfo, b: ColliderInfo, pairing: Pairing) -> None:
        self.key = key
        self.pairing = pairing
        self.response = pairing.response
        self.until = -1
        self.sides = (
            Side(self, a, b, True, pairing.a_hears),
            Side(self, b, a, False, pairing.b_hears),
        )
        self.begun = False
        self.point: Vector = (0.0, 0.0, 0.0)
        self.normal: Vector = (0.0, 1.0, 0.0)
        self.impulse = 0.0
        self.reason: EndReason | None = None

    @property
    def is_heard(self) -> bool:
        return bool(self.sides[0].subscribers or self.sides[1].subscribers)
