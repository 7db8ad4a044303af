"""What the viewport shows of a playtest."""

from collections.abc import Sequence
from dataclasses import replace

from tangency.geometry.transforms import Vector
from tangency.playtesting.report import Finding, Miss
from tangency_editor.render import playtest_drawing
from tangency_editor.render.camera import Ray
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.labels import Label
from tangency_editor.render.paint import Tiles
from tangency_editor.render.picking import nearest_opaque
from tangency_editor.viewport.presenter import Presenter

_CLICK_SLACK = 0.6
"""Metres along a ray. A tile may lie a little under the floor that it stands for."""


class PlaytestOverlay:
    """Owns the paint, the findings' marks, and the one route or miss that is on show."""

    def __init__(self, presenter: Presenter) -> None:
        self.enabled = True
        self.route: Sequence[Vector] = ()
        self.miss: Miss | None = None
        self.is_being_read = False
        """The Playtest panel is showing a result that is not stale."""
        self._presenter = presenter
        self._tiles: Tiles | None = None
        self._findings: Sequence[Finding] = ()

    @property
    def tiles(self) -> Tiles | None:
        return self._tiles if self.enabled else None

    def set_enabled(self, on: bool) -> None:
        self.enabled = on
        self._presenter.changed.emit()

    def set_being_read(self, on: bool) -> None:
        self.is_being_read = on
        self._presenter.changed.emit()

    def present(self, tiles: Tiles | None, findings: Sequence[Finding], stale: bool) -> None:
        self._tiles, self._findings = tiles and replace(tiles, faded=stale), findings
        self._presenter.changed.emit()

    def point_out(self, route: Sequence[Vector], miss: Miss | None) -> None:
        self.route, self.miss = route, miss
        self._presenter.changed.emit()

    def spot_under(self, ray: Ray) -> Vector | None:
        """The painted spot that is seen along a ray."""
        if self.tiles is None:
            return None
        wall = nearest_opaque(self._presenter.palette, ray)
        return self.tiles.under(ray, wall.distance + _CLICK_SLACK if wall else float("inf"))

    def draw(self) -> list[DebugDraw]:
        if self.tiles is None:
            return []
        return [
            playtest_drawing.draw_route(self.route),
            *(playtest_drawing.draw_miss(self.miss) if self.miss else ()),
            playtest_drawing.draw_findings(self._findings),
        ]

    def labels(self) -> list[Label]:
        if self.tiles is None:
            return []
        short = [playtest_drawing.miss_label(self.miss)] if self.miss else []
        return [*playtest_drawing.finding_labels(self._findings), *short]

    def report(self) -> list[str]:
        stale = self.tiles and self.tiles.faded and not self._presenter.document.playing
        return ["The playtest is stale: the scene has changed."] if stale else []
