"""The solids round one character in one step, and the questions that it can ask of them."""

from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import Floats, floats, lengths, normalised
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.narrow_phase import NarrowPhase, Placed
from tangency.physics.collision.queries import Queries
from tangency.physics.collision.time_of_impact import ShapeHit, Sweep, path_of, time_of_impact
from tangency.physics.dynamics.step import AskPreSolve, Dynamics
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.choices import Response

SKIN = 0.002
"""The gap that a character keeps. Sweeps stop at half of it, so flush seams never catch."""
UP = floats((0, 1, 0))
LEVEL = floats((1, 0, 1))


class CharacterContact(NamedTuple):
    """A near contact with the collider in `row`. The normal points toward the character."""

    row: int
    gap: float
    normal: Floats
    point: Floats


class CharacterQueries:
    def __init__(
        self,
        state: PhysicsScene,
        broad: BroadPhase,
        narrow: NarrowPhase,
        dynamics: Dynamics,
        queries: Queries,
        shape: int,
        travel: float,
        step_height: float,
        presolve: AskPreSolve,
    ) -> None:
        self._colliders = colliders = state.colliders
        self._narrow = narrow
        self._queries = queries
        self._state, self.dynamics, self.shape = state, dynamics, shape
        self.centre = colliders.position[shape].copy()
        self._solid = colliders.solid[shape]
        self._rotation = colliders.rotation[shape].tolist()
        own, centre = rows_of([shape]), colliders.position[shape]
        self.half = colliders.half_bounds(own, colliders.rotation[own])[0]
        self._paths: dict[int, Sweep] = {}
        self._bounds: dict[int, tuple[Floats, Floats]] = {}
        reach = 2 * travel + step_height + 0.05
        rows = broad.overlapping(
            (centre - self.half - reach)[None], (centre + self.half + reach)[None]
        )[1]
        rows = rows[colliders.present[rows] & (colliders.owner[rows] != colliders.owner[shape])]
        rows = rows[np.argsort(colliders.rank[rows])]
        halves = colliders.half_bounds(rows, colliders.rotation[rows]) + self.half
        for row, half in zip(rows.tolist(), halves, strict=True):
            pairing = state.classes.pairing(
                int(colliders.number[shape]), int(colliders.number[row])
            )
            if pairing.response is Response.Block:
                pose = colliders.position[row].tolist(), colliders.rotation[row].tolist()
                self._paths[row] = Sweep(colliders.solid[row], ((0.0, *pose), (1.0, *pose)))
                self._bounds[row] = colliders.position[row] - half, colliders.position[row] + half
                if pairing.has_presolve and self._is_skipped(
                    shape, row, travel + 2 * SKIN, presolve
                ):
                    del self._paths[row], self._bounds[row]

    def __contains__(self, row: int) -> bool:
        return row in self._paths

    def ids_of(self, row: int) -> tuple[str | None, str | None]:
        """A collider's id and its owner's. Both are None for the ground."""
        owner = self._colliders.owner[row]
        return self._colliders.id[row], None if owner == NONE else self._state.slots.id[owner]

    def slot_of(self, row: int) -> str | None:
        slot = self._colliders.slot[row]
        return None if slot == NONE else str(self._state.slots.id[slot])

    def pose(self, row: int, *, at_start: bool = False) -> tuple[Floats, Floats]:
        position, rotation = self._colliders.poses(at_start=at_start)
        return position[row].copy(), rotation[row].copy()

    def is_dynamic(self, row: int) -> bool:
        return bool(self._colliders.body[row] != NONE)

    def can_move(self, row: int) -> bool:
        return bool(
            self.is_dynamic(row) or self._colliders.walks[row] or self._colliders.moving[row]
        )

    def advance(self, contact: CharacterContact) -> float:
        """How far, at most, a collider comes along a contact's normal in this step."""
        colliders, row = self._colliders, contact.row
        return float(max(colliders.shift[row] @ contact.normal, 0) + colliders.angular_bound[row])

    def near(self, at: Floats, reach: float, without: int = NONE) -> list[CharacterContact]:
        placed = Placed(self._solid, at.tolist(), self._rotation)
        return [
            CharacterContact(row, gap, floats(normal), floats(point))
            for row in self._within(at - reach, at + reach, without)
            for gap, normal, point in self._narrow.closest(placed, self._placed(row), reach)
            if gap <= reach
        ]

    def sweep(
        self, at: Floats, move: Floats, without: int = NONE
    ) -> tuple[float, CharacterContact | None]:
        """The share of `move` that is free, and what stops it."""
        end, best = at + move, None
        path = Sweep(
            self._solid, ((0.0, at.tolist(), self._rotation), (1.0, end.tolist(), self._rotation))
        )
        for row in self._within(np.minimum(at, end) - SKIN, np.maximum(at, end) + SKIN, without):
            touch = time_of_impact(
                self._narrow, path, self._paths[row], SKIN / 2, closing_only=True
            )
            if touch and (best is None or touch.time < best[1].time):
                best = row, touch
        if best is None:
            return 1.0, None
        row, touch = best
        normal = floats(touch.normal)
        share = max(touch.time - (SKIN - touch.gap) / -float(normal @ move), 0.0)
        return share, CharacterContact(row, SKIN, normal, floats(touch.point))

    def rammed_by(self, at: Floats) -> list[tuple[CharacterContact, float]]:
        """The solids that travel into the character so fast that they could pass through it.

        Each comes with how far it pushes along its normal.
        """
        colliders, found = self._colliders, []
        still = Sweep(self._solid, [(time, at.tolist(), self._rotation) for time in (0.0, 1.0)])
        for row in self._paths:
            travel = lengths(colliders.shift[row]) + colliders.angular_bound[row]
            if travel > self._solid.depth / 2 and not colliders.walks[row]:
                touch = time_of_impact(
                    self._narrow, still, path_of(colliders, row), 0, closing_only=True
                )
                if touch and (push := colliders.shift[row] @ touch.normal * (1 - touch.time)) > 0:
                    found.append(
                        (
                            CharacterContact(row, 0, floats(touch.normal), floats(touch.point)),
                            push + SKIN,
                        )
                    )
        return found

    def top_face(self, contact: CharacterContact) -> Floats | None:
        """The normal of the face just behind an edge that the character rests on."""
        origin = contact.point - normalised(contact.normal * LEVEL) * 0.01 + UP * 0.03
        times, normals = self._queries.against(
            origin[None], -UP[None], floats([0.06]), rows_of([contact.row])
        )
        return normals[0] if np.isfinite(times[0]) else None

    def _placed(self, row: int) -> Placed:
        path = self._paths[row]
        return Placed(path.solid, *path.knots[0][1:])

    def _within(self, low: Floats, high: Floats, without: int) -> list[int]:
        return [
            row
            for row, (least, most) in self._bounds.items()
            if row != without and min((high - least).min(), (most - low).min()) >= 0
        ]

    def _is_skipped(self, shape: int, row: int, reach: float, presolve: AskPreSolve) -> bool:
        placed = Placed(self._solid, self._colliders.position[shape].tolist(), self._rotation)
        found = self._narrow.closest(placed, self._placed(row), reach)
        return bool(found) and presolve(shape, row, ShapeHit(0.0, *min(found))).skip
