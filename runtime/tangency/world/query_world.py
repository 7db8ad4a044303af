"""A scene as it stands, never stepped: what the editor asks about contacts and rays."""

from collections.abc import Iterable

from msgspec import Struct

from tangency.geometry.transforms import Vector
from tangency.physics.system import PhysicsSystem
from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import subject_of
from tangency.rules.verdict import Verdict, judge
from tangency.scene.edits import Edit
from tangency.scene.scene import Scene
from tangency.world.explanation import ExplainingQueries

_MOST_OVERLAPS = 500


class Overlap(Struct, frozen=True):
    """Two shapes that touch, whatever their verdict. The normal points toward `collider`."""

    collider: str
    other: str
    verdict: Verdict
    point: Vector
    normal: Vector
    gap: float


class QueryWorld(ExplainingQueries):
    """It holds its own copy of the scene. A collider whose mesh is missing is left out."""

    def __init__(self, scene: Scene) -> None:
        self.physics = PhysicsSystem(scene.copy(), solving=True, for_queries=True)
        super().__init__(self.physics, None)

    def close(self) -> None:
        self.physics.close()

    def apply(self, *edits: Edit) -> None:
        for edit in edits:
            self.physics.apply(edit)
        self.physics.forget_edits()

    def touching(self, slot_ids: Iterable[str]) -> list[Overlap]:
        """What the colliders at and below these slots touch, apart from their own owners'."""
        scene = self.physics.scene
        rules = Rulebook(scene.settings)
        return [
            Overlap(a, b, judge(subject_of(scene, a), subject_of(scene, b), rules), *measured)
            for a, b, measured in self.physics.queries.touching(slot_ids, _MOST_OVERLAPS)
        ]
