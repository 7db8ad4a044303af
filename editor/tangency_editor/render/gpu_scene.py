"""A RenderScene's copy on the GPU, and the instanced draw calls that show it."""

import ctypes
from collections.abc import Iterator

import numpy as np
from OpenGL import GL

from tangency.geometry.transforms import Floats, Ints
from tangency_editor.render.batches import POINT_LOD, Batch, Batches, sort_into_batches
from tangency_editor.render.gl import (
    Buffer,
    Program,
    TextureBuffer,
    VertexArray,
    set_integer_attribute,
)
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.models import BOX, PRIMITIVE_COUNT, Model
from tangency_editor.render.palette import Palette, RenderPass

INSTANCES_UNIT, MATERIALS_UNIT = 1, 2
"""Texture units."""
_ROW_ATTRIBUTE = 3
_MOST_CHANGED_ROWS = 1024
"""Once about this many rows have changed, a visible set is sorted afresh."""
_FEW_ROWS = 32
"""Up to this many changed rows are uploaded singly. More go as one range, to save calls."""


class DrawList:
    """Batches, with their row numbers in a GPU buffer."""

    def __init__(self) -> None:
        self.buffer = Buffer()
        self.batches: list[Batch] = []
        self.revision = 0

    def load(self, batches: Batches) -> None:
        self.batches, self.revision = batches.batches, batches.revision
        if batches.batches:
            self.buffer.load(batches.rows)


class VisibleSet:
    """The draw lists of one camera or light.

    While the camera is still, an edit does not sort the whole scene again. The instances that have
    changed are sorted into a second list, and the shader skips them in the first.
    """

    def __init__(self) -> None:
        self.draw_lists = DrawList(), DrawList()
        self._sorted_for: tuple[Palette, bytes, int] | None = None
        self._changed_rows = NO_ROWS

    def update(self, palette: Palette, matrix: Floats, height: int, changed: Ints) -> bool:
        """Returns whether the picture may differ from the last."""
        static, changed_list = self.draw_lists
        key = palette, matrix.tobytes(), height
        if key != self._sorted_for or len(self._changed_rows) > _MOST_CHANGED_ROWS + 2 * len(
            changed
        ):
            self._sorted_for, self._changed_rows, changed_list.batches = key, NO_ROWS, []
            static.load(sort_into_batches(palette, matrix, height))
            return True
        if len(changed):
            if not np.array_equal(changed, self._changed_rows):
                self._changed_rows = np.union1d(self._changed_rows, changed)
            changed_list.load(sort_into_batches(palette, matrix, height, self._changed_rows))
        return bool(len(changed))

    def invalidate(self) -> None:
        self._sorted_for = None

    def close(self) -> None:
        for draw_list in self.draw_lists:
            draw_list.buffer.close()


class _GpuModel:
    def __init__(self, model: Model) -> None:
        self.model = model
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
        set_integer_attribute(_ROW_ATTRIBUTE, batch.start)
        if batch.lod == POINT_LOD:
            GL.glDrawArraysInstanced(GL.GL_POINTS, 0, 1, batch.length)
            return
        triangles = self.model.mesh.triangles
        if edges and not self._has_edges:  # Finding a large mesh's edges takes a while.
            self._has_edges = True
            self._indices.load(np.append(triangles, self.model.edges).astype(np.uint32))
        kind, count, skip = GL.GL_TRIANGLES, triangles.size, 0
        if edges:
            kind, count, skip = GL.GL_LINES, self.model.edges.size, triangles.size
        offset = ctypes.c_void_p(4 * skip)
        GL.glDrawElementsInstanced(kind, count, GL.GL_UNSIGNED_INT, offset, batch.length)

    def close(self) -> None:
        self._array.close()
        self._indices.close()


class GpuScene:
    """Owns the GPU buffers of the instances, the materials and the models."""

    def __init__(self) -> None:
        self._instances = TextureBuffer(GL.GL_RGBA32UI)
        self._materials = TextureBuffer(GL.GL_RGBA32F)
        self._models: dict[tuple[int, int], _GpuModel] = {}
        self._palette: Palette | None = None
        self._loaded_records: object = None
        self._loaded_texels: object = None

    def sync(self, palette: Palette) -> Ints:
        """Uploads what has changed, and returns the rows that have."""
        if self._palette is None or self._palette.render_scene is not palette.render_scene:
            self._drop_models()
        self._palette, table = palette, palette.render_scene.table
        changed = table.take_changes()
        if self._loaded_records is not table.records:
            self._loaded_records = table.records
            self._instances.load(table.records)
        elif len(changed) > _FEW_ROWS:
            self._instances.patch(table.records, int(changed[0]), int(changed[-1]) + 1)
        else:
            for row in changed.tolist():
                self._instances.patch(table.records, row, row + 1)
        if self._loaded_texels is not palette.texels:
            self._loaded_texels = palette.texels
            self._materials.load(palette.texels)
        self._instances.bind_to_unit(INSTANCES_UNIT)
        self._materials.bind_to_unit(MATERIALS_UNIT)
        return changed

    def draw_faces(
        self, program: Program, draw_lists: tuple[DrawList, ...], *passes: RenderPass
    ) -> None:
        for draw_list, batch in _batches(program, draw_lists):
            if batch.render_pass in passes:
                # Transparent faces show their backs, and a mesh may be open or wound either way.
                closed = batch.render_pass is RenderPass.OPAQUE and batch.model < PRIMITIVE_COUNT
                (GL.glEnable if closed else GL.glDisable)(GL.GL_CULL_FACE)
                self._model(batch).draw(batch, draw_list.buffer, edges=False)
        GL.glDisable(GL.GL_CULL_FACE)

    def draw_edges(self, program: Program, draw_lists: tuple[DrawList, ...]) -> None:
        for draw_list, batch in _batches(program, draw_lists):
            if batch.edged:
                self._model(batch).draw(batch, draw_list.buffer, edges=True)

    def close(self) -> None:
        self._drop_models()
        self._instances.close()
        self._materials.close()

    def _model(self, batch: Batch) -> _GpuModel:
        assert self._palette is not None
        key = (batch.model, max(batch.lod, 0) if BOX < batch.model < PRIMITIVE_COUNT else 0)
        model = self._palette.render_scene.models.model(*key)
        if key in self._models and self._models[key].model is not model:  # Its number was reused.
            self._models.pop(key).close()
        if key not in self._models:
            self._models[key] = _GpuModel(model)
        return self._models[key]

    def _drop_models(self) -> None:
        for model in self._models.values():
            model.close()
        self._models.clear()


def _batches(
    program: Program, draw_lists: tuple[DrawList, ...]
) -> Iterator[tuple[DrawList, Batch]]:
    for draw_list in draw_lists:
        if draw_list.batches:
            program.use(sorted_at=draw_list.revision)
        for batch in draw_list.batches:
            yield draw_list, batch
