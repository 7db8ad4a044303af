"""The Array tool: previews copies of the selection, and makes them."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from tangency.geometry.transforms import Floats, floats
from tangency_editor.operations.arrays import MOST_SLOTS, make_array
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.viewport.canvas import GlCanvas, InputFilter
from tangency_editor.viewport.extents import shape_rows
from tangency_editor.viewport.ghosts import draw_ghosts
from tangency_editor.viewport.option_bars import ArrayBar
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.tools import Tool, Toolbox
from tangency_editor.widgets.plain_text import counted


class ArrayTool(InputFilter):
    """Its bar holds the settings. The mouse goes on selecting, and the preview follows."""

    def __init__(
        self, canvas: GlCanvas, presenter: Presenter, toolbox: Toolbox, bar: ArrayBar
    ) -> None:
        super().__init__(canvas)
        self._presenter, self._toolbox, self._bar = presenter, toolbox, bar
        bar.changed.connect(presenter.changed)
        bar.accepted.connect(self._make)
        bar.rejected.connect(self._close)

    def key_down(self, event: QKeyEvent) -> bool:
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape
        if self._toolbox.tool is not Tool.ARRAY or event.key() not in keys:
            return False
        self._bar.keyPressEvent(event)
        return True

    def draw(self) -> DebugDraw:
        if self._toolbox.tool is not Tool.ARRAY or not len(placements := self._placements()):
            return DebugDraw()
        render_scene = self._presenter.render_scene
        rows = shape_rows(render_scene, self._presenter.movable_roots)
        return draw_ghosts(render_scene, rows, placements[:MOST_SLOTS])

    def report(self) -> list[str]:
        if not self._presenter.movable_roots:
            return ["Select what to copy."]
        added = len(self._placements()) * len(self._presenter.movable_roots)
        return [f"Enter adds {counted(added, 'slot')}. Esc cancels."]

    def _placements(self) -> Floats:
        if not (roots := self._presenter.movable_roots):
            return np.zeros((0, 4, 4))
        places = self._presenter.render_scene.world_matrices(roots)[:, :3, 3]
        return self._bar.placements(floats(places.mean(axis=0)))

    def _make(self) -> None:
        document = self._presenter.document
        if len(placements := self._placements()):
            with document.reporting("Array"):
                make_array(document, self._presenter.movable_roots, placements)
                self._close()

    def _close(self) -> None:
        self.canvas.setFocus()
        self._toolbox.choose(Tool.MOVE)
