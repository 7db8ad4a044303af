"""The pairs that touch, as the rest of the runtime sees them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tangency.geometry.transforms import Bools, Floats, Ints, Vector, as_vector, floats
from tangency.physics.bullet.materials import contact_settings
from tangency.physics.collision.broad_phase import BroadPhase
from tangency.physics.collision.narrow_phase import NarrowPhase
from tangency.physics.collision.pair_cache import PairCache, pair_key
from tangency.physics.collision.time_of_impact import ShapeHit
from tangency.physics.contacts import (
    ColliderInfo,
    ContactChanges,
    ContactSettings,
    EndedPair,
    PreSolve,
    TouchingPair,
)
from tangency.physics.dynamics.contact_tracker import ContactTracker
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.rules.filter_classes import GROUND
from tangency.rules.traits import Absence
from tangency.scene.choices import EndReason


class AllContacts(NamedTuple):
    first: list[str]
    second: list[str]
    blocks: Bools
    points: Floats
    normals: Floats
    impulses: list[float]


class ContactState:
    def __init__(
        self,
        state: PhysicsScene,
        broad: BroadPhase,
        narrow: NarrowPhase,
        pairs: PairCache,
        dynamics: Dynamics | None,
    ) -> None:
        self.character_hits: dict[int, ShapeHit] = {}
        self._state, self._pairs, self._dynamics = state, pairs, dynamics
        self._colliders = state.colliders
        self._tracker = ContactTracker(state, broad, narrow, pairs, dynamics)
        self._infos: dict[int, ColliderInfo] = {}
        self._cut: list[EndedPair] = []
        self._renewed: list[int] = []
        self._removed: set[int] = set()
        self._presolve: PreSolve | None = None
        self._asked: dict[int, ContactSettings] = {}
        self._impulses: dict[int, float] = {}

    def info(self, collider_id: str) -> ColliderInfo:
        return self._info(self._colliders.rows[collider_id])

    def pair_of(self, a: str, b: str) -> TouchingPair:
        """Two colliders as a pair, whether or not they touch."""
        return self._pair(self._colliders.rows[a], self._colliders.rows[b])

    def pair(self, key: int) -> TouchingPair:
        return self._pair(key >> 32, key & 0xFFFFFFFF)

    def exists(self, info: ColliderInfo) -> bool:
        return self._colliders.rows.get(info.collider) == info.row

    def is_present(self, info: ColliderInfo) -> bool:
        """Whether it is still there, enabled and active."""
        return bool(self._colliders.present[info.row])

    def keys_near(self, slot: str | None, collider: str | None) -> list[int]:
        """Includes the keys of all that a collider touches, or else a slot and those below it."""
        slots = self._state.slots
        if collider is not None:
            own = rows_of([self._colliders.rows[collider]])
        else:
            levels = slots.levels(rows_of([slots.rows[slot or ""]]))
            own = self._colliders.of_slots(np.concatenate(levels))
        return list(self._pairs.key[self._pairs.involving(own)].tolist())

    def touching(self, collider_id: str) -> list[str]:
        pairs, colliders = self._pairs, self._colliders
        if (own := colliders.rows.get(collider_id)) is None:
            return []
        rows = pairs.involving(rows_of([own]))
        rows = rows[self._live(rows)]
        return list(colliders.id[pairs.a[rows] + pairs.b[rows] - own].tolist())

    def all(self) -> AllContacts:
        pairs, ids = self._pairs, self._colliders.id
        rows = np.flatnonzero(self._live(slice(None)))
        return AllContacts(
            ids[pairs.a[rows]].tolist(),
            ids[pairs.b[rows]].tolist(),
            pairs.blocks[rows],
            pairs.point[rows],
            pairs.facing[rows],
            self._impulses_of(rows),
        )

    def measures(self, keys: list[int]) -> Iterable[tuple[Vector, Vector, float]]:
        """Each pair's present point, normal and impulse."""
        pairs = self._pairs
        rows = pairs.find(rows_of(keys))
        points, normals = pairs.point[rows].tolist(), (pairs.facing[rows] + 0.0).tolist()
        return zip(map(tuple, points), map(tuple, normals), self._impulses_of(rows), strict=True)

    def impulse_due(self, key: int, normal: Vector) -> float:
        """For a pair that met too late in the step for the solver, what it is about to get."""
        rows, colliders = [key >> 32, key & 0xFFFFFFFF], self._colliders
        if self._dynamics and colliders.present[rows].all() and colliders.body[rows].max() != NONE:
            return self._dynamics.impulse_due(rows[0], rows[1], floats(normal))
        return 0.0

    # The rest is for the physics package.

    def forget_infos(self, rows: Iterable[int]) -> None:
        """Notes that these colliders' owners, tags or fields have changed."""
        for row in rows if self._infos else ():
            self._infos.pop(row, None)

    def absorb_edits(self, presolve: PreSolve) -> None:
        """Brings the pairs up to date with all that was changed since the last step."""
        self._presolve, self._asked, self._impulses = presolve, {}, {}
        colliders, bodies = self._colliders, self._state.bodies
        if not (colliders.changed or colliders.jumped or bodies.changed or bodies.jumped):
            return
        pairs, dynamics = self._pairs, self._dynamics
        edited = rows_of(colliders.changed | colliders.jumped)
        if dynamics:
            dynamics.absorb_changes()
            dynamics.sleep.wake_sides(pairs.involving(edited))
        self.forget_infos(colliders.changed)
        self._removed = set(colliders.removed)
        self._rejudge(pairs.involving(rows_of(colliders.changed)))
        pairs.remeasure(pairs.involving(edited))
        pairs.refresh()
        if dynamics:
            dynamics.sleep.wake_sides(pairs.involving(edited))
        self._state.settle()

    def settings_for(self, a: int, b: int, hit: ShapeHit) -> ContactSettings:
        """What the PreSolve handlers make of a contact. They are asked once a step."""
        assert self._presolve
        if (key := pair_key(a, b)) not in self._asked:
            place = as_vector(hit.point), as_vector(hit.normal)
            usual = contact_settings(self._colliders, a, b)
            self._asked[key] = self._presolve(self._pair(a, b), *place, usual)
        return self._asked[key]

    def update(self) -> ContactChanges:
        impacts = self._dynamics.impacts if self._dynamics else []
        solved = {pair_key(each.a, each.b): each.touch for each in impacts}
        started, *ended = self._tracker.update(solved, self.character_hits)
        self._tracker.finish()
        changes = ContactChanges(
            [self.pair(key) for key in started.tolist() if key >> 32 != GROUND],
            [
                EndedPair(key, EndReason.separated, tuple(point), tuple(normal))
                for key, point, normal in zip(*(part.tolist() for part in ended), strict=True)
            ],
            self._cut,
            [self.pair(key) for key in self._renewed],
            self._removed,
        )
        self.character_hits, self._cut, self._renewed, self._removed = {}, [], [], set()
        return changes

    def _live(self, rows: Ints | slice) -> Bools:
        pairs, present = self._pairs, self._colliders.present
        a, b = pairs.a[rows], pairs.b[rows]
        return np.asarray(pairs.touching[rows] & present[a] & present[b] & (a != GROUND))

    def _pair(self, a: int, b: int) -> TouchingPair:
        numbers = self._colliders.number
        pairing = self._state.classes.pairing(int(numbers[a]), int(numbers[b]))
        return TouchingPair(pair_key(a, b), self._info(a), self._info(b), pairing)

    def _info(self, row: int) -> ColliderInfo:
        if (info := self._infos.get(row)) is None:
            colliders, state = self._colliders, self._state
            record, owner = colliders.record(row), state.slots.id[colliders.owner[row]]
            chain = []
            for slot in state.scene.lineage(state.slots.id[colliders.slot[row]]):
                chain.append(slot)
                if slot.id == owner:
                    break
            ids, tags = tuple(slot.id for slot in chain), frozenset(chain[0].tags + chain[-1].tags)
            order = record.update_order, int(colliders.rank[row])
            info = ColliderInfo(row, record.id, ids[-1], ids, tags, record.group, *order)
            self._infos[row] = info
        return info

    def _impulses_of(self, rows: Ints) -> list[float]:
        """Bullet is slow to tell these, so it is asked only when they are wanted, and only once."""
        pairs, in_bullet = self._pairs, self._colliders.in_bullet
        pressed = rows[pairs.solved[rows] & in_bullet[pairs.a[rows]] & in_bullet[pairs.b[rows]]]
        unknown = [key for key in pairs.key[pressed].tolist() if key not in self._impulses]
        if self._dynamics and unknown:
            found = self._dynamics.solver.impulses(unknown)
            self._impulses.update(zip(unknown, found, strict=True))
        return [self._impulses.get(key, 0.0) for key in pairs.key[rows].tolist()]

    def _rejudge(self, rows: Ints) -> None:
        """Ends the contacts whose response, or whose right to hear of it, has changed."""
        pairs, touching = self._pairs, rows[self._pairs.touching[rows]]
        before = pairs.pairing[touching]
        pairs.rejudge(rows)
        for row, was in zip(touching.tolist(), before, strict=True):
            key = int(pairs.key[row])
            if pairs.a[row] == GROUND:
                pairs.touching[row] = pairs.meets[row]
            elif pairs.meets[row] and pairs.pairing[row].tells_like(was):
                self._renewed.append(key)
            else:
                place = as_vector(pairs.point[row]), as_vector(pairs.facing[row])
                self._cut.append(EndedPair(key, self._why_ended(key), *place))
                pairs.touching[row] = False

    def _why_ended(self, key: int) -> EndReason:
        rows = key >> 32, key & 0xFFFFFFFF
        if self._removed.intersection(rows):
            return EndReason.destroyed
        traits = self._state.classes.traits
        absences = {traits[self._colliders.number[row]].absence for row in rows}
        is_off = absences & {Absence.DISABLED, Absence.INACTIVE}
        return EndReason.disabled if is_off else EndReason.changed
