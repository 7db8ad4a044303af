"""The parts of a running world, and the order in which a step runs them."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from typing import Any, Protocol

from tangency.character.system import CharacterSystem
from tangency.events.bus import EventBus
from tangency.events.contact_events import ContactEvents
from tangency.events.table_events import send_presolve
from tangency.events.types import NamedEvent
from tangency.geometry.transforms import Vector
from tangency.physics.contact_changes import ContactChanges, TouchingPair
from tangency.physics.contact_settings import ContactSettings
from tangency.physics.system import PhysicsSystem, Progress
from tangency.player.carrying import Release
from tangency.player.system import PlayerSystem
from tangency.player.user_input import Answer
from tangency.scene.choices import MOVED_TYPES, ColliderType
from tangency.scene.component_keys import keyed_components
from tangency.scene.components import Behaviour, HapticPointSampler, Joint, Script
from tangency.scene.edits import ABSENT, AddSlots, Edit, FieldEdit, RemoveSlots, SetField
from tangency.scene.errors import SceneError
from tangency.scene.references import Names
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.simulation.messages import Fault, LogLine, ScreenMessage
from tangency.simulation.scene_start import SceneStart, edits_to_fill
from tangency.simulation.step_log import StepLog

_KEPT_LINES = 10_000


class BehaviourRunner(Protocol):
    """What a simulation needs of the layer that runs graphs and scripts."""

    def before_step(self) -> None: ...
    def before_event(self) -> None: ...
    def after_step(self) -> None: ...
    def slots_changed(self, slot_ids: Iterable[str]) -> None: ...
    def graphs_changed(self) -> None: ...
    def copies(self, slots: Sequence[Slot], names: Names) -> list[Slot]: ...
    def spawned(self, names: Names) -> None: ...
    def check_trust(self, scene: Scene) -> None: ...
    def close(self) -> None: ...


class Simulation:
    """Owns the running scene, its clock and variables, and each system that acts on it."""

    behaviours: BehaviourRunner

    def __init__(
        self, scene: Scene, *, physics: bool, watch: bool, progress: Progress | None
    ) -> None:
        self.start = SceneStart(scene.copy())
        """What a restart goes back to."""
        self.next_start: SceneStart | None = None
        """What takes the running scene's place when this step ends."""
        self.message: ScreenMessage | None = None
        self.scene = scene.copy()
        self.physics = PhysicsSystem(self.scene, solving=physics, progress=progress)
        self.bus = EventBus(self._report_exception)
        self.events = ContactEvents(self.physics, self.bus)
        self.characters = CharacterSystem(self.physics, self.bus)
        self.player = PlayerSystem(self.physics, self.characters, self.bus)
        self.step_log = StepLog() if watch else None
        self.variables: dict[str, Any] = dict(scene.settings.variables)
        self.logs: deque[LogLine] = deque(maxlen=_KEPT_LINES)
        self.faults: list[Fault] = []
        self.samplers: dict[str, None] = {}
        """The slots that have a HapticPointSampler."""
        self.destroyed: tuple[dict[str, Slot], dict[str, Slot]] = ({}, {})
        """The slots destroyed in this step and the one before, whose Ends may be on the way."""
        self.solid_types: dict[str, ColliderType] = {}
        """What each collider's Type was before it was made a trigger."""
        self.step_count = 0
        self.time = 0.0
        self.stepping = False
        self.observer: Callable[[], None] | None = None
        """It is called in each step when everything has moved, before the events."""
        self._new_behaviours: Callable[[], BehaviourRunner] | None = None
        self._deferred: list[Callable[[], object]] | None = None
        self._follow_components(self.scene.slots.values())
        self._report_missing_prefabs()

    def start_behaviours(self, make: Callable[[], BehaviourRunner]) -> None:
        """`make` is called again at each restart."""
        self._new_behaviours, self.behaviours = make, make()

    @property
    def dt(self) -> float:
        return 1 / self.scene.settings.physics.step_rate

    def step(self) -> None:
        if self.stepping:
            raise SceneError("a handler cannot step the world that is calling it")
        self.stepping = True
        try:
            self.step_count = self.characters.step_count = self.step_count + 1
            self.time += self.dt
            self._answer_message()
            if self.message and self.message.pauses:
                self.player.controls.drop_presses()
            else:
                self._advance()
            if self.next_start:
                self._start_again(self.next_start)
        finally:
            self.stepping, self._deferred = False, None

    def restart(self) -> None:
        """A scene that is about to be loaded starts anyway."""
        self.next_start = self.next_start or self.start

    def change(self, action: Callable[[], object]) -> None:
        """Acts now, or once the step is over if a PreSolve handler is asking."""
        if self._deferred is None:
            action()
        else:
            self._deferred.append(action)

    def apply(self, edit: Edit) -> None:
        scene, settings = self.scene, self.scene.settings
        if isinstance(edit, RemoveSlots):
            below = (each for root in edit.ids for each in scene.subtree(scene.slot(root).id))
            removed = {each: scene.slots[each] for each in below}
            self.physics.apply(edit)
            self._removed(removed)
        elif isinstance(edit, FieldEdit) and edit.slot is not None:
            old = scene.slot(edit.slot)
            self.physics.apply(edit)
            self._slot_changed(edit.path[0], old, scene.slots[edit.slot])
        else:
            self.physics.apply(edit)
            if isinstance(edit, AddSlots):
                self._follow_components(scene.slots[slot.id] for slot in edit.slots)
                self.behaviours.slots_changed([slot.id for slot in edit.slots])
            else:
                self._settings_changed(edit, settings)
        if self.step_log:
            self.step_log.edits.append(edit)

    def destroy(self, slot_id: str) -> None:
        if slot_id in self.scene.slots:
            self.apply(RemoveSlots((slot_id,)))

    def log(self, line: LogLine) -> None:
        self.logs.append(line)
        if self.step_log:
            self.step_log.logs.append(line)

    def report(self, fault: Fault) -> None:
        if len(self.faults) < _KEPT_LINES:
            self.faults.append(fault)
        if self.step_log:
            self.step_log.faults.append(fault)

    def _answer_message(self) -> None:
        answer = self.player.controls.take_answer()
        if self.message and answer in self.message.answers:
            if answer is Answer.Restart:
                self.restart()
            else:
                self.message = None

    def _advance(self) -> None:
        self.destroyed = ({}, self.destroyed[0])
        began = perf_counter()
        self._run_behaviour()
        self.player.before_solve(self.step_count, self.dt)
        thought = perf_counter()
        self._deferred = []
        changes = self.physics.step(self._presolve, self._after_solve)
        moved = perf_counter()
        self._deliver_events(changes)
        if self.step_log:
            self.step_log.seconds["behaviour"] += thought - began
            self.step_log.seconds["physics"] += moved - thought
            self.step_log.seconds["events"] += perf_counter() - moved

    def _run_behaviour(self) -> None:
        self.player.read_input(self.step_count, self.dt)
        self.bus.drain(self.behaviours.before_event)
        self.behaviours.before_step()
        self.bus.drain(self.behaviours.before_event)

    def _after_solve(self) -> None:
        self.player.follow(self.dt)
        if self.observer:
            self.observer()

    def _presolve(
        self, pair: TouchingPair, point: Vector, normal: Vector, usual: ContactSettings
    ) -> ContactSettings:
        sides, place = (pair.a, pair.b), (point, normal)
        return send_presolve(self.bus, self.step_count, pair.pairing, sides, place, usual)

    def _deliver_events(self, changes: ContactChanges) -> None:
        deferred, self._deferred = self._deferred or [], None
        self.events.deliver(changes, self.step_count, lambda: self._run_deferred(deferred))
        self._break_joints()
        self._promote_auto_triggers()
        self._remove_the_fallen()
        self.bus.drain(self.behaviours.before_event)
        self.behaviours.after_step()
        self.bus.drain(self.behaviours.before_event)

    def _run_deferred(self, actions: list[Callable[[], object]]) -> None:
        for action in actions:
            try:
                action()
            except SceneError as error:
                self._report_exception(error, None)

    def _break_joints(self) -> None:
        for slot_id, key, force in self.physics.slots.take_broken_joints():
            slot = self.scene.slots.get(slot_id)
            joint = keyed_components(slot).get(key) if slot else None
            if isinstance(joint, Joint) and joint.enabled:  # A handler may have got there first.
                self.apply(SetField(slot_id, ("components", key, "enabled"), False))
                event = NamedEvent("JointBroke", self.step_count, slot_id, force)
                event.other_slot = joint.other
                self.bus.enqueue(event, slot_id, joint.other, None)

    def _promote_auto_triggers(self) -> None:
        for collider_id in self.physics.slots.take_first_moves():
            if collider_id in self.scene.collider_slots:
                slot, index = self.scene.locate(collider_id)
                if promoted := MOVED_TYPES.get(self.scene.collider(collider_id).type):
                    self.apply(SetField(slot.id, ("components", index, "type"), promoted))

    def _remove_the_fallen(self) -> None:
        slots = self.physics.slots

        def is_out(slot_id: str) -> bool:
            kill_y = self.scene.settings.physics.kill_y
            return slot_id in self.scene.slots and not slots.position(slot_id)[1] >= kill_y

        fallen = slots.bodies_below(self.scene.settings.physics.kill_y)
        fallen += [each.id for each in self.characters.active() if is_out(each.id)]
        for slot_id in sorted(fallen, key=slots.rank):
            if slot_id in self.scene.slots:
                self.bus.send(NamedEvent("FellOut", self.step_count, slot_id), slot_id, None)
            if not is_out(slot_id):  # A handler has saved it.
                continue
            if character := self.characters.by_id.get(slot_id):
                slots.teleport(slot_id, *character.home)
            else:
                self.destroy(slot_id)

    def _start_again(self, start: SceneStart) -> None:
        assert self._new_behaviours
        self.player.carrying.release(Release.LOST, self.step_count)
        self.bus.drain(self.behaviours.before_event)
        self.next_start = self.message = None
        self.behaviours.close()
        self.bus.clear()
        self.apply(RemoveSlots(tuple(self.scene.children(None))))
        if start is self.start:
            self.apply(AddSlots(tuple(start.scene.slots.values())))
        else:
            self._load(start)
        self.behaviours.close()
        self.variables.clear()
        self.variables |= self.scene.settings.variables | self.start.carried
        self.behaviours = self._new_behaviours()

    def _load(self, start: SceneStart) -> None:
        """Fills the emptied scene. If the new one cannot run, the present one starts again."""
        start = start.with_variables(self.variables)
        try:
            self._fill(start.scene)
        except SceneError as error:
            self.report(Fault(self.step_count, f"{start.name} was not loaded: {error}"))
            self._fill(self.start.scene)
            return
        self.start = start
        self.solid_types.clear()
        self.player.controls.look_ahead()
        self.bus.enqueue(NamedEvent("SceneLoaded", self.step_count, None, start.name), None)
        self._report_missing_prefabs()

    def _fill(self, scene: Scene) -> None:
        for edit in edits_to_fill(self.scene.settings, scene):
            self.apply(edit)

    def _report_missing_prefabs(self) -> None:
        for slot in self.scene.slots.values():
            if slot.prefab and not slot.expanded:
                cause = str(self.scene.why_missing(slot.prefab))
                self.report(Fault(self.step_count, cause, slot.id))

    def _report_exception(self, error: Exception, slot: str | None) -> None:
        self.report(Fault(self.step_count, f"{type(error).__name__}: {error}", slot))

    def _removed(self, slots: dict[str, Slot]) -> None:
        self.destroyed[0].update(slots)
        self.player.carrying.release_if_among(slots.keys(), self.step_count)
        for slot_id in slots:
            self.characters.by_id.pop(slot_id, None)
            self.samplers.pop(slot_id, None)
        self.behaviours.slots_changed(slots)

    def _slot_changed(self, field: str | int, old: Slot, new: Slot) -> None:
        if field in ("active", "parent"):
            self.behaviours.slots_changed(self.scene.subtree(new.id))
        elif field == "components":
            self.samplers.pop(new.id, None)
            self.characters.follow(new)
            self._follow_components([new])
            if _behaviours_of(old) != _behaviours_of(new):
                self.behaviours.slots_changed([new.id])

    def _settings_changed(self, edit: FieldEdit, old: Settings) -> None:
        new = self.scene.settings
        if edit.path[0] == "variables":
            for name in old.variables.keys() - new.variables.keys():
                self.variables.pop(name, None)
            for name, value in new.variables.items():
                if name in edit.path[1:2] or old.variables.get(name, ABSENT) != value:
                    self.variables[name] = value
        elif edit.path[0] == "graphs":
            self.behaviours.graphs_changed()

    def _follow_components(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            if len(slot.components) != len(slot.colliders):
                self.characters.follow(slot)
                if slot.enabled(HapticPointSampler):
                    self.samplers[slot.id] = None


def _behaviours_of(slot: Slot) -> list[object]:
    return [each for each in slot.components if isinstance(each, Behaviour | Script)]
