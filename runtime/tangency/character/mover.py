"""A character's moves against its surroundings. It knows shapes, not jumps or velocities."""

from collections.abc import Callable

import numpy as np

from tangency.character.surfaces import SurfaceResponse
from tangency.geometry.planes import Plane, solve_planes
from tangency.geometry.transforms import Floats, lengths, normalised
from tangency.physics.character_access import (
    LEVEL,
    NONE,
    SKIN,
    UP,
    CharacterContact,
    CharacterQueries,
)

TOUCHING = SKIN + 1e-4
_MOST_SLIDES = 5
_NO_MOVE = 1e-7
_SQUEEZE = 0.01
"""How far into a solid a character may be pressed before it counts as crushed."""


class CharacterMover:
    """`at` is the centre of the character's shape. `met` gathers what has stopped it."""

    def __init__(
        self,
        around: CharacterQueries,
        at: Floats,
        surface: Callable[[int], SurfaceResponse],
        step_height: float,
    ) -> None:
        self.around = around
        self.at = at
        self.met: list[CharacterContact] = []
        self.surface = surface
        self._step_height = step_height

    def is_gentle(self, contact: CharacterContact) -> bool:
        return bool(contact.normal[1] >= self.surface(contact.row).least_up)

    def can_stand(self, contact: CharacterContact) -> bool:
        """On a gentle slope, or on the edge of a top face that is no higher than a step."""
        if self.is_gentle(contact):
            return True
        above_feet = contact.point[1] - (self.at[1] - self.around.half[1])
        if contact.normal[1] < 0.02 or above_feet > self._step_height + SKIN:
            return False
        top = self.around.top_face(contact)
        return top is not None and bool(top[1] >= self.surface(contact.row).least_up)

    def slide(
        self,
        move: Floats,
        *,
        climbs: bool = True,
        stops_at: Callable[[CharacterContact], bool] = lambda _: False,
        without: int = NONE,
    ) -> CharacterContact | None:
        """Moves along whatever is in the way, and returns the contact that `stops_at` chose.

        Unless it `climbs`, a steep slope is also a wall.
        """
        wanted = move
        extra: list[CharacterContact] = []
        for _ in range(_MOST_SLIDES):
            if lengths(wanted) < _NO_MOVE:
                break
            near = self.around.near(self.at, TOUCHING, without) + extra
            against = [contact for contact in near if contact.normal @ wanted < -_NO_MOVE]
            self.met += against
            if stop := next(filter(stops_at, against), None):
                return stop
            allowed = solve_planes(
                wanted, [plane for contact in near for plane in self._planes(contact, climbs)]
            )
            if allowed is None or lengths(allowed) < _NO_MOVE:
                break
            share, hit = self.around.sweep(self.at, allowed, without)
            self.at = self.at + allowed * share
            if hit is None:
                break
            wanted, extra = wanted * (1 - share), [*(extra if share == 0 else ()), hit]
        return None

    def walk(
        self, move: Floats, ground: CharacterContact, may_step: Callable[[CharacterContact], bool]
    ) -> CharacterContact | None:
        """Takes a level move along the ground and up a step, and returns the ground after it."""
        start, seen, length = self.at, len(self.met), float(lengths(move))
        along = move
        if self.is_gentle(ground):
            along = normalised(move - UP * (ground.normal @ move) / ground.normal[1]) * length
        self.slide(along, climbs=False)
        walls = [contact for contact in self.met[seen:] if not self.is_gentle(contact)]
        if walls and all(map(may_step, walls)) and (top := self._step_up(start, move, ground)):
            self.met[seen:] = [
                contact for contact in self.met[seen:] if contact.point[1] > top.point[1] + SKIN
            ]
            return top
        return self.find_ground(self._step_height + min(length, 0.5))

    def find_ground(self, drop: float) -> CharacterContact | None:
        """What the character stands on, after going down by `drop` at most."""
        near = sorted(self.around.near(self.at, TOUCHING), key=lambda contact: -contact.normal[1])
        if ground := next(filter(self.can_stand, near), None):
            return ground
        start = self.at
        share, hit = self.around.sweep(start, -UP * (drop + SKIN))
        self.at = start - UP * (drop + SKIN) * share
        if hit and self.can_stand(hit):
            return hit
        self.at = start
        return None

    def get_clear(
        self, allowance: Callable[[CharacterContact], float | None]
    ) -> CharacterContact | None:
        """Moves out of what it is in, and returns what crushes it if there is no way out.

        `allowance` is how far a contact may push in this step, or None if it does not push.
        """
        rams = self.around.rammed_by(self.at)
        rammers = {contact.row for contact, _ in rams}
        near = [
            (contact, allowance(contact))
            for contact in self.around.near(self.at, TOUCHING)
            if contact.row not in rammers
        ]
        solid = [(contact, most) for contact, most in near if most is not None]
        if not rams and all(contact.gap > SKIN / 2 for contact, _ in solid):
            return None
        for margin in (SKIN, -_SQUEEZE):
            planes = [(contact.normal, min(margin - contact.gap, most)) for contact, most in solid]
            planes += [(contact.normal, push + margin - SKIN) for contact, push in rams]
            move = solve_planes(np.zeros(3), planes)
            if move is not None and lengths(move) <= 12 * max(
                max(least for _, least in planes), SKIN
            ):
                self.met += [contact for contact, _ in rams] + [
                    contact for contact, _ in solid if contact.gap < SKIN / 2
                ]
                self.at = (
                    self.at + move * self.around.sweep(self.at, move, next(iter(rammers), NONE))[0]
                )
                return None
        return rams[0][0] if rams else max(solid, key=lambda each: (each[1], -each[0].gap))[0]

    def _planes(self, contact: CharacterContact, climbs: bool) -> list[Plane]:
        planes = [(contact.normal, 0.0)]
        if not climbs and contact.normal[1] > 1e-6 and not self.is_gentle(contact):
            planes.append((normalised(contact.normal * LEVEL), 0.0))
        return planes

    def _step_up(
        self, start: Floats, move: Floats, ground: CharacterContact
    ) -> CharacterContact | None:
        """Tries up, forward and down. It keeps the result only if that gets farther."""
        blocked, met = self.at, list(self.met)
        rise = self._step_height + max(ground.point[1] - (start[1] - self.around.half[1]), 0)
        rise *= self.around.sweep(start, UP * rise)[0]
        self.at = start + UP * rise
        self.slide(move, climbs=False)
        farther = (self.at - blocked) @ move > 1e-3 * (move @ move)
        top = self.find_ground(rise) if farther and rise > SKIN else None
        self.met = met
        if top and top.point[1] - ground.point[1] <= self._step_height + SKIN:
            return top
        self.at = blocked
        return None
