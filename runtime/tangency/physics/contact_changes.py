"""How colliders and pairs are told to the layers above."""

from typing import final

from tangency.kernel.vectors import Vec
from tangency.physics.collision.pair_cache import pair_key
from tangency.physics.state.objects import Collider, Pair
from tangency.rules.filter_classes import Pairing
from tangency.scene.choices import EndReason
from tangency.scene.scene import Scene


@final
class ColliderInfo:
    """A collider's identity, which stays readable after the collider is destroyed."""

    def __init__(self, scene: Scene, collider: Collider) -> None:
        self.collider = collider.id
        self.owner = collider.owner.id
        slot, chain = collider.slot, [collider.slot.id]
        while slot is not collider.owner and slot.parent is not None:
            slot = slot.parent
            chain.append(slot.id)
        self.slots: tuple[str, ...] = tuple(chain)
        """Its own slot, and each one above it up to its owner."""
        self.tags = frozenset(scene.slots[chain[0]].tags + scene.slots[chain[-1]].tags)
        self.group: str = collider.record.group
        self.order: int = collider.record.update_order
        self.rank = collider.rank
        self._live = collider

    def is_present(self) -> bool:
        """Whether it is still there, enabled and active."""
        return self._live.present


@final
class TouchingPair:
    """`key` names the pair for as long as it touches."""

    def __init__(self, key: int, a: ColliderInfo, b: ColliderInfo, pairing: Pairing) -> None:
        self.key = key
        self.a = a
        self.b = b
        self.pairing = pairing


@final
class EndedPair:
    """The point and the normal are the last that it had. The normal points toward `a`."""

    def __init__(self, pair: Pair, reason: EndReason) -> None:
        self.key = pair_key(pair.a, pair.b)
        self.reason = reason
        self.point: Vec = pair.point
        self.normal: Vec = pair.facing


@final
class ContactChanges:
    """What one step did to the set of touching pairs. The endless ground is in none."""

    def __init__(self) -> None:
        self.started: list[TouchingPair] = []
        self.separated: list[EndedPair] = []
        self.cut: list[EndedPair] = []
        """Those that an edit ended, or a one-way collider that let go."""
        self.renewed: list[TouchingPair] = []
        """Those that outlasted an edit."""


def info_of(scene: Scene, collider: Collider) -> ColliderInfo:
    info = collider.info
    if not isinstance(info, ColliderInfo):
        collider.info = info = ColliderInfo(scene, collider)
    return info


def touching_pair(scene: Scene, pair: Pair) -> TouchingPair:
    a, b = pair.a, pair.b
    return TouchingPair(pair_key(a, b), info_of(scene, a), info_of(scene, b), pair.pairing)
