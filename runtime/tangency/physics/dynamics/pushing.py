"""The forces between a character and the dynamic bodies that it meets."""

import math
from typing import Final

from tangency.kernel.distance import distance
from tangency.kernel.vectors import (
    Vec,
    add,
    add_scaled,
    cross,
    dot,
    length,
    level,
    sub,
    unit,
    zero,
)
from tangency.physics.contact_settings import END_GAP
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.objects import Body, Collider

SHOVING_RATIO: Final = 3.0
"""A body of this many times a character's mass shoves it."""
_HALF_SPAN: Final = 0.25
"""Metres. A push is two hands wide, so a crate goes straight and a door turns."""
_HELD: Final = 0.1
"""A body is held up if it sinks at less than this share of the rate that a free one would."""


def velocity_at(body: Body, point: Vec) -> Vec:
    return add(body.velocity, cross(body.spin, sub(point, body.pose()[0])))


def push(
    dynamics: Dynamics, body: Body, point: Vec, way: Vec, speed: float, most_impulse: float
) -> None:
    """Brings a body's point up to a speed, as far as an impulse allows. It tips nothing over."""
    lever = cross(sub(point, body.pose()[0]), way)[1]
    twist = math.copysign(max(abs(lever) - _HALF_SPAN, 0.0), lever)
    velocity, spin = dynamics.solver.proxies.velocity(body)
    more_velocity, more_spin = body.velocity_from(way), body.spin_from((0.0, twist, 0.0))
    present = dot(way, velocity) + lever * spin[1]
    gain = dot(way, more_velocity) + lever * more_spin[1]
    if speed > present and gain > 1e-9:
        impulse = min((speed - present) / gain, most_impulse)
        velocity = add_scaled(velocity, more_velocity, impulse)
        dynamics.set_velocity(body, velocity, add_scaled(spin, more_spin, impulse))


def toward_centre(body: Body, point: Vec) -> Vec:
    """Where the inner of two feet stands. All the weight on the rim would flip a prop."""
    inward = level(sub(body.pose()[0], point))
    return add_scaled(point, unit(inward), min(length(inward), _HALF_SPAN))


def press(
    dynamics: Dynamics, body: Body, point: Vec, mass: float, load: float, sinking: float
) -> float:
    """Stands a character on a body for a step, and returns the load in newtons.

    `load` is the last step's, in which the point sped downward by `sinking`, in m/s². A body that
    gives way takes less than the whole weight, since the character cannot outrun gravity. One in an
    articulation takes all of it, and the character's inertia too.
    """
    gravity = max(-dynamics.solver.gravity[1], 0.0)
    if body.group:
        was, load = load, mass * gravity
    else:
        was = load = _next_load(body, point, mass, gravity, load, sinking)
    if was < 0.9 * mass * gravity:
        dynamics.sleep.wake(body)
    if body.awake:
        if body.group:
            body.bear(mass, point)
        force = 0.0, -load, 0.0
        body.force = add(body.force, force)
        body.torque = add(body.torque, cross(sub(point, body.pose()[0]), force))
    return load


def _next_load(
    body: Body, point: Vec, mass: float, gravity: float, load: float, sinking: float
) -> float:
    give = body.inverse_mass_at(point, (0.0, -1.0, 0.0))
    lacking = mass * (gravity - sinking) - load
    change = lacking / (1.0 + mass * give)
    if abs(sinking) < _HELD * load * give:
        # Something holds the body up, so it can take more than its own mass suggests.
        change = min(max(change, load), lacking)
    return min(max(load + change, 0.0), mass * gravity)


def shove(character: Collider, mass: float, frame: Vec, yielding: Vec, dt: float) -> Vec:
    """The level velocity, within its frame, that much heavier bodies are about to give it.

    `yielding` is what they gave it in the last step. The momentum is shared as in a soft collision.
    """
    velocity = zero()
    for pair in character.pairs:
        part = pair.other(character)
        body = part.body
        if body is None or not (pair.solved and body.awake) or body.mass < SHOVING_RATIO * mass:
            continue
        reach = (length(sub(body.velocity, frame)) + length(body.spin) * body.radius) * dt + END_GAP
        if pair.lower <= reach:
            own = character.shape, character.pose
            gap, normal, point = distance(
                own[0], own[1], part.shape, part.pose, reach, True, zero()
            )
            way = unit(level(normal))
            speed = dot(sub(velocity_at(body, point), frame), way)
            if abs(normal[1]) < 0.7 and speed > 0.0 and gap <= speed * dt + END_GAP:
                common = (body.mass * speed + mass * max(dot(yielding, way), 0.0)) / (
                    body.mass + mass
                )
                velocity = add_scaled(velocity, way, max(common - dot(velocity, way), 0.0))
    return velocity
