"""One character of a world: its state, what it has been told to do, and its part in physics."""

from typing import Final, final

from tangency.character.response import response_of
from tangency.character.state import NOTHING, CharacterInput, CharacterSettings, CharacterState
from tangency.character.step import CharacterStep, move, search_margin, travel_bound
from tangency.character.surfaces import surface_response
from tangency.character.surroundings import CharacterContact
from tangency.kernel.vectors import (
    Pose,
    Quat,
    Vec,
    add,
    add_scaled,
    dot,
    level,
    neg,
    scale,
    sub,
    turned,
    unit,
    zero,
)
from tangency.physics.character_access import CharacterBody
from tangency.physics.obstacle import Obstacle
from tangency.scene.choices import Locomotion
from tangency.scene.components import CharacterController, User
from tangency.scene.scene import Scene

_OVERHEAD: Final = -0.5
"""What a character meets with a normal that points down more than this, it pushes up."""


@final
class Character:
    def __init__(self, slot_id: str, controller: CharacterController, body: CharacterBody) -> None:
        self.id = slot_id
        self.controller = controller
        self.body = body
        self.home: Pose = body.pose()
        self.state = CharacterState(self.home)
        self.given = CharacterInput(zero(), False)
        self.facing: Quat | None = None
        self.scripted_spin = zero()
        self.anchor: str | None = None
        self._settings: CharacterSettings | None = None
        self._ground: CharacterContact | None = None
        self._shoved = zero()

    def velocity(self) -> Vec:
        """In the world."""
        return add(self.state.velocity, self.state.carried)

    def stands_on_a_character(self) -> bool:
        return self._ground is not None and self._ground.obstacle.is_character

    def reset(self) -> None:
        self.state, self._ground, self._shoved = CharacterState(self.state.pose), None, zero()

    def launch(self, velocity: Vec) -> None:
        self.state.velocity = self.state.carried = zero()
        self.speed_up(velocity)

    def speed_up(self, change: Vec) -> None:
        me, ground = self.state, self._ground
        me.velocity, me.launched, me.stuck_to = add(me.velocity, change), True, NOTHING
        if ground is not None and dot(me.velocity, ground.normal) > 1e-3 and me.velocity[1] > 0.0:
            me.ground, me.on_ground, self._ground = NOTHING, False, None

    def read_scene(self, scene: Scene) -> None:
        """Catches up with the edits since the last call."""
        user = scene.slots[self.id].enabled(User)
        self.given.flying = user is not None and user.locomotion is not Locomotion.Walk
        self._settings = None

    def before_solve(self, dt: float) -> None:
        """Tells the solver how the character will be moved, and what it weighs on."""
        me, body, ground, mass = self.state, self.body, self._ground, self.controller.mass
        velocity = me.carried
        if me.crushed_by == NOTHING:
            velocity = add(
                velocity, body.shove(mass, me.carried, scale(self._shoved, 1.0 / dt), dt)
            )
        body.expect(scale(velocity, dt))
        if ground is None or ground.obstacle.mass == 0.0 or self.given.flying:
            body.stand_on_nothing()
        else:
            is_small = response_of(ground.obstacle).grip == 0.0
            body.stand_on(ground.obstacle, ground.point, 0.0 if is_small else mass)

    def expect_carry(self, dt: float) -> None:
        """Once its support has moved, says where that takes it."""
        me, body = self.state, self.body
        if me.support() == NOTHING:
            body.expect(scale(me.carried, dt))
        else:
            body.expect(body.displacement_under(me.support(), body.shape_pose()[0]))

    def step(self, scene: Scene, riders: list[int], dt: float) -> CharacterContact | None:
        """Moves it, and returns what has begun to crush it. `riders` are no obstacles to it."""
        body, given, (position, rotation) = self.body, self.given, self.body.pose()
        turn = scale(self.scripted_spin, dt)
        crusher: CharacterContact | None = None
        if body.is_blocked_by_things():
            was_crushed, start = self.state.crushed_by != NOTHING, body.shape_pose()[0]
            step = self._move(scene, riders, dt)
            position = add(position, sub(step.state.pose[0], start))
            turn, crusher = add(turn, (0.0, step.turn, 0.0)), None if was_crushed else step.crusher
        else:
            self.reset()
            wanted = scale(given.wish if given.flying else level(given.wish), self.controller.speed)
            self.state.velocity = given.scripted_velocity if given.scripted else wanted
            position = add_scaled(position, self.state.velocity, dt)
        body.travel((position, turned(rotation, turn) if self.facing is None else self.facing))
        return crusher

    def forget_orders(self) -> None:
        """All but its wish last for one step."""
        given = self.given
        given.jump, given.scripted, given.scripted_velocity = False, False, zero()
        self.facing, self.scripted_spin = None, zero()

    def _move(self, scene: Scene, riders: list[int], dt: float) -> CharacterStep:
        body, settings = self.body, self._settings
        if settings is None or settings.shape is not body.shape():
            gravity = scene.settings.physics.gravity
            settings = self._settings = CharacterSettings(
                self.controller, body.shape(), gravity, dt
            )
        self.state.pose = body.shape_pose()
        travel = travel_bound(self.state, self.given, settings)
        obstacles: list[Obstacle] = []
        for each in body.obstacles(travel, search_margin(self.state, self.given, settings)):
            if each.response is None:
                each.response = surface_response(scene, self.controller, settings.shape, each)
            if each.number not in riders:
                obstacles.append(each)
        step = move(self.state, self.given, settings, obstacles)
        self.state, self._ground, self._shoved = step.state, step.ground, step.shoved
        for contact in step.contacts():
            body.report(contact.obstacle, contact.gap, contact.normal, contact.point)
        if step.walls:
            self._push(step.walls, step.intent, settings)
        return step

    def _push(
        self, walls: list[CharacterContact], intent: Vec, settings: CharacterSettings
    ) -> None:
        """Brings each body up to the character's speed, as far as its force allows."""
        ground = None if self._ground is None else self._ground.obstacle.owner_id
        pushed = {each.obstacle.owner_id: each for each in walls if each.obstacle.mass > 0.0}
        pushed.pop(ground, None)
        for wall in pushed.values():
            way = neg(wall.normal if wall.normal[1] < _OVERHEAD else unit(level(wall.normal)))
            speed = max(dot(way, intent), dot(way, self.given.wish) * settings.speed)
            impulse = self.controller.push_force * settings.dt / len(pushed)
            self.body.push(
                wall.obstacle, wall.point, way, speed + dot(way, self.state.carried), impulse
            )
