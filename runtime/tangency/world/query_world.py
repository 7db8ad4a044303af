"""A scene as it stands, never stepped: what the editor asks about contacts and rays."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import Vector, as_vector
from tangency.physics.collision.pair_cache import END_GAP, START_GAP
from tangency.physics.collision.queries import Queries
from tangency.physics.editing import Editing, Follower
from tangency.physics.state.columns import rows_of
from tangency.physics.state.filter_classes import GROUND
from tangency.physics.system import PhysicsSystem
from tangency.rules.traits import subject_of
from tangency.rules.verdict import Verdict, judge
from tangency.scene.edits import Edit
from tangency.scene.scene import Scene
from tangency.simulation.queries import WorldQueries

_MOST_OVERLAPS = 500


class Overlap(Struct, frozen=True):
    """Two shapes that touch, whatever their verdict. The normal points toward `collider`."""

    collider: str
    other: str
    verdict: Verdict
    point: Vector
    normal: Vector
    gap: float


class QueryWorld(WorldQueries):
    """It holds its own copy of the scene. A collider whose mesh is missing is left out."""

    def __init__(self, scene: Scene) -> None:
        self.engine = engine = PhysicsSystem(scene.copy(), physics=True, lenient=True)
        self._editing = Editing(engine, Follower(engine))
        super().__init__(engine.stage, Queries(engine), None)

    def close(self) -> None:
        self.engine.close()

    def apply(self, *edits: Edit) -> None:
        for edit in edits:
            self._editing.apply(edit)
        self.engine.settle()

    def touching(self, slot_ids: Iterable[str]) -> list[Overlap]:
        """What the colliders at and below these slots touch, apart from their own owners'."""
        stage, colliders = self._stage, self._stage.colliders
        levels = stage.slots.levels(
            rows_of(stage.slots.rows[each] for each in slot_ids if each in stage.slots.rows)
        )
        own = np.unique(colliders.of_slots(np.concatenate(levels)))[:_MOST_OVERLAPS]
        half = colliders.half_bounds(own, colliders.rotation[own])
        asking, b = self.engine.broad.overlapping(
            colliders.position[own] - half, colliders.position[own] + half
        )
        a = own[asking]
        wanted = (
            (colliders.owner[a] != colliders.owner[b])
            & (colliders.number[b] != GROUND)
            & colliders.present[b]
        )
        wanted &= (np.minimum(colliders.kind[a], colliders.kind[b]) != ShapeKind.MESH) & (
            (a < b) | ~np.isin(b, own)
        )
        a, b = a[wanted][:_MOST_OVERLAPS], b[wanted][:_MOST_OVERLAPS]
        found = self.engine.narrow.measure(a, b, np.full(len(a), END_GAP))
        return [
            Overlap(
                first,
                second,
                self._verdict(first, second),
                as_vector(point),
                as_vector(normal),
                float(gap),
            )
            for first, second, gap, normal, point in zip(
                colliders.id[a], colliders.id[b], *found, strict=True
            )
            if gap <= START_GAP
        ]

    def _verdict(self, a: str, b: str) -> Verdict:
        scene = self._stage.scene
        return judge(subject_of(scene, a), subject_of(scene, b), self._stage.classes.rules)
