"""The force and the torque that keep a held body in front of the user."""

from math import atan2, cos, hypot, inf, pi, radians, sin, sqrt

from tangency.kernel.vectors import (
    Quat,
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    inverse,
    length,
    level,
    multiply,
    scale,
    sub,
    to_local,
    to_world,
    turn_between,
    unit,
    zero,
)
from tangency.physics.body_access import Neighbour
from tangency.physics.system import ANGULAR, LINEAR, PhysicsSystem
from tangency.player.view import Player, looking

_RATE = 14.0
"""Per second. The speed asked for is the distance left times this."""
_GAIN = 0.6
"""The share of the missing speed that one step makes up. Near 1, a jointed body would ring."""
_MOST_SPEED, _MOST_SPIN = 12.0, 10.0
_MOST_ACCELERATION, _MOST_ANGULAR_ACCELERATION = 100.0, 60.0
"""In m/s² and rad/s², so that a light body is not driven with the force meant for a heavy one."""
_LEVER = 0.25
"""Metres. The most torque is the most force at this arm."""
_CLEARANCE = 0.2
"""Metres between the body and the user's side."""
_MOST_LEAD = radians(50)
"""How far round the user the goal may be from the body, which so goes round and not through."""
_THROW_SECONDS = 0.2
"""A throw gives at most the user's force for this long."""
_SLOWING_GAP = 0.5
"""Metres from an obstacle at which the body starts to slow."""


class Grip:
    """A free body is held by its centre and turns with the user.

    A jointed one is pulled by the point that was picked, and turns as its joints make it.
    """

    def __init__(self, physics: PhysicsSystem, player: Player, body: str, point: Vec) -> None:
        self.body = body
        self.is_jointed = False
        self._physics, self._slots, self._bodies = physics, physics.slots, physics.bodies
        rotation = self._slots.rotation(body)
        self._picked = to_local((self._slots.position(body), rotation), point)
        self._picked_distance = length(sub(point, player.eye))
        self._rotation: Quat = multiply(inverse(looking(player.yaw, 0.0)), rotation)

    @property
    def point(self) -> Vec:
        slots, body = self._slots, self.body
        if self.is_jointed:
            return to_world((slots.position(body), slots.rotation(body)), self._picked)
        return self._bodies.centre(body)

    def distance(self, player: Player) -> float:
        """How far from the eye it is held."""
        if self.is_jointed:
            return self._picked_distance
        return player.radius + 0.75 + 1.5 * self._bodies.radius(self.body)

    def pull(self, player: Player, footing: set[str], dt: float) -> None:
        """Applies one step's force. Nothing in `footing` is pushed, since that moves the user."""
        point, most = self.point, player.user.grab_force
        mass = self._bodies.mass_at(self.body, point)
        gravity = zero() if self.is_jointed else self._bodies.gravity(self.body)
        obstacles = self._obstacles(footing)
        offset = sub(self._goal(player, point), point)
        offset = _clipped(offset, [(each.normal, -max(each.gap, 0.0)) for each in obstacles])
        # It must be able to stop at the goal, or it would swing past and orbit.
        braking = min(max(most / mass - length(gravity), most / mass / 4), _MOST_ACCELERATION)
        speed = _approach_speed(length(offset), braking, _MOST_SPEED, dt)
        wanted = add_scaled(player.character.velocity(), unit(offset), speed)
        wanted = _clipped(
            wanted, [(each.normal, self._least_speed(each, dt)) for each in obstacles]
        )
        acceleration = scale(sub(wanted, self._velocity(point)), _GAIN / dt)
        if not self.is_jointed:
            acceleration = _at_most(acceleration, _MOST_ACCELERATION)
        # Lift and pull have a limit each, so that what is too heavy to lift can still be dragged.
        force = scale(sub(acceleration, gravity), mass)
        force = add(_at_most(level(force), most), (0.0, min(max(force[1], -most), most), 0.0))
        torque = zero() if self.is_jointed else self._torque(player, dt)
        self._slots.apply_force(self.body, force, point, torque)

    def throw(self, player: Player) -> None:
        point, user = self.point, player.user
        wanted = add_scaled(player.character.velocity(), player.forward, user.throw_speed)
        impulse = scale(sub(wanted, self._velocity(point)), self._bodies.mass_at(self.body, point))
        impulse = _at_most(impulse, user.grab_force * _THROW_SECONDS)
        self._slots.apply_impulse(self.body, impulse, point)

    def _goal(self, player: Player, point: Vec) -> Vec:
        """On the laser, but never above, below or inside the user."""
        eye, ahead = player.eye, scale(player.forward, self.distance(player))
        if self.is_jointed:
            return add(eye, ahead)
        least = player.radius + self._bodies.radius(self.body) + _CLEARANCE
        out = max(hypot(ahead[0], ahead[2]), least)
        bearing = atan2(eye[0] - point[0], eye[2] - point[2])
        lead = (radians(player.yaw) - bearing + pi) % (2 * pi) - pi
        bearing += min(max(lead, -_MOST_LEAD), _MOST_LEAD)
        return add(eye, (-out * sin(bearing), ahead[1], -out * cos(bearing)))

    def _velocity(self, point: Vec) -> Vec:
        arm = sub(point, self._bodies.centre(self.body))
        spin = self._slots.velocity(self.body, ANGULAR)
        return add(self._slots.velocity(self.body, LINEAR), cross(spin, arm))

    def _obstacles(self, footing: set[str]) -> list[Neighbour]:
        """It comes up to these gently and slides along them. Pressing would make it stick."""
        return [
            each
            for each in self._bodies.neighbours(self.body, _SLOWING_GAP)
            if each.owner in footing or not (self.is_jointed or self._bodies.is_dynamic(each.owner))
        ]

    def _least_speed(self, obstacle: Neighbour, dt: float) -> float:
        """Along the obstacle's normal."""
        own = self._slots.velocity(obstacle.owner, LINEAR) if obstacle.owner else zero()
        closing = _approach_speed(max(obstacle.gap, 0.0), inf, _MOST_SPEED, dt)
        return min(dot(own, obstacle.normal), 0.0) - closing

    def _torque(self, player: Player, dt: float) -> Vec:
        body, most = self.body, player.user.grab_force * _LEVER
        goal = multiply(looking(player.yaw, 0.0), self._rotation)
        turn = turn_between(self._slots.rotation(body), goal)
        inertia = length(self._bodies.torque_for(body, unit(turn)))
        braking = min(most / inertia if inertia else inf, _MOST_ANGULAR_ACCELERATION)
        wanted = scale(unit(turn), _approach_speed(length(turn), braking, _MOST_SPIN, dt))
        acceleration = scale(sub(wanted, self._slots.velocity(body, ANGULAR)), _GAIN / dt)
        acceleration = _at_most(acceleration, _MOST_ANGULAR_ACCELERATION)
        return _at_most(self._bodies.torque_for(body, acceleration), most)


def _approach_speed(left: float, braking: float, most: float, dt: float) -> float:
    """A speed from which half of `braking` stops it within the distance left."""
    if left == 0.0:
        return 0.0
    return min(left * min(_RATE, _GAIN / (2 * dt)), sqrt(braking * left), most)


def _clipped(vector: Vec, limits: list[tuple[Vec, float]]) -> Vec:
    """Each limit is a normal, and the least that the vector may have along it."""
    for normal, least in limits * 3:  # In a corner, meeting one limit can break another.
        vector = add_scaled(vector, normal, max(least - dot(vector, normal), 0.0))
    return vector


def _at_most(vector: Vec, most: float) -> Vec:
    size = length(vector)
    return vector if size <= most else scale(vector, most / size)
