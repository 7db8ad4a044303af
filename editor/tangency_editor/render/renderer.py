"""Draws a RenderScene with OpenGL 3.3, into whichever framebuffer is bound. It needs no widget."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from OpenGL import GL

from tangency.geometry.transforms import Floats, Ints
from tangency_editor.render.batches import sort_into_batches
from tangency_editor.render.camera import View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.environment import ground, lighting
from tangency_editor.render.face_programs import FacePrograms
from tangency_editor.render.gl import Program, TextureTarget, VertexArray, is_software
from tangency_editor.render.gpu_paint import GpuPaint
from tangency_editor.render.gpu_scene import (
    INSTANCES_UNIT,
    MATERIALS_UNIT,
    BlendedSet,
    DrawList,
    GpuScene,
    VisibleSet,
)
from tangency_editor.render.instance_table import NO_ROWS
from tangency_editor.render.paint import Tiles
from tangency_editor.render.palette import (
    SELECTION_COLOR,
    SUBJECT_COLOR,
    Palette,
    RenderPass,
    ViewMode,
)

_SHADOW_UNIT, _MASK_UNIT = 3, 4
"""Texture units."""
_SHADOW_LOD_HEIGHT = 1024
"""Shadows get the levels of detail of a view this many pixels high."""


class Renderer:
    """Owns the shaders, the shadow map, the selection mask and the scene's GPU copy.

    Make it, use it and close it with the same context current.
    """

    def __init__(self) -> None:
        self._shadow_size = 1536 if is_software() else 4096
        self._gpu_scene = GpuScene()
        self._faces = FacePrograms("faces.frag", self._gpu_scene.textures, lit=True)
        self._edges = Program("shape.vert", "edges.frag")
        self._plain = FacePrograms("plain.frag", self._gpu_scene.textures, lit=False)
        self._sky = Program("screen.vert", "sky.frag")
        self._ground = Program("ground.vert", "ground.frag")
        self._outline = Program("screen.vert", "outline.frag")
        self._lines = Program("line.vert", "line.frag")
        self._triangles = Program("triangle.vert", "edges.frag")
        self._screen = VertexArray()
        self._line_array = VertexArray((3, 3, 4, 1), instanced=True)
        self._triangle_array = VertexArray((3, 4))
        self._shadow_map = TextureTarget(depth=True)
        self._mask = TextureTarget(depth=False)
        self._gpu_paint = GpuPaint()
        self._blended = BlendedSet()
        self._camera_set, self._shadow_set = VisibleSet(), VisibleSet()
        self._selected = DrawList()

    def draw(
        self,
        palette: Palette,
        view: View,
        selected: Ints = NO_ROWS,
        debug_draws: Sequence[DebugDraw] = (),
        tiles: Tiles | None = None,
    ) -> None:
        """Draws the scene, its paint, an outline round the rows `selected` and debug drawings."""
        target = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        palette.catch_up()
        changed = self._gpu_scene.sync(palette)
        if self._camera_set.update(palette, view.matrix, view.height, changed):
            self._blended.update(palette, view.matrix, view.height, changed)
        uniforms = self._uniforms(palette, view)
        GL.glDisable(GL.GL_BLEND)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glDepthMask(True)
        self._cast_shadows(palette, uniforms, changed)
        if len(selected):
            self._mask_selection(palette, view, selected, uniforms)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
        GL.glViewport(0, 0, *view.device_size)
        self._draw_scene(palette, view, tiles, uniforms)
        if len(selected):
            self._draw_outline(_box_on_screen(palette, view, selected), uniforms)
        for debug_draw in debug_draws:
            self._draw_debug(debug_draw, uniforms)
        GL.glDepthMask(True)
        GL.glBindVertexArray(0)
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def close(self) -> None:
        GL.glUseProgram(0)
        self._selected.buffer.close()
        for part in vars(self).values():
            if hasattr(part, "close"):
                part.close()

    def _uniforms(self, palette: Palette, view: View) -> dict[str, Any]:
        camera = view.camera
        return {
            "to_clip": view.matrix,
            "eye": camera.eye,
            "right": camera.axes[0] * camera.tan_half_fov * view.aspect,
            "up": camera.axes[1] * camera.tan_half_fov,
            "forward": camera.forward,
            "focus": float(camera.distance),
            "orthographic": camera.orthographic,
            "size": (view.width, view.height),
            "ratio": float(view.ratio),
            "near": float(view.near),
            "subject_color": SUBJECT_COLOR,
            "instances": INSTANCES_UNIT,
            "materials": MATERIALS_UNIT,
            "shadow_map": _SHADOW_UNIT,
            **lighting(palette.style, view, self._shadow_size),
        }

    def _cast_shadows(self, palette: Palette, uniforms: dict[str, Any], changed: Ints) -> None:
        size, matrix = self._shadow_size, uniforms["to_shadow"]
        if not palette.style.shadows:
            self._shadow_set.invalidate()
        elif self._shadow_set.update(palette, matrix, _SHADOW_LOD_HEIGHT, changed):
            self._shadow_map.begin((size, size))
            self._plain.begin(uniforms | {"to_clip": matrix})
            GL.glEnable(GL.GL_DEPTH_CLAMP)
            self._gpu_scene.draw_opaque(self._plain, self._shadow_set.draw_lists)
            GL.glDisable(GL.GL_DEPTH_CLAMP)
        self._shadow_map.bind_to_unit(_SHADOW_UNIT)

    def _mask_selection(
        self, palette: Palette, view: View, rows: Ints, uniforms: dict[str, Any]
    ) -> None:
        self._selected.load(sort_into_batches(palette, view.matrix, view.height, rows))
        self._mask.begin(view.device_size)
        self._plain.begin(uniforms)
        self._gpu_scene.draw_plain(self._plain, (self._selected,), *RenderPass)

    def _draw_scene(
        self, palette: Palette, view: View, tiles: Tiles | None, uniforms: dict[str, Any]
    ) -> None:
        draw_lists = self._camera_set.draw_lists
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glPointSize(1.5 * view.ratio)
        self._faces.begin(uniforms)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)  # Coplanar edges and triggers win the depth test.
        GL.glPolygonOffset(1, 2)
        self._gpu_scene.draw_opaque(self._faces, draw_lists)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glDepthMask(False)
        self._fill_screen(self._sky, uniforms)

        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        has_ground = palette.render_scene.scene.settings.physics.ground
        if plane := ground(palette.style, view, has_ground):
            GL.glDepthMask(palette.style.mode is ViewMode.GAME)
            self._fill_screen(self._ground, uniforms, **plane)
            GL.glDepthMask(False)
        if tiles and len(tiles.rows):
            self._gpu_paint.draw(tiles, uniforms)
        self._faces.resume()
        self._gpu_scene.draw_blended(self._faces, self._blended.draw_list)
        self._gpu_scene.draw_plain(self._faces, draw_lists, RenderPass.TRANSPARENT)
        self._edges.use(**uniforms)
        self._gpu_scene.draw_edges(self._edges, draw_lists)

    def _draw_outline(self, box: tuple[int, int, int, int], uniforms: dict[str, Any]) -> None:
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glScissor(*box)
        self._mask.bind_to_unit(_MASK_UNIT)
        self._fill_screen(self._outline, uniforms, mask=_MASK_UNIT, color=SELECTION_COLOR)
        GL.glDisable(GL.GL_SCISSOR_TEST)

    def _fill_screen(self, program: Program, uniforms: dict[str, Any], **more: Any) -> None:
        program.use(**uniforms, **more)
        self._screen.bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)

    def _draw_debug(self, debug_draw: DebugDraw, uniforms: dict[str, Any]) -> None:
        GL.glEnable(GL.GL_DEPTH_TEST)
        layers = [(GL.GL_LEQUAL, 1.0), (GL.GL_GREATER, float(debug_draw.occluded_opacity))]
        for test, opacity in [(GL.GL_ALWAYS, 1.0)] if debug_draw.occluded_opacity == 1 else layers:
            GL.glDepthFunc(test)
            if count := _load(self._triangle_array, debug_draw.triangle_rows):
                self._triangles.use(to_clip=uniforms["to_clip"], opacity=opacity)
                GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)
            if count := _load(self._line_array, debug_draw.line_rows):
                self._lines.use(**uniforms, opacity=opacity)
                GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)


def _load(array: VertexArray, parts: list[Floats]) -> int:
    if count := sum(map(len, parts)):
        array.bind()
        array.vertices.load(np.concatenate(parts, dtype=np.float32))
    return count


def _box_on_screen(palette: Palette, view: View, rows: Ints) -> tuple[int, int, int, int]:
    """Left, bottom, width and height, in device pixels, around some rows and their outline."""
    pixels = view.project(palette.render_scene.table.bounds_corners(rows))
    if np.isnan(pixels).any():
        return 0, 0, *view.device_size
    ends = np.clip([pixels.min(axis=0) - 5, pixels.max(axis=0) + 5], 0, (view.width, view.height))
    (left, top), (right, bottom) = (ends * view.ratio).round().astype(int).tolist()
    return left, view.device_size[1] - bottom, right - left, bottom - top
