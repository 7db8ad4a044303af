"""Getting a character out of what has moved into it, or what it was put down inside."""

from typing import Final

from librt.vecs import append, extend, vec

from tangency.character.mover import TOUCHING, CharacterMover
from tangency.character.response import response_of
from tangency.character.state import CharacterSettings
from tangency.character.surroundings import SKIN, CharacterContact
from tangency.kernel.cast import is_hit, time_of_impact
from tangency.kernel.planes import Plane, solve_planes
from tangency.kernel.vectors import (
    Pose,
    Vec,
    add_scaled,
    dot,
    length,
    sub,
    turn_between,
    zero,
)
from tangency.physics.obstacle import Obstacle

_EASE_OUT_SPEED: Final = 1.5
_SQUEEZE: Final = 0.01
"""Metres. How far into a solid a character may be pressed before it counts as crushed."""
_MOST_LEVERAGE: Final = 12.0
"""A wedge may move a character this many times as far as it advances."""


def get_clear(
    mover: CharacterMover, start: Pose, settings: CharacterSettings
) -> CharacterContact | None:
    """Moves a character that was carried from `start`. With no way out, returns what crushes it.

    A contact's `gap` here is the one that its obstacle leaves once it has made its move.
    """
    rams = _rams(mover, start, settings)
    if len(rams) == 0 and len(mover.around.near(mover.at, SKIN / 2.0)) == 0:
        return None
    rammers = [contact.obstacle for contact in rams]
    near = mover.around.near(mover.at, TOUCHING)
    solid = [each for each in near if _pushes(each) and each.obstacle not in rammers]
    pressing = list(rams) + [each for each in solid if each.gap < SKIN / 2.0]
    if not pressing:
        return None
    carried = sub(mover.at, start[0])
    for margin in (SKIN, -_SQUEEZE):
        planes = [Plane(each.normal, margin - each.gap) for each in rams]
        for each in solid:
            most = _EASE_OUT_SPEED * settings.dt + _advance(each, carried)
            planes.append(Plane(each.normal, min(margin - each.gap, most)))
        found, move = solve_planes(zero(), planes)
        if found and length(move) <= _MOST_LEVERAGE * max([SKIN] + [each.least for each in planes]):
            mover.met = extend(mover.met, pressing)
            rest = [each for each in mover.around.obstacles if each not in rammers]
            mover.at = add_scaled(mover.at, move, mover.around.among(rest).sweep(mover.at, move)[0])
            return None
    crusher = pressing[0]
    for each in [] if rammers else solid:
        if (_advance(each, carried), -each.gap) > (_advance(crusher, carried), -crusher.gap):
            crusher = each
    return crusher


def _pushes(contact: CharacterContact) -> bool:
    """A dynamic body is the one to give way, unless it is underfoot, or is much heavier."""
    if contact.obstacle.mass == 0.0 or contact.normal[1] >= 0.7:
        return True
    return response_of(contact.obstacle).pushes and contact.normal[1] > -0.7


def _advance(contact: CharacterContact, carried: Vec) -> float:
    """How far an obstacle has come toward the character in this step."""
    obstacle = contact.obstacle
    own = dot(obstacle.displacement_of(contact.point), contact.normal)
    return max(own - dot(carried, contact.normal), 0.0) if obstacle.moves else 0.0


def _rams(mover: CharacterMover, start: Pose, settings: CharacterSettings) -> vec[CharacterContact]:
    """The obstacles that come so fast that they could pass through the character."""
    shape, carried = settings.shape, sub(mover.at, start[0])
    found = vec[CharacterContact]()
    for obstacle in mover.around.obstacles:
        if (
            obstacle.moves
            and not obstacle.is_character
            and _is_fast(obstacle, start, carried, settings)
        ):
            sweep = start, (mover.at, start[1])
            hit = time_of_impact(
                shape, sweep, obstacle.shape, (obstacle.start, obstacle.pose), 0.0, True
            )
            contact = CharacterContact(obstacle, 0.0, hit[2], hit[3])
            if is_hit(hit) and _pushes(contact):
                contact.gap = -_advance(contact, carried) * (1.0 - hit[0])
                if contact.gap < 0.0:
                    found = append(found, contact)
    return found


def _is_fast(obstacle: Obstacle, start: Pose, carried: Vec, settings: CharacterSettings) -> bool:
    shape = settings.shape
    turn = length(turn_between(obstacle.start[1], obstacle.pose[1]))
    travel = length(sub(obstacle.displacement_of(start[0]), carried))
    return travel + turn * (shape.bounding_radius + shape.convex_radius) > shape.inner_radius / 2.0
