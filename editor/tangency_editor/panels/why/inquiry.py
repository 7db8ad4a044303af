"""Runs the explainer on what the document shows: the authored, running or recorded scene."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import astuple

from tangency.explaining.explanation import Explanation
from tangency.explaining.pairs import ExplainContext, Selection, explain_pair
from tangency.geometry.transforms import as_vector, floats
from tangency.scene.components import User
from tangency.scene.cutouts import with_cutouts
from tangency.scene.edits import Edit, SetField
from tangency.scene.errors import SceneError
from tangency.simulation.step_log import QueryTrace, RayArguments
from tangency_editor.document.document import Document
from tangency_editor.document.poses import local_pose
from tangency_editor.viewport.nearby_world import NearbyWorld

if TYPE_CHECKING:
    from tangency.world.query_world import QueryWorld

_MOST_RAYS = 30


class NamedRay(NamedTuple):
    name: str
    trace: QueryTrace


class Inquiry:
    def __init__(self, document: Document) -> None:
        self.nearby = NearbyWorld()
        self._document = document
        document.edited.connect(self._follow_edits)
        document.replaced.connect(self.nearby.release)

    def of_pair(self, a: Selection, b: Selection) -> Explanation:
        frame, ids = self._document.frame, {*a.colliders, *b.colliders}
        user = frame.user if frame else None
        anchored = frozenset([user.slot] if user and user.anchor else ())
        touches = zip(frame.touches.first, frame.touches.second, strict=True) if frame else ()
        touching = frozenset(frozenset(pair) for pair in touches if ids.issuperset(pair))
        at = ExplainContext(self._holding(ids).physics, anchored, None, touching)
        return explain_pair(self._document.scene, a, b, at)

    def of_ray(self, trace: QueryTrace, selection: Selection) -> Explanation:
        assert trace.aim
        direction, limit, profile, blocks, overlaps, exclude = astuple(trace.aim)
        in_the_way = [trace.hit.collider] if trace.hit and trace.hit.collider else []
        world = self._holding([*selection.colliders, *in_the_way], selection.slot)
        return world.explain_ray(
            selection.colliders[0] if len(selection.colliders) == 1 else selection.slot,
            *(trace.start, direction, limit),
            profile=profile,
            include_blocks=blocks,
            include_overlaps=overlaps,
            exclude=exclude,
        )

    def rays(self, probe: QueryTrace | None) -> list[NamedRay]:
        """The probe, or else the rays that behaviour cast in this step, and the user's laser."""
        frame, scene = self._document.frame, self._document.scene
        if frame is None:
            return [NamedRay("The probe", probe)] if probe else []
        cast = [each for each in dict.fromkeys(frame.queries) if each.aim][-_MOST_RAYS:]
        rays = [NamedRay(f"Ray {number}", each) for number, each in enumerate(cast, 1)]
        user = frame.user
        if user and user.slot in scene.slots and (held := scene.slots[user.slot].enabled(User)):
            way = as_vector(floats(user.laser_end) - user.eye)
            if any(way):
                aim = RayArguments(way, held.laser_length, exclude=(user.slot,))
                trace = QueryTrace(user.eye, user.laser_end, 0.0, user.laser_hit, aim)
                rays.append(NamedRay("The laser", trace))
        return rays

    def _follow_edits(self, edits: list[Edit]) -> None:
        try:
            self.nearby.follow(edits)
        except SceneError:
            self.nearby.release()

    def _holding(self, collider_ids: Iterable[str], *slot_ids: str) -> "QueryWorld":
        document, holders = self._document, self._document.scene.collider_slots
        wanted = [*(holders[each] for each in collider_ids if each in holders), *slot_ids]
        wanted = with_cutouts(document.scene, wanted)
        world = self.nearby.world_with(document.scene, wanted)
        if document.frame:
            from_the_top = (reversed(list(document.scene.lineage(each))) for each in wanted)
            for slot_id in dict.fromkeys(slot.id for chain in from_the_top for slot in chain):
                there = world.physics.slots.matrix(slot_id)
                if not np.allclose(there, document.world_matrix(slot_id), rtol=0, atol=1e-6):
                    position, rotation, _ = local_pose(document, slot_id)
                    world.apply(
                        SetField(slot_id, ("position",), position),
                        SetField(slot_id, ("rotation",), rotation),
                    )
        return world
