"""The key to a playtest's colours."""

from PySide6.QtWidgets import QLabel, QWidget

from tangency_editor.render.paint import PAINT_STYLES
from tangency_editor.render.playtest_drawing import FINDING_COLOR, ROUTE_COLOR
from tangency_editor.viewport.legend import swatch
from tangency_editor.widgets.labels import plain_label
from tangency_editor.widgets.layouts import row


def paint_legend() -> QWidget:
    colors = {style.name: style.color for style in PAINT_STYLES.values()}
    legend = QWidget()
    layout = row(on=legend, spacing=5)
    for name, color in (colors | {"Finding": FINDING_COLOR, "Route": ROUTE_COLOR}).items():
        layout.addSpacing(6)
        layout.addWidget(QLabel(pixmap=swatch(color, filled=True).pixmap(12, 12)))
        layout.addWidget(plain_label(name))
    legend.setFixedSize(legend.sizeHint())
    return legend
