"""What listeners receive. Colliders and slots are ids, and a slot is the collider's owner."""

from typing import Any

from msgspec import Struct

from tangency.geometry.transforms import Vector
from tangency.scene.choices import EndReason, Phase, Response


class ContactEvent(Struct, frozen=True, gc=False):
    """One side's view of a contact. `normal` points from the other toward the receiver."""

    phase: Phase
    step: int
    response: Response
    collider: str
    slot: str
    other: str
    other_slot: str
    point: Vector
    normal: Vector
    impulse: float
    reason: EndReason | None


class ObjectEvent(ContactEvent, frozen=True, gc=False):
    """A contact between two owners, merged over their colliders."""

    colliders: tuple[str, ...]
    other_colliders: tuple[str, ...]


class NamedEvent(Struct):
    """A table's event, a custom one, or a built-in one such as FellOut or Grabbed.

    `slot` is the receiver, or None for the space. The contact fields are None where there is no
    contact. A PreSolve handler may set `friction`, `restitution` and `skip`.
    """

    name: str
    step: int
    slot: str | None = None
    value: Any = None
    phase: str | None = None
    response: Response | None = None
    collider: str | None = None
    other: str | None = None
    other_slot: str | None = None
    point: Vector | None = None
    normal: Vector | None = None
    impulse: float = 0.0
    reason: EndReason | None = None
    friction: float | None = None
    restitution: float | None = None
    skip: bool = False
