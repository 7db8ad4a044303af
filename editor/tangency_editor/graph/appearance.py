"""The canvas's colours and fonts."""

from functools import cache

from PySide6.QtGui import QColor, QFont, QFontMetricsF

from tangency.behaviour.kinds import Kind

GRID = 20
"""The grid's spacing, in canvas units. Nodes snap to half of it."""
NODE_BODY = "#2a2e37"
_TEXT_LIKE, _SLOT_LIKE = "#e58fc6", "#5cb8f7"
_KIND_COLORS = {
    "impulse": "#eef1f6",
    "any": "#a3abba",
    "bool": "#f0796b",
    "number": "#7fd68a",
    "vector": "#f2c94c",
    "rotation": "#b79cf7",
    "color": "#f5a25d",
    "slot": _SLOT_LIKE,
    "template": _SLOT_LIKE,
    "collider": "#4fd6cb",
    "list": "#c9b08a",
}
_CATEGORY_COLORS = {
    "Events": "#a4433f",
    "Flow": "#596274",
    "Variables": "#7552a8",
    "Logic": "#3a7355",
    "Maths": "#3a7355",
    "Vectors": "#7d6a2b",
    "Text": "#8f4a7a",
    "Slots": "#33659c",
    "Motion": "#2a7390",
    "Queries": "#27776f",
    "World": "#4f5aa8",
    "Characters": "#9a5c2c",
}


def kind_color(kind: Kind) -> QColor:
    return QColor(_KIND_COLORS.get(kind.name, _TEXT_LIKE))


def category_color(category: str) -> QColor:
    return QColor(_CATEGORY_COLORS.get(category, "#6b3030"))


def faded(color: QColor | str, opacity: float) -> QColor:
    copy = QColor(color)
    copy.setAlphaF(opacity)
    return copy


@cache
def font(pixels: int = 12, *, bold: bool = False) -> QFont:
    """Sized in the canvas's own units, so that nodes measure the same on every screen."""
    made = QFont()
    made.setPixelSize(pixels)
    made.setBold(bold)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


def text_width(text: str, pixels: int = 12, *, bold: bool = False) -> float:
    return QFontMetricsF(font(pixels, bold=bold)).horizontalAdvance(text)
