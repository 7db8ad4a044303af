"""Editors that hold other editors: records, optional values, lists and dictionaries."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from msgspec import Struct, inspect
from PySide6.QtWidgets import QToolButton, QWidget

from tangency.scene.conform import bare
from tangency.scene.edits import ABSENT
from tangency.scene.fields import REQUIRED, Role, fields_of
from tangency.scene.names import unique_name
from tangency_editor.fields.binding import Binding, common_value
from tangency_editor.fields.field_editor import INDENT, EditorFactory, FieldEditor, FieldRow
from tangency_editor.fields.reference_editors import SlotButton, slot_label
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.dialogs import ask_name
from tangency_editor.widgets.inputs import MIXED, MixedCheckBox
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import clear_layout, column
from tangency_editor.widgets.plain_text import counted


class Form(QWidget):
    """A column of rows."""

    def __init__(self, *, nested: bool = False) -> None:
        super().__init__()
        self.rows: list[FieldRow] = []
        self._nested = nested
        self._column = column(on=self)

    def fill(self, rows: Iterable[FieldRow]) -> None:
        clear_layout(self._column)
        self.rows = list(rows)
        for each in self.rows:
            each.label.setIndent(INDENT if self._nested else 0)
            self._column.addWidget(each)

    def refresh(self) -> None:
        self.setVisible(bool(self.rows))
        for each in self.rows:
            each.refresh()


def record_rows(binding: Binding, record: type[Struct], make: EditorFactory) -> list[FieldRow]:
    return [FieldRow(make(binding.child(field))) for field in fields_of(record).values()]


def starting_value(declared: inspect.Type) -> Any:
    """What a new entry holds, or an optional field that has just been set."""
    match declared := bare(declared):
        case inspect.FloatType(le=highest):
            return 1.0 if highest == 1 else 45.0 if highest == 90 else 0.0
        case inspect.TupleType(item_types=items):
            return tuple(map(starting_value, items))
        case inspect.VarTupleType(min_length=count):
            return (0.8,) * (count or 0)
        case inspect.EnumType(cls=choices):
            return next(iter(choices))
        case inspect.StructType(cls=record):
            needed = [field for field in fields_of(record).values() if field.default is REQUIRED]
            return record(**{field.name: starting_value(field.type) for field in needed})
    return 0


class RecordEditor(FieldEditor):
    def __init__(self, binding: Binding, make: EditorFactory) -> None:
        super().__init__(binding)
        assert isinstance(binding.type, inspect.StructType)
        self.below = self.form = Form(nested=True)
        self.form.fill(record_rows(binding, binding.type.cls, make))

    def refresh(self) -> None:
        self.form.refresh()


class OptionalEditor(FieldEditor):
    """A check box that sets or unsets the field, and its editor while it is set.

    `start` gives the value that it is set to, where that of its type will not do.
    """

    def __init__(
        self, binding: Binding, inner: FieldEditor, start: Callable[[], Any] | None = None
    ) -> None:
        super().__init__(binding)
        self._start = start or partial(starting_value, inner.binding.type)
        self.inner, self.shows_unit = inner, inner.shows_unit
        self.tick, self._unset = MixedCheckBox(), styled_label("unset")
        self.tick.clicked.connect(self._switch)
        self.line.addWidget(self.tick)
        self.line.addWidget(inner, 1)
        self.line.addWidget(self._unset, 1)

    def refresh(self) -> None:
        is_set = common_value(value is not None for value in self.binding.values())
        self.tick.show_state(is_set)
        self._unset.setText("mixed" if is_set is MIXED else "unset")
        self._unset.setVisible(is_set is not True)
        self.inner.setVisible(is_set is True)
        if is_set is True:
            self.inner.refresh()

    def _switch(self) -> None:
        start, on = self._start(), self.tick.isChecked()
        self.binding.update(lambda old: (start if old is None else old) if on else None)


class _EntriesEditor(FieldEditor):
    """A count and an add button, over a row for each entry that all of the targets have."""

    def __init__(self, binding: Binding, entry_type: inspect.Type, make: EditorFactory) -> None:
        super().__init__(binding)
        self._entry_type, self._make = entry_type, make
        self._labels: Mapping[Any, str] | None = None
        self._count = styled_label()
        self.line.addWidget(self._count, 1)
        self.below = self.form = Form(nested=True)

    def labels(self, values: list[Any]) -> Mapping[Any, str]:
        raise NotImplementedError

    def remove(self, key: Any) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        values = self.binding.values()
        count = common_value(map(len, values))
        self._count.setText("mixed" if count is MIXED else counted(count, "item"))
        labels = self.labels(values) if values else {}
        if labels != self._labels:
            self._labels = labels
            self.form.fill(self._row(key, label) for key, label in labels.items())
        self.form.refresh()

    def _row(self, key: Any, label: str) -> FieldRow:
        editor = self._make(self.binding.item(key, self._entry_type))
        editor.shows_unit = True
        return FieldRow(editor, label, self._remove_button(key))

    def _remove_button(self, key: Any) -> QToolButton:
        return icon_button("close", "Remove", partial(self.remove, key))


class ListEditor(_EntriesEditor):
    def __init__(self, binding: Binding, make: EditorFactory) -> None:
        assert isinstance(binding.type, inspect.VarTupleType)
        super().__init__(binding, binding.type.item_type, make)
        self.add_button = icon_button("plus", "Add an item", self._add)
        self.line.addWidget(self.add_button)

    def labels(self, values: list[Any]) -> Mapping[Any, str]:
        noun = self.binding.label.removesuffix("s")
        return {index: f"{noun} {index + 1}" for index in range(min(map(len, values)))}

    def remove(self, key: Any) -> None:
        self.binding.update(lambda old: (*old[:key], *old[key + 1 :]))

    def _add(self) -> None:
        self.binding.update(
            lambda old: (*old, old[-1] if old else starting_value(self._entry_type))
        )


class DictionaryEditor(_EntriesEditor):
    """Variables by name, or overrides by slot."""

    def __init__(self, binding: Binding, make: EditorFactory) -> None:
        assert isinstance(binding.type, inspect.DictType)
        super().__init__(binding, binding.type.value_type, make)
        self._by_slot = binding.field.role is Role.SLOT_KEYS
        self.add_button = (
            SlotButton(binding.document, self._add, "Add a slot…")
            if self._by_slot
            else icon_button("plus", "Add a variable", self._add_named)
        )
        self.line.addWidget(self.add_button, 2 if self._by_slot else 0)

    def labels(self, values: list[Any]) -> Mapping[Any, str]:
        shared = sorted(set(values[0]).intersection(*values))
        document = self.binding.document
        return {key: slot_label(document, key) if self._by_slot else key for key in shared}

    def remove(self, key: Any) -> None:
        self.binding.item(key, self._entry_type).set(ABSENT)

    def _add(self, key: str) -> None:
        self.binding.update(lambda old: {key: starting_value(self._entry_type)} | old)

    def _add_named(self) -> None:
        taken = self._labels or {}
        if name := ask_name(self, "New variable", unique_name("score", taken), taken):
            self._add(name)
