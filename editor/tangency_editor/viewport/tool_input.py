"""The left button while editing: dragging handles, clicking and box selection."""

import math
from dataclasses import dataclass
from itertools import islice

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from tangency.geometry.transforms import Floats, floats
from tangency_editor.document.document import Gesture
from tangency_editor.operations.partners import Partners
from tangency_editor.operations.prefabs import picked
from tangency_editor.render.camera import Pixel, View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.palette import SELECTION_COLOR, RenderPass, rgb
from tangency_editor.render.picking import PickHit, picks_along, slots_within
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, is_tool_press, pixel_of
from tangency_editor.viewport.handles import DragFunction, DragInput, Handle, handle_at
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.surfaces import surface_under, vertex_near
from tangency_editor.viewport.tools import Tool, Toolbox

HOVER_COLOR = rgb(0xFFF27A)
CLICK_PIXELS = 4
"""The mouse may move this far and still click."""
_MOST_PICKS_CYCLED = 12
"""Repeated clicks cycle through at most this many instances, which bounds the cost of one."""
_Modifier = Qt.KeyboardModifier


@dataclass
class _Drag:
    handle: Handle
    view: View
    on_drag: DragFunction
    gesture: Gesture
    partners: Partners
    moving: set[str]
    vertex: Floats | None = None
    readout: str = ""


