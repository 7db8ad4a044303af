"""The bottom panel's tabs. Related panels can share one, and no tab is ever clipped."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QToolButton, QWidget

from tangency_editor.widgets.focus import drop_typing_focus
from tangency_editor.widgets.layouts import column, row


class PanelGroup(QWidget):
    """Panels that share a tab. Their buttons are at the side, since height is scarce."""

    def __init__(self, *panels: tuple[QWidget, str, QIcon]) -> None:
        super().__init__()
        self._pages = QStackedWidget()
        self._buttons = [self._add(*each) for each in panels]
        row(column(*self._buttons, None, margin=4), self._pages, on=self, spacing=0)
        self.show_panel(panels[0][0])

    def show_panel(self, panel: QWidget) -> None:
        self._pages.setCurrentWidget(panel)
        drop_typing_focus(self)
        self._buttons[self._pages.currentIndex()].setChecked(True)

    def _add(self, panel: QWidget, title: str, icon: QIcon) -> QToolButton:
        self._pages.addWidget(panel)
        button = QToolButton(autoRaise=True)
        button.setText(title)
        button.setIcon(icon)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setCheckable(True)
        button.setAutoExclusive(True)
        button.setMinimumWidth(68)
        button.clicked.connect(lambda: self.show_panel(panel))
        return button


class PanelTabs(QTabWidget):
    """Where the titles do not all fit, only the current tab has one, and the rest are icons."""

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self._titles: list[str] = []
        self.tabBar().setAcceptDrops(True)
        self.tabBar().setChangeCurrentOnDrag(True)  # To carry a thing from one tab to another.
        self.currentChanged.connect(self._fit)
        self.currentChanged.connect(self._drop_typing_focus)

    def add(self, page: QWidget, title: str, icon: QIcon) -> None:
        self._titles.append(title)
        self.addTab(page, icon, title)

    def retitle(self, page: QWidget, title: str, icon: QIcon) -> None:
        self._titles[self.indexOf(page)] = title
        self.setTabIcon(self.indexOf(page), icon)
        self._fit()

    def show_panel(self, panel: QWidget) -> None:
        pages = filter(None, map(self.widget, range(self.count())))
        page = next(each for each in pages if each.isAncestorOf(panel))
        if isinstance(page, PanelGroup):
            page.show_panel(panel)
        self.setCurrentWidget(page)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _drop_typing_focus(self) -> None:
        drop_typing_focus(self)

    def _fit(self) -> None:
        corner = self.cornerWidget()
        room = self.width() - (corner.sizeHint().width() if corner else 0)
        self._label(icons_only=False)
        if self.tabBar().sizeHint().width() > room:
            self._label(icons_only=True)

    def _label(self, *, icons_only: bool) -> None:
        for index, title in enumerate(self._titles):
            bare = icons_only and index != self.currentIndex()
            self.setTabText(index, "" if bare else title)
            self.setTabToolTip(index, title if bare else "")
