"""The authored scene's problems, kept up to date as it is edited and as its files change."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path
from time import thread_time

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QIcon, QShowEvent
from PySide6.QtWidgets import QHeaderView, QSplitter, QTreeWidgetItem, QWidget

from tangency.checks.checking import find_problems
from tangency.checks.problem import Problem, Severity
from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.file_io import Stamp, file_stamp
from tangency.scene.loaded_scenes import loaded_paths
from tangency.scene.paths import is_remote, resolve_path
from tangency.scene.scene import Scene
from tangency_editor.background import in_background
from tangency_editor.document.document import Document
from tangency_editor.panels.fix_buttons import apply_fix, fix_button
from tangency_editor.widgets import style
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.item_views import plain_list
from tangency_editor.widgets.labels import plain_label, styled_label
from tangency_editor.widgets.layouts import clear_layout, column, row, scroll_area
from tangency_editor.widgets.plain_text import counted, tooltip
from tangency_editor.widgets.search import filter_box, has_words, search_words

LARGE_SCENE = 1500
"""Slots. A larger scene is checked on a thread, and only while the panel can be seen."""
_DEBOUNCE_MILLISECONDS = 300
"""The scene is checked once edits have stopped for this long."""
_MOST_BLOCKING_SECONDS = 0.1
"""If the last check took longer, the next one runs on a thread."""
_POLL_MILLISECONDS = 1000
_ICONS = {
    Severity.error: ("close-circle", style.ERROR),
    Severity.warning: ("alert", style.WARNING),
    Severity.info: ("information-outline", style.ACCENT),
}
_NOUNS = {Severity.error: "error", Severity.warning: "warning", Severity.info: "note"}


class ProblemsPanel(QWidget):
    """Owns the list of problems, and the check that may be running on a thread."""

    count_changed = Signal(int, QIcon)
    node_wanted = Signal(str, object, object)
    """A graph, the slot that runs it, and a node."""
    slot_opened = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.problems: list[Problem] = []
        self.is_stale = True
        self._shown: list[Problem] = []
        self._document = document
        self._version = 0
        self._seconds = 0.0
        self._job: tuple[int, Future[list[Problem]]] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MILLISECONDS)
        self._timer.timeout.connect(self._check)
        self._meshes = document.meshes
        self._levels: dict[Path, Stamp] = {}
        """The scenes that it loads, as they were at the last check."""
        self.poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self.poll.timeout.connect(self._follow_files)
        self.poll.start()
        self.filter = filter_box(200)
        self.summary, self.message = styled_label(wrap=False), plain_label(wrap=True)
        self.rows = plain_list("", "")
        self._fixes = column()
        self._lay_out()
        self.filter.textChanged.connect(self._fill)
        self.rows.currentItemChanged.connect(self._show_current)
        self.rows.itemClicked.connect(self._select_slot)
        self.rows.itemActivated.connect(self._open_problem)
        document.edited.connect(self._follow_edits)
        document.rewritten.connect(self._invalidate)
        document.opened.connect(self._reset)
        document.replaced.connect(self._show_current)
        self._invalidate()

    @property
    def current(self) -> Problem | None:
        index = self.rows.currentIndex().row()
        return self._shown[index] if 0 <= index < len(self._shown) else None

    def showEvent(self, event: QShowEvent) -> None:
        if self.is_stale:
            self._timer.start()

    def _lay_out(self) -> None:
        self.rows.setUniformRowHeights(True)
        header = self.rows.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, self.fontMetrics().horizontalAdvance("second-character-collider  "))
        listing, detail = QWidget(), QWidget()
        tools = row(self.filter, self.summary, None, margin=4, spacing=8)
        column(tools, self.rows, on=listing, spacing=0)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        column(self.message, self._fixes, None, on=detail, margin=8, spacing=8)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(listing)
        splitter.addWidget(scroll_area(detail))
        splitter.setSizes([660, 340])
        column(splitter, on=self)

    def _reset(self) -> None:
        self._present([])
        self._invalidate()

    def _follow_edits(self) -> None:
        if not self._document.playing:
            self._invalidate()

    def _follow_files(self) -> None:
        """Reloaded models, and levels that come or go, change the problems with no edit."""
        if not self.is_stale and (
            self._document.meshes is not self._meshes
            or any(file_stamp(path) != stamp for path, stamp in self._levels.items())
        ):
            self._invalidate()

    def _invalidate(self) -> None:
        self.is_stale = True
        self._version += 1
        self._timer.start()
        self._enable_fixes()

    def _check(self) -> None:
        scene, meshes = self._document.authored, self._document.meshes
        if self._job:
            version, job = self._job
            if not job.done():
                self._timer.start()
                return
            self._job = None
            if version == self._version:
                self._present(job.result())
        if not self.is_stale:
            return
        is_large = len(scene.slots) > LARGE_SCENE
        if not is_large and self._seconds < _MOST_BLOCKING_SECONDS:
            self._present(self._find(scene, meshes))
        elif self.isVisible() or not is_large:
            self._job = self._version, in_background(partial(self._find, scene.copy(), meshes))
            self.summary.setText("Checking…")
            self._timer.start()
        else:
            self.count_changed.emit(0, style.icon("progress-question", style.MUTED))

    def _find(self, scene: Scene, meshes: MeshLibrary) -> list[Problem]:
        """Checks and records the time taken: even a few slots can be slow, with a large mesh."""
        began = thread_time()
        named = (each for each in loaded_paths(scene) if not is_remote(each))
        levels = (resolve_path(scene.folder, each) for each in named)
        self._meshes, self._levels = meshes, {each: file_stamp(each) for each in levels}
        found = find_problems(scene, meshes)
        self._seconds = thread_time() - began
        return found

    def _present(self, problems: list[Problem]) -> None:
        self.is_stale = False
        tally = {each: sum(x.severity is each for x in problems) for each in Severity}
        words = (counted(count, _NOUNS[each]) for each, count in tally.items() if count)
        self.summary.setText(", ".join(words) or "No problems.")
        icon = _ICONS[problems[0].severity] if problems else ("check-circle-outline", style.MUTED)
        self.count_changed.emit(len(problems), style.icon(*icon))
        if problems != self.problems:
            self.problems = problems
            self._fill()
        self._show_current()

    def _fill(self) -> None:
        before, words = self.current, search_words(self.filter.text())
        place = max(self.rows.currentIndex().row(), 0)
        self.rows.clear()
        self._shown = [x for x in self.problems if has_words(str(x), words)]
        self.rows.addTopLevelItems(list(map(_item, self._shown)))
        if before in self._shown:
            place = self._shown.index(before)
        if item := self.rows.topLevelItem(min(place, len(self._shown) - 1)):
            self.rows.setCurrentItem(item)

    def _show_current(self) -> None:
        problem = self.current
        self.message.setText(problem.message if problem else "")
        clear_layout(self._fixes)
        left = Qt.AlignmentFlag.AlignLeft
        for fix in problem.fixes if problem else ():
            self._fixes.addWidget(fix_button(fix, partial(apply_fix, self._document)), 0, left)
        if problem and problem.graph:
            show = text_button("graph-outline", "Show the Node", "", self._open_problem)
            self._fixes.addWidget(show, 0, left)
        if problem and problem.fixes and self._document.playing:
            self._fixes.addWidget(styled_label("Stop to fix it."))
        self._enable_fixes()

    def _enable_fixes(self) -> None:
        for index in range(len(self.current.fixes) if self.current else 0):
            if (item := self._fixes.itemAt(index)) and (button := item.widget()):
                button.setEnabled(not (self.is_stale or self._document.playing))

    def _select_slot(self) -> None:
        if (problem := self.current) and problem.slot in self._document.scene.slots:
            self._document.selection.set([problem.slot or ""])

    def _open_problem(self) -> None:
        self._select_slot()
        if (problem := self.current) and problem.graph:
            self.node_wanted.emit(problem.graph, problem.slot, problem.node)
        elif problem and problem.slot:
            self.slot_opened.emit()


def _item(problem: Problem) -> QTreeWidgetItem:
    item = QTreeWidgetItem([problem.message.replace("\n", " "), problem.code])
    item.setIcon(0, style.icon(*_ICONS[problem.severity]))
    item.setToolTip(0, tooltip(problem.message))
    item.setForeground(1, QColor(style.MUTED))
    return item
