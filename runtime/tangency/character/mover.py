"""A character's moves against its surroundings. It knows shapes, not jumps or velocities."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64, mypyc_attr, trait

from tangency.character.response import response_of
from tangency.character.surroundings import SKIN, CharacterContact, Surroundings
from tangency.kernel.planes import Plane, solve_planes
from tangency.kernel.rays import raycast
from tangency.kernel.vectors import (
    FAR,
    Vec,
    add,
    add_scaled,
    dot,
    is_zero,
    length,
    level,
    neg,
    scale,
    sub,
    unit,
    zero,
)

TOUCHING: Final = SKIN + 1e-4
_LEAST_TREAD: Final = 0.1
"""Metres. A ledge that is narrower than this is part of a wall, and no step."""
_MOST_SLIDES: Final = 5
_NO_MOVE: Final = 1e-7


@trait
class StopRule:
    def stops_at(self, contact: CharacterContact) -> bool:
        raise NotImplementedError


def is_gentle(contact: CharacterContact) -> bool:
    return contact.normal[1] >= response_of(contact.obstacle).least_up


def top_face(contact: CharacterContact) -> Vec:
    """The normal of the face just behind an edge that the character rests on, or else zero."""
    x, y, z = add_scaled(contact.point, unit(level(contact.normal)), -0.01)
    obstacle = contact.obstacle
    return raycast(obstacle.shape, obstacle.pose, (x, y + 0.03, z), (0.0, -1.0, 0.0), 0.06)[1]


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class CharacterMover:
    """`at` is the centre of the character's shape. `met` gathers what has stopped it."""

    def __init__(self, around: Surroundings, at: Vec, step_height: float) -> None:
        self.around = around
        self.at = at
        self.met = vec[CharacterContact]()
        self._step_height = step_height

    def meet(self, contact: CharacterContact) -> None:
        self.met = append(self.met, contact)

    def feet(self) -> Vec:
        return self.at[0], self.at[1] - self.around.half[1], self.at[2]

    def can_stand(self, contact: CharacterContact) -> bool:
        """On a gentle slope, or on the edge of a tread that is no higher than a step."""
        if is_gentle(contact):
            return True
        floor = self.feet()[1]
        if contact.normal[1] < 0.02 or contact.point[1] - floor > self._step_height + SKIN:
            return False
        is_flat = top_face(contact)[1] >= response_of(contact.obstacle).least_up
        return is_flat and self._has_tread(contact, floor)

    def slide(self, move: Vec, climbs: bool, rule: StopRule | None) -> CharacterContact | None:
        """Moves along whatever is in the way, and returns the contact that `rule` stopped at.

        Unless it `climbs`, a steep slope is also a wall.
        """
        hits = vec[CharacterContact]()
        for _ in range(_MOST_SLIDES):
            if length(move) < _NO_MOVE:
                break
            near, seen = self.around.near(self.at, TOUCHING), len(self.met)
            if len(hits) > 0:
                near = extend(near[:], hits)
            for contact in near:
                if dot(contact.normal, move) < -_NO_MOVE:
                    self.meet(contact)
            for index in range(seen, len(self.met)):
                if rule is not None and rule.stops_at(self.met[index]):
                    return self.met[index]
            found, allowed = True, move
            if len(self.met) > seen or len(hits) > 0:
                found, allowed = solve_planes(move, _planes(near, climbs))
            if not found or length(allowed) < _NO_MOVE:
                break
            share, hit = self.around.sweep(self.at, allowed)
            self.at = add_scaled(self.at, allowed, share)
            if hit is None:
                break
            move = scale(move, 1.0 - share)
            hits = append(hits if share == 0.0 else vec[CharacterContact](), hit)
        return None

    def walk(
        self, move: Vec, ground: CharacterContact, climbs_props: bool
    ) -> CharacterContact | None:
        """Takes a level move along the ground and up a step, and returns the ground after it."""
        start, seen, along = self.at, len(self.met), move
        if is_gentle(ground):
            rise = -dot(ground.normal, move) / ground.normal[1]
            along = scale(unit((move[0], rise, move[2])), length(move))
        self.slide(along, False, None)
        walls = self.walls_since(seen)
        if len(walls) > 0 and self._may_climb(walls, ground, climbs_props):
            top = self._step_up(start, move, ground)
            if top is not None:
                above = [each for each in self.met[seen:] if each.point[1] > top.point[1] + SKIN]
                self.met = extend(self.met[:seen], above)
                return top
        return self.find_ground(self._step_height + min(length(move), 0.5))

    def walls_since(self, count: i64) -> vec[CharacterContact]:
        walls = vec[CharacterContact]()
        for index in range(count, len(self.met)):
            if not is_gentle(self.met[index]):
                walls = append(walls, self.met[index])
        return walls

    def find_ground(self, drop: float) -> CharacterContact | None:
        """What the character stands on, after going down by `drop` at most."""
        ground: CharacterContact | None = None
        for contact in self.around.near(self.at, TOUCHING):
            if (ground is None or contact.normal[1] > ground.normal[1]) and self.can_stand(contact):
                ground = contact
        if ground is not None:
            return ground
        start, down = self.at, (0.0, -drop - SKIN, 0.0)
        share, hit = self.around.sweep(start, down)
        self.at = add_scaled(start, down, share)
        if hit is not None and self.can_stand(hit):
            return hit
        self.at = start
        return None

    def _has_tread(self, riser: CharacterContact, floor: float) -> bool:
        """Whether there is room behind a riser, at the height of the highest step."""
        x, _, z = add_scaled(riser.point, unit(level(riser.normal)), SKIN)
        origin, inward = (
            (x, floor + self._step_height + 2.0 * SKIN, z),
            neg(unit(level(riser.normal))),
        )
        reach, normal = self.around.ray(origin, inward, _LEAST_TREAD)
        return reach == FAR or normal[1] >= response_of(riser.obstacle).least_up

    def _may_climb(
        self, walls: vec[CharacterContact], ground: CharacterContact, climbs_props: bool
    ) -> bool:
        for wall in walls:
            is_pushed = (
                response_of(wall.obstacle).is_pushed and wall.obstacle is not ground.obstacle
            )
            if is_pushed and not climbs_props:
                return False
        return True

    def _step_up(self, start: Vec, move: Vec, ground: CharacterContact) -> CharacterContact | None:
        """Tries up, forward and down. It keeps the result only if that gets farther."""
        blocked, met = self.at, self.met
        rise = self._step_height + max(ground.point[1] - (start[1] - self.around.half[1]), 0.0)
        rise *= self.around.sweep(start, (0.0, rise, 0.0))[0]
        self.at, self.met = add(start, (0.0, rise, 0.0)), vec[CharacterContact]()
        self.slide(move, False, None)
        is_farther = dot(sub(self.at, blocked), move) > 1e-3 * dot(move, move)
        top = self.find_ground(rise) if is_farther and rise > SKIN else None
        self.met = met
        if top is not None and top.point[1] - ground.point[1] <= self._step_height + SKIN:
            riser = CharacterContact(top.obstacle, 0.0, self._facing(move), top.point)
            if top.point[1] - ground.point[1] <= SKIN or self._has_tread(riser, ground.point[1]):
                return top
        self.at = blocked
        return None

    def _facing(self, move: Vec) -> Vec:
        """The normal of the wall that most opposes a move."""
        normal = zero()
        for wall in self.walls_since(0):
            if is_zero(normal) or dot(wall.normal, move) < dot(normal, move):
                normal = wall.normal
        return normal


def _planes(contacts: vec[CharacterContact], climbs: bool) -> list[Plane]:
    planes = [Plane(contact.normal, 0.0) for contact in contacts]
    for contact in contacts:
        if not climbs and contact.normal[1] > 1e-6 and not is_gentle(contact):
            planes.append(Plane(unit(level(contact.normal)), 0.0))
    return planes
