"""The Playtest panel: its controls, the results, and what the viewport shows of them."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QCheckBox, QProgressBar, QSizePolicy, QSpinBox, QSplitter, QWidget

from tangency.compiled import IS_COMPILED, SLOW_NOTICE
from tangency.geometry.transforms import floats
from tangency.playtesting.report import PlaytestReport
from tangency_editor.panels.playtest.details import EntryDetails
from tangency_editor.panels.playtest.entries import groups_of, route_entry, summary_of
from tangency_editor.panels.playtest.entry_list import EntryList
from tangency_editor.panels.playtest.legend import paint_legend
from tangency_editor.play.playtest_messages import Route
from tangency_editor.play.playtest_session import PlaytestSession
from tangency_editor.preferences.storage import preferences
from tangency_editor.render.camera import Ray
from tangency_editor.render.paint import Tiles, tiles_of
from tangency_editor.viewport.panel import ViewportPanel
from tangency_editor.widgets import style
from tangency_editor.widgets.buttons import icon_button, text_button
from tangency_editor.widgets.focus import share_keys
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.plain_text import tooltip

ICON = "robot-outline"
_SECONDS_KEY, _RERUN_KEY = "playtest/seconds", "playtest/rerun"
_REFRESH_MILLISECONDS = 200
"""How often the paint and the progress bar follow a search."""
_EMPTY = (
    "A playtest explores the level as its user, and paints where that can go.\n"
    "It looks for things out of reach, places with no way back, and ways to fall out or skip ahead."
) + ("" if IS_COMPILED else f"\n{SLOW_NOTICE}")


class PlaytestPanel(QWidget):
    """Owns the list of results and the tiles that are made from the session's cells."""

    run_wanted = Signal()
    watch_wanted = Signal(object)
    """A Witness."""
    keep_wanted = Signal(object, str)
    """A Witness, and a name for its file."""
    title_changed = Signal(str, QIcon)

    def __init__(self, session: PlaytestSession, viewport: ViewportPanel) -> None:
        super().__init__()
        self._session, self._viewport = session, viewport
        self._overlay = viewport.playtest_overlay
        self._listed: PlaytestReport | None = None
        self._tiles: Tiles | None = None
        self._tiled_cells: object = None
        self._timer = QTimer(self, singleShot=True, interval=_REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self._refresh)
        self.rows, self.details = EntryList(), EntryDetails()
        self._make_controls()
        self._lay_out()
        session.changed.connect(self._follow_session)
        session.routed.connect(self._show_route)
        viewport.tool_input.clicked.connect(self._ask_route)
        self.rows.currentItemChanged.connect(self._show_current)
        self.rows.itemClicked.connect(self._frame_current)
        self.rows.itemActivated.connect(self._frame_current)
        self.details.watch_wanted.connect(self._watch)
        self.details.keep_wanted.connect(self._keep)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._overlay.set_being_read(self._session.can_route)

    def hideEvent(self, event: QHideEvent) -> None:
        self._overlay.set_being_read(False)

    def _make_controls(self) -> None:
        session, stored = self._session, preferences()
        self.run = text_button(ICON, "Run", "Playtest the scene (Ctrl+F5)", self.run_wanted.emit)
        self.cancel = text_button("close", "Cancel", "End the search.", session.cancel)
        self.clear = icon_button("broom", "Clear the result and its paint", session.clear)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedSize(90, 8)
        self.progress.setToolTip(tooltip("How much of the time limit is used"))
        self.summary = styled_label(role="", wrap=False)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.stale = styled_label("Stale", "warning", wrap=False)
        self.stale.setToolTip(tooltip("The scene has changed since this playtest."))
        self.rerun = QCheckBox("Run after edits")
        self.rerun.setToolTip(tooltip("Run again by itself whenever the result goes stale."))
        self.rerun.setChecked(str(stored.value(_RERUN_KEY)).lower() == "true")
        self.rerun.toggled.connect(lambda on: preferences().setValue(_RERUN_KEY, on))
        self.seconds = QSpinBox(prefix="Limit ", suffix=" s", minimum=1, maximum=3600)
        share_keys(self.seconds)
        self.seconds.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.seconds.setToolTip(tooltip("The search stops after this long, if it is not done."))
        seconds = str(stored.value(_SECONDS_KEY))
        self.seconds.setValue(min(int(seconds), 3600) if seconds.isdecimal() else 60)
        self.seconds.valueChanged.connect(lambda to: preferences().setValue(_SECONDS_KEY, to))

    def _lay_out(self) -> None:
        status = self.run, self.cancel, self.progress, self.stale, self.summary
        tools = row(*status, self.rerun, self.seconds, self.clear, margin=4, spacing=8)
        tools.setStretch(len(status) - 1, 1)
        self._body = QSplitter(childrenCollapsible=False)
        self._body.addWidget(self.rows)
        self._body.addWidget(self.details)
        self._body.setSizes([560, 440])
        self.hint = styled_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tip = styled_label("Click a painted spot for the route there.", wrap=False)
        self.tip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        footer = row(paint_legend(), self.tip, margin=3, spacing=16)
        footer.setStretch(1, 1)
        footer.setAlignment(Qt.AlignmentFlag.AlignLeft)
        layout = column(tools, self._body, self.hint, footer, on=self, spacing=0)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)

    def _follow_session(self) -> None:
        if not (self._session.searching and self._timer.isActive()):
            self._refresh()

    def _refresh(self) -> None:
        session, report = self._session, self._session.report
        if session.cells is not self._tiled_cells:
            self._tiled_cells = session.cells
            self._tiles = tiles_of(session.cells, session.cell_size)
        tiles = self._tiles if report or len(session.cells) else None
        self._overlay.present(tiles, report.findings if report else (), session.stale)
        self._overlay.set_being_read(self.isVisible() and session.can_route)
        if report is not self._listed:
            self._listed = report
            self.rows.present(groups_of(report, session.scene) if report and session.scene else ())
        self._show_state()
        self._show_current()
        if session.searching:
            self._timer.start()

    def _show_state(self) -> None:
        session, report = self._session, self._session.report
        self.run.setVisible(not session.searching)
        self.cancel.setVisible(session.searching)
        self.progress.setVisible(session.searching)
        self.progress.setValue(min(int(100 * session.elapsed / session.seconds), 100))
        self.stale.setVisible(session.stale and not session.failure)
        self.clear.setEnabled(session.scene is not None)
        self.tip.setVisible(session.can_route)
        self._body.setVisible(report is not None)
        self.hint.setVisible(report is None)
        failure = f"The playtest stopped: {session.failure}"
        self.hint.setText(failure if session.failure else _EMPTY)
        self.summary.setText(
            failure.splitlines()[0] if report and session.failure else self._summary()
        )
        count = len(report.findings) if report else 0
        color = style.WARNING if count else style.GOOD
        icon = style.icon(ICON, color if report and not session.stale else style.MUTED)
        self.title_changed.emit(f"Playtest ({count:,})" if count else "Playtest", icon)

    def _summary(self) -> str:
        session = self._session
        if session.report:
            return summary_of(session.report)
        if session.searching:
            return f"{session.elapsed:.0f} s   {session.activity}"
        cancelled = session.scene is not None and not session.failure
        return "Cancelled. The paint shows how far it got." if cancelled else ""

    def _show_current(self) -> None:
        entry = self.rows.current
        self.details.present(entry, self._session.stale)
        path = entry.witness.path if entry and entry.witness else ()
        if entry and entry.position and self.rows.is_on_route and not path:
            path = (entry.position,)
        self._overlay.point_out(path, entry.miss if entry else None)

    def _frame_current(self) -> None:
        entry, document = self.rows.current, self._session.document
        if entry is None:
            return
        if slots := [each for each in entry.slots if each in document.scene.slots]:
            document.selection.set(slots)
        if points := entry.points_to_frame:
            self._viewport.frame_points(floats(points))
        elif slots:
            self._viewport.frame_points(floats([document.world_matrix(x)[:3, 3] for x in slots]))

    def _ask_route(self, ray: Ray) -> None:
        session = self._session
        wanted = self.isVisible() and session.can_route and not session.document.playing
        if wanted and session.scene and (spot := self._overlay.spot_under(ray)):
            session.ask_route(spot)
            self.rows.show_route(route_entry(spot, None, session.scene, waiting=True))
            self.rows.choose_route()
            self._show_current()

    def _show_route(self, route: Route) -> None:
        if scene := self._session.scene:
            self.rows.show_route(route_entry(route.position, route.witness, scene, waiting=False))
            self._show_current()

    def _watch(self) -> None:
        if (entry := self.rows.current) and entry.witness:
            self.watch_wanted.emit(entry.witness)

    def _keep(self) -> None:
        if (entry := self.rows.current) and entry.witness:
            self.keep_wanted.emit(entry.witness, entry.name)
