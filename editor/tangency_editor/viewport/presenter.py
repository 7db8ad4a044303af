"""Keeps what the viewport draws in step with the document."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from tangency.geometry.transforms import Ints
from tangency.rules.traits import Subject, context_of, subject_of
from tangency.scene.edits import Edit, SetField
from tangency.world.frame import Frame
from tangency_editor.document.document import Document
from tangency_editor.render.camera import Camera, View
from tangency_editor.render.frame_drawing import RecentQueries
from tangency_editor.render.instance_table import InstanceFlag
from tangency_editor.render.palette import Overlay, Palette, RenderStyle, ViewMode
from tangency_editor.render.render_scene import POSE_FIELDS, RenderScene
from tangency_editor.render.zones import level_sized_zones


class Presenter(QObject):
    """Owns the RenderScene, the palette, the style and the camera. It has no widgets."""

    changed = Signal()
    """The picture is out of date."""
    camera_moved = Signal()

    def __init__(self, document: Document, size: Callable[[], tuple[int, int, float]]) -> None:
        super().__init__()
        self.document = document
        self.camera = Camera()
        self.user_camera: Camera | None = None
        self.style = RenderStyle()
        self._size = size
        self._hidden_from_user: set[str] = set()
        self._selected_rows: Ints | None = None
        self._movable_roots: list[str] | None = None
        self._rebuild()
        self._palette = Palette(self.render_scene, self.style)
        document.replaced.connect(self._rebuild)
        document.edited.connect(self._follow_edits)
        document.frame_shown.connect(self._follow_frame)
        document.selection.changed.connect(self._follow_selection)
        document.locked.changed.connect(self._follow_selection)
        document.outside_instance.changed.connect(self._follow_selection)
        document.hidden.changed.connect(self._follow_hidden)

    @property
    def view(self) -> View:
        return View(self.user_camera or self.camera, *self._size())

    @property
    def palette(self) -> Palette:
        if not self._palette.is_for(self.render_scene, self.style):
            self._palette = Palette(self.render_scene, self.style)
        self._palette.catch_up()
        return self._palette

    @property
    def selected_rows(self) -> Ints:
        if self._selected_rows is None:
            self._selected_rows = self.render_scene.rows(
                self.render_scene.subtrees(self.document.selection)
            )
        return self._selected_rows

    @property
    def movable_roots(self) -> list[str]:
        """The selected slots that are not locked, and have no selected ancestor."""
        if self._movable_roots is None:
            roots = self.document.selection.roots(self.document.scene)
            self._movable_roots = [each for each in roots if not self.document.is_locked(each)]
        return self._movable_roots

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera.clamped_to_world()
        self.camera_moved.emit()
        self.changed.emit()

    def restyle(self, **changes: Any) -> None:
        if replace(self.style, **changes) != self.style:
            self.style = replace(self.style, **changes)
            self._outline_zones()
            self._follow_selection()

    def hide_from_user(self, slot_ids: Iterable[str]) -> None:
        """Hides the slots that would block the first-person view."""
        if (ids := set(slot_ids)) != self._hidden_from_user:
            self._hidden_from_user = ids
            self._follow_hidden()

    def _rebuild(self) -> None:
        self.render_scene = RenderScene(self.document.scene, self.document.meshes)
        self.queries = RecentQueries()
        if frame := self.document.frame:
            self._follow_frame(frame)
        self._outline_zones()
        self._follow_hidden()
        self._follow_selection()

    def _follow_edits(self, edits: list[Edit]) -> None:
        self.render_scene.apply(edits)
        if not self.document.playing:
            self._outline_zones()
        if not all(isinstance(edit, SetField) and edit.path[0] in POSE_FIELDS for edit in edits):
            self._follow_hidden()
            self._follow_selection()
        self.changed.emit()

    def _follow_frame(self, frame: Frame) -> None:
        self.render_scene.show(frame)
        self.queries.follow(frame)
        self.changed.emit()

    def _outline_zones(self) -> None:
        """A level-sized zone would tint the whole view. In a game it looks as it was made to."""
        self.zones = level_sized_zones(self.render_scene)
        game = self.style.mode is ViewMode.GAME
        self.render_scene.set_flagged(InstanceFlag.OUTLINED, () if game else self.zones)

    def _follow_hidden(self) -> None:
        self.render_scene.set_flagged(
            InstanceFlag.HIDDEN,
            self._hidden_from_user.union(self.render_scene.subtrees(self.document.hidden)),
        )
        self.changed.emit()

    def _follow_selection(self) -> None:
        self._selected_rows = self._movable_roots = None
        subject = self._subject() if self.style.overlay is Overlay.RESPONSE else None
        self.style = replace(self.style, subject=subject)
        self.render_scene.set_flagged(
            InstanceFlag.SUBJECT, self._slots_owned_by(subject.owner) if subject else ()
        )
        self.changed.emit()

    def _subject(self) -> Subject | None:
        """The first collider at or below the slot that was selected last."""
        scene = self.document.scene
        for slot_id in self.render_scene.subtrees(self.document.selection.ids[-1:]):
            if colliders := scene.slots[slot_id].colliders:
                return subject_of(scene, colliders[0].id)
        return None

    def _slots_owned_by(self, owner: str) -> list[str]:
        scene = self.document.scene
        below = scene.subtree(owner)
        return [each for each in below if (context_of(scene, each).owner or each) == owner]
