"""Draws a playtest's tiles in one instanced call."""

from typing import Any

import numpy as np
from OpenGL import GL

from tangency_editor.render.gl import Program, VertexArray
from tangency_editor.render.paint import PAINT_STYLES, Tiles

_FADED_OPACITY = 0.35


class GpuPaint:
    """Owns the tiles' buffer, which is loaded only when they change."""

    def __init__(self) -> None:
        self._program = Program("tile.vert", "edges.frag")
        self._array = VertexArray((3, 2, 1), instanced=True)
        self._loaded: object = None
        self._colors = np.zeros((4, 4))
        for paint, style in PAINT_STYLES.items():
            self._colors[paint] = *style.color, style.opacity

    def draw(self, tiles: Tiles, uniforms: dict[str, Any]) -> None:
        self._array.bind()
        if self._loaded is not tiles.rows:
            self._loaded = tiles.rows
            self._array.vertices.load(tiles.rows.astype(np.float32))
        opacity = _FADED_OPACITY if tiles.faded else 1.0
        self._program.use(
            **uniforms, cell_size=float(tiles.size), colors=self._colors, opacity=opacity
        )
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, len(tiles.rows))

    def close(self) -> None:
        self._program.close()
        self._array.close()
