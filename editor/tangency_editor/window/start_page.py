"""What the window shows with no scene open: the examples and the recent files."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QCommandLinkButton, QLabel, QPushButton, QWidget

from tangency.scene.scene_format import SUFFIX
from tangency_editor.locations import example_scenes
from tangency_editor.widgets import style
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import clear_layout, column, row
from tangency_editor.widgets.plain_text import menu_text, tooltip
from tangency_editor.window.file_commands import recent_files

_COLUMN_WIDTH = 380
_MOST_RECENT = 6
_EXAMPLES = {
    "first_steps": ("school-outline", "A ramp, a trigger and a ray: the place to begin."),
    "sky_islands": ("island", "A third-person platformer: two levels, prefabs and art."),
    "obstacle_course": ("run", "Stairs, a lift, a bounce pad and coins."),
    "key_and_door": ("key-variant", "Five planted bugs, for Playtest to find."),
    "physics_puzzle": ("seesaw", "A door, a seesaw, a bridge and crates to carry."),
    "pinball": ("circle-multiple-outline", "Bumpers, score and respawn, all in graphs."),
    "air_hockey": ("hockey-puck", "Its own profiles, and a collision table."),
    "haptics_room": ("vibrate", "A seat, laser buttons and haptic volumes."),
    "coin_script": ("language-python", "A pickup written as a Python script."),
}


class StartPage(QWidget):
    file_chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("start_page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.new_button = QPushButton(style.icon("file-outline"), " New Scene")
        self.open_button = QPushButton(style.icon("folder-open-outline"), " Open…")
        for button in (self.new_button, self.open_button):
            button.setMinimumSize(140, 34)
        self._recent = column(spacing=2)
        logo = QLabel()
        logo.setPixmap(style.icon("set-center", style.ACCENT).pixmap(QSize(64, 64)))
        names = column(
            None,
            styled_label("Tangency", "title"),
            styled_label("Lay out a level, wire up its contacts, and press Play.", wrap=False),
            None,
        )
        lists = row(
            _titled(
                "Examples",
                column(*map(self._example, sorted(example_scenes(), key=_rank)), spacing=2),
            ),
            _titled("Recent", self._recent),
            spacing=30,
        )
        top = row(logo, names, None, self.new_button, self.open_button, spacing=12)
        hint = styled_label(
            "Drop a scene or a mesh on this window to open it. Ctrl+P finds any command."
        )
        row(None, column(None, top, lists, hint, None, spacing=16), None, on=self, margin=16)

    def showEvent(self, event: QShowEvent) -> None:
        clear_layout(self._recent)
        for widget in self._recent_cards():
            self._recent.addWidget(widget)

    def _recent_cards(self) -> Iterable[QWidget]:
        files, elide = recent_files()[:_MOST_RECENT], self.fontMetrics().elidedText
        for path in files:
            name = elide(path.name.removesuffix(SUFFIX), Qt.TextElideMode.ElideRight, 260)
            folder = elide(str(path.parent), Qt.TextElideMode.ElideMiddle, _COLUMN_WIDTH - 70)
            yield self._card(path, name, folder, "file-outline")
        if not files:
            yield styled_label("Scenes that you open or save will be listed here.")

    def _example(self, path: Path) -> QWidget:
        icon, about = _EXAMPLES.get(path.parent.name, ("cube-outline", ""))
        return self._card(
            path,
            path.name.removesuffix(SUFFIX).replace("_", " ").title().replace(" And ", " and "),
            about,
            icon,
        )

    def _card(self, path: Path, title: str, detail: str, icon: str) -> QWidget:
        card = QCommandLinkButton(menu_text(title), menu_text(detail))
        card.setIcon(style.icon(icon, style.ACCENT))
        card.setToolTip(tooltip(str(path)))
        card.setFixedHeight(49)
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.clicked.connect(lambda: self.file_chosen.emit(path))
        return card


def _rank(example: Path) -> int:
    name = example.parent.name
    return [*_EXAMPLES, name].index(name)


def _titled(title: str, cards: QBoxLayout) -> QWidget:
    holder = QWidget()
    holder.setFixedWidth(_COLUMN_WIDTH)
    column(styled_label(title, "heading"), cards, None, on=holder, spacing=8)
    return holder
