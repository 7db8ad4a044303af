"""The Ruler tool: the distance between two points."""

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from tangency.geometry.transforms import Floats, as_vector, floats
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.labels import Label
from tangency_editor.render.palette import rgb
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, is_tool_press, pixel_of
from tangency_editor.viewport.handles import format_numbers
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.surfaces import surface_under, vertex_near
from tangency_editor.viewport.tools import Tool, Toolbox

RULER_COLOR = rgb(0xF5EE5A)


class RulerTool(InputFilter):
    """Owns the two ends, which stay until the next drag so that the camera can move."""

    def __init__(self, canvas: GlCanvas, presenter: Presenter, toolbox: Toolbox) -> None:
        super().__init__(canvas)
        self._presenter, self._toolbox = presenter, toolbox
        self._ends: Floats | None = None
        self._hovered: Floats | None = None
        self._dragging = False
        presenter.document.opened.connect(self._clear)
        toolbox.tool_changed.connect(self._clear)

    def press(self, event: QMouseEvent) -> bool:
        if self._toolbox.tool is not Tool.RULER or not is_tool_press(event):
            return False
        point = self._point_at(event)
        self._ends = None if point is None else floats([point, point])
        self._dragging = True
        self._presenter.changed.emit()
        return True

    def move(self, event: QMouseEvent) -> bool:
        if self._toolbox.tool is Tool.RULER and (self._dragging or not event.buttons()):
            self._hovered = self._point_at(event)
            if self._dragging and self._ends is not None and self._hovered is not None:
                self._ends[1] = self._hovered
            self._presenter.changed.emit()
        return False

    def release(self, event: QEvent) -> bool:
        self._dragging = False
        return False

    lose_focus = release

    def key_down(self, event: QKeyEvent) -> bool:
        if self._ends is None or event.key() != Qt.Key.Key_Escape:
            return False
        self._clear()
        return True

    def draw(self) -> DebugDraw:
        debug_draw = DebugDraw()
        if self._ends is not None:
            low, high = self._ends[np.argsort(self._ends[:, 1])]
            debug_draw.path([low, (high[0], low[1], high[2]), high], RULER_COLOR, 1, 0.6)
            debug_draw.outlined_path(self._ends, RULER_COLOR)
            debug_draw.dots(self._ends, RULER_COLOR)
        if self._hovered is not None:
            debug_draw.dots(self._hovered, RULER_COLOR, 6)
        return debug_draw

    def labels(self) -> list[Label]:
        if self._ends is None:
            return []
        length = format_numbers(np.linalg.norm(self._ends[1] - self._ends[0]))
        return [Label(as_vector(self._ends.mean(axis=0)), f"{length} m", RULER_COLOR)]

    def report(self) -> list[str]:
        if self._ends is None:
            return [Tool.RULER.help]
        x, y, z = run = self._ends[1] - self._ends[0]
        length, level, rise = map(format_numbers, (np.linalg.norm(run), np.hypot(x, z), abs(y)))
        way, axes = "down" if y < -1e-6 else "up", format_numbers(abs(run))
        return [f"{length} m: {level} m across and {rise} m {way}. Along X, Y and Z: {axes} m."]

    def _point_at(self, event: QMouseEvent) -> Floats | None:
        """Corners are what is measured most, so it always snaps to them."""
        pointer = self._presenter.palette, self._presenter.view, pixel_of(event)
        if (vertex := vertex_near(*pointer)) is not None:
            return vertex
        if (surface := surface_under(*pointer)) is None:
            return None
        return surface.on_grid(self._toolbox.steps(event.modifiers()).metres).point

    def _clear(self) -> None:
        self._ends, self._hovered, self._dragging = None, None, False
        self._presenter.changed.emit()
