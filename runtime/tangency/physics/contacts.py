"""What the physics system says of contacts, and asks about them."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from tangency.geometry.transforms import Vector
from tangency.rules.filter_classes import Pairing
from tangency.scene.choices import EndReason

START_GAP = 0.001
"""Metres. A contact starts within this gap."""
END_GAP = 0.01
"""Metres. A contact ends beyond this gap, so nothing flickers at rest."""


class ColliderInfo(Struct, frozen=True, gc=False):
    """A collider's identity, which stays readable after the collider is destroyed."""

    row: int
    collider: str
    owner: str
    # Its own slot, and each one above it up to its owner.
    slots: tuple[str, ...]
    tags: frozenset[str]
    group: str
    order: int
    rank: int


class TouchingPair(NamedTuple):
    """`key` names the pair for as long as it touches."""

    key: int
    a: ColliderInfo
    b: ColliderInfo
    pairing: Pairing


class EndedPair(NamedTuple):
    """The point and the normal are the last that it had. The normal points toward `a`."""

    key: int
    reason: EndReason
    point: Vector
    normal: Vector


class ContactChanges(NamedTuple):
    """What one step did to the set of touching pairs. The endless ground is in none.

    `cut` were ended by an edit, and `renewed` outlasted one. `removed` has the rows of the
    colliders that were destroyed.
    """

    started: list[TouchingPair]
    separated: list[EndedPair]
    cut: list[EndedPair]
    renewed: list[TouchingPair]
    removed: set[int]


class ContactSettings(NamedTuple):
    """How one contact behaves in one step."""

    friction: float
    restitution: float
    skip: bool = False


PreSolve = Callable[[TouchingPair, Vector, Vector, ContactSettings], ContactSettings]
"""Given a pair, its point, its normal and its usual settings, the settings for this step."""
