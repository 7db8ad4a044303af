"""Records a forecast from a world whose user stays where it is."""

from math import dist

from tangency.character.response import response_of
from tangency.character.state import CharacterSettings
from tangency.character.surfaces import surface_response
from tangency.kernel import shapes
from tangency.kernel.vectors import Pose, is_zero, length, level, rotate
from tangency.physics.obstacle import Obstacle
from tangency.playtesting.replay import Replay
from tangency.playtesting.survey import Survey
from tangency.scene.choices import Motion, MoverMode, Response
from tangency.scene.components import Body, Mover
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.search.forecast import Forecast
from tangency.search.trajectory import Trajectory

UNKNOWN_PERIOD = 10.0
"""Seconds, for what keeps moving by other means than a Mover."""
_SMALL_SPINNER = 1.0
"""Metres. A trigger this small that only spins is taken as the ball inside it."""


class Recorder:
    """Owns the forecast. `homes` is shared by all, so that a place on a mover has one name."""

    def __init__(self, world: Replay, survey: Survey, homes: dict[str, Pose]) -> None:
        self.forecast = Forecast(world.step_count)
        self.present: dict[str, Trajectory] = {}
        """By collider id."""
        self.periods: dict[str, float] = {}
        """In seconds, for each collider that the scene says will keep moving."""
        self.heard = survey.heard
        self._world, self._survey, self._homes = world, survey, homes
        self._body = world.user.body
        self._listed_at = -1
        self._settings: object = None
        self.forecast.advance = world.step
        self.forecast.offset = self._body.shape_offset()
        self.forecast.turns = _is_round(self._body.shape(), self._body.pose(), self.forecast.offset)
        self._list(0)
        world.observe(self._record)

    def _record(self) -> None:
        step = self._world.step_count
        if self._world.has_ended:
            self.forecast.advance = None
            return
        if self._listed_at != self._world.physics.edit_count:
            self._list(step)
        self.forecast.record(self._body, step)

    def _list(self, step: int) -> None:
        """Catches up with the edits. `step` is 0 for what is there from the start."""
        world, forecast, survey = self._world, self.forecast, self._survey
        self._listed_at, scene = world.physics.edit_count, world.scene
        if not scene.collider_slots.keys() <= survey.scene.collider_slots.keys():
            self.heard = survey.heard_in(scene)
        forecast.watched |= {*self.heard, *survey.roles}
        forecast.kill_y = scene.settings.physics.kill_y
        self._read_settings(step)
        self.periods = _periods(scene)
        before, self.present = self.present, {}
        for obstacle, blocks in self._obstacles():
            name = obstacle.collider_id or ""
            known = before.get(name)
            if known and description(known.obstacle) == description(obstacle):
                self.present[name] = before.pop(name)
                continue
            new = self.present[name] = Trajectory(obstacle, blocks, step)
            new.home = self._homes.setdefault(name, new.home)
            forecast.add(new)
            if step:
                forecast.note_change(new, step)
        for gone in before.values():
            gone.last = step - 1
            forecast.note_change(gone, step)

    def _read_settings(self, step: int) -> None:
        world, shape = self._world, self._body.shape()
        controller, gravity = world.user.controller, world.scene.settings.physics.gravity
        if self._settings != (controller, shape, gravity):
            self._settings = controller, shape, gravity
            self.forecast.set_settings(
                step, CharacterSettings(controller, shape, gravity, world.dt)
            )

    def _obstacles(self) -> list[tuple[Obstacle, bool]]:
        scene, controller, body = self._world.scene, self._world.user.controller, self._body
        found = []
        for each in body.all_that(Response.Block):
            each.response = surface_response(scene, controller, body.shape(), each)
            found.append((each, True))
        for each in body.all_that(Response.Overlap):
            if each.collider_id in self.forecast.watched:
                if _spins_in_place(scene, each):
                    each.shape = shapes.sphere(each.shape.inner_radius)
                    self.periods.pop(each.collider_id, None)
                found.append((each, False))
        return found


def description(obstacle: Obstacle) -> tuple[object, ...]:
    """All but its pose that decides how it treats the user."""
    shape = obstacle.shape
    triangles = shape.mesh.checksum if shape.kind == shapes.MESH else 0
    size = shape.kind, shape.half_extents, shape.convex_radius, triangles, obstacle.solid_side
    if obstacle.response is None:
        return size
    it = response_of(obstacle)
    return *size, it.least_up, it.friction, it.sticks, it.bounces, it.launch_speed, obstacle.mass


def _is_round(shape: shapes.BakedShape, slot: Pose, offset: Pose) -> bool:
    """Whether a turn about the vertical leaves it as it is."""
    is_upright = length(level(rotate(slot[1], rotate(offset[1], (0.0, 1.0, 0.0))))) < 1e-9
    kinds = shapes.SPHERE, shapes.CAPSULE, shapes.CYLINDER
    return shape.kind in kinds and is_upright and is_zero(level(offset[0]))


def _spins_in_place(scene: Scene, trigger: Obstacle) -> bool:
    slot, *above = scene.lineage(trigger.slot_id)
    mover, shape = slot.enabled(Mover), trigger.shape
    if mover is None or (mover.waypoints and mover.speed) or any(map(_period, above)):
        return False
    is_small = shape.kind == shapes.SPHERE or shape.bounding_radius < _SMALL_SPINNER
    return (
        is_small and any(mover.spin) and is_zero(scene.collider(trigger.collider_id or "").offset)
    )


def _periods(scene: Scene) -> dict[str, float]:
    found: dict[str, float] = {}
    for slot in scene.slots.values():
        if len(slot.components) > len(slot.colliders) and (period := _period(slot)):
            for below in scene.subtree(slot.id):
                for collider in scene.slots[below].colliders:
                    found[collider.id] = max(period, found.get(collider.id, 0.0))
    return found


def _period(slot: Slot) -> float:
    """It is 0 for a slot that comes to rest."""
    mover, body = slot.enabled(Mover), slot.enabled(Body)
    if body and body.motion is Motion.kinematic and any(body.velocity + body.angular_velocity):
        return UNKNOWN_PERIOD
    if mover is None:
        return 0.0
    points = [(0.0, 0.0, 0.0), *mover.waypoints]
    turning = 360 / length(mover.spin) if any(mover.spin) else 0.0
    there = sum(map(dist, points, points[1:]))
    if not (there and mover.speed and mover.mode in (MoverMode.PingPong, MoverMode.Loop)):
        return turning
    if mover.mode is MoverMode.Loop:
        return max(turning, (there + length(points[-1])) / mover.speed + mover.wait)
    return max(turning, 2 * (there / mover.speed + mover.wait))
