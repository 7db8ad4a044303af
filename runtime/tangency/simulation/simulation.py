"""The parts of a running world, and the order in which a step runs them."""

from collections import deque
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from tangency.behaviour.activity import Fault, LogLine
from tangency.behaviour.runner import Behaviours
from tangency.character.system import CharacterSystem
from tangency.events.bus import EventBus
from tangency.events.contact_events import ContactEvents
from tangency.events.types import NamedEvent
from tangency.geometry.transforms import Floats, floats
from tangency.physics.collision.queries import Queries
from tangency.physics.dynamics.slot_motion import SPIN, VELOCITY, Motion
from tangency.physics.editing import Editing, Follower
from tangency.physics.state.colliders import PROMOTIONS
from tangency.physics.state.columns import rows_of
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import ColliderType
from tangency.scene.components import Behaviour, Body, Mover, Script
from tangency.scene.edits import ABSENT, AddSlots, Edit, FieldEdit, RemoveSlots, SetField
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.world.frame_builder import Journal

if TYPE_CHECKING:
    from tangency.world.world import World

_KEPT_LINES = 10_000


class Simulation(Follower):
    def __init__(self, scene: Scene, *, physics: bool, watch: bool) -> None:
        self.authored = scene.copy()
        self.scene = scene.copy()
        self.engine = PhysicsSystem(self.scene, physics=physics)
        super().__init__(self.engine)
        self.bus = EventBus(self._report_exception)
        self.contacts = ContactEvents(self.engine, self.bus)
        self.queries = Queries(self.engine)
        self.cast = CharacterSystem(self.engine, self.contacts, self.queries, self.bus)
        self.motion = Motion(self.engine, self.cast)
        self.journal = Journal(self) if watch else None
        self.variables: dict[str, Any] = dict(scene.settings.variables)
        self.logs: deque[LogLine] = deque(maxlen=_KEPT_LINES)
        self.faults: list[Fault] = []
        # The slots destroyed in this step and the one before, whose Ends may be on the way.
        self.departed: tuple[dict[str, Slot], dict[str, Slot]] = ({}, {})
        # What each collider's Type was before it was made a trigger.
        self.solid_types: dict[str, ColliderType] = {}
        self.step_count = 0
        self.time = 0.0
        self.restart_wanted = False
        self._editing = Editing(self.engine, self)
        self._deferred: list[Callable[[], object]] | None = None
        self.stepping = False
        self._make_behaviours: Callable[[], Behaviours]
        self.behaviours: Behaviours
        self._equip(list(self.scene.slots.values()))

    def start_behaviours(self, world: "World", *, allow_scripts: bool) -> None:
        watch = self.journal is not None
        self._make_behaviours = lambda: Behaviours(world, allow_scripts=allow_scripts, watch=watch)
        self.behaviours = self._make_behaviours()

    @property
    def dt(self) -> float:
        return 1 / self.scene.settings.physics.step_rate

    def step(self) -> None:
        if self.stepping:
            raise SceneError("a handler cannot step the world that is calling it")
        self.stepping = True
        try:
            self.step_count += 1
            self.time += self.dt
            self.departed = ({}, self.departed[0])
            for name, phase in (
                ("behaviour", self._think),
                ("physics", self._move),
                ("events", self._tell),
            ):
                started = perf_counter()
                phase()
                if self.journal:
                    self.journal.seconds[name] += perf_counter() - started
        finally:
            self.stepping, self._deferred = False, None

    def change(self, action: Callable[[], object]) -> None:
        """Acts now, or once the step is over if a PreSolve handler is asking."""
        if self._deferred is None:
            action()
        else:
            self._deferred.append(action)

    def apply(self, edit: Edit) -> None:
        self._editing.apply(edit)
        if self.journal:
            self.journal.edits.append(edit)

    def destroy(self, slot_id: str) -> None:
        if slot_id in self.scene.slots:
            self.apply(RemoveSlots((slot_id,)))

    def place_new(self, slot_id: str, position: Floats, rotation: Floats) -> None:
        """Gives a spawned slot its first pose, which is no move: nothing is promoted by it."""
        colliders, row = self._stage.colliders, self._stage.slots.rows[slot_id]
        promoted = dict(colliders.to_promote)
        self.teleport(row, position, rotation)
        colliders.to_promote = promoted
        if character := self.cast.characters.get(row):
            character.home = position, rotation

    def report(self, fault: Fault) -> None:
        if len(self.faults) < _KEPT_LINES:
            self.faults.append(fault)
        if self.journal:
            self.journal.faults.append(fault)

    def _think(self) -> None:
        self.cast.read_input(self.step_count)
        self.bus.drain(self.behaviours.before_event)
        self.behaviours.before_step()
        self.bus.drain(self.behaviours.before_event)

    def _move(self) -> None:
        self.motion.begin_step(self.dt)
        self.contacts.begin_step(self.step_count)
        self._deferred = []
        struck = self.cast.step(self.dt)
        if self.engine.dynamics:
            self.engine.dynamics.step(self.contacts.presolve)
        self.cast.follow_anchors(self.dt)
        self.contacts.measure(struck)
        self.motion.end_step()

    def _tell(self) -> None:
        deferred, self._deferred = self._deferred or [], None
        self.contacts.deliver(before=lambda: self._run_deferred(deferred))
        self._promote()
        self._drop_the_fallen()
        self.bus.drain(self.behaviours.before_event)
        self.behaviours.after_step()
        self.bus.drain(self.behaviours.before_event)
        if self.restart_wanted:
            self._restart()

    def _run_deferred(self, actions: list[Callable[[], object]]) -> None:
        for action in actions:
            try:
                action()
            except SceneError as error:
                self._report_exception(error, None)

    def _promote(self) -> None:
        colliders = self.engine.stage.colliders
        ids, colliders.to_promote = colliders.to_promote, {}
        for collider_id in filter(self.scene.collider_slots.__contains__, ids):
            slot, index = self.scene.locate(collider_id)
            if promoted := PROMOTIONS.get(self.scene.collider(collider_id).type):
                self.apply(SetField(slot.id, ("components", index, "type"), promoted))

    def _drop_the_fallen(self) -> None:
        slots, bodies = self.engine.stage.slots, self.engine.stage.bodies
        rows = np.concatenate(
            [
                bodies.slot[bodies.awake | bodies.kinematic],
                rows_of(each.row for each in self.cast.active()),
            ]
        )
        rows = rows[~(slots.position[:, 1][rows] >= self.scene.settings.physics.kill_y)]
        if not len(rows):
            return
        for slot_id in slots.id[rows[np.argsort(slots.rank[rows])]]:
            if slot_id in slots.rows:
                self.bus.send(NamedEvent("FellOut", self.step_count, slot_id), slot_id, None)
            row = slots.rows.get(slot_id)
            # A handler may have saved it.
            if row is None or slots.position[row, 1] >= self.scene.settings.physics.kill_y:
                continue
            if character := self.cast.characters.get(row):
                self.teleport(row, *character.home)
            else:
                self.destroy(slot_id)

    def _restart(self) -> None:
        self.restart_wanted = False
        debugging = self.behaviours.debugging
        self.behaviours.close()
        self.bus.clear()
        self.apply(RemoveSlots(tuple(self.scene.children(None))))
        self.apply(AddSlots(tuple(self.authored.slots.values())))
        self.behaviours.close()
        self.variables.clear()
        self.variables |= self.scene.settings.variables
        self.behaviours = self._make_behaviours()
        self.behaviours.debug(debugging)

    def _report_exception(self, error: Exception, slot: str | None) -> None:
        self.report(Fault(self.step_count, f"{type(error).__name__}: {error}", slot))

    # What follows keeps the parts in step with edits.

    def teleport(self, row: int, position: Floats | None, rotation: Floats | None) -> None:
        self.motion.teleport(row, position, rotation)

    def added(self, slot_ids: Sequence[str]) -> None:
        self._equip([self.scene.slots[each] for each in slot_ids])
        self.behaviours.slots_changed(slot_ids)

    def removing(self, slots: Sequence[Slot]) -> None:
        for slot in slots:
            row = self._stage.slots.rows[slot.id]
            self.departed[0][slot.id] = slot
            self.motion.travel.forget(row)
            self.cast.forget(row)

    def removed(self, slot_ids: Sequence[str]) -> None:
        self.behaviours.slots_changed(slot_ids)

    def changed(self, edit: FieldEdit, old: Slot, new: Slot) -> None:
        row, field = self._stage.slots.rows[new.id], edit.path[0]
        if field in ("active", "parent", "tags"):
            below = self.scene.subtree(new.id)
            rows = rows_of(self._stage.slots.rows[each] for each in below)
            self.contacts.active.forget(self._stage.colliders.of_slots(rows).tolist())
            if field != "tags":
                self.behaviours.slots_changed(below)
        elif field == "components":
            self._equip([new], changed=True)
            if _behaviours_of(old) != _behaviours_of(new):
                self.behaviours.slots_changed([new.id])
            self._follow_velocity(row, edit, old, new)

    def settings_changed(self, edit: SetField, old: Settings) -> None:
        new = self.scene.settings
        if edit.path[0] == "variables":
            for name in old.variables.keys() - new.variables.keys():
                self.variables.pop(name, None)
            for name, value in new.variables.items():
                if name in edit.path[1:2] or old.variables.get(name, ABSENT) != value:
                    self.variables[name] = value
        elif edit.path[0] == "graphs":
            self.behaviours.graphs_changed()

    def _equip(self, slots: list[Slot], *, changed: bool = False) -> None:
        rows = self._stage.slots.rows
        for slot in slots:
            if changed or len(slot.components) != len(slot.colliders):
                index = slot.index_of(Mover)
                mover = None if index is None else slot.components[index]
                self.motion.travel.set_mover(
                    rows[slot.id], mover if isinstance(mover, Mover) else None
                )
                self.cast.follow(rows[slot.id], slot)

    def _follow_velocity(self, row: int, edit: FieldEdit, old: Slot, new: Slot) -> None:
        before, body = old.enabled(Body), new.enabled(Body)
        if before and body and row in self._stage.bodies.rows:
            for part, name in ((VELOCITY, "velocity"), (SPIN, "angular_velocity")):
                if name in edit.path or getattr(before, name) != getattr(body, name):
                    self.motion.set(row, part, floats(getattr(body, name)))


def _behaviours_of(slot: Slot) -> list[object]:
    return [each for each in slot.components if isinstance(each, Behaviour | Script)]
