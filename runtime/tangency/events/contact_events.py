"""From a step's changes and motion to its events."""

from collections.abc import Callable

from tangency.events.active_contacts import ActiveContacts
from tangency.events.bus import EventBus
from tangency.events.contact import Contact
from tangency.events.delivery import Delivery
from tangency.events.table_events import send_presolve
from tangency.geometry.transforms import Ints, as_vector, floats
from tangency.physics.bullet.materials import ContactSettings, contact_settings
from tangency.physics.collision.contact_tracker import Changes, ContactTracker
from tangency.physics.collision.pair_cache import pair_key
from tangency.physics.collision.time_of_impact import ShapeHit
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import EndReason


class ContactEvents:
    def __init__(self, engine: PhysicsSystem, bus: EventBus) -> None:
        self.active = ActiveContacts(engine, bus)
        self.step = 0
        self._engine = engine
        self._bus = bus
        self._tracker = ContactTracker(engine)
        self._delivery = Delivery(engine.stage, self.active, bus)
        self._changes: Changes
        self._cut: list[Contact] = []
        self._renewed: list[int] = []
        self._gone: set[int] = set()
        self._asked: dict[int, ContactSettings] = {}
        self._impulses: dict[int, float] = {}

    def begin_step(self, step: int) -> None:
        """Brings the pairs up to date with all that was changed since the last step."""
        self.step, self._asked, self._impulses = step, {}, {}
        engine, colliders, bodies = (
            self._engine,
            self._engine.stage.colliders,
            self._engine.stage.bodies,
        )
        if not (colliders.changed or colliders.jumped or bodies.changed or bodies.jumped):
            return
        pairs, dynamics = engine.pairs, engine.dynamics
        edited = rows_of(colliders.changed | colliders.jumped)
        if dynamics:
            dynamics.absorb_changes()
            dynamics.sleep.wake_sides(pairs.involving(edited))
        self.active.forget(colliders.changed)
        self._gone = set(colliders.removed)
        self._rejudge(pairs.involving(rows_of(colliders.changed)))
        pairs.remeasure(pairs.involving(edited))
        pairs.refresh()
        if dynamics:
            dynamics.sleep.wake_sides(pairs.involving(edited))
        engine.settle()

    def presolve(self, a: int, b: int, touch: ShapeHit) -> ContactSettings:
        """What the PreSolve handlers make of a contact. They are asked once a step."""
        key, stage = pair_key(a, b), self._engine.stage
        if key not in self._asked:
            pairing = stage.classes.pairing(
                int(stage.colliders.number[a]), int(stage.colliders.number[b])
            )
            infos = self.active.collider_info(a), self.active.collider_info(b)
            place = as_vector(touch.point), as_vector(touch.normal)
            plain = contact_settings(stage.colliders, a, b)
            self._asked[key] = send_presolve(self._bus, self.step, pairing, infos, place, plain)
        return self._asked[key]

    def measure(self, struck: dict[int, ShapeHit]) -> None:
        dynamics = self._engine.dynamics
        impacts = (
            {pair_key(each.a, each.b): each.touch for each in dynamics.impacts} if dynamics else {}
        )
        self._changes = self._tracker.update(impacts, struck)
        self._tracker.finish()

    def deliver(self, before: Callable[[], None]) -> None:
        """Ends come first, then Starts, then Stays. `before` runs ahead of the first handler."""
        active, step, changes = self.active, self.step, self._changes
        parted = []
        for key, point, normal in zip(*(part.tolist() for part in changes[1:]), strict=True):
            if contact := active.close(key, EndReason.separated, step):
                contact.point, contact.normal = tuple(point), tuple(normal)
                parted.append(contact)
        started = active.draft(changes.started.tolist())
        renewed = active.renew([key for key in self._renewed if key in active.contacts])
        cut, gone, self._cut, self._renewed, self._gone = self._cut, self._gone, [], [], set()
        # Identities are settled. The pair table holds still until the next step, so from here on
        # handlers may change anything.
        before()
        self._delivery.ends(cut, step, gone)
        active.rejoin(renewed, step)
        staying = list(active.staying.values())
        active.open(started)
        self.describe([*staying, *(each for each in started if each.is_heard)])
        for contact in started:
            if contact.pairing.solved and contact.is_heard and not contact.impulse:
                self._estimate_impulse(contact)
        self._delivery.ends(parted, step, gone)
        self._delivery.starts(started, step)
        self._delivery.stays(staying, step)
        for contact in (*renewed, *started):
            if contact.key in active.staying:
                active.note_staying(contact)

    def describe(self, contacts: list[Contact]) -> None:
        """Gives contacts their present points, normals and impulses."""
        if not contacts:
            return
        pairs = self._engine.pairs
        rows = pairs.find(rows_of(contact.key for contact in contacts))
        places = pairs.point[rows].tolist(), (pairs.facing[rows] + 0.0).tolist()
        for contact, point, normal, impulse in zip(
            contacts, *places, self.impulses(rows), strict=True
        ):
            contact.point, contact.normal, contact.impulse = tuple(point), tuple(normal), impulse

    def impulses(self, rows: Ints) -> list[float]:
        """Bullet is slow to tell these, so it is asked only when they are wanted, and only once."""
        pairs, dynamics = self._engine.pairs, self._engine.dynamics
        in_bullet = self._engine.stage.colliders.in_bullet
        pressed = rows[pairs.solved[rows] & in_bullet[pairs.a[rows]] & in_bullet[pairs.b[rows]]]
        unknown = [key for key in pairs.key[pressed].tolist() if key not in self._impulses]
        if dynamics and unknown:
            self._impulses.update(zip(unknown, dynamics.solver.impulses(unknown), strict=True))
        return [self._impulses.get(key, 0.0) for key in pairs.key[rows].tolist()]

    def _estimate_impulse(self, contact: Contact) -> None:
        rows = [side.own.row for side in contact.sides]
        colliders, dynamics = self._engine.stage.colliders, self._engine.dynamics
        if dynamics and colliders.present[rows].all() and colliders.body[rows].max() != NONE:
            contact.impulse = dynamics.impulse_due(rows[0], rows[1], floats(contact.normal))

    def _rejudge(self, rows: Ints) -> None:
        """Ends the contacts whose response, or whose right to hear of it, has changed."""
        pairs, active = self._engine.pairs, self.active
        pairs.rejudge(rows)
        for row in rows[pairs.touching[rows]].tolist():
            key, now = int(pairs.key[row]), pairs.pairing[row]
            contact = active.contacts.get(key)
            if contact is None:
                pairs.touching[row] = pairs.meets[row]
            elif pairs.meets[row] and now.tells_like(contact.pairing):
                self._renewed.append(key)
            else:
                contact.point, contact.normal = (
                    as_vector(pairs.point[row]),
                    as_vector(pairs.facing[row]),
                )
                active.close(key, active.why_ended(contact, self._gone), self.step)
                self._cut.append(contact)
                pairs.touching[row] = False
