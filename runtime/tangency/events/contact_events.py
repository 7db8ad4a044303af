"""From a step's contact changes to its events."""

from collections.abc import Callable

from tangency.events.active_contacts import ActiveContacts
from tangency.events.bus import EventBus
from tangency.events.contact import Contact
from tangency.events.delivery import Delivery
from tangency.physics.contacts import ContactChanges
from tangency.physics.system import PhysicsSystem


class ContactEvents:
    def __init__(self, physics: PhysicsSystem, bus: EventBus) -> None:
        self.active = ActiveContacts(physics, bus)
        self._physics = physics
        self._delivery = Delivery(physics, self.active, bus)

    def deliver(self, changes: ContactChanges, step: int, before: Callable[[], None]) -> None:
        """Ends come first, then Starts, then Stays. `before` runs ahead of the first handler."""
        active = self.active
        cut, separated = active.end(changes.cut, step), active.end(changes.separated, step)
        started, renewed = active.draft(changes.started), active.renew(changes.renewed)
        # Physics keeps its pairs as they are until the next step, so handlers may change anything.
        before()
        self._delivery.ends(cut, step, changes.removed)
        active.rejoin(renewed, step)
        staying = list(active.staying.values())
        active.open(started)
        self.describe([*staying, *(each for each in started if each.is_heard)])
        for contact in started:
            if contact.pairing.solved and contact.is_heard and not contact.impulse:
                contact.impulse = self._physics.contacts.impulse_due(contact.key, contact.normal)
        self._delivery.ends(separated, step, changes.removed)
        self._delivery.starts(started, step)
        self._delivery.stays(staying, step)
        for contact in (*renewed, *started):
            if contact.key in active.staying:
                active.note_staying(contact)

    def describe(self, contacts: list[Contact]) -> None:
        """Gives contacts their present points, normals and impulses."""
        if contacts:
            measures = self._physics.contacts.measures([contact.key for contact in contacts])
            for contact, measured in zip(contacts, measures, strict=True):
                contact.point, contact.normal, contact.impulse = measured
