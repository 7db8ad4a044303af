"""A RenderScene's copy on the GPU, and the instanced draw calls that show it."""

from collections.abc import Iterator

import numpy as np
from OpenGL import GL

from tangency.geometry.transforms import Floats, Ints
from tangency_editor.render.batches import (
    WHOLE,
    Batch,
    Batches,
    blended_rows,
    sort_far_to_near,
    sort_into_batches,
)
from tangency_editor.render.face_programs import FacePrograms
from tangency_editor.render.gl import Buffer, Program, TextureBuffer
from tangency_editor.render.gpu_model import GpuModel
from tangency_editor.render.gpu_textures import GpuTextures
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.models import BOX, PRIMITIVE_COUNT
from tangency_editor.render.palette import Palette, RenderPass
from tangency_editor.render.surfaces import PLAIN

INSTANCES_UNIT, MATERIALS_UNIT = 1, 2
"""Texture units."""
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


class BlendedSet:
    """The camera's blended surfaces, from far to near."""

    def __init__(self) -> None:
        self.draw_list = DrawList()
        self._palette: Palette | None = None
        self._rows = NO_ROWS

    def update(self, palette: Palette, matrix: Floats, height: int, changed: Ints) -> None:
        if palette is not self._palette:
            self._palette, self._rows = palette, blended_rows(palette)
        elif len(changed):
            kept = self._rows[~np.isin(self._rows, changed)] if len(self._rows) else NO_ROWS
            self._rows = np.sort(np.concatenate([kept, blended_rows(palette, changed)]))
        self.draw_list.load(sort_far_to_near(palette, matrix, height, self._rows))

    def close(self) -> None:
        self.draw_list.buffer.close()


class GpuScene:
    """Owns the GPU buffers of the instances, the materials, the models and their textures."""

    def __init__(self) -> None:
        self.textures = GpuTextures()
        self._instances = TextureBuffer(GL.GL_RGBA32UI)
        self._materials = TextureBuffer(GL.GL_RGBA32F)
        self._models: dict[tuple[int, int], GpuModel] = {}
        self._palette: Palette | None = None
        self._loaded_records: object = None
        self._loaded_texels: object = None

    def sync(self, palette: Palette) -> Ints:
        """Uploads what has changed, and returns the rows that have."""
        if self._palette is None or self._palette.render_scene is not palette.render_scene:
            self._drop_models()
            self.textures.begin_scene()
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

    def draw_opaque(self, programs: FacePrograms, draw_lists: tuple[DrawList, ...]) -> None:
        """Each surface of a model, as its own material says."""
        for draw_list, batch in _batches(draw_lists, RenderPass.OPAQUE):
            model = self._model(batch)
            _cull_backs(batch)
            for surface in model.model.surfaces or (None,):
                programs.use(surface.shading if surface else PLAIN, draw_list.revision)
                model.draw_faces(batch, draw_list.buffer, surface)
        GL.glDisable(GL.GL_CULL_FACE)

    def draw_blended(self, programs: FacePrograms, draw_list: DrawList) -> None:
        for batch in draw_list.batches:
            model = self._model(batch)
            surface = None if batch.surface == WHOLE else model.model.surfaces[batch.surface]
            programs.use(surface.shading if surface else PLAIN, draw_list.revision, blending=True)
            model.draw_faces(batch, draw_list.buffer, surface)

    def draw_plain(
        self, programs: FacePrograms, draw_lists: tuple[DrawList, ...], *passes: RenderPass
    ) -> None:
        """Whole models, without their materials."""
        for draw_list, batch in _batches(draw_lists, *passes):
            _cull_backs(batch)
            programs.use(PLAIN, draw_list.revision)
            self._model(batch).draw_faces(batch, draw_list.buffer)
        GL.glDisable(GL.GL_CULL_FACE)

    def draw_edges(self, program: Program, draw_lists: tuple[DrawList, ...]) -> None:
        for draw_list in draw_lists:
            program.use(sorted_at=draw_list.revision)
            for batch in draw_list.batches:
                if batch.edged:
                    self._model(batch).draw_edges(batch, draw_list.buffer)

    def close(self) -> None:
        self._drop_models()
        self.textures.close()
        self._instances.close()
        self._materials.close()

    def _model(self, batch: Batch) -> GpuModel:
        assert self._palette is not None
        key = (batch.model, max(batch.lod, 0) if BOX < batch.model < PRIMITIVE_COUNT else 0)
        model = self._palette.render_scene.models.model(*key)
        if key in self._models and self._models[key].model is not model:  # Its number was reused.
            self._models.pop(key).close()
        if key not in self._models:
            self._models[key] = GpuModel(model)
        return self._models[key]

    def _drop_models(self) -> None:
        for model in self._models.values():
            model.close()
        self._models.clear()


def _batches(
    draw_lists: tuple[DrawList, ...], *passes: RenderPass
) -> Iterator[tuple[DrawList, Batch]]:
    return ((x, batch) for x in draw_lists for batch in x.batches if batch.render_pass in passes)


def _cull_backs(batch: Batch) -> None:
    """Transparent faces show their backs, and a mesh may be open or wound either way."""
    closed = batch.render_pass is RenderPass.OPAQUE and batch.model < PRIMITIVE_COUNT
    (GL.glEnable if closed else GL.glDisable)(GL.GL_CULL_FACE)
