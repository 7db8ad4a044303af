"""After Stop: the offer to keep the edits made in play, or the poses that the selection reached."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from tangency.geometry.transforms import Floats
from tangency.scene.placement import parents_first
from tangency_editor.document.document import Document
from tangency_editor.document.play_edits import KeptEdits
from tangency_editor.document.poses import world_pose_edits
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import counted
from tangency_editor.window.commands import command


class KeepPlayChanges(QObject):
    """Owns Keep Changes and Keep Poses, which last until the scene is edited, played or closed."""

    def __init__(self, menu: QMenu, document: Document) -> None:
        super().__init__(menu)
        self._document = document
        self._kept = KeptEdits()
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

    def capture_poses(self) -> None:
        """Stores the selection's simulated poses. Call it just before play stops."""
        document = self._document
        is_elsewhere = document.frame and document.frame.loaded_scene
        selected = parents_first(document.authored, () if is_elsewhere else document.selection)
        self._poses_at_stop = {each: document.world_matrix(each) for each in selected}

    def offer(self, kept: KeptEdits) -> None:
        scene = self._document.authored
        poses, self._poses_at_stop = self._poses_at_stop, {}
        moved = {each: pose for each, pose in poses.items() if world_pose_edits(scene, each, pose)}
        self._set(kept, moved)

    def _set(self, kept: KeptEdits, poses: dict[str, Floats]) -> None:
        self._kept, self._poses = kept, poses
        self.changes.setVisible(bool(kept.edits))
        self.poses.setVisible(bool(poses))

    def _withdraw(self) -> None:
        self._set(KeptEdits(), {})

    def _keep_changes(self) -> None:
        document, (edits, refused), poses = self._document, self._kept, self._poses
        document.attempt("Keep changes from play", *edits)
        if refused:
            document.notice.emit(
                f"Left out {counted(refused, 'change')} to what existed only in play."
            )
        left = {each: pose for each, pose in poses.items() if each in document.scene.slots}
        self._set(KeptEdits(), left)

    def _keep_poses(self) -> None:
        document, kept, poses = self._document, self._kept, self._poses
        with document.reporting("Keep Poses"), document.transaction("Keep poses from play"):
            for slot_id, pose in poses.items():
                document.apply("", *world_pose_edits(document.scene, slot_id, pose))
        self._set(kept, {})
