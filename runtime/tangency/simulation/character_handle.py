"""The handle through which a program drives a character."""

from collections.abc import Callable
from typing import Any

from tangency.character.character import Character
from tangency.geometry.transforms import Vector
from tangency.kernel.vectors import length, unit
from tangency.player.carrying import Release
from tangency.scene.choices import LaunchResponse, Locomotion
from tangency.scene.components import CharacterController, SlopeResponse, User
from tangency.scene.edits import ABSENT, SetField
from tangency.scene.errors import SceneError
from tangency.scene.validation import place_of
from tangency.simulation import arguments
from tangency.simulation.arguments import Numbers
from tangency.simulation.simulation import Simulation


class CharacterHandle:
    __slots__ = ("_simulation", "id")

    def __init__(self, simulation: Simulation, slot_id: str) -> None:
        self._simulation = simulation
        self.id = slot_id
        self._character()

    @property
    def on_ground(self) -> bool:
        return self._character().state.on_ground

    @property
    def on_wall(self) -> bool:
        return self._character().state.on_wall

    @property
    def velocity(self) -> Vector:
        """Its own, plus that of what it rides."""
        return self._character().velocity()

    @velocity.setter
    def velocity(self, velocity: Numbers) -> None:
        checked = arguments.vector(velocity, "velocity")
        self._change(lambda character: character.launch(checked))

    @property
    def locomotion(self) -> Locomotion:
        user = self._simulation.scene.slot(self.id).enabled(User)
        return user.locomotion if user else Locomotion.Walk

    @locomotion.setter
    def locomotion(self, locomotion: Locomotion | str) -> None:
        index = self._user_index()
        if locomotion != self.locomotion:
            self._edit(("components", index, "locomotion"), locomotion)

    @property
    def anchored_to(self) -> str | None:
        return self._character().anchor

    @property
    def carrying(self) -> str | None:
        """The body that the user holds."""
        return self._simulation.player.carrying.held_by(self._character().id)

    def drop(self) -> None:
        """Lets go of what the user holds, if anything."""
        if self.carrying is not None:
            simulation = self._simulation
            carrying = simulation.player.carrying
            simulation.change(lambda: carrying.release(Release.DROPPED, simulation.step_count))

    def move(self, direction: Numbers) -> None:
        """In world axes, and held until changed. A length of 1, or more, is full speed."""
        wish = arguments.vector(direction, "direction")
        wish = wish if length(wish) <= 1 else unit(wish)
        self._change(lambda character: setattr(character.given, "wish", wish))

    def jump(self) -> None:
        """Jumps in the next step, if it is then on the ground or stuck to something."""
        self._change(lambda character: setattr(character.given, "jump", True))

    def anchor(self, slot: str) -> None:
        """Holds the user at a slot's pose until it is released."""
        self._user_index()
        if any(above.id == self.id for above in self._simulation.scene.lineage(slot)):
            raise SceneError("a user cannot be anchored to a part of itself", place_of(self.id))
        self._change(lambda character: self._simulation.player.anchors.set(character, slot))

    def release(self) -> None:
        if self.anchored_to is not None:
            self._change(lambda character: self._simulation.player.anchors.set(character, None))

    def set_launch_response(self, slot: str, response: LaunchResponse | str | int) -> None:
        self._override("launch_responses", slot, response)

    def clear_launch_response(self, slot: str) -> None:
        self._override("launch_responses", slot, ABSENT)

    def set_slope_response(
        self, slot: str, max_slope: float | None = None, friction: float | None = None
    ) -> None:
        self._override("slope_responses", slot, SlopeResponse(max_slope, friction))

    def clear_slope_response(self, slot: str) -> None:
        self._override("slope_responses", slot, ABSENT)

    def _character(self) -> Character:
        if character := self._simulation.characters.by_id.get(self.id):
            return character
        self._simulation.scene.slot(self.id)
        raise SceneError("it has no enabled CharacterController", place_of(self.id))

    def _user_index(self) -> int:
        index = self._simulation.scene.slot(self.id).index_of(User)
        if index is None:
            raise SceneError("it has no User component", place_of(self.id))
        return index

    def _change(self, action: Callable[[Character], object]) -> None:
        self._simulation.change(lambda: action(self._character()))

    def _override(self, field: str, slot: str, value: Any) -> None:
        index = self._simulation.scene.slot(self._character().id).index_of(CharacterController)
        assert index is not None
        self._edit(("components", index, field, slot), value)

    def _edit(self, path: tuple[str | int, ...], value: Any) -> None:
        self._simulation.change(lambda: self._simulation.apply(SetField(self.id, path, value)))
