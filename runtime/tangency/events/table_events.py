"""The events that the blocks of a collision table's filters send."""

from collections.abc import Iterator
from math import isfinite

from tangency.events.bus import EventBus
from tangency.events.contact import Side
from tangency.events.listener import Report
from tangency.events.subscribers import Subscriber
from tangency.events.types import NamedEvent
from tangency.geometry.transforms import Vector
from tangency.physics.contact_changes import ColliderInfo
from tangency.physics.contact_settings import ContactSettings
from tangency.rules.filter_classes import Pairing
from tangency.scene.choices import BlockPhase, Phase
from tangency.scene.settings import Filter, FilterBlock

EVENT_NAMES = {
    BlockPhase.Start: "GroupCollisionStarted",
    BlockPhase.Persisted: "GroupCollisionPersisted",
    BlockPhase.End: "GroupCollisionEnded",
    BlockPhase.PreSolve: "GroupCollisionPreSolve",
}
_BLOCK_PHASES = {
    Phase.Start: BlockPhase.Start,
    Phase.Stay: BlockPhase.Persisted,
    Phase.End: BlockPhase.End,
}


def _blocks(pairing: Pairing, phase: BlockPhase) -> list[FilterBlock]:
    return (
        [block for block in pairing.filter.blocks if block.phase is phase] if pairing.filter else []
    )


def _is_side_a(found: Filter, own: ColliderInfo, other: ColliderInfo) -> bool:
    return own.rank < other.rank if found.group_a == found.group_b else own.group == found.group_a


def _addressed(
    pairing: Pairing,
    phase: BlockPhase,
    own: ColliderInfo,
    other: ColliderInfo,
    *,
    other_hears: bool,
) -> Iterator[tuple[str, str | None, tuple[str | None, ...]]]:
    """The name, receiver and addresses of each event for one side. The space sees it as A does."""
    for block in _blocks(pairing, phase):
        assert pairing.filter is not None
        name, is_a = (
            block.event_override or EVENT_NAMES[phase],
            _is_side_a(pairing.filter, own, other),
        )
        if block.send_to_a if is_a else block.send_to_b:
            yield name, own.owner, own.slots
        if block.send_to_space and (is_a or not other_hears):
            yield name, own.owner, (None,)


class TableSubscriber(Subscriber):
    """Joins each contact whose filter has blocks, so that their events keep the contact's order."""

    def __init__(self, bus: EventBus) -> None:
        super().__init__(lambda _: None, 0, None)
        self._bus = bus

    def is_aimed(self) -> bool:
        return True

    def matches(self, side: Side) -> bool:
        found = side.contact.pairing.filter
        return found is not None and bool(found.blocks)

    def wants_stay(self, side: Side) -> bool:
        return bool(_blocks(side.contact.pairing, BlockPhase.Persisted))

    def rejoin(self, side: Side, step: int, report: Report) -> None:
        if self.matches(side):
            self.join(side, True)

    def deliver(self, side: Side, phase: Phase, step: int, report: Report) -> None:
        contact = side.contact
        other_hears = side.opposite().hears
        seen = side.event(phase, step)
        for name, slot, to in _addressed(
            contact.pairing, _BLOCK_PHASES[phase], side.own, side.other, other_hears=other_hears
        ):
            event = NamedEvent(
                *(
                    name,
                    step,
                    slot,
                    None,
                    phase,
                    seen.response,
                    seen.collider,
                    seen.other,
                    seen.other_slot,
                ),
                *(seen.point, seen.normal, seen.impulse, seen.reason),
            )
            self._bus.send(event, *to)


def send_presolve(
    bus: EventBus,
    step: int,
    pairing: Pairing,
    infos: tuple[ColliderInfo, ColliderInfo],
    place: tuple[Vector, Vector],
    surfaces: ContactSettings,
) -> ContactSettings:
    """Lets each handler change the contact in turn. A value that is no finite number is ignored."""
    (a, b), (point, (x, y, z)) = infos, place
    sides = [(a, b, (x, y, z)), (b, a, (0.0 - x, 0.0 - y, 0.0 - z))]
    for own, other, normal in sorted(sides, key=lambda side: (side[0].order, side[0].rank)):
        for name, slot, to in _addressed(
            pairing, BlockPhase.PreSolve, own, other, other_hears=True
        ):
            event = NamedEvent(
                *(
                    name,
                    step,
                    slot,
                    None,
                    BlockPhase.PreSolve,
                    pairing.response,
                    own.collider,
                    other.collider,
                ),
                *(other.owner, point, normal, 0.0, None, *surfaces),
            )
            bus.send(event, *to)
            surfaces = ContactSettings(
                _within(event.friction, surfaces.friction, 10),
                _within(event.restitution, surfaces.restitution, 2),
                bool(event.skip),
            )
    return surfaces


def _within(value: object, otherwise: float, most: float) -> float:
    if isinstance(value, int | float) and isfinite(value):
        return min(max(float(value), 0.0), most)
    return otherwise
