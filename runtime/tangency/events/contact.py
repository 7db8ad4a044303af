"""A pair of colliders from its Start to its End, as its two sides see it."""

from typing import Any, final

from tangency.events.types import ContactEvent
from tangency.kernel.vectors import Vec, neg
from tangency.physics.contact_changes import ColliderInfo, TouchingPair
from tangency.scene.choices import EndReason, Phase, Response


@final
class Contact:
    def __init__(self, pair: TouchingPair) -> None:
        self.key = pair.key
        self.pairing = pair.pairing
        self.response: Response = pair.pairing.response
        self.until = -1
        self.begun = False
        self.is_staying = False
        """Whether someone wants its Stay."""
        self.point: Vec = (0.0, 0.0, 0.0)
        self.normal: Vec = (0.0, 1.0, 0.0)
        self.impulse = 0.0
        self.reason: EndReason | None = None
        self.first = Side(self, pair.a, pair.b, True, pair.pairing.a_hears)
        self.second = Side(self, pair.b, pair.a, False, pair.pairing.b_hears)

    def sides(self) -> "list[Side]":
        return [self.first, self.second]

    def is_heard(self) -> bool:
        return bool(self.first.subscribers or self.second.subscribers)


@final
class Side:
    def __init__(
        self, contact: Contact, own: ColliderInfo, other: ColliderInfo, is_first: bool, hears: bool
    ) -> None:
        self.contact = contact
        self.own = own
        self.other = other
        self.is_first = is_first
        self.hears = hears
        self.reached = True
        self.subscribers: list[Any] = []
        """Those that it is owed to. The list is replaced, never changed, so it is safe to walk."""
        self.turn: object = None
        """Sides get their events in the order of this."""

    def opposite(self) -> "Side":
        return self.contact.second if self.is_first else self.contact.first

    def normal(self) -> Vec:
        return self.contact.normal if self.is_first else neg(self.contact.normal)

    def is_present(self) -> bool:
        return self.own.is_present() and self.other.is_present()

    def event(self, phase: Phase, step: int) -> ContactEvent:
        contact, own, other = self.contact, self.own, self.other
        return ContactEvent(
            phase,
            step,
            contact.response,
            own.collider,
            own.owner,
            other.collider,
            other.owner,
            contact.point,
            self.normal(),
            contact.impulse,
            contact.reason,
        )
