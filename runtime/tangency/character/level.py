"""A scene as one character meets it, for moving that character with no world around it."""

from typing import final

from tangency.character.state import CharacterInput, CharacterSettings, CharacterState
from tangency.character.step import CharacterStep, move, search_margin
from tangency.character.surfaces import surface_response
from tangency.kernel.box_tree import BoxTree
from tangency.kernel.shapes import bounds_of
from tangency.physics.obstacle import Obstacle
from tangency.physics.system import PhysicsSystem
from tangency.scene.choices import Response
from tangency.scene.components import CharacterController
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene


@final
class Level:
    """All that blocks a character, held still as authored. No PreSolve handler is asked.

    A move changes neither the level nor the state that it is given, so a search can branch
    from any state that it has kept.
    """

    def __init__(self, scene: Scene, slot_id: str) -> None:
        slot = scene.slots.get(slot_id)
        controller = None if slot is None else slot.enabled(CharacterController)
        if controller is None:
            raise SceneError(f"there is no character {slot_id!r}")
        system = PhysicsSystem(scene.copy(), solving=True, for_queries=True)
        body, physics = system.character_access.body_of(slot_id), scene.settings.physics
        if not body.has_shape():
            raise SceneError(f"the character {slot_id!r} has no active collider")
        self.settings = CharacterSettings(
            controller, body.shape(), physics.gravity, 1.0 / physics.step_rate
        )
        self.start = CharacterState(body.shape_pose())
        self.obstacles = body.all_that(Response.Block)
        """In scene order."""
        self._tree = BoxTree()
        for index, each in enumerate(self.obstacles):
            each.response = surface_response(scene, controller, body.shape(), each)
            self._tree.insert(bounds_of(each.shape, each.pose, 0.0), index)

    def near(self, state: CharacterState, given: CharacterInput) -> list[Obstacle]:
        """The obstacles that a move needs. Add those that travel, and pass them to `step.move`."""
        settings = self.settings
        reach = bounds_of(settings.shape, state.pose, search_margin(state, given, settings))
        found: list[Obstacle] = []
        for index in self._tree.overlapping(reach):
            self.obstacles[index].insert_into(found)
        return found

    def move(self, state: CharacterState, given: CharacterInput) -> CharacterStep:
        return move(state, given, self.settings, self.near(state, given))

    def run(self, state: CharacterState, given: CharacterInput, steps: int) -> CharacterState:
        """The state after holding an input for some steps. A jump is only in the first."""
        for _ in range(steps):
            state = self.move(state, given).state
            if given.jump:
                given = given.without_jump()
        return state
