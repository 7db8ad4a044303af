"""One character of a world: its state, what it has been told to do, and its part in physics."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from tangency.character.mover import CharacterMover
from tangency.character.response import response_of
from tangency.character.state import NOTHING, CharacterInput, CharacterSettings, CharacterState
from tangency.character.step import CharacterStep, blocking, move, search_margin, travel_bound
from tangency.character.surfaces import surface_response
from tangency.character.surroundings import CharacterContact, Surroundings
from tangency.kernel.distance import distance
from tangency.kernel.shapes import sphere
from tangency.kernel.vectors import (
    FAR,
    Pose,
    Quat,
    Vec,
    add,
    add_scaled,
    dot,
    identity,
    is_zero,
    length,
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
        self.teleports = 0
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

    def before_solve(self, scene: Scene, burden: float, dt: float) -> None:
        """Tells the solver how it will be moved, and what it weighs on with a `burden` in kg."""
        me, body, ground, mass = self.state, self.body, self._ground, self.controller.mass
        carry, shove = scale(me.carried, dt), zero()
        if me.crushed_by == NOTHING:
            shove = scale(body.shove(mass, me.carried, scale(self._shoved, 1.0 / dt), dt), dt)
        body.expect(carry if is_zero(shove) else self._short_of_walls(scene, carry, shove))
        if ground is None or ground.obstacle.mass == 0.0 or self.given.flying:
            body.stand_on_nothing()
        else:
            grip = response_of(ground.obstacle).grip
            load = 0.0 if grip == 0.0 else mass + burden
            body.stand_on(ground.obstacle, ground.point, load, grip != FAR)

    def expect_carry(self, dt: float) -> None:
        """Once its support has moved, says where that takes it."""
        me, body = self.state, self.body
        if me.support() == NOTHING:
            body.expect(scale(me.carried, dt))
        else:
            body.expect(body.displacement_under(me.support(), body.shape_pose()[0]))

    def step(self, scene: Scene, riders: vec[i64], dt: float) -> CharacterContact | None:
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

    def _short_of_walls(self, scene: Scene, carry: Vec, shove: Vec) -> Vec:
        """Its displacement under a shove. What shoves it must stop where a wall stops it."""
        body, reach = self.body, length(carry) + length(shove)
        start, rotation = body.shape_pose()
        walls = [each for each in self._obstacles(scene, reach, reach) if each.mass == 0.0]
        walls = blocking(walls, self.state, body.shape())
        mover = CharacterMover(Surroundings(body.shape(), rotation, walls), add(start, carry), 0.0)
        mover.slide(shove, True, None)
        return sub(mover.at, start)

    def _obstacles(self, scene: Scene, travel: float, margin: float) -> list[Obstacle]:
        obstacles = self.body.obstacles(travel, margin)
        for each in obstacles:
            if each.response is None:
                each.response = surface_response(scene, self.controller, self.body.shape(), each)
        return obstacles

    def _move(self, scene: Scene, riders: vec[i64], dt: float) -> CharacterStep:
        body, settings = self.body, self._settings
        if settings is None or settings.shape is not body.shape():
            gravity = scene.settings.physics.gravity
            settings = self._settings = CharacterSettings(
                self.controller, body.shape(), gravity, dt
            )
        self.state.pose = body.shape_pose()
        travel = travel_bound(self.state, self.given, settings)
        obstacles = self._obstacles(scene, travel, search_margin(self.state, self.given, settings))
        if len(riders) > 0:
            obstacles = [each for each in obstacles if each.number not in riders]
        step = move(self.state, self.given, settings, obstacles)
        self.state, self._ground, self._shoved = step.state, step.ground, step.shoved
        for contact in step.contacts():
            body.report(contact.obstacle, contact.gap, contact.normal, contact.point)
        if len(step.walls) > 0:
            self._push(step.walls, step.intent, settings)
        return step

    def _push(self, walls: vec[CharacterContact], intent: Vec, settings: CharacterSettings) -> None:
        """Brings each body up to the character's speed, as far as its force allows."""
        ground = None if self._ground is None else self._ground.obstacle.owner_id
        pushed = {each.obstacle.owner_id: each for each in walls if each.obstacle.mass > 0.0}
        pushed.pop(ground, None)
        for wall in pushed.values():
            way, point = neg(wall.normal), wall.point
            if wall.normal[1] >= _OVERHEAD:
                way, point = unit(level(way)), _nearest_to_axis(wall, self.state.pose[0])
            speed = max(dot(way, intent), dot(way, self.given.wish) * settings.speed)
            impulse = self.controller.push_force * settings.dt / len(pushed)
            self.body.push(wall.obstacle, point, way, speed + dot(way, self.state.carried), impulse)


def _nearest_to_axis(wall: CharacterContact, centre: Vec) -> Vec:
    """Where it pushes. A flat side's own contact is at any corner, and would turn a crate."""
    other, on_axis = wall.obstacle, ((centre[0], wall.point[1], centre[2]), identity())
    return distance(sphere(0.0), on_axis, other.shape, other.pose, FAR, False, wall.normal)[2]
