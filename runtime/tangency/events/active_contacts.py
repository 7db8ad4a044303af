"""The contacts that have started and not yet ended, and who is owed their events."""

from collections.abc import Iterable

from tangency.events.bus import EventBus
from tangency.events.contact import ColliderInfo, Contact, Side
from tangency.events.listeners import Subscriber
from tangency.events.table_events import TableSubscriber
from tangency.physics.state.columns import rows_of
from tangency.physics.state.filter_classes import GROUND
from tangency.physics.system import PhysicsSystem
from tangency.rules.traits import DISABLED, INACTIVE
from tangency.scene.choices import EndReason


class ActiveContacts:
    def __init__(self, engine: PhysicsSystem, bus: EventBus) -> None:
        self.contacts: dict[int, Contact] = {}
        self.staying: dict[int, Contact] = {}
        self._engine = engine
        self._bus = bus
        self._colliders = engine.stage.colliders
        self._tables = TableSubscriber(bus)
        self._infos: dict[int, ColliderInfo] = {}

    def collider_info(self, row: int) -> ColliderInfo:
        if (collider_info := self._infos.get(row)) is None:
            colliders, stage = self._colliders, self._engine.stage
            record, owner = colliders.record(row), stage.slots.id[colliders.owner[row]]
            chain = []
            for slot in stage.scene.lineage(stage.slots.id[colliders.slot[row]]):
                chain.append(slot)
                if slot.id == owner:
                    break
            ids, tags = tuple(slot.id for slot in chain), frozenset(chain[0].tags + chain[-1].tags)
            rank = int(colliders.rank[row])
            collider_info = ColliderInfo(
                row, record.id, ids[-1], ids, tags, record.group, record.update_order, rank
            )
            self._infos[row] = collider_info
        return collider_info

    def forget(self, rows: Iterable[int]) -> None:
        """Notes that these colliders' owners, tags or fields have changed."""
        if self._infos:
            for row in rows:
                self._infos.pop(row, None)

    def draft(self, keys: list[int]) -> list[Contact]:
        """Contacts for pairs that have begun to touch. The ground is in no contact."""
        if not keys:
            return []
        pairs = self._engine.pairs
        return [
            Contact(
                key, self.collider_info(key >> 32), self.collider_info(key & 0xFFFFFFFF), pairing
            )
            for key, pairing in zip(keys, pairs.pairing[pairs.find(rows_of(keys))], strict=True)
            if key >> 32 != GROUND
        ]

    def open(self, contacts: list[Contact]) -> None:
        for contact in contacts:
            self.contacts[contact.key] = contact
            for side in contact.sides:
                for subscriber in self._interested(side):
                    subscriber.join(side, late=False)
                    if subscriber.wants_stay(side):
                        self.staying[contact.key] = contact

    def close(self, key: int, reason: EndReason, step: int) -> Contact | None:
        self.staying.pop(key, None)
        if contact := self.contacts.pop(key, None):
            contact.reason, contact.impulse, contact.until = reason, 0.0, step
        return contact

    def void(self, contact: Contact, step: int) -> None:
        """Takes back a contact whose Start was never delivered. It may start again."""
        self.close(contact.key, EndReason.separated, step)
        pairs = self._engine.pairs
        rows = pairs.find(rows_of([contact.key]))
        pairs.touching[rows], pairs.stale[rows] = False, True

    def renew(self, keys: list[int]) -> list[Contact]:
        """Brings contacts up to date with changes that left their response as it was."""
        pairs, contacts = self._engine.pairs, [self.contacts[key] for key in keys]
        for contact in contacts:
            contact.pairing = pairs.pairing[pairs.find(rows_of([contact.key]))[0]]
            first, second = contact.sides
            first.own = second.other = self.collider_info(first.own.row)
            second.own = first.other = self.collider_info(second.own.row)
        return contacts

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
            stage, pairs = self._engine.stage, self._engine.pairs
            if collider is not None:
                own = rows_of([self._colliders.rows[collider]])
            else:
                levels = stage.slots.levels(rows_of([stage.slots.rows[slot or ""]]))
                own = rows_of(row for level in levels for row in self._colliders.of_slots(level))
            keys = pairs.key[pairs.involving(own)].tolist()
            contacts = [self.contacts[key] for key in keys if key in self.contacts]
        present = self._colliders.present
        return [
            side
            for contact in contacts
            for side in contact.sides
            if collider in (None, side.own.collider)
            and (slot is None or slot in side.own.slots)
            and present[side.own.row]
            and present[side.other.row]
        ]

    def why_ended(self, contact: Contact, removed: set[int]) -> EndReason:
        rows = [side.own.row for side in contact.sides]
        if removed.intersection(rows):
            return EndReason.destroyed
        traits = self._engine.stage.classes.traits
        absences = {traits[self._colliders.number[row]].absence for row in rows}
        return EndReason.disabled if absences & {DISABLED, INACTIVE} else EndReason.changed

    def _interested(self, side: Side) -> list[Subscriber]:
        if not side.hears:
            return []
        if found := self._bus.registry.candidates(side):
            found = [each for each in found if each.matches(side)]
        if side.contact.pairing.filter and self._tables.matches(side):
            found.append(self._tables)
        return sorted(found, key=lambda each: each.place) if len(found) > 1 else found