class ToolInput(InputFilter):
    """Owns the hovered handle, and the drag or selection box in progress."""

    probed = Signal(object)
    """The ray under the mouse, while the probe is held down."""
    clicked = Signal(object)
    """The ray under a plain click."""

    def __init__(self, canvas: GlCanvas, presenter: Presenter, toolbox: Toolbox) -> None:
        super().__init__(canvas)
        self._presenter = presenter
        self._document = presenter.document
        self._toolbox = toolbox
        self._hovered: str | None = None
        self._start: Pixel | None = None
        self._corner: Pixel | None = None
        self._drag: _Drag | None = None
        self._last_click: tuple[Pixel, PickHit] | None = None

    @property
    def readout(self) -> str:
        return self._drag.readout if self._drag and self._drag.gesture.active else ""

    def draw(self) -> DebugDraw:
        debug_draw, view = DebugDraw(), self._presenter.view
        for handle in self._toolbox.handles():
            hovered = handle.name == self._hovered
            if hovered or not self._drag:
                handle.shape.draw(debug_draw, view, HOVER_COLOR if hovered else handle.color)
        if self._drag and self._drag.vertex is not None:
            debug_draw.dots(self._drag.vertex, HOVER_COLOR, 11)
        if self._start and self._corner:
            (left, top), (right, bottom) = self._start, self._corner
            pixels = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
            corners = floats([view.ray(each).at(view.camera.distance) for each in pixels])
            debug_draw.fan(corners[0], corners[1:4], SELECTION_COLOR, 0.12)
            debug_draw.path(corners, SELECTION_COLOR, 1.2)
        return debug_draw

    def press(self, event: QMouseEvent) -> bool:
        if self._start:
            if event.button() == Qt.MouseButton.RightButton:
                self._cancel()
            return True
        if not is_tool_press(event):
            return False
        self._start, view = pixel_of(event), self._presenter.view
        if self._toolbox.tool is Tool.PROBE:
            self.probed.emit(view.ray(self._start))
        elif handle := handle_at(self._toolbox.handles(), view, self._start):
            self._hovered = handle.name
            moving = set(self._presenter.render_scene.subtrees(self._presenter.movable_roots))
            on_drag, gesture = handle.begin(), self._document.gesture(handle.label)
            self._drag = _Drag(handle, view, on_drag, gesture, Partners(self._document), moving)
        return True

    def move(self, event: QMouseEvent) -> bool:
        pixel = pixel_of(event)
        if self._start is None:
            if not event.buttons():
                self._hover(pixel)
            return False
        if self._toolbox.tool is Tool.PROBE:
            self.probed.emit(self._presenter.view.ray(pixel))
        elif self._drag:
            self._update_drag(self._drag, self._start, pixel, event.modifiers())
        elif self._corner or math.dist(pixel, self._start) > CLICK_PIXELS:
            self._corner = pixel
            self._presenter.changed.emit()
        return True

    def release(self, event: QMouseEvent) -> bool:
        if self._start is None or event.button() != Qt.MouseButton.LeftButton:
            return False
        start, corner, drag = self._start, self._corner, self._drag
        self._finish()
        adding = bool(event.modifiers() & (_Modifier.ShiftModifier | _Modifier.ControlModifier))
        if corner:
            self._select_box(start, corner, adding)
        elif not (drag and drag.readout) and self._toolbox.tool is not Tool.PROBE:
            self._click(start, adding, on_handle=drag is not None)
            if not (adding or drag):
                self.clicked.emit(self._presenter.view.ray(start))
        return True

    def wheel(self, event: QEvent) -> bool:
        return self._start is not None

    def claim_key(self, event: QKeyEvent) -> bool:
        """No shortcut may change the tool or the scene in the middle of a drag."""
        return self._start is not None

    def key_down(self, event: QKeyEvent) -> bool:
        if event.key() != Qt.Key.Key_Escape:
            return self._start is not None
        if self._start:
            self._cancel()
        else:
            self._document.selection.clear()
        return True

    def lose_focus(self, event: QEvent) -> bool:
        if self._start:
            self._finish()
        return False

    def _hover(self, pixel: Pixel) -> None:
        handle = handle_at(self._toolbox.handles(), self._presenter.view, pixel)
        if (hovered := handle.name if handle else None) != self._hovered:
            self._hovered = hovered
            self._presenter.changed.emit()

    def _update_drag(
        self, drag: _Drag, start: Pixel, pixel: Pixel, held: Qt.KeyboardModifier
    ) -> None:
        delta = drag.handle.shape.drag_delta(drag.view, start, pixel)
        if delta is None or (not drag.readout and math.dist(start, pixel) < 2):
            return
        steps = self._toolbox.steps(held)
        pointer = self._presenter.palette, drag.view, pixel, drag.moving
        slides = self._toolbox.tool not in (Tool.ROTATE, Tool.SCALE)
        drag.vertex = vertex_near(*pointer) if slides and self._toolbox.to_vertices else None
        surface = surface_under(*pointer) if slides and self._toolbox.to_surfaces else None
        both_sides = bool(held & _Modifier.ShiftModifier)
        edits, drag.readout = drag.on_drag(
            DragInput(delta, steps, both_sides, drag.vertex, surface)
        )
        drag.gesture.update(drag.partners.follow(edits))

    def _cancel(self) -> None:
        if self._drag:
            self._drag.gesture.cancel()
        self._finish()

    def _finish(self) -> None:
        drag = self._drag
        self._start = self._corner = self._drag = None
        if drag:
            drag.gesture.end()
        self._presenter.changed.emit()

    def _selectable(self, slot_id: str) -> bool:
        return not self._document.is_locked(slot_id)

    def _select_box(self, start: Pixel, corner: Pixel, adding: bool) -> None:
        within = slots_within(self._presenter.palette, self._presenter.view, start, corner)
        selection = self._document.selection
        (selection.add if adding else selection.set)(
            picked(self._document, filter(self._selectable, within), enters=False)
        )

    def _click(self, pixel: Pixel, adding: bool, on_handle: bool) -> None:
        selection = self._document.selection
        pick = self._pick(pixel, cycle=not adding)
        if pick is None:
            if not (adding or on_handle):
                selection.clear()
            return
        again = self._last_click and math.dist(pixel, self._last_click[0]) <= CLICK_PIXELS
        if on_handle and not (adding or again):
            return
        self._last_click = pixel, pick
        self._toolbox.chosen_collider = self._presenter.render_scene.collider_at(pick.row)
        (slot_id,) = picked(self._document, [pick.slot], enters=not adding)
        if adding:
            selection.toggle(slot_id)
        else:
            selection.set([slot_id])

    def _would_take_every_click(self, pick: PickHit) -> bool:
        """Whether it is a transparent volume around the camera, or one as large as the level."""
        all_around = pick.from_inside or pick.slot in self._presenter.zones
        return all_around and pick.render_pass is not RenderPass.OPAQUE

    def _pick(self, pixel: Pixel, cycle: bool) -> PickHit | None:
        """The nearest instance; or, on a second click in the same place, the next one behind it."""
        along = picks_along(self._presenter.palette, self._presenter.view.ray(pixel))
        picks = list(
            islice((each for each in along if self._selectable(each.slot)), _MOST_PICKS_CYCLED)
        )
        picks.sort(key=self._would_take_every_click)
        if self._toolbox.tool is not Tool.SHAPE:
            nearest: dict[str, PickHit] = {}
            picks = [each for each in picks if nearest.setdefault(each.slot, each) is each]
        rows = [pick.row for pick in picks]
        if cycle and self._last_click and math.dist(pixel, self._last_click[0]) <= CLICK_PIXELS:
            last = self._last_click[1]
            if last.row in rows and self._document.selection.ids == (last.slot,):
                return picks[(rows.index(last.row) + 1) % len(picks)]
        return picks[0] if picks else None
