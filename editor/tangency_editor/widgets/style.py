"""The editor's colours and icons, for every panel to share."""

from functools import cache

import qtawesome
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon

DEEP = "#16181d"
BASE = "#1d2026"
WINDOW = "#272b33"
RAISED = "#333843"
BORDER = "#424856"
TEXT = "#dfe3ea"
MUTED = "#939bab"
DISABLED = "#636a78"
ACCENT = "#56a8f5"
LINKED = "#9fcdf9"
SELECTED = "#2f5680"
GOOD = "#4cc9a0"
WARNING = "#f0b444"
ERROR = "#f47067"


@cache
def icon(name: str, color: str = TEXT) -> QIcon:
    """A Material Design icon, by a name such as "cube-outline"."""
    found: QIcon = qtawesome.icon(f"mdi6.{name}", color=color, color_disabled=DISABLED)
    return found


@cache
def row_icon(name: str, color: str) -> QIcon:
    """An icon for the rows of a list. It is drawn once, where `icon` is drawn at every paint."""
    ready = QIcon()
    for size in (16, 24, 32, 48):
        ready.addPixmap(icon(name, color).pixmap(QSize(size, size), 1.0))
        # Qt's own tint for a selected row would sink a dim icon into the highlight.
        lit = icon(name, MUTED if color == DISABLED else TEXT).pixmap(QSize(size, size), 1.0)
        ready.addPixmap(lit, QIcon.Mode.Selected)
    return ready
