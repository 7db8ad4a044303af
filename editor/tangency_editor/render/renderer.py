"""Draws a stage with OpenGL 3.3, into whichever framebuffer is bound. It needs no widget."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from OpenGL import GL

from tangency.geometry.transforms import Floats, Ints, affine, floats, normalised
from tangency_editor.render.batches import sort_into_batches
from tangency_editor.render.camera import View
from tangency_editor.render.gl import Program, TextureTarget, VertexArray, is_software
from tangency_editor.render.gpu_stage import PAINTS_UNIT, PIECES_UNIT, GpuStage, Sheet, Shot
from tangency_editor.render.palette import (
    SELECTION_COLOR,
    SUBJECT_COLOR,
    Coat,
    Mode,
    Palette,
    rgb,
)
from tangency_editor.render.piece_table import NO_ROWS
from tangency_editor.render.sketch import Sketch, across

SUN = normalised((0.32, 1.0, 0.2))
"""Toward the light. It is high, so that a shadow shows what a thing is above."""
_SUN_AXES = np.array([*across(SUN), SUN])
_SHADOW_UNIT, _MASK_UNIT = 3, 4
_STUDIO = {"zenith": rgb(0x1B1E24), "horizon": rgb(0x3A404B), "nadir": rgb(0x2A2D34)}
_DAYLIGHT = {"zenith": rgb(0x3F7FD0), "horizon": rgb(0xC4DAEE), "nadir": rgb(0x7F9DBD)}


class Renderer:
    """Make it, use it and close it with the same context current."""

    def __init__(self) -> None:
        self._shadow_size = 1024 if is_software() else 4096
        self._faces = Program("shape.vert", "faces.frag")
        self._edges = Program("shape.vert", "edges.frag")
        self._plain = Program("shape.vert", "plain.frag")
        self._sky = Program("screen.vert", "sky.frag")
        self._ground = Program("screen.vert", "ground.frag")
        self._outline = Program("screen.vert", "outline.frag")
        self._strokes = Program("stroke.vert", "stroke.frag")
        self._patches = Program("patch.vert", "edges.frag")
        self._screen = VertexArray()
        self._stroke_array = VertexArray((3, 3, 4, 1), instanced=True)
        self._patch_array = VertexArray((3, 4))
        self._shadow_map = TextureTarget(depth=True)
        self._mask = TextureTarget(depth=False)
        self._stage = GpuStage()
        self._seen, self._lit = Shot(), Shot()
        self._selected = Sheet()

    def draw(
        self,
        palette: Palette,
        view: View,
        selected: Ints = NO_ROWS,
        sketches: Sequence[Sketch] = (),
    ) -> None:
        """Draws the palette's stage, with an outline around the rows `selected`."""
        target = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        palette.catch_up()
        changed = self._stage.sync(palette)
        self._seen.update(palette, view.matrix, view.height, changed)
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
        self._draw_scene(palette, view, uniforms)
        if len(selected):
            GL.glDisable(GL.GL_DEPTH_TEST)
            self._mask.offer(_MASK_UNIT)
            self._fill_screen(self._outline, uniforms, mask=_MASK_UNIT, color=SELECTION_COLOR)
        for sketch in sketches:
            self._draw_sketch(sketch, uniforms)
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
        camera, game = view.camera, palette.style.mode is Mode.GAME
        reach = 28.0 if game else 1.25 ** math.ceil(math.log(max(camera.distance * 1.1, 3), 1.25))
        centre = camera.eye + camera.forward * reach * 0.6 if game else floats(camera.target)
        texel = 2 * reach / self._shadow_size
        return {
            "to_clip": view.matrix,
            "to_shadow": _shadow_matrix(centre, reach, texel),
            "shadow_texel": texel if palette.style.shadows else 0.0,
            "eye": camera.eye,
            "right": camera.axes[0] * camera.spread * view.aspect,
            "up": camera.axes[1] * camera.spread,
            "forward": camera.forward,
            "focus": float(camera.distance),
            "orthographic": camera.orthographic,
            "size": (view.width, view.height),
            "ratio": float(view.ratio),
            "sun": SUN,
            "haze": 0.004 if game else 0.0,
            "subject_color": SUBJECT_COLOR,
            "pieces": PIECES_UNIT,
            "paints": PAINTS_UNIT,
            "shadow_map": _SHADOW_UNIT,
            **(_DAYLIGHT if game else _STUDIO),
        }

    def _cast_shadows(self, palette: Palette, uniforms: dict[str, Any], changed: Ints) -> None:
        size, matrix = self._shadow_size, uniforms["to_shadow"]
        if not palette.style.shadows:
            self._lit.forget()
        elif self._lit.update(palette, matrix, min(size, 2048) // 2, changed):
            self._shadow_map.begin((size, size))
            self._plain.use(**uniforms | {"to_clip": matrix})
            GL.glEnable(GL.GL_DEPTH_CLAMP)
            self._stage.draw_faces(self._plain, self._lit.sheets, Coat.SOLID)
            GL.glDisable(GL.GL_DEPTH_CLAMP)
        self._shadow_map.offer(_SHADOW_UNIT)

    def _mask_selection(
        self, palette: Palette, view: View, rows: Ints, uniforms: dict[str, Any]
    ) -> None:
        self._selected.load(sort_into_batches(palette, view.matrix, view.height, rows))
        self._mask.begin(view.device_size)
        self._plain.use(**uniforms)
        self._stage.draw_faces(self._plain, (self._selected,), *Coat)

    def _draw_scene(self, palette: Palette, view: View, uniforms: dict[str, Any]) -> None:
        sheets = self._seen.sheets
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glPointSize(1.5 * view.ratio)
        self._faces.use(**uniforms)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)  # Edges and glass that lie on a face show over it.
        GL.glPolygonOffset(1, 2)
        self._stage.draw_faces(self._faces, sheets, Coat.SOLID)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glDepthMask(False)
        self._fill_screen(self._sky, uniforms)

        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        solid = palette.stage.scene.settings.physics.ground
        game = palette.style.mode is Mode.GAME
        grid = palette.style.grid and not game
        if solid or grid:
            GL.glDepthMask(solid and game)
            self._fill_screen(self._ground, uniforms, solid=solid, grid=grid, **_grid_plane(view))
            GL.glDepthMask(False)
        self._faces.use()
        self._stage.draw_faces(self._faces, sheets, Coat.GLASS)
        self._edges.use(**uniforms)
        self._stage.draw_edges(self._edges, sheets)

    def _fill_screen(self, program: Program, uniforms: dict[str, Any], **more: Any) -> None:
        program.use(**uniforms, **more)
        self._screen.bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)

    def _draw_sketch(self, sketch: Sketch, uniforms: dict[str, Any]) -> None:
        GL.glEnable(GL.GL_DEPTH_TEST)
        layers = [(GL.GL_LEQUAL, 1.0), (GL.GL_GREATER, float(sketch.behind))]
        for test, opacity in [(GL.GL_ALWAYS, 1.0)] if sketch.behind == 1 else layers:
            GL.glDepthFunc(test)
            if count := _load(self._patch_array, sketch.patches):
                self._patches.use(to_clip=uniforms["to_clip"], opacity=opacity)
                GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)
            if count := _load(self._stroke_array, sketch.strokes):
                self._strokes.use(**uniforms, opacity=opacity)
                GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)


def _load(array: VertexArray, parts: list[Floats]) -> int:
    if count := sum(map(len, parts)):
        array.bind()
        array.vertices.load(np.concatenate(parts, dtype=np.float32))
    return count


def _shadow_matrix(centre: Floats, reach: float, texel: float) -> Floats:
    # Moving by whole texels keeps the edges of shadows from crawling.
    seen = np.round(_SUN_AXES @ centre / texel) * texel
    scale = 1 / floats((reach, reach, -4 * reach))
    return affine(_SUN_AXES * scale[:, None], -seen * scale)


def _grid_plane(view: View) -> dict[str, Any]:
    """The floor, or the wall that a level orthographic view faces."""
    facing = abs(view.camera.forward)
    upright = view.camera.orthographic and facing[1] < 0.01
    return {"normal_axis": int(np.argmax(facing)) if upright else 1}
