"""The tools, and the handles that each offers for the selection."""

from enum import Enum

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from tangency.geometry.transforms import floats
from tangency.scene.components import Collider, Cutout
from tangency_editor.render.camera import View
from tangency_editor.viewport.drop_to_floor import drop_distance
from tangency_editor.viewport.handles import NO_SNAP, Handle, SnapSteps
from tangency_editor.viewport.joint_gizmo import joint_handles
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.shape_gizmo import ShapeGizmo
from tangency_editor.viewport.transform_gizmo import TransformGizmo
from tangency_editor.viewport.waypoint_gizmo import waypoint_handles


class Tool(Enum):
    """Each has a name, a key, an icon and a line of help."""

    SELECT = "Select", "Q", "cursor-default-outline", "Click or drag a box. Shift adds."
    MOVE = "Move", "W", "cursor-move", "Drag an arrow, a square or the centre."
    ROTATE = "Rotate", "E", "rotate-3d-variant", "Drag a ring."
    SCALE = "Scale", "R", "arrow-expand", "Drag a cube, or the centre for all three axes."
    SHAPE = "Shape", "C", "vector-square", "Drag a collider's size and offset, or a waypoint."
    JOINT = "Joint", "Shift+J", "angle-acute", "Drag a joint's anchor, axis and limits."
    PROBE = "Ray probe", "P", "ray-start-arrow", "Click to cast a ray and see what it hits."
    JUMP = (
        "Jump arcs",
        "J",
        "vector-curve",
        "Point at a floor. Click to pin the jumps, or drag to aim.",
    )
    RULER = "Ruler", "M", "ruler", "Drag from one point to another."
    BOX = "Draw box", "B", "cube-outline", "Drag a rectangle on any surface, then set its height."
    ROOM = "Draw room", "Shift+B", "floor-plan", "Drag out the floor, then set the height."
    STAIRS = "Draw stairs", "K", "stairs", "Drag from the bottom to the top, then set the rise."
    RAMP = (
        "Draw ramp",
        "Shift+K",
        "slope-uphill",
        "Drag from the bottom to the top, then set the rise.",
    )
    CUTOUT = "Draw cutout", "X", "door-open", "Drag a rectangle on a wall, for a door or a window."
    ARRAY = (
        "Array",
        "Shift+D",
        "dots-grid",
        "Copies the selection along a line, a grid or a circle.",
    )

    def __init__(self, label: str, key: str, icon: str, help: str) -> None:
        self.label, self.key, self.icon, self.help = label, key, icon, help


BLOCKOUT_TOOLS = Tool.BOX, Tool.ROOM, Tool.STAIRS, Tool.RAMP, Tool.CUTOUT


class Toolbox(QObject):
    """Owns the current tool and its settings, and makes its handles."""

    tool_changed = Signal()

    def __init__(self, presenter: Presenter) -> None:
        super().__init__()
        self.tool = Tool.MOVE
        self.local = False
        self.snapping = True
        self.to_vertices = False
        self.to_surfaces = False
        self.snap_steps = SnapSteps(0.5, 15.0, 0.1)
        self.chosen_collider: str | None = None
        """The one that was clicked last, which the Shape tool takes if its slot has several."""
        self.just_drawn: str | None = None
        """What a blockout tool made last, which can be resized without a change of tool."""
        self._presenter = presenter
        self._document = presenter.document

    def choose(self, tool: Tool) -> None:
        self.tool, self.just_drawn = tool, None
        self.tool_changed.emit()
        self._presenter.changed.emit()

    def steps(self, held: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> SnapSteps:
        """Holding Ctrl does the opposite of the Snap button."""
        inverted = bool(held & Qt.KeyboardModifier.ControlModifier)
        return self.snap_steps if self.snapping != inverted else NO_SNAP

    def scale_grid(self, factor: float) -> None:
        metres = min(max(self.snap_steps.metres * factor, 1 / 64), 64)
        self.snap_steps = self.snap_steps._replace(metres=metres)
        self._document.notice.emit(f"Grid: {metres:g} m")
        self._presenter.changed.emit()

    def handles(self) -> list[Handle]:
        view, roots = self._presenter.view, self._presenter.movable_roots
        handles = self._handles_for(roots, view) if roots else []
        return [handle for handle in handles if handle.shape.is_usable(view)]

    def drop_to_floor(self) -> None:
        presenter = self._presenter
        render_scene, roots = presenter.render_scene, self._presenter.movable_roots
        falling = set(roots)
        # The lowest goes first, so that a pile lands as a pile.
        heights = render_scene.world_matrices(roots)[:, 1, 3]
        with self._document.transaction("Drop to floor"):
            for slot_id in [roots[index] for index in np.argsort(heights)]:
                fall = drop_distance(
                    presenter.palette, slot_id, render_scene.rows(render_scene.subtrees(falling))
                )
                falling.remove(slot_id)
                shift = floats((0, -round(fall, 6), 0))
                self._document.attempt(
                    "Drop to floor", *TransformGizmo(render_scene, [slot_id], False).moved(shift)
                )

    def _handles_for(self, roots: list[str], view: View) -> list[Handle]:
        render_scene = self._presenter.render_scene
        match self.tool:
            case Tool.MOVE:
                return TransformGizmo(render_scene, roots, self.local).move_handles(view)
            case Tool.ROTATE:
                return TransformGizmo(render_scene, roots, self.local).rotate_handles()
            case Tool.SCALE:
                return TransformGizmo(render_scene, roots, True).scale_handles(view)
            case Tool.SHAPE:
                gizmo, slot = self._shape_gizmo(roots[-1]), render_scene.scene.slot(roots[-1])
                return waypoint_handles(render_scene, slot) + (gizmo.handles() if gizmo else [])
            case Tool.JOINT:
                return joint_handles(render_scene, roots[-1])
            case _ if roots[-1] == self.just_drawn and (gizmo := self._shape_gizmo(roots[-1])):
                return gizmo.size_handles()
        return []

    def _shape_gizmo(self, slot_id: str) -> ShapeGizmo | None:
        render_scene = self._presenter.render_scene
        slot = render_scene.scene.slot(slot_id)
        index = slot.index_of(Collider if slot.colliders else Cutout)
        if render_scene.scene.collider_slots.get(self.chosen_collider or "") == slot_id:
            index = render_scene.scene.locate(self.chosen_collider or "")[1]
        return (
            None if index is None else ShapeGizmo(slot, index, render_scene.world_matrix(slot_id))
        )
