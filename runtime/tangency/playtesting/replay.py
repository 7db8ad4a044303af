"""A fresh World that is given a route's input, and is then looked into."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import dist
from typing import Any

from msgspec.structs import replace

from tangency.events.types import ContactEvent
from tangency.kernel.vectors import length
from tangency.physics.system import PhysicsSystem
from tangency.player.user_input import Answer, UserInput
from tangency.player.view import Player
from tangency.playtesting.survey import Survey
from tangency.recording.inputs import InputRecord, replay_steps
from tangency.scene.choices import Phase
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError
from tangency.search.moves import UserState
from tangency.world.world import World

_TELEPORT = 0.6
"""Metres in one step, beyond what its speed explains."""


class Replay(World):
    """`inputs` is all that it has been given, and `touches` each Start and End of the user's."""

    def __init__(self, survey: Survey, inputs: Sequence[InputRecord], steps: int) -> None:
        super().__init__(survey.scene, allow_scripts=survey.allow_scripts)
        if not self.physics.solving:
            raise SceneError(f"a playtest needs physics. {' '.join(self.notices)}")
        self.inputs = list(inputs)
        self.touches: dict[tuple[str, bool], int] = {}
        """By the other collider, and whether it is a Start: the step of the latest."""
        self.teleported_at = -1
        """The last step in which the user was."""
        self.user = self._simulation.characters.by_id[survey.user]
        self._survey, self._shape = survey, survey.shape
        self.on_contact(self._note, slot=survey.user)
        self.set_input(UserInput())
        for _ in replay_steps(self, inputs, steps):
            pass

    @property
    def physics(self) -> PhysicsSystem:
        return self._simulation.physics

    @property
    def player(self) -> Player | None:
        return self._simulation.player.player()

    @property
    def has_ended(self) -> bool:
        """Whether the user has been removed, as by Restart."""
        player = self.player
        return player is None or player.character is not self.user or not self.user.body.has_shape()

    def step(self, steps: int = 1) -> None:
        for _ in range(steps):
            before, me = self.user.body.pose()[0], self.user.state
            speed = length(me.velocity) + length(me.carried)
            super().step()
            if dist(before, self.user.body.pose()[0]) > _TELEPORT + speed * self.dt:
                self.teleported_at = self.step_count
            if message := self.message:
                self._survey.shows_messages = True
                if message.pauses and Answer.Continue not in message.answers:
                    self.restart()
                    super().step()

    def set_input(self, held: UserInput | Mapping[str, Any]) -> None:
        """Continue is always held, so that a message costs no step."""
        super().set_input(replace(conform(held, UserInput, "input"), answer=Answer.Continue))

    def close(self) -> None:
        for fault in self.faults:
            if fault.slot and fault.slot in self._survey.scene.slots:
                reason = f"it raises an error, so no run with that proves anything ({fault})"
                self._survey.not_modelled.setdefault(fault.slot, reason)
        super().close()

    def observe(self, observer: Callable[[], None]) -> None:
        self._simulation.observer = observer

    def give(self, record: InputRecord) -> None:
        self.inputs.append(record)
        record.give(self)

    def user_state(self, watched: Iterable[str]) -> UserState:
        me = self.user
        state = UserState(me.state.copy(), me.body.pose(), self.step_count)
        state.character.pose, state.wish = me.body.shape_pose(), me.given.wish
        state.touching = sorted(set(watched) & set(self.physics.contacts.touching(self._shape)))
        return state

    def _note(self, event: ContactEvent) -> None:
        self.touches[event.other, event.phase is Phase.Start] = event.step
