"""Editors for bools, choices, text, colours and variables' values."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec import inspect
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QColorDialog

from tangency.scene.fields import Choice
from tangency_editor.fields.binding import Binding, common_value
from tangency_editor.fields.field_editor import FieldEditor
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.inputs import MIXED, ChoiceBox, MixedCheckBox, TextBox
from tangency_editor.widgets.number_text import is_number, parse_change


class BoolEditor(FieldEditor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.box = MixedCheckBox()
        self.box.clicked.connect(self._switch)
        self.line.addWidget(self.box)

    def refresh(self) -> None:
        self.box.show_state(self.binding.value())

    def _switch(self) -> None:
        self.binding.set(self.box.isChecked())


class AxesEditor(FieldEditor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.boxes = [MixedCheckBox(axis) for axis in "xyz"]
        for axis, box in enumerate(self.boxes):
            box.clicked.connect(lambda *_, axis=axis: self._switch(axis))
            self.line.addWidget(box)

    def refresh(self) -> None:
        values = self.binding.values()
        for axis, box in enumerate(self.boxes):
            box.show_state(common_value(value[axis] for value in values))

    def _switch(self, axis: int) -> None:
        on = self.boxes[axis].isChecked()
        self.binding.update(lambda old: (*old[:axis], on, *old[axis + 1 :]))


class ChoiceEditor(FieldEditor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.box = ChoiceBox()
        self.box.chosen.connect(self.choose)
        self.line.addWidget(self.box)

    def options(self) -> Iterable[tuple[Any, str, str]]:
        declared = self.binding.type
        assert isinstance(declared, inspect.EnumType) and issubclass(declared.cls, Choice)
        return ((each, each.value, each.help) for each in declared.cls)

    def choose(self, value: Any) -> None:
        self.binding.set(value)

    def refresh(self) -> None:
        self.box.show_options(self.options(), self.binding.value())


class TextEditor(FieldEditor):
    placeholder = ""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.box = TextBox(self.placeholder)
        self.box.entered.connect(self._enter)
        self.line.addWidget(self.box, 1)

    def to_text(self, value: Any) -> str:
        return value or ""

    def from_text(self, text: str) -> Any:
        return None if not text and self.binding.field.default is None else text

    def refresh(self) -> None:
        self.box.show_text(common_value(map(self.to_text, self.binding.values())))

    def _enter(self, text: str) -> None:
        self.binding.set(self.from_text(text))


class TagsEditor(TextEditor):
    placeholder = "one, another"

    def to_text(self, value: Any) -> str:
        return ", ".join(value)

    def from_text(self, text: str) -> Any:
        return tuple(dict.fromkeys(tag for part in text.split(",") if (tag := part.strip())))


class ValueEditor(TextEditor):
    """A variable: 3, 1.5, true, [0, 1, 0] or text. Quotes make anything text."""

    def to_text(self, value: Any) -> str:
        is_plain_text = isinstance(value, str) and self.from_text(value) == value
        return value if is_plain_text else json.dumps(value, ensure_ascii=False)

    def from_text(self, text: str) -> Any:
        try:
            return json.loads(text, parse_constant=str)
        except (ValueError, RecursionError):
            return text

    def _enter(self, text: str) -> None:
        if (change := parse_change(text)) and all(map(is_number, self.binding.values())):
            self.binding.update(lambda old: change(old) if is_number(old) else old)
        else:
            super()._enter(text)


class ColorEditor(TextEditor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.swatch = icon_button("palette", "Choose a colour", self._choose)
        self.line.insertWidget(0, self.swatch)

    def to_text(self, value: Any) -> str:
        return "#" + bytes(round(channel * 255) for channel in value or ()).hex()

    def refresh(self) -> None:
        super().refresh()
        patch = QPixmap(16, 16)
        patch.fill(self._color())
        self.swatch.setIcon(patch)

    def _color(self) -> QColor:
        value = self.binding.value()
        return QColor("grey") if value in (MIXED, None) else QColor.fromRgbF(*value)

    def _choose(self) -> None:
        with_alpha = QColorDialog.ColorDialogOption.ShowAlphaChannel
        color = QColorDialog.getColor(self._color(), self, "Colour", with_alpha)
        if color.isValid():
            alpha = f"{color.alpha():02x}" if color.alpha() < 255 else ""
            self.binding.set(color.name() + alpha)
