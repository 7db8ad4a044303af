"""The tools, and the handles that each offers for the selection."""

from enum import Enum

import numpy as np

from tangency.geometry.transforms import floats
from tangency.scene.components import Collider
from tangency_editor.viewport.collider_gizmo import ColliderGizmo
from tangency_editor.viewport.drop_to_floor import drop_distance
from tangency_editor.viewport.handles import NO_SNAP, Handle, SnapSteps
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.transform_gizmo import TransformGizmo
from tangency_editor.viewport.waypoint_gizmo import waypoint_handles


class Tool(Enum):
    """Each has a name, a key, an icon and a line of help."""

    SELECT = "Select", "Q", "cursor-default-outline", "Click or drag a box. Shift adds."
    MOVE = "Move", "W", "cursor-move", "Drag an arrow, a square or the centre."
    ROTATE = "Rotate", "E", "rotate-3d-variant", "Drag a ring."
    SCALE = "Scale", "R", "arrow-expand", "Drag a cube, or the centre for all three axes."
    SHAPE = "Shape", "C", "vector-square", "Drag a collider's size and offset, or a waypoint."
    PROBE = "Ray probe", "P", "ray-start-arrow", "Click to cast a ray and see what it hits."
    JUMP = (
        "Jump arcs",
        "J",
        "vector-curve",
        "Point at a floor. Click to pin the jumps, or drag to aim.",
    )

    def __init__(self, label: str, key: str, icon: str, help: str) -> None:
        self.label, self.key, self.icon, self.help = label, key, icon, help


class Toolbox:
    """Owns the current tool and its settings, and makes its handles."""

    def __init__(self, presenter: Presenter) -> None:
        self.tool = Tool.MOVE
        self.local = False
        self.snapping = False
        self.snap_steps = SnapSteps(0.5, 15.0, 0.1)
        self.chosen_collider: str | None = None
        """The one that was clicked last, which the Shape tool takes if its slot has several."""
        self._presenter = presenter
        self._document = presenter.document

    def steps(self, inverted: bool) -> SnapSteps:
        return self.snap_steps if self.snapping != inverted else NO_SNAP

    def handles(self) -> list[Handle]:
        view = self._presenter.view
        if self.tool in (Tool.SELECT, Tool.PROBE, Tool.JUMP) or not (
            roots := self._presenter.movable_roots
        ):
            return []
        gizmo = TransformGizmo(
            self._presenter.render_scene, roots, self.local or self.tool is Tool.SCALE
        )
        if self.tool is Tool.MOVE:
            handles = gizmo.move_handles(view)
        elif self.tool is Tool.ROTATE:
            handles = gizmo.rotate_handles()
        elif self.tool is Tool.SCALE:
            handles = gizmo.scale_handles(view)
        else:
            handles = self._shape_handles(roots[-1])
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

    def _shape_handles(self, slot_id: str) -> list[Handle]:
        render_scene = self._presenter.render_scene
        slot = render_scene.scene.slot(slot_id)
        index = slot.index_of(Collider)
        if render_scene.scene.collider_slots.get(self.chosen_collider or "") == slot_id:
            index = render_scene.scene.locate(self.chosen_collider or "")[1]
        handles = waypoint_handles(render_scene, slot)
        if index is not None:
            handles += ColliderGizmo(slot, index, render_scene.world_matrix(slot_id)).handles()
        return handles
