"""The settings of the Room and Array tools, on cards over the viewport."""

from enum import StrEnum

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QPushButton,
)

from tangency.geometry.transforms import Floats
from tangency_editor.operations import arrays
from tangency_editor.operations.blockout import RoomOptions
from tangency_editor.viewport.caption import CARD
from tangency_editor.widgets.labels import plain_label
from tangency_editor.widgets.layouts import row


class OptionBar(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setStyleSheet(f"OptionBar {{ {CARD} }}")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def number(self, value: float, least: float, most: float, unit: str = "") -> QDoubleSpinBox:
        """With no unit it is a count."""
        box = QDoubleSpinBox(decimals=2 if unit == " m" else 0, suffix=unit)
        box.setRange(least, most)
        box.setValue(value)
        box.setSingleStep({" m": 0.5, "°": 15}.get(unit, 1))
        box.setFixedWidth(84)
        box.valueChanged.connect(self.changed)
        return box

    def tick(self, text: str, on: bool) -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(on)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.toggled.connect(self.changed)
        return box


class RoomBar(OptionBar):
    def __init__(self) -> None:
        super().__init__()
        self.thickness = self.number(RoomOptions.thickness, 0.05, 5, " m")
        self.thickness.setSingleStep(0.05)
        self.ceiling = self.tick("Ceiling", RoomOptions.ceiling)
        row(plain_label("Walls"), self.thickness, self.ceiling, on=self, margin=5, spacing=8)

    def options(self) -> RoomOptions:
        return RoomOptions(self.thickness.value(), self.ceiling.isChecked())


class Pattern(StrEnum):
    LINE = "Line"
    GRID = "Grid"
    CIRCLE = "Circle"


class ArrayBar(OptionBar):
    accepted = Signal()
    rejected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.pattern = QComboBox()
        self.pattern.addItems(list(Pattern))
        self.count = self.number(5, 2, 1000)
        self.counts = [self.number(each, 1, 30) for each in (3, 1, 3)]
        self.step = [self.number(each, -1000, 1000, " m") for each in (2, 0, 0)]
        self.spacing = [self.number(2, -1000, 1000, " m") for _ in range(3)]
        self.radius = self.number(3, 0, 1000, " m")
        self.arc = self.number(360, -360, 360, "°")
        self.turn = self.tick("Turn the copies", True)
        self.create_button = QPushButton("Create")
        self.create_button.clicked.connect(self.accepted)
        self._form = form = QFormLayout(self)
        form.setContentsMargins(8, 6, 8, 6)
        form.setVerticalSpacing(3)
        form.addRow("Array", row(self.pattern, None, self.create_button))
        line, grid, circle = Pattern
        self._rows = [
            ("Count", row(self.count, None), (line, circle)),
            ("Step X, Y, Z", row(*self.step), (line,)),
            ("Count X, Y, Z", row(*self.counts), (grid,)),
            ("Spacing", row(*self.spacing), (grid,)),
            ("Radius", row(self.radius, None), (circle,)),
            ("Arc", row(self.arc, self.turn, spacing=8), (circle,)),
        ]
        for label, fields, _ in self._rows:
            form.addRow(label, fields)
        self.pattern.currentTextChanged.connect(self._show_pattern)
        self._show_pattern()

    def placements(self, start: Floats) -> Floats:
        """A matrix in the world for each copy of what stands at `start`."""
        count = int(self.count.value())
        match Pattern(self.pattern.currentText()):
            case Pattern.LINE:
                return arrays.along_line(count, [each.value() for each in self.step])
            case Pattern.GRID:
                counts = [int(each.value()) for each in self.counts]
                return arrays.in_grid(counts, [each.value() for each in self.spacing])
        radius, degrees = self.radius.value(), self.arc.value()
        return arrays.around_circle(start, count, radius, degrees, self.turn.isChecked())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accepted.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.rejected.emit()

    def _show_pattern(self) -> None:
        for _, fields, patterns in self._rows:
            self._form.setRowVisible(fields, self.pattern.currentText() in patterns)
        self.changed.emit()
