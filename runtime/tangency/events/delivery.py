"""Hands a step's events to listeners, in a repeatable order, whatever the handlers change."""

from tangency.events.active_contacts import ActiveContacts
from tangency.events.bus import EventBus
from tangency.events.contact import Contact, Side
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import Phase


def in_order(contacts: list[Contact]) -> list[Side]:
    """By update order, then scene order. A pair's two sides stay together where those allow.

    Only listeners aimed at a slot or collider count, so that watching a world does not change it.
    """
    keyed: list[tuple[tuple[int, int], tuple[int, int], bool, int, Side]] = []
    for contact in contacts:
        first, second = contact.sides
        if not (first.subscribers or second.subscribers):
            continue
        turn_a, turn_b = _turn(first), _turn(second)
        rank_a, rank_b = first.own.rank, second.own.rank
        leads_a = rank_a < rank_b if (turn_a is None) == (turn_b is None) else turn_b is None
        pair = (rank_a, rank_b) if leads_a else (rank_b, rank_a)
        if first.subscribers:
            turn = turn_a or turn_b or (0, first.own.order)
            keyed.append((turn, pair, not leads_a, len(keyed), first))
        if second.subscribers:
            turn = turn_b or turn_a or (0, second.own.order)
            keyed.append((turn, pair, leads_a, len(keyed), second))
    keyed.sort()
    return [each[-1] for each in keyed]


def _turn(side: Side) -> tuple[int, int] | None:
    for subscriber in side.subscribers:
        if subscriber.is_aimed:
            return subscriber.place[0], side.own.order
    return None


class Delivery:
    def __init__(self, physics: PhysicsSystem, active: ActiveContacts, bus: EventBus) -> None:
        self._state = physics.contacts
        self._scene = physics.scene
        self._active = active
        self._bus = bus

    def ends(self, contacts: list[Contact], step: int, gone: set[int]) -> None:
        """A collider in `gone`, or destroyed by an earlier handler, gets none. Its owner does."""
        for side in in_order(contacts):
            own = side.own
            exists = own.row not in gone and self._state.exists(own)
            for subscriber in list(side.subscribers) if side.reached else ():
                if exists or subscriber.receiver(side) in self._scene.slots:
                    subscriber.deliver(side, Phase.End, step, self._bus.call)
                else:
                    subscriber.drop(side, step, lambda listener, event: None)

    def starts(self, contacts: list[Contact], step: int) -> None:
        ordered = in_order(contacts)
        for side in ordered:
            side.reached = False
        for side in ordered:
            present, contact = self._state.is_present, side.contact
            # A Start that reached one side also reaches the other, if that one survives.
            if present(side.own) and (contact.begun or present(side.other)):
                contact.begun = side.reached = True
                self._to_all(side, Phase.Start, step)
                continue
            for subscriber in list(side.subscribers):
                subscriber.drop(side, step, self._bus.call)
            side.subscribers.clear()
            if not contact.begun:
                self._active.void(contact, step)

    def stays(self, contacts: list[Contact], step: int) -> None:
        for side in in_order(contacts):
            present = self._state.is_present
            if side.reached and present(side.own) and present(side.other):
                self._to_all(side, Phase.Stay, step)

    def _to_all(self, side: Side, phase: Phase, step: int) -> None:
        for subscriber in list(side.subscribers):
            subscriber.deliver(side, phase, step, self._bus.call)
