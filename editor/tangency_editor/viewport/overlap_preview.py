"""Queries on a scene that is not playing: what the selection overlaps, and the ray probe."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from tangency.geometry.transforms import as_vector
from tangency.rules.rulebook import STRENGTH
from tangency.rules.traits import subject_of
from tangency.rules.verdict import VerdictStep
from tangency.scene.choices import SOLID_TYPES, Response
from tangency.scene.edits import Edit
from tangency.simulation.step_log import QueryTrace, RayArguments
from tangency_editor.render.camera import Ray, View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.frame_drawing import draw_contact_points, draw_queries
from tangency_editor.render.instance_table import InstanceFlag
from tangency_editor.render.picking import rows_along, rows_near
from tangency_editor.viewport.handles import format_numbers
from tangency_editor.viewport.nearby_world import NearbyWorld
from tangency_editor.viewport.presenter import Presenter

if TYPE_CHECKING:
    from tangency.world.query_world import Overlap

PROBE_METRES = 10_000
_MOST_SLOTS = 200
"""With `_MOST_NEIGHBOURS`, it bounds the query, which runs at every move of a drag."""
_MOST_NEIGHBOURS = 300
_MOST_LINES = 3


class OverlapPreview:
    """Owns the selection's overlaps and the probe's trace, and draws and describes them.

    They are recomputed only in `refresh`, so a burst of edits costs one query.
    """

    def __init__(self, presenter: Presenter) -> None:
        self.enabled = True
        self.lists_unmet = False
        """Whether to include the pairs that never meet, such as a wall and its floor."""
        self.overlaps: list[Overlap] = []
        self.trace: QueryTrace | None = None
        self._presenter = presenter
        self._document = document = presenter.document
        self.nearby = NearbyWorld()
        self._ray: Ray | None = None
        self._filter: dict[str, Any] = {}
        self._stale = True
        document.edited.connect(self._follow_edits)
        document.replaced.connect(self._reset)
        document.selection.changed.connect(self._invalidate)

    def set_enabled(self, on: bool) -> None:
        self.enabled = on
        self._invalidate()

    def set_lists_unmet(self, on: bool) -> None:
        self.lists_unmet = on
        self._invalidate()

    def probe(self, ray: Ray | None) -> None:
        self._ray = ray
        self._invalidate()

    def set_filter(self, query_filter: dict[str, Any]) -> None:
        """Takes the keyword arguments of `raycast`."""
        self._filter = query_filter
        self._invalidate()

    def refresh(self) -> None:
        if not self._stale:
            return
        self._stale, self.overlaps, self.trace = False, [], None
        if self._document.playing:
            return
        self._query()
        triggering = [each for each in self.overlaps if each.verdict.response is Response.Overlap]
        inside = (collider for each in triggering for collider in (each.collider, each.other))
        self._presenter.render_scene.set_flagged(InstanceFlag.OCCUPIED, inside)

    def draw(self, view: View) -> list[DebugDraw]:
        debug_draw = DebugDraw()
        for response in Response:
            alike = [each for each in self.overlaps if each.verdict.response is response]
            points, normals = [each.point for each in alike], [each.normal for each in alike]
            draw_contact_points(debug_draw, view, points, normals, response)
        return [debug_draw, draw_queries(view, (self.trace,) if self.trace else ())]

    def report(self) -> list[str]:
        """The answers in words."""
        if self.trace:
            return [self._hit_in_words(self.trace)]
        ranked = sorted(self.overlaps, key=lambda each: -STRENGTH[each.verdict.response])
        lines = [self._overlap_in_words(each) for each in ranked[:_MOST_LINES]]
        more = len(ranked) - len(lines)
        return [*lines, f"and {more:,} more"] if more else lines

    def _query(self) -> None:
        render_scene, scene = self._presenter.render_scene, self._document.scene
        table = render_scene.table
        if self.enabled and self._document.selection:
            roots = islice(self._document.selection, _MOST_SLOTS)
            selected = render_scene.subtrees(roots)[:_MOST_SLOTS]
            near = rows_near(table, render_scene.rows(selected))[:_MOST_NEIGHBOURS]
            if len(slot_ids := {*selected, *table.slot_ids[near]}) > 1:
                touching = self.nearby.world_with(scene, sorted(slot_ids)).touching(selected)
                self.overlaps = [it for it in touching if self.lists_unmet or self._matters(it)]
        if ray := self._ray:
            start, heading = as_vector(ray.origin), as_vector(ray.direction)
            world = self.nearby.world_with(scene, table.slot_ids[rows_along(table, ray)[0]])
            hit = world.raycast(start, heading, PROBE_METRES, **self._filter)
            aim = RayArguments(heading, PROBE_METRES, **self._filter)
            self.trace = QueryTrace(start, as_vector(ray.at(PROBE_METRES)), 0.0, hit, aim)

    def _label(self, collider_id: str) -> str:
        return subject_of(self._document.scene, collider_id).label

    def _overlap_in_words(self, overlap: "Overlap") -> str:
        verdict = overlap.verdict
        pair = (
            f"{verdict.response}: {self._label(overlap.collider)} and {self._label(overlap.other)}"
        )
        return pair if verdict.response is Response.Block else f"{pair}. {verdict.deciding.text}"

    def _matters(self, overlap: "Overlap") -> bool:
        """Pairs that never meet are everywhere. Only a solid that a character passes is news."""
        if overlap.verdict.deciding.stage not in (VerdictStep.PRESENT, VerdictStep.MEET):
            return True
        scene = self._document.scene
        pair = [subject_of(scene, each).traits for each in (overlap.collider, overlap.other)]
        return any(a.is_character and b.type in SOLID_TYPES for a, b in (pair, pair[::-1]))

    def _hit_in_words(self, trace: QueryTrace) -> str:
        if (hit := trace.hit) is None:
            return "The ray hits nothing."
        what = "the ground" if hit.collider is None else self._label(hit.collider)
        where = f"at ({format_numbers(hit.point)}), with the normal ({format_numbers(hit.normal)})"
        return f"The ray hits {what} after {format_numbers(hit.distance)} m, {where}."

    def _follow_edits(self, edits: list[Edit]) -> None:
        self.nearby.follow(edits)
        self._invalidate()

    def _reset(self) -> None:
        self.nearby.release()
        self._invalidate()

    def _invalidate(self) -> None:
        self._stale = True
        self._presenter.changed.emit()
