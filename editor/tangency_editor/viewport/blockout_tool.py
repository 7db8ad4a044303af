"""The tools that drag out a box, a room, stairs, a ramp or a cutout."""

import math
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from tangency.geometry.transforms import Floats, as_vector, floats
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Ramp, Stairs
from tangency_editor.render.camera import Pixel
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.labels import Label
from tangency_editor.render.palette import AXIS_COLORS
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, is_tool_press, pixel_of
from tangency_editor.viewport.cutout_sketch import CutoutSketch
from tangency_editor.viewport.extents import shape_rows
from tangency_editor.viewport.ghosts import GHOST_COLOR, draw_ghosts
from tangency_editor.viewport.handle_shapes import Dot
from tangency_editor.viewport.handles import NO_SNAP, format_numbers, grid_travel, handle_at
from tangency_editor.viewport.option_bars import RoomBar
from tangency_editor.viewport.placement import floor_at
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.sketches import BoxSketch, RoomSketch, Sketch, SlopeSketch
from tangency_editor.viewport.surfaces import UP, Surface, surface_under, vertex_near
from tangency_editor.viewport.tool_input import CLICK_PIXELS
from tangency_editor.viewport.tools import BLOCKOUT_TOOLS, Tool, Toolbox

_LIGHTER = tuple(as_vector(floats(each) * 0.6 + 0.4) for each in AXIS_COLORS)
_TIMES = " \N{MULTIPLICATION SIGN} "
_PATCH = np.arange(-2, 3)
"""The lines of the grid that are drawn around the mouse."""


