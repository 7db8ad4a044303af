"""What programs, scripts and graphs can do to a running scene."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any

from tangency.events.listener import Listener
from tangency.events.subscribers import ObjectSubscriber, Subscriber, ranks_of
from tangency.events.types import ContactEvent, NamedEvent, ObjectEvent
from tangency.geometry.transforms import Floats, floats
from tangency.player.haptics import sensations_at
from tangency.player.user_input import Answer, UserInput
from tangency.scene.choices import Phase, Response
from tangency.scene.conform import conform
from tangency.scene.edits import Edit
from tangency.scene.errors import SceneError
from tangency.scene.prefabs.linking import plain_edits
from tangency.scene.scene import Scene
from tangency.simulation import arguments
from tangency.simulation.arguments import Numbers
from tangency.simulation.character_handle import CharacterHandle
from tangency.simulation.handles import ColliderHandle, SlotHandle
from tangency.simulation.messages import Fault, LogLine, ScreenMessage
from tangency.simulation.queries import WorldQueries
from tangency.simulation.simulation import Simulation
from tangency.simulation.spawner import Spawner

_EDGES = (Phase.Start, Phase.End)


class WorldApi(WorldQueries):
    """All of a World but its stepping and watching, which behaviour has no part in."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._spawner = Spawner(simulation)
        log = simulation.step_log
        super().__init__(simulation.physics, log.queries if log else None)

    @property
    def scene(self) -> Scene:
        """The running copy, to read. Its slots hold their authored poses, not their live ones."""
        return self._simulation.scene

    @property
    def variables(self) -> dict[str, Any]:
        return self._simulation.variables

    @property
    def step_count(self) -> int:
        return self._simulation.step_count

    @property
    def time(self) -> float:
        return self._simulation.time

    @property
    def dt(self) -> float:
        return self._simulation.dt

    @property
    def notices(self) -> list[str]:
        """What the user should be told about this world, such as that physics is off."""
        return list(self._physics.notices)

    @property
    def logs(self) -> list[LogLine]:
        return list(self._simulation.logs)

    @property
    def faults(self) -> list[Fault]:
        """The handlers, nodes and scripts that have raised."""
        return list(self._simulation.faults)

    @property
    def input(self) -> UserInput:
        return self._simulation.player.controls.held

    def restart(self) -> None:
        """Puts the slots and variables back as they began, at the end of this step or the next."""
        self._simulation.restart()

    @property
    def loaded_scene(self) -> str:
        """The path of the last scene that was loaded, from the first one's folder, or else ""."""
        return self._simulation.start.name

    def load_scene(self, scene: str | PathLike[str], keep_variables: bool = True) -> None:
        """Goes on to a scene file, from the present scene's folder, when `restart` would act."""
        simulation = self._simulation
        start = simulation.start.followed_by(os.fspath(scene), keep_variables=keep_variables)
        simulation.behaviours.check_trust(start.scene)
        simulation.next_start = start

    @property
    def message(self) -> ScreenMessage | None:
        return self._simulation.message

    def show_message(
        self,
        title: str,
        text: str = "",
        *,
        pause: bool = True,
        answers: Sequence[Answer | str] = (Answer.Continue,),
    ) -> None:
        """Takes the place of any other message. While it pauses, a step only awaits an answer."""
        offered = conform(answers, tuple[Answer, ...], "answers")
        if not offered:
            raise SceneError("a message needs an answer, or it could never be closed", "answers")
        self._simulation.message = ScreenMessage(str(title), str(text), bool(pause), offered)

    def apply(self, *edits: Edit) -> None:
        def make(edit: Edit) -> None:
            for each in plain_edits(self.scene, [edit], tidy=False):
                self._simulation.apply(each)

        for edit in edits:
            self._simulation.change(partial(make, edit))

    def set_input(self, held: UserInput | Mapping[str, Any]) -> None:
        """Works the controls of the first active user."""
        held = conform(held, UserInput, "input")
        self._simulation.player.controls.set(held)
        player = self._simulation.player.player() if held.locomotion else None
        if held.locomotion and player and player.user.allow_flying:
            self.character(player.character.id).locomotion = held.locomotion

    def log(self, text: str, slot: str | None = None) -> None:
        self._simulation.log(LogLine(self.step_count, str(text), slot))

    def report(self, fault: Fault) -> None:
        self._simulation.report(fault)

    def has_slot(self, slot_id: str) -> bool:
        return slot_id in self.scene.slots

    def slot(self, slot_id: str, *, missing_ok: bool = False) -> SlotHandle:
        """With `missing_ok`, a slot that was just destroyed still tells its name and tags."""
        return SlotHandle(self._simulation, slot_id if missing_ok else self.scene.slot(slot_id).id)

    def collider(self, collider_id: str) -> ColliderHandle:
        return ColliderHandle(self._simulation, collider_id)

    def character(self, slot_id: str) -> CharacterHandle:
        return CharacterHandle(self._simulation, slot_id)

    def find(self, name: str | None = None, tag: str | None = None) -> list[str]:
        """The ids of the active slots with this name and this tag, in scene order."""
        return [
            slot.id
            for slot in self.scene.slots.values()
            if name in (None, slot.label)
            and (tag is None or tag in slot.tags)
            and self.scene.is_active(slot.id)
        ]

    def positions(self, slot_ids: Iterable[str]) -> Floats:
        """The slots' world positions, as an (n, 3) array."""
        return floats(self._physics.slots.positions(slot_ids))

    def spawn(
        self, template: str, position: Numbers | None = None, rotation: Numbers | None = None
    ) -> SlotHandle:
        """An active copy of a slot and all below it as they stand now, beside it in the tree.

        The template may be a prefab's path too. One with a single root gives that slot.
        """
        place = None if position is None else arguments.vector(position, "position")
        turn = None if rotation is None else arguments.quaternion(rotation, "rotation")
        return SlotHandle(self._simulation, self._spawner.spawn(template, place, turn))

    def on_contact(
        self,
        handler: Callable[[ContactEvent], object],
        *,
        collider: str | None = None,
        slot: str | None = None,
        response: Response | str | None = None,
        other_tag: str | None = None,
        phases: Sequence[Phase | str] = _EDGES,
        order: int = 0,
    ) -> Listener:
        """Listens to each pair of colliders: those of a collider, of a slot, or all of them."""
        subscriber = Subscriber(handler, order, slot)
        subscriber.collider = None if collider is None else self.scene.collider(collider).id
        return self._subscribe(subscriber, response, other_tag, phases)

    def on_object_contact(
        self,
        handler: Callable[[ObjectEvent], object],
        *,
        slot: str | None = None,
        response: Response | str | None = None,
        other_tag: str | None = None,
        phases: Sequence[Phase | str] = _EDGES,
        order: int = 0,
    ) -> Listener:
        """Listens to each pair of owners: Start with their first contact, End with their last."""
        return self._subscribe(ObjectSubscriber(handler, order, slot), response, other_tag, phases)

    def on_event(
        self,
        name: str,
        handler: Callable[[NamedEvent], object],
        *,
        slot: str | None = None,
        order: int = 0,
    ) -> Listener:
        """Listens to a table's event or a custom one, sent to a slot or else to the space."""
        listener = Listener(handler, order, None if slot is None else self.scene.slot(slot).id)
        self._simulation.bus.registry.add_named(name, listener)
        return listener

    def send_event(self, name: str, slot: str | None = None, value: Any = None) -> None:
        """Sends a custom event. It arrives within this step, or at the start of the next."""
        self._simulation.bus.enqueue(NamedEvent(name, self.step_count, slot, value), slot)

    def contacts(
        self, *, slot: str | None = None, collider: str | None = None
    ) -> list[ContactEvent]:
        """What touches a slot or a collider now, as Stay events. With neither, every side."""
        events = self._simulation.events
        sides = events.active.sides(
            slot and self.scene.slot(slot).id, collider and self.scene.collider(collider).id
        )
        events.describe([side.contact for side in sides])
        sides.sort(key=ranks_of)
        return [side.event(Phase.Stay, self.step_count) for side in sides if side.hears]

    def haptics(self, slot_id: str) -> dict[str, float]:
        """The strength of each sensation at a slot's sampler."""
        return sensations_at(self._physics, slot_id)

    def _subscribe(
        self,
        subscriber: Subscriber,
        response: str | None,
        other_tag: str | None,
        phases: Sequence[str],
    ) -> Listener:
        if subscriber.slot is not None:
            self.scene.slot(subscriber.slot)
        subscriber.response = None if response is None else conform(response, Response, "response")
        subscriber.other_tag = other_tag
        listed = [phases] if isinstance(phases, str) else phases
        subscriber.phases = [conform(phase, Phase, "phases") for phase in listed]
        self._simulation.events.active.subscribe(subscriber)
        return subscriber
