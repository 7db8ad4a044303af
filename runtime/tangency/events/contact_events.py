"""Hands a step's contact changes to listeners, whatever their handlers change."""

from collections.abc import Callable
from typing import final

from tangency.events.active_contacts import ActiveContacts
from tangency.events.bus import EventBus
from tangency.events.contact import Contact, Side
from tangency.events.order import in_order
from tangency.events.subscribers import Subscriber
from tangency.physics.contact_changes import ContactChanges
from tangency.physics.system import ContactState, PhysicsSystem
from tangency.scene.choices import Phase
from tangency.scene.scene import Scene


@final
class ContactEvents:
    def __init__(self, physics: PhysicsSystem, bus: EventBus) -> None:
        self._state: ContactState = physics.contacts
        self.active = ActiveContacts(self._state, bus)
        self._scene: Scene = physics.scene
        self._report = bus.report

    def deliver(self, changes: ContactChanges, step: int, before: Callable[[], None]) -> None:
        """Ends come first, then Starts, then Stays. `before` runs ahead of the first handler."""
        active = self.active
        cut, separated = active.end(changes.cut, step), active.end(changes.separated, step)
        started, renewed = active.draft(changes.started), active.renew(changes.renewed)
        # Physics keeps its pairs as they are until the next step, so handlers may change anything.
        before()
        self._ends(cut, step)
        active.rejoin(renewed, step)
        staying = active.staying()
        active.open(started)
        heard = [contact for contact in started if contact.is_heard()]
        self.describe([side.contact for side in staying if _is_first_heard(side)] + heard)
        for contact in heard:
            if contact.pairing.solved and contact.impulse == 0.0:
                contact.impulse = self._state.impulse_due(contact.key)
        self._ends(separated, step)
        self._starts(heard, step)
        for side in staying:
            if side.reached and side.is_present():
                self._to_all(side, Phase.Stay, step)
        for contact in renewed + heard:
            active.note_subscribers(contact)

    def describe(self, contacts: list[Contact]) -> None:
        """Gives contacts their present points, normals and impulses."""
        if contacts:
            self._state.prepare_measures([contact.key for contact in contacts])
            for contact in contacts:
                contact.point, contact.normal, contact.impulse = self._state.measure(contact.key)

    def _ends(self, contacts: list[Contact], step: int) -> None:
        """A collider that is gone from the scene gets none. Its owner does."""
        for side in in_order(contacts, []) if contacts else []:
            exists = side.own.collider in self._scene.collider_slots
            subscribers: list[Subscriber] = side.subscribers if side.reached else []
            for subscriber in subscribers:
                if exists or subscriber.receiver(side) in self._scene.slots:
                    subscriber.deliver(side, Phase.End, step, self._report)
                else:
                    subscriber.drop(side, step, None)

    def _starts(self, contacts: list[Contact], step: int) -> None:
        ordered = in_order(contacts, []) if contacts else []
        for side in ordered:
            side.reached = False
        for side in ordered:
            contact = side.contact
            # A Start that reached one side also reaches the other, if that one survives.
            if side.own.is_present() and (contact.begun or side.other.is_present()):
                contact.begun = side.reached = True
                self._to_all(side, Phase.Start, step)
                continue
            subscribers: list[Subscriber] = side.subscribers
            side.subscribers = []
            for subscriber in subscribers:
                subscriber.drop(side, step, self._report)
            if not contact.begun:
                self.active.void(contact, step)

    def _to_all(self, side: Side, phase: Phase, step: int) -> None:
        subscribers: list[Subscriber] = side.subscribers
        for subscriber in subscribers:
            subscriber.deliver(side, phase, step, self._report)


def _is_first_heard(side: Side) -> bool:
    return side.is_first or not side.contact.first.subscribers