class BlockoutTool(InputFilter):
    """Owns the sketch in progress. The scene is not touched until that is finished."""

    def __init__(
        self, canvas: GlCanvas, presenter: Presenter, toolbox: Toolbox, room_bar: RoomBar
    ) -> None:
        super().__init__(canvas)
        self._room_bar = room_bar
        self._presenter, self._document, self._toolbox = presenter, presenter.document, toolbox
        self._hovered: Surface | None = None
        self._sketch: Sketch | None = None
        self._pressed_at: Pixel | None = None
        self._corner: Floats | None = None
        """Where the drag has got to. It is None until the mouse has moved."""
        self._document.edited.connect(self.cancel)
        self._document.replaced.connect(self.cancel)
        toolbox.tool_changed.connect(self.cancel)

    @property
    def active(self) -> bool:
        return self._toolbox.tool in BLOCKOUT_TOOLS

    def cancel(self) -> None:
        if self._sketch or self._hovered:
            self._sketch = self._hovered = self._pressed_at = self._corner = None
            self._presenter.changed.emit()

    def press(self, event: QMouseEvent) -> bool:
        if self._sketch and event.button() == Qt.MouseButton.RightButton:
            self.cancel()
            return True
        if not (self.active and is_tool_press(event)):
            return self._pressed_at is not None
        if self._sketch:
            self._finish(self._sketch)
        elif self._is_on_handle(pixel_of(event)):
            return False
        elif start := self._start_at(event):
            self._sketch, self._pressed_at = self._new_sketch(*start), pixel_of(event)
        return True

    def move(self, event: QMouseEvent) -> bool:
        sketch, pixel = self._sketch, pixel_of(event)
        if not self.active or (event.buttons() and self._pressed_at is None):
            return False
        if sketch is None:
            start = None if self._is_on_handle(pixel) else self._start_at(event)
            self._hovered = start[0] if start else None
        elif self._pressed_at is None:
            self._raise(sketch, event)
        elif self._corner is not None or math.dist(pixel, self._pressed_at) > CLICK_PIXELS:
            self._stretch(sketch, event)
        self._presenter.changed.emit()
        return sketch is not None

    def release(self, event: QMouseEvent) -> bool:
        if not (self._sketch and self._pressed_at and event.button() == Qt.MouseButton.LeftButton):
            return False
        self._pressed_at = None
        if self._corner is None:
            self.cancel()
        elif not self._sketch.has_height:
            self._finish(self._sketch)
        self._presenter.changed.emit()
        return True

    def claim_key(self, event: QKeyEvent) -> bool:
        return self._sketch is not None

    def key_down(self, event: QKeyEvent) -> bool:
        if (sketch := self._sketch) is None:
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._corner is not None:
            self._finish(sketch)
        elif event.key() == Qt.Key.Key_R:
            sketch.turn()
            self._presenter.changed.emit()
        return True

    def lose_focus(self, event: QEvent) -> bool:
        self.cancel()
        return False

    def leave(self, event: QEvent) -> bool:
        if self._sketch is None:
            self.cancel()
        return False

    def draw(self) -> DebugDraw:
        if self._sketch and self._corner is not None:
            with suppress(SceneError):  # It is out of the world's range, as finishing it will say.
                made = RenderScene(self._sketch.preview(), self._document.meshes)
                rows = shape_rows(made, made.scene.children(None))
                return draw_ghosts(made, rows, np.eye(4)[None])
        debug_draw = DebugDraw()
        if surface := self._hovered:
            step = self._toolbox.steps().metres
            one, other = np.delete(surface.axes, surface.axis, axis=0) * step
            for along, across in ((one, other), (other, one)):
                middles = surface.point + np.outer(_PATCH, across)
                debug_draw.lines(middles - along * 2.5, middles + along * 2.5, GHOST_COLOR, 1, 0.6)
            debug_draw.dots(surface.point, GHOST_COLOR)
        return debug_draw

    def labels(self) -> list[Label]:
        """Each size, on an edge that starts at the low corner nearest the camera."""
        if self._sketch is None or self._corner is None:
            return []
        volume, labels = self._sketch.volume, []
        near = floats(volume.axes @ self._presenter.camera.forward < 0) * (1, 0, 1)
        for axis, name in self._sketch.dimensions().items():
            point = volume.at(*np.where(np.arange(3) == axis, 0.5, near))
            text = f"{name} {format_numbers(volume.size[axis])} m".strip()
            labels.append(Label(as_vector(point), text, _LIGHTER[axis]))
        return labels

    def report(self) -> list[str]:
        sketch = self._sketch
        if sketch is None or self._corner is None:
            return [self._toolbox.tool.help]
        sizes = (format_numbers(sketch.volume.size[axis]) for axis in sketch.dimensions())
        todo = "Esc cancels." if self._pressed_at else "Move up or down, then click. Esc cancels."
        size = f"{sketch.name}: {_TIMES.join(sizes)} m."
        return [" ".join(filter(None, [size, sketch.hint(), todo]))]

    def _is_on_handle(self, pixel: Pixel) -> bool:
        return handle_at(self._toolbox.handles(), self._presenter.view, pixel) is not None

    def _step(self, event: QMouseEvent) -> float:
        return self._toolbox.steps(event.modifiers()).metres

    def _vertex(self, event: QMouseEvent) -> Floats | None:
        if not self._toolbox.to_vertices:
            return None
        return vertex_near(self._presenter.palette, self._presenter.view, pixel_of(event))

    def _start_at(self, event: QMouseEvent) -> tuple[Surface, Floats] | None:
        """Where a sketch would start, and the point under the mouse before it was snapped."""
        palette, tool = self._presenter.palette, self._toolbox.tool
        surface = surface_under(palette, self._presenter.view, pixel_of(event))
        if surface is None or (tool is Tool.CUTOUT and surface.row is None):
            return None
        vertex = self._vertex(event)
        if tool in (Tool.ROOM, Tool.STAIRS, Tool.RAMP):  # These stand upright, whatever is below.
            surface = Surface(floor_at(palette, surface).point if vertex is None else vertex, UP)
        if vertex is None:
            return surface.on_grid(self._step(event)), surface.point
        return Surface(vertex, surface.normal, surface.row), surface.point

    def _new_sketch(self, start: Surface, pressed: Floats) -> Sketch:
        match self._toolbox.tool:
            case Tool.ROOM:
                return RoomSketch(start, self._room_bar.options())
            case Tool.STAIRS:
                return SlopeSketch(start, Stairs)
            case Tool.RAMP:
                return SlopeSketch(start, Ramp)
            case Tool.CUTOUT:
                return CutoutSketch(start, pressed, self._presenter.palette)
        return BoxSketch(start)

    def _stretch(self, sketch: Sketch, event: QMouseEvent) -> None:
        surface, step = sketch.surface, self._step(event)
        ray, vertex = self._presenter.view.ray(pixel_of(event)), self._vertex(event)
        if (corner := ray.intersect_plane(surface.point, surface.normal)) is None:
            return
        self._corner, self._toolbox.just_drawn = corner, None
        if vertex is None:
            sketch.stretch_to(corner, step, step)
        else:
            sketch.stretch_to(vertex, NO_SNAP.metres, 0)

    def _raise(self, sketch: Sketch, event: QMouseEvent) -> None:
        assert self._corner is not None
        view, pixel, step = self._presenter.view, pixel_of(event), self._step(event)
        base, normal = sketch.surface.point, sketch.surface.normal
        target = self._vertex(event)
        if target is None and self._toolbox.to_surfaces:
            under = surface_under(self._presenter.palette, view, pixel)
            target = under.point if under and under.is_across(normal) else None
        if target is not None and abs(height := float((target - base) @ normal)) > 1e-6:
            sketch.raise_to(height, step)
            return
        pole, (x, y) = Dot(self._corner, normal), view.project(self._corner).tolist()
        if math.isnan(y):  # The camera has moved past it.
            return
        delta = pole.drag_delta(view, (x, y), pixel) if pole.is_usable(view) else None
        # Seen end on, the height cannot follow the mouse, so up the screen is taller.
        pulled = (y - pixel[1]) * view.pixel_size(base) if delta is None else float(delta @ normal)
        sketch.raise_to(grid_travel(base, normal, sketch.first_height + pulled, step), step)

    def _finish(self, sketch: Sketch) -> None:
        self.cancel()
        with self._document.reporting(f"Add {sketch.name}"):
            sketch.add_to(self._document)
            self._toolbox.just_drawn = self._document.selection.primary
