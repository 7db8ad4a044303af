"""The viewport with the panels docked around it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QToolBar, QWidget

from tangency.simulation.messages import Fault
from tangency_editor.document.document import Document
from tangency_editor.graph.panel import GraphPanel
from tangency_editor.inspector.panel import Inspector
from tangency_editor.panels.assets.panel import AssetsPanel
from tangency_editor.panels.event_log import EventLog
from tangency_editor.panels.haptics_plot import HapticsPlot
from tangency_editor.panels.matrix.panel import CollisionMatrix
from tangency_editor.panels.outliner import Outliner
from tangency_editor.panels.playtest import panel as playtest_panel
from tangency_editor.panels.problems import ProblemsPanel
from tangency_editor.panels.timeline.panel import TimelinePanel
from tangency_editor.panels.timeline.plots import PlotsPanel
from tangency_editor.panels.why.panel import WhyPanel
from tangency_editor.play.playtest_session import PlaytestSession
from tangency_editor.play.recording_player import RecordingPlayer
from tangency_editor.preferences.storage import preferences
from tangency_editor.viewport.panel import ViewportPanel
from tangency_editor.widgets import style
from tangency_editor.widgets.banner import Banner
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.panel_tabs import PanelGroup, PanelTabs

_Area = Qt.DockWidgetArea
_BOTTOM_SHARE, _ENLARGED_SHARE = 0.34, 0.72
"""The bottom panel's fraction of the window's height."""


class Workspace(QMainWindow):
    """Owns every panel, the dock layout and the recording player, and connects panels' signals."""

    def __init__(self, document: Document) -> None:
        super().__init__(None, Qt.WindowType.Widget)
        self.document = document
        self.viewport = ViewportPanel(document)
        self.outliner = Outliner(document)
        self.inspector = Inspector(document)
        self.graph = GraphPanel(document)
        self.log = EventLog(document)
        self.matrix = CollisionMatrix(document)
        self.haptics = HapticsPlot(document)
        self.recording_player = RecordingPlayer(document)
        self.problems = ProblemsPanel(document)
        self.why = WhyPanel(self.recording_player, self.viewport, self.problems)
        self.timeline = TimelinePanel(self.recording_player)
        self.plots = PlotsPanel(self.recording_player)
        self.playtest_session = PlaytestSession(document)
        self.playtest = playtest_panel.PlaytestPanel(self.playtest_session, self.viewport)
        self.file_banner, self.play_banner, self.prefab_banner = Banner(), Banner(), Banner()
        self.assets = AssetsPanel(document)
        self.setCentralWidget(QWidget())
        parts = self.file_banner, self.play_banner, self.prefab_banner, self.viewport
        column(*parts, on=self.centralWidget(), spacing=0).setStretch(3, 1)

        self.panels: list[tuple[QWidget, str, QIcon]] = []
        self.tabs = PanelTabs()
        self.add_panel(self.log, "Events", "format-list-bulleted")
        self.add_panel(self.graph, "Graph", "graph-outline")
        self.add_panel(self.matrix, "Collision Matrix", "grid")
        self.add_panel(self.playtest, "Playtest", playtest_panel.ICON)
        self.add_panel(self.why, "Why?", "help-circle-outline")
        self.add_panel(self.problems, "Problems", "check-circle-outline")
        self.add_panel(self.timeline, "Timeline", "chart-timeline")
        self._add_group((self.plots, "Plots", "chart-line"), (self.haptics, "Haptics", "vibrate"))
        self.add_panel(self.assets, "Assets", "folder-multiple-outline")
        self.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        self.docks = [
            self._dock(self.outliner, "Outliner", _Area.LeftDockWidgetArea),
            self._dock(self.inspector, "Inspector", _Area.RightDockWidgetArea),
            self._dock(self.tabs, "Bottom Panel", _Area.BottomDockWidgetArea),
        ]
        self._give_tabs_the_title_bar()
        self.tools = QToolBar(movable=False, iconSize=QSize(18, 18))
        self.tools.setObjectName("main_tools")
        self.tools.toggleViewAction().setVisible(False)
        self.addToolBar(self.tools)
        self._first_layout = self.saveState()
        self._laid_out = False

        self.inspector.contact_handler_wanted.connect(self._add_contact_handler)
        self.inspector.graph_wanted.connect(self._show_graph)
        self.why.contact_handler_wanted.connect(self._add_contact_handler)
        self.problems.node_wanted.connect(self._show_graph)
        self.problems.slot_opened.connect(self.viewport.frame_selection)
        self.problems.count_changed.connect(self._show_problem_count)
        self.playtest.title_changed.connect(partial(self.tabs.retitle, self.playtest))
        self.timeline.details.node_wanted.connect(self._show_graph)
        self.log.fault_opened.connect(self._show_fault)
        self.outliner.tree.activated_slot.connect(self.viewport.frame_selection)
        document.playing_changed.connect(self._tint_tools)

    def add_panel(self, panel: QWidget, title: str, icon: str) -> None:
        """Adds a tab to the bottom panel. The View menu lists the panels that are added here."""
        self.panels.append((panel, title, style.icon(icon, style.MUTED)))
        self.tabs.add(*self.panels[-1])

    def show_panel(self, panel: QWidget) -> None:
        self.docks[-1].show()
        self.tabs.show_panel(panel)

    def toggle_bottom_size(self) -> None:
        self.docks[-1].show()
        is_large = self.tabs.height() > self.height() / 2
        self._size_bottom(_BOTTOM_SHARE if is_large else _ENLARGED_SHARE)

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        self.resizeDocks(self.docks[:2], [230, 350], Qt.Orientation.Horizontal)
        self._size_bottom(_BOTTOM_SHARE)

    def remember_layout(self) -> None:
        if self._laid_out:
            preferences().setValue("layout/docks", self.saveState())
            preferences().setValue("layout/tab", self.tabs.currentIndex())

    def showEvent(self, event: QShowEvent) -> None:
        if not self._laid_out:  # Sizes mean nothing until the window has one.
            self._laid_out = True
            stored, tab = preferences().value("layout/docks"), preferences().value("layout/tab")
            if not (isinstance(stored, QByteArray) and self.restoreState(stored)):
                self.reset_layout()
            self.tabs.setCurrentIndex(int(str(tab)) if str(tab).isdecimal() else 0)

    def _add_group(self, *members: tuple[QWidget, str, str]) -> None:
        """Adds one tab for several panels. It is named after the first."""
        panels = [(panel, title, style.icon(icon, style.MUTED)) for panel, title, icon in members]
        self.panels += panels
        self.tabs.add(PanelGroup(*panels), *panels[0][1:])

    def _dock(self, panel: QWidget, title: str, area: _Area) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        return dock

    def _give_tabs_the_title_bar(self) -> None:
        dock, corner = self.docks[-1], QWidget()
        title_bars: dict[bool, Any] = {False: QWidget(dock), True: None}  # None is the usual one.
        dock.setTitleBarWidget(title_bars[False])
        dock.topLevelChanged.connect(lambda floating: dock.setTitleBarWidget(title_bars[floating]))
        enlarge = icon_button("arrow-expand-vertical", "Larger or smaller", self.toggle_bottom_size)
        free = icon_button(
            "dock-window", "Float or dock", lambda: dock.setFloating(not dock.isFloating())
        )
        row(enlarge, free, on=corner, margin=3)
        self.tabs.setCornerWidget(corner)

    def _size_bottom(self, share: float) -> None:
        self.resizeDocks(self.docks[-1:], [int(self.height() * share)], Qt.Orientation.Vertical)

    def _add_contact_handler(self, collider_id: str) -> None:
        self.show_panel(self.graph)
        self.graph.add_contact_handler(collider_id)

    def _show_graph(self, graph: str, slot_id: str | None, node: str | None = None) -> None:
        self.show_panel(self.graph)
        self.graph.show_node(graph, node, slot_id)

    def _show_fault(self, fault: Fault) -> None:
        if fault.graph:
            self._show_graph(fault.graph, fault.slot, fault.node)

    def _show_problem_count(self, count: int, icon: QIcon) -> None:
        self.tabs.retitle(self.problems, f"Problems ({count:,})" if count else "Problems", icon)

    def _tint_tools(self, playing: bool) -> None:
        self.tools.setProperty("playing", playing)
        self.tools.style().unpolish(self.tools)
        self.tools.style().polish(self.tools)
        self.tools.update()
