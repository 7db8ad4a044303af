"""After Stop: the offer to keep the edits made in play, or the poses that the selection reached."""

from contextlib import suppress

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from tangency.geometry.transforms import Floats
from tangency.scene.edits import Edit, apply_edit
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency_editor.document import style
from tangency_editor.document.document import Document
from tangency_editor.document.plain_text import counted
from tangency_editor.document.poses import world_pose_edits
from tangency_editor.window.commands import command


class Keeping(QObject):
    """An offer stands until the scene is edited, played or closed."""

    def __init__(self, menu: QMenu, document: Document) -> None:
        super().__init__(menu)
        self._document = document
        self._edits: list[Edit] = []
        self._poses: dict[str, Floats] = {}
        self._poses_at_stop: dict[str, Floats] = {}
        help = "Make the edits of the last play in the authored scene."
        self.changes = command(menu, "Keep Changes", self._keep_changes, "Ctrl+K", help=help)
        help = "Put the slots that were selected at Stop where the simulation left them."
        self.poses = command(menu, "Keep Poses", self._keep_poses, "Ctrl+Shift+K", help=help)
        self.changes.setIcon(style.icon("check-bold", style.WARNING))
        self.poses.setIcon(style.icon("pin", style.WARNING))
        document.edited.connect(self._withdraw)
        document.replaced.connect(self._withdraw)
        self._withdraw()

    def note_poses(self) -> None:
        """Call it just before play stops."""
        document = self._document
        selected = (each for each in document.selection if each in document.authored.slots)
        parents_first = sorted(selected, key=lambda each: len([*document.authored.lineage(each)]))
        self._poses_at_stop = {each: document.world_matrix(each) for each in parents_first}

    def offer(self, edits: list[Edit]) -> None:
        scene = self._document.authored
        poses, self._poses_at_stop = self._poses_at_stop, {}
        moved = {each: pose for each, pose in poses.items() if world_pose_edits(scene, each, pose)}
        self._set(edits if edits and _would_change(scene, edits) else [], moved)

    def _set(self, edits: list[Edit], poses: dict[str, Floats]) -> None:
        self._edits, self._poses = edits, poses
        self.changes.setVisible(bool(edits))
        self.poses.setVisible(bool(poses))

    def _withdraw(self) -> None:
        self._set([], {})

    def _keep_changes(self) -> None:
        document, edits, poses, refused = self._document, self._edits, self._poses, 0
        with document.transaction("Keep changes from play"):
            for edit in edits:
                try:
                    document.apply("", edit)
                except SceneError:
                    refused += 1
        if refused:
            document.notice.emit(
                f"Left out {counted(refused, 'change')} to what existed only in play."
            )
        self._set([], {each: pose for each, pose in poses.items() if each in document.scene.slots})

    def _keep_poses(self) -> None:
        document, edits, poses = self._document, self._edits, self._poses
        with document.reporting("Keep Poses"), document.transaction("Keep poses from play"):
            for slot_id, pose in poses.items():
                document.apply("", *world_pose_edits(document.scene, slot_id, pose))
        self._set(edits, {})


def _would_change(scene: Scene, edits: list[Edit]) -> bool:
    trial = scene.copy()
    for edit in edits:
        with suppress(SceneError):
            apply_edit(trial, edit)
    return trial != scene
