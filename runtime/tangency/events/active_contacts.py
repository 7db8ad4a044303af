"""The contacts that have started and not yet ended, and who is owed their events."""

from collections.abc import Iterable

from tangency.events.bus import EventBus
from tangency.events.contact import Contact, Side
from tangency.events.listeners import Subscriber
from tangency.events.table_events import TableSubscriber
from tangency.physics.contacts import EndedPair, TouchingPair
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import EndReason


class ActiveContacts:
    def __init__(self, physics: PhysicsSystem, bus: EventBus) -> None:
        self.contacts: dict[int, Contact] = {}
        self.staying: dict[int, Contact] = {}
        """Those for which someone wants Stay."""
        self._state = physics.contacts
        self._bus = bus
        self._tables = TableSubscriber(bus)
        self._undelivered: dict[int, None] = {}

    def draft(self, started: list[TouchingPair]) -> list[Contact]:
        """Contacts for the pairs that began to touch, and for any whose Start is still owed."""
        owed, self._undelivered = self._undelivered, {}
        return [Contact(*pair) for pair in (*started, *map(self._state.pair, owed))]

    def open(self, contacts: list[Contact]) -> None:
        for contact in contacts:
            self.contacts[contact.key] = contact
            for side in contact.sides:
                for subscriber in self._interested(side):
                    subscriber.join(side, late=False)
                    if subscriber.wants_stay(side):
                        self.staying[contact.key] = contact

    def end(self, pairs: list[EndedPair], step: int) -> list[Contact]:
        ended = []
        for key, reason, point, normal in pairs:
            self._undelivered.pop(key, None)
            if contact := self._close(key, reason, step):
                contact.point, contact.normal = point, normal
                ended.append(contact)
        return ended

    def void(self, contact: Contact, step: int) -> None:
        """Takes back a contact whose Start was never delivered. It starts again if it lasts."""
        self._close(contact.key, EndReason.separated, step)
        self._undelivered[contact.key] = None

    def renew(self, pairs: list[TouchingPair]) -> list[Contact]:
        """Brings contacts up to date with changes that left their response as it was."""
        renewed = []
        for key, a, b, pairing in pairs:
            if contact := self.contacts.get(key):
                first, second = contact.sides
                first.own = second.other = a
                second.own = first.other = b
                contact.pairing = pairing
                renewed.append(contact)
        return renewed

    def rejoin(self, contacts: list[Contact], step: int) -> None:
        for contact in contacts:
            for side in contact.sides:
                for subscriber in dict.fromkeys([*side.subscribers, *self._interested(side)]):
                    subscriber.rejoin(side, step, self._bus.call)
            self.note_staying(contact)

    def subscribe(self, subscriber: Subscriber) -> None:
        self._bus.registry.add(subscriber)
        for side in self.sides(subscriber.slot, subscriber.collider):
            if side.hears and subscriber.matches(side):
                subscriber.join(side, late=True)
                side.subscribers = dict(
                    sorted(side.subscribers.items(), key=lambda each: each[0].place)
                )
                self.note_staying(side.contact)

    def note_staying(self, contact: Contact) -> None:
        for side in contact.sides:
            for subscriber in side.subscribers:
                if not subscriber.cancelled and subscriber.wants_stay(side):
                    self.staying[contact.key] = contact
                    return
        self.staying.pop(contact.key, None)

    def sides(self, slot: str | None, collider: str | None) -> list[Side]:
        """The sides of present contacts that belong to a collider, to a slot, or to anything."""
        contacts: Iterable[Contact] = self.contacts.values()
        if len(self.contacts) > 64 and (slot or collider):
            keys = self._state.keys_near(slot, collider)
            contacts = [self.contacts[key] for key in keys if key in self.contacts]
        present = self._state.is_present
        return [
            side
            for contact in contacts
            for side in contact.sides
            if collider in (None, side.own.collider)
            and (slot is None or slot in side.own.slots)
            and present(side.own)
            and present(side.other)
        ]

    def _close(self, key: int, reason: EndReason, step: int) -> Contact | None:
        self.staying.pop(key, None)
        if contact := self.contacts.pop(key, None):
            contact.reason, contact.impulse, contact.until = reason, 0.0, step
        return contact

    def _interested(self, side: Side) -> list[Subscriber]:
        if not side.hears:
            return []
        if found := self._bus.registry.candidates(side):
            found = [each for each in found if each.matches(side)]
        if side.contact.pairing.filter and self._tables.matches(side):
            found.append(self._tables)
        return sorted(found, key=lambda each: each.place) if len(found) > 1 else found
