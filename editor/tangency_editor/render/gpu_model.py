"""One model's vertices and triangles on the GPU."""

import ctypes

import numpy as np
from OpenGL import GL

from tangency_editor.render.batches import POINT_LOD, Batch
from tangency_editor.render.gl import Buffer, VertexArray, set_integer_attribute
from tangency_editor.render.models import VERTEX_WIDTHS, Model
from tangency_editor.render.surfaces import Surface

_ROW_ATTRIBUTE = len(VERTEX_WIDTHS)


class GpuModel:
    """Each call draws all of a batch's instances, whose row numbers are in `rows`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._array = VertexArray(VERTEX_WIDTHS)
        self._array.vertices.load(model.vertex_rows())
        GL.glEnableVertexAttribArray(_ROW_ATTRIBUTE)
        GL.glVertexAttribDivisor(_ROW_ATTRIBUTE, 1)
        self._indices = Buffer(GL.GL_ELEMENT_ARRAY_BUFFER)
        self._indices.load(model.mesh.triangles.astype(np.uint32))
        self._has_edges = False

    def draw_faces(self, batch: Batch, rows: Buffer, only: Surface | None = None) -> None:
        start, length = (only.start, only.length) if only else (0, len(self.model.mesh.triangles))
        self._draw(batch, rows, GL.GL_TRIANGLES, 3 * start, 3 * length)

    def draw_edges(self, batch: Batch, rows: Buffer) -> None:
        triangles = self.model.mesh.triangles
        if batch.lod == POINT_LOD:
            self._draw(batch, rows, GL.GL_POINTS, 0, 1)
            return
        if not self._has_edges:  # Finding a large mesh's edges takes a while.
            self._has_edges = True
            self._array.bind()
            self._indices.load(np.append(triangles, self.model.edges).astype(np.uint32))
        self._draw(batch, rows, GL.GL_LINES, triangles.size, self.model.edges.size)

    def close(self) -> None:
        self._array.close()
        self._indices.close()

    def _draw(self, batch: Batch, rows: Buffer, kind: int, skip: int, count: int) -> None:
        self._array.bind()
        rows.bind()
        set_integer_attribute(_ROW_ATTRIBUTE, batch.start)
        if batch.lod == POINT_LOD:
            kind, count = GL.GL_POINTS, 1
        offset = ctypes.c_void_p(4 * skip)
        GL.glDrawElementsInstanced(kind, count, GL.GL_UNSIGNED_INT, offset, batch.length)
