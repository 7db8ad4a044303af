"""A stage's copy on the graphics card, and the instanced draw calls that show it."""

import ctypes
from collections.abc import Iterator

import numpy as np
from OpenGL import GL

from tangency.geometry.transforms import Floats, Ints
from tangency_editor.render.batches import SPECK, Batch, Batches, sort_into_batches
from tangency_editor.render.gl import Buffer, Program, TextureBuffer, VertexArray, point_at_integers
from tangency_editor.render.models import BOX, PRIMITIVES, Model
from tangency_editor.render.palette import Coat, Palette
from tangency_editor.render.piece_table import NO_ROWS

PIECES_UNIT, PAINTS_UNIT = 1, 2
_ROW_ATTRIBUTE = 3
_FEW_ROWS = 32


class Sheet:
    """Batches whose row numbers are on the card."""

    def __init__(self) -> None:
        self.buffer = Buffer()
        self.batches: list[Batch] = []
        self.revision = 0

    def load(self, batches: Batches) -> None:
        self.batches, self.revision = batches.batches, batches.revision
        if batches.batches:
            self.buffer.load(batches.rows)


class Shot:
    """What one camera or light sees.

    While the camera is still, an edit does not sort the whole scene again. The pieces that have
    changed are sorted into a second sheet, and the shader skips them in the first.
    """

    def __init__(self) -> None:
        self.sheets = Sheet(), Sheet()
        self._taken_for: tuple[Palette, bytes, int] | None = None
        self._loose = NO_ROWS

    def update(self, palette: Palette, matrix: Floats, height: int, changed: Ints) -> bool:
        """Returns whether the picture may differ from the last."""
        settled, loose = self.sheets
        key = palette, matrix.tobytes(), height
        if key != self._taken_for or len(self._loose) > 1024 + 2 * len(changed):
            self._taken_for, self._loose, loose.batches = key, NO_ROWS, []
            settled.load(sort_into_batches(palette, matrix, height))
            return True
        if len(changed):
            if not np.array_equal(changed, self._loose):
                self._loose = np.union1d(self._loose, changed)
            loose.load(sort_into_batches(palette, matrix, height, self._loose))
        return bool(len(changed))

    def forget(self) -> None:
        self._taken_for = None

    def close(self) -> None:
        for sheet in self.sheets:
            sheet.buffer.close()


class _GpuModel:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._array = VertexArray((4, 3, 3))
        self._array.vertices.load(model.vertex_rows().astype(np.float32))
        GL.glEnableVertexAttribArray(_ROW_ATTRIBUTE)
        GL.glVertexAttribDivisor(_ROW_ATTRIBUTE, 1)
        self._indices = Buffer(GL.GL_ELEMENT_ARRAY_BUFFER)
        self._indices.load(model.mesh.triangles.astype(np.uint32))
        self._has_edges = False

    def draw(self, batch: Batch, rows: Buffer, edges: bool) -> None:
        self._array.bind()
        rows.bind()
        point_at_integers(_ROW_ATTRIBUTE, batch.start)
        if batch.detail == SPECK:
            GL.glDrawArraysInstanced(GL.GL_POINTS, 0, 1, batch.length)
            return
        triangles = self._model.mesh.triangles
        if edges and not self._has_edges:  # Finding a large mesh's edges takes a while.
            self._has_edges = True
            self._indices.load(np.append(triangles, self._model.edges).astype(np.uint32))
        kind, count, skip = GL.GL_TRIANGLES, triangles.size, 0
        if edges:
            kind, count, skip = GL.GL_LINES, self._model.edges.size, triangles.size
        offset = ctypes.c_void_p(4 * skip)
        GL.glDrawElementsInstanced(kind, count, GL.GL_UNSIGNED_INT, offset, batch.length)

    def close(self) -> None:
        self._array.close()
        self._indices.close()


class GpuStage:
    def __init__(self) -> None:
        self._pieces = TextureBuffer(GL.GL_RGBA32UI)
        self._paints = TextureBuffer(GL.GL_RGBA32F)
        self._models: dict[tuple[int, int], _GpuModel] = {}
        self._palette: Palette | None = None
        self._loaded_records: object = None
        self._loaded_texels: object = None

    def sync(self, palette: Palette) -> Ints:
        """Uploads what has changed, and returns the rows that have."""
        if self._palette is None or self._palette.stage is not palette.stage:
            self._drop_models()
        self._palette, table = palette, palette.stage.table
        changed = table.take_changes()
        if self._loaded_records is not table.records:
            self._loaded_records = table.records
            self._pieces.load(table.records)
        elif len(changed) > _FEW_ROWS:
            self._pieces.patch(table.records, int(changed[0]), int(changed[-1]) + 1)
        else:
            for row in changed.tolist():
                self._pieces.patch(table.records, row, row + 1)
        if self._loaded_texels is not palette.texels:
            self._loaded_texels = palette.texels
            self._paints.load(palette.texels)
        self._pieces.offer(PIECES_UNIT)
        self._paints.offer(PAINTS_UNIT)
        return changed

    def draw_faces(self, program: Program, sheets: tuple[Sheet, ...], *coats: Coat) -> None:
        for sheet, batch in _batches(program, sheets):
            if batch.coat in coats:
                # Glass shows its far side, and a mesh may be open or wound either way.
                closed = batch.coat is Coat.SOLID and batch.model < PRIMITIVES
                (GL.glEnable if closed else GL.glDisable)(GL.GL_CULL_FACE)
                self._model(batch).draw(batch, sheet.buffer, edges=False)
        GL.glDisable(GL.GL_CULL_FACE)

    def draw_edges(self, program: Program, sheets: tuple[Sheet, ...]) -> None:
        for sheet, batch in _batches(program, sheets):
            if batch.edged:
                self._model(batch).draw(batch, sheet.buffer, edges=True)

    def close(self) -> None:
        self._drop_models()
        self._pieces.close()
        self._paints.close()

    def _model(self, batch: Batch) -> _GpuModel:
        assert self._palette is not None
        key = (batch.model, max(batch.detail, 0) if BOX < batch.model < PRIMITIVES else 0)
        if key not in self._models:
            self._models[key] = _GpuModel(self._palette.stage.models.model(*key))
        return self._models[key]

    def _drop_models(self) -> None:
        for model in self._models.values():
            model.close()
        self._models.clear()


def _batches(program: Program, sheets: tuple[Sheet, ...]) -> Iterator[tuple[Sheet, Batch]]:
    for sheet in sheets:
        if sheet.batches:
            program.use(sorted_at=sheet.revision)
        for batch in sheet.batches:
            yield sheet, batch
