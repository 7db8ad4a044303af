"""The contacts that have started and not yet ended, and who is owed their events."""

from typing import Final, final

from tangency.events.bus import EventBus
from tangency.events.contact import Contact, Side
from tangency.events.listener import place_of
from tangency.events.order import in_order, set_turns
from tangency.events.subscribers import Subscriber
from tangency.events.table_events import TableSubscriber
from tangency.physics.contact_changes import EndedPair, TouchingPair
from tangency.physics.system import ContactState
from tangency.scene.choices import EndReason

_FEW_CONTACTS: Final = 64


@final
class ActiveContacts:
    def __init__(self, state: ContactState, bus: EventBus) -> None:
        self._contacts: dict[int, Contact] = {}
        self._state = state
        self._bus = bus
        self._tables = TableSubscriber(bus)
        self._undelivered: dict[int, None] = {}
        self._staying: list[Side] = []
        self._joining: dict[Contact, None] = {}
        """Those whose sides are to be put in their places in `_staying`."""

    def draft(self, started: list[TouchingPair]) -> list[Contact]:
        """Contacts for the pairs that began to touch, and for any whose Start is still owed."""
        owed, self._undelivered = self._undelivered, {}
        return [Contact(pair) for pair in started + [self._state.pair(key) for key in owed]]

    def open(self, contacts: list[Contact]) -> None:
        for contact in contacts:
            self._contacts[contact.key] = contact
            for side in contact.sides():
                for subscriber in self._interested(side):
                    subscriber.join(side, False)
            set_turns(contact)

    def end(self, pairs: list[EndedPair], step: int) -> list[Contact]:
        ended: list[Contact] = []
        for pair in pairs:
            self._undelivered.pop(pair.key, None)
            contact = self._close(pair.key, pair.reason, step)
            if contact is not None:
                contact.point, contact.normal = pair.point, pair.normal
                ended.append(contact)
        return ended

    def void(self, contact: Contact, step: int) -> None:
        """Takes back a contact whose Start was never delivered. It starts again if it lasts."""
        self._close(contact.key, EndReason.separated, step)
        self._undelivered[contact.key] = None

    def renew(self, pairs: list[TouchingPair]) -> list[Contact]:
        """Brings contacts up to date with changes that left their response as it was."""
        renewed: list[Contact] = []
        for pair in pairs:
            contact = self._contacts.get(pair.key)
            if contact is not None:
                contact.first.own = contact.second.other = pair.a
                contact.second.own = contact.first.other = pair.b
                contact.pairing = pair.pairing
                renewed.append(contact)
        return renewed

    def rejoin(self, contacts: list[Contact], step: int) -> None:
        for contact in contacts:
            for side in contact.sides():
                for subscriber in dict.fromkeys(side.subscribers + self._interested(side)):
                    subscriber.rejoin(side, step, self._bus.report)
            self.note_subscribers(contact)

    def subscribe(self, subscriber: Subscriber) -> None:
        self._bus.registry.add(subscriber)
        for side in self.sides(subscriber.slot, subscriber.collider):
            if side.hears and subscriber.matches(side):
                subscriber.join(side, True)
                side.subscribers = sorted(side.subscribers, key=place_of)
                self.note_subscribers(side.contact)

    def note_subscribers(self, contact: Contact) -> None:
        """Catches up with who listens to a contact, and whether they want Stay."""
        set_turns(contact)
        is_wanted = _wants_stay(contact.first) or _wants_stay(contact.second)
        contact.is_staying = is_wanted and contact.reason is None
        if contact.is_staying:
            self._joining[contact] = None

    def staying(self) -> list[Side]:
        """The sides of the contacts for which someone wants Stay, in order."""
        joining, self._joining = self._joining, {}
        kept = [side for side in self._staying if side.contact.is_staying]
        if joining:
            kept = [side for side in kept if side.contact not in joining]
            kept = in_order([each for each in joining if each.is_staying], kept)
        self._staying = kept
        return kept

    def sides(self, slot: str | None, collider: str | None) -> list[Side]:
        """The sides of present contacts that belong to a collider, to a slot, or to anything."""
        if len(self._contacts) > _FEW_CONTACTS and (slot or collider):
            keys = self._state.keys_near(slot, collider)
            contacts = [self._contacts[key] for key in keys if key in self._contacts]
        else:
            contacts = list(self._contacts.values())
        return [
            side
            for contact in contacts
            for side in contact.sides()
            if collider in (None, side.own.collider)
            and (slot is None or slot in side.own.slots)
            and side.is_present()
        ]

    def _close(self, key: int, reason: EndReason, step: int) -> Contact | None:
        contact = self._contacts.pop(key, None)
        if contact is not None:
            contact.reason, contact.impulse, contact.until = reason, 0.0, step
            contact.is_staying = False
        return contact

    def _interested(self, side: Side) -> list[Subscriber]:
        if not side.hears:
            return []
        found = [each for each in self._bus.registry.candidates(side) if each.matches(side)]
        if self._tables.matches(side):
            found.append(self._tables)
        return sorted(found, key=place_of) if len(found) > 1 else found


def _wants_stay(side: Side) -> bool:
    subscribers: list[Subscriber] = side.subscribers
    return any(not each.cancelled and each.wants_stay(side) for each in subscribers)
