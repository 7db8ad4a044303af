"""A small view of convex parts, each in its own colour, that a drag turns."""

from colorsys import hsv_to_rgb

import numpy as np
from PySide6.QtGui import QMouseEvent, QWheelEvent

from tangency.formats.convex_parts import Parts
from tangency.formats.cut_meshes import solid_mesh
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import inline
from tangency.scene.components import Visual
from tangency.scene.placement import world_matrices
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.render.camera import Camera, Pixel, View
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.palette import Palette, RenderStyle
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.canvas import DrawArguments, GlCanvas, pixel_of
from tangency_editor.viewport.navigation import DEGREES_PER_PIXEL

_STYLE = RenderStyle(grid=False, shadows=False)
_GOLDEN_RATIO = 0.618
"""Hues this far apart stay distinct, however many there are."""


class PartsPreview(GlCanvas):
    def __init__(self, scene: Scene, meshes: MeshLibrary) -> None:
        super().__init__(self._arguments)
        self._scene, self._meshes = scene, meshes
        self._matrices = dict(zip(scene.slots, world_matrices(scene), strict=True))
        self._palette = Palette(RenderScene(Scene(), meshes), _STYLE)
        self._camera, self._is_framed = Camera(pitch=-40), False
        self._last: Pixel = (0, 0)
        self.setMinimumSize(440, 300)

    def show_parts(self, parts: Parts) -> None:
        slots: list[Slot] = []
        for collider_id, hulls in parts.items():
            matrix = self._matrices[self._scene.collider_slots[collider_id]]
            origin = matrix[:3, :3] @ self._scene.collider(collider_id).offset + matrix[:3, 3]
            for hull in hulls:
                mesh = solid_mesh(hull, self._meshes).transformed(matrix[:3, :3], origin)
                color = hsv_to_rgb(len(slots) * _GOLDEN_RATIO % 1, 0.55, 0.95)
                slots.append(
                    Slot(f"part{len(slots)}", components=(Visual(inline(mesh), color=color),))
                )
        drawn = RenderScene(Scene(slots), self._meshes)
        self._palette = Palette(drawn, _STYLE)
        if slots and not self._is_framed:
            corners = drawn.table.bounds_corners(np.arange(drawn.table.count))
            self._camera = self._camera.framing(corners, self.width() / self.height(), 1.1, True)
            self._is_framed = True
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = pixel_of(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            (x, y), self._last = self._last, pixel_of(event)
            yaw, pitch = x - self._last[0], y - self._last[1]
            self._camera = self._camera.orbited(yaw * DEGREES_PER_PIXEL, pitch * DEGREES_PER_PIXEL)
            self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._camera = self._camera.zoomed(0.9 ** (event.angleDelta().y() / 120))
        self.update()

    def _arguments(self) -> DrawArguments:
        return self._palette, View(self._camera, *self.view_size()), NO_ROWS, (), None
