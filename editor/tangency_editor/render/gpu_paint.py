"""Draws a playtest's tiles in one instanced call."""

from typing import Any

import numpy as np
from OpenGL import GL

from tangency.geometry.transforms import Floats
from tangency.playtesting.report import Paint
from tangency_editor.render.gl import Program, VertexArray
from tangency_editor.render.paint import PAINT_STYLES, Tiles

_FADED_OPACITY = 0.35
_HIDDEN_OPACITY = 0.45
"""Of No way back, which shows through the level: it is mostly at the bottom of a pit."""


class GpuPaint:
    """Owns the tiles' buffer, which is loaded only when they change."""

    def __init__(self) -> None:
        self._program = Program("tile.vert", "edges.frag")
        self._array = VertexArray((3, 2, 1), instanced=True)
        self._loaded: object = None
        self._colors = np.zeros((4, 4))
        for paint, style in PAINT_STYLES.items():
            self._colors[paint] = *style.color, style.opacity
        self._hidden_colors = np.zeros((4, 4))
        self._hidden_colors[Paint.NO_WAY_BACK] = self._colors[Paint.NO_WAY_BACK]

    def draw(self, tiles: Tiles, uniforms: dict[str, Any]) -> None:
        self._array.bind()
        if self._loaded is not tiles.rows:
            self._loaded = tiles.rows
            self._array.vertices.load(tiles.rows.astype(np.float32))
        opacity = _FADED_OPACITY if tiles.faded else 1.0
        self._draw_pass(tiles, uniforms, self._colors, opacity)
        if (tiles.rows[:, 5] == Paint.NO_WAY_BACK).any():
            GL.glDepthFunc(GL.GL_GREATER)
            self._draw_pass(tiles, uniforms, self._hidden_colors, opacity * _HIDDEN_OPACITY)
            GL.glDepthFunc(GL.GL_LEQUAL)

    def _draw_pass(
        self, tiles: Tiles, uniforms: dict[str, Any], colors: Floats, opacity: float
    ) -> None:
        self._program.use(**uniforms, cell_size=float(tiles.size), colors=colors, opacity=opacity)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, len(tiles.rows))

    def close(self) -> None:
        self._program.close()
        self._array.close()
