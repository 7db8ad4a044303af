"""The editor for a Behaviour's variables: its graph's, and any that only the slot has."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from msgspec import inspect

from tangency.behaviour.references import GraphRoles
from tangency.scene.edits import ABSENT, Edit, FieldPath, SetField
from tangency.scene.fields import REQUIRED, Field, Finite, Role, Value, Vec3
from tangency_editor.fields.binding import Binding, common_value
from tangency_editor.fields.container_editors import DictionaryEditor
from tangency_editor.fields.field_editor import EditorFactory, FieldRow
from tangency_editor.widgets.number_text import is_number
from tangency_editor.widgets.plain_text import counted

_HELP = "This slot's own starting value. Reset gives it the graph's again."
_PICKED = (Role.SLOT, Role.PROFILE)


class VariablesEditor(DictionaryEditor):
    """A variable that the slot does not set shows the graph's value, and follows it."""

    def __init__(self, behaviours: Binding, binding: Binding, make: EditorFactory) -> None:
        # Each row has its own Reset.
        super().__init__(replace(binding, field=replace(binding.field, default=REQUIRED)), make)
        self._behaviours = behaviours
        self._roles = GraphRoles({})
        self._fields: dict[str, Field] = {}

    def refresh(self) -> None:
        if repr(fields := self._current_fields()) != repr(self._fields):
            self._fields, self._labels = fields, None
        super().refresh()
        self._count.setText(counted(len(fields), "item") if fields else "none")

    def labels(self, values: list[Any]) -> Mapping[Any, str]:
        return {name: name for name in self._fields}

    def _current_fields(self) -> dict[str, Field]:
        behaviours = self._behaviours.values()
        graphs = self.binding.document.scene.settings.graphs
        if graphs is not self._roles.graphs:
            self._roles = GraphRoles(graphs)
        graph = graphs.get(common_value(each.graph for each in behaviours))
        declared, roles = (graph.variables, self._roles(behaviours[0])) if graph else ({}, {})
        own = [each.variables for each in behaviours]
        fields = {}
        for name in sorted({*declared, *set(own[0]).intersection(*own)}):
            default = declared.get(name, REQUIRED)
            values = [each.get(name, default) for each in own]
            role = roles.get(name) if roles.get(name) in _PICKED else None
            if not all(isinstance(each, str) or not each for each in values):
                role = None
            kind = inspect.type_info(Value if default is REQUIRED else _type_of([default, *values]))
            fields[name] = Field(name, kind, default, _HELP if name in declared else "", "", role)
        return fields

    def _row(self, key: Any, label: str) -> FieldRow:
        field = self._fields[key]
        if field.default is REQUIRED and field.role is None:
            return super()._row(key, label)

        def write(slot: str | None, path: FieldPath, value: Any) -> list[Edit]:
            is_bool = isinstance(value, bool), isinstance(field.default, bool)
            is_default = value == field.default and is_bool[0] == is_bool[1]
            return [SetField(slot, path, ABSENT if is_default else value)]

        binding = replace(self.binding.child(field), writer=write)
        if field.default is REQUIRED:
            return FieldRow(self._make(binding), label, self._remove_button(key))
        return FieldRow(self._make(replace(binding, fallback=field.default)), label)


def _type_of(values: list[Any]) -> Any:
    """The narrowest type that has an editor of its own, and holds all of the values."""
    if all(isinstance(each, bool) for each in values):
        return bool
    if all(map(is_number, values)):
        return Finite
    if all(isinstance(each, tuple) and len(each) == 3 for each in values):
        return Vec3
    return Value
