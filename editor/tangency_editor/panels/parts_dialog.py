"""Make Convex Parts: a budget, a preview, and one undo step."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QProgressBar,
    QSpinBox,
    QWidget,
)

from tangency.behaviour.split_colliders import follow_split
from tangency.checks.parts_fix import parts_edits
from tangency.formats.convex_parts import MOST_PARTS, USUAL_BUDGET, Parts, concave_mesh, find_parts
from tangency.scene.errors import SceneError
from tangency_editor.background import in_background
from tangency_editor.document.document import Document
from tangency_editor.viewport.parts_preview import PartsPreview
from tangency_editor.widgets.labels import plain_label, set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.plain_text import counted
from tangency_editor.widgets.progress import Progress

TITLE = "Make Convex Parts"
_Button = QDialogButtonBox.StandardButton
_TYPING_MILLISECONDS, _POLL_MILLISECONDS = 350, 50
_MOST_WARNINGS = 4


def make_parts_of_selection(document: Document) -> None:
    """For the colliders at and below the selected slots."""
    scene = document.scene
    slots = (each for root in document.selection.roots(scene) for each in scene.subtree(root))
    make_parts(document, [each.id for slot in slots for each in scene.slot(slot).colliders])


def make_parts(document: Document, collider_ids: Iterable[str]) -> None:
    with document.reporting(TITLE):
        scene, meshes = document.scene, document.meshes
        concave = [each for each in collider_ids if concave_mesh(scene, each, meshes)]
        if not concave:
            raise SceneError("select a slot whose collider is a Mesh or Stairs, or has a Cutout")
        dialog = PartsDialog(QApplication.activeWindow(), document, concave)
        accepted, parts = dialog.exec(), dialog.parts
        dialog.deleteLater()
        if accepted:
            document.apply(TITLE, *parts_edits(document.scene, parts, meshes))
            document.notice.emit(f"Made {_count(parts)}")


def budget_box() -> QSpinBox:
    box = QSpinBox(minimum=1, maximum=MOST_PARTS, value=USUAL_BUDGET)
    box.setToolTip("For each mesh. More parts fit better, and cost more in play.")
    return box


def report_meshes(progress: Progress, done: int, total: int) -> None:
    """One mesh tells nothing of its progress, so its bar only shows that work goes on."""
    if total > 1:
        progress.report(f"Making parts: mesh {min(done + 1, total)} of {total}", done, total)
    else:
        progress.report("Making parts…")


class PartsDialog(QDialog):
    """Owns the job that is running, and the `parts` that the last one gave."""

    def __init__(
        self, parent: QWidget | None, document: Document, colliders: Sequence[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(TITLE)
        self.parts: Parts = {}
        self._scene, self._meshes = document.scene.copy(), document.meshes
        self._colliders = colliders
        self._progress = Progress("")
        self._job: Future[Parts] = Future()
        self.budget, self.status = budget_box(), styled_label()
        self.preview = PartsPreview(self._scene, self._meshes)
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setFixedWidth(140)
        warnings, note = follow_split(self._scene, colliders).warnings, styled_label(role="warning")
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self._accept = buttons.button(_Button.Ok)
        self._accept.setText("Make Parts")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        options = row(plain_label("Most parts"), self.budget, None, self._bar, spacing=8)
        layout = column(
            self.preview, options, self.status, note, buttons, on=self, margin=12, spacing=8
        )
        layout.setStretch(0, 1)
        set_text_or_hide(note, "\n".join(warnings[:_MOST_WARNINGS]))
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._start)
        self._polling = QTimer(self, interval=_POLL_MILLISECONDS)
        self._polling.timeout.connect(self._poll)
        self.budget.valueChanged.connect(self._start_soon)
        self.finished.connect(self._stop)
        self._start()

    def _stop(self) -> None:
        self._progress.cancelled = True
        self._typing.stop()
        self._polling.stop()
        self._accept.setEnabled(False)

    def _start_soon(self) -> None:
        self._stop()
        self._typing.start()

    def _start(self) -> None:
        self._stop()
        self._progress = Progress("Making parts…")
        report, budget = partial(report_meshes, self._progress), self.budget.value()
        work = partial(find_parts, self._scene, self._colliders, self._meshes, budget, report)
        self._job = in_background(work)
        self._polling.start()
        self._poll()

    def _poll(self) -> None:
        text, done, total = self._progress.state
        is_done = self._job.done()
        self._bar.setVisible(not is_done)
        self._bar.setMaximum(total)
        self._bar.setValue(done)
        self.status.setText(text)
        if not is_done:
            return
        self._polling.stop()
        try:
            self.parts = self._job.result()
        except SceneError as error:
            self.status.setText(f"It failed: {error}")
            return
        self.preview.show_parts(self.parts)
        self.status.setText(f"{_count(self.parts)}. Drag to turn the view.")
        self._accept.setEnabled(True)


def _count(parts: Parts) -> str:
    return counted(sum(map(len, parts.values())), "convex part")
