"""The editor for a shape: its kind, and that kind's sizes."""

from dataclasses import replace
from typing import Any

from msgspec import inspect

from tangency.scene.edits import Edit, FieldPath
from tangency.scene.fields import kind_of
from tangency_editor.fields.binding import Binding, common_value
from tangency_editor.fields.container_editors import Form, record_rows
from tangency_editor.fields.field_editor import EditorFactory, FieldEditor
from tangency_editor.operations.shapes import switch_shape_edits
from tangency_editor.widgets.inputs import MIXED, ChoiceBox


class ShapeEditor(FieldEditor):
    def __init__(self, binding: Binding, make: EditorFactory) -> None:
        super().__init__(binding)
        assert isinstance(binding.type, inspect.UnionType)
        kinds = [each.cls for each in binding.type.types if isinstance(each, inspect.StructType)]
        self._options: list[tuple[Any, str, str]] = [
            *([(type(None), "None", "")] if binding.type.includes_none else []),
            *((kind, str(kind_of(kind)), kind.__doc__ or "") for kind in kinds),
        ]
        self._make = make
        self._kind: Any = None
        self.box = ChoiceBox()
        self.box.chosen.connect(self._switch)
        self.line.addWidget(self.box)
        self.below = self.form = Form(nested=True)

    def refresh(self) -> None:
        kind = common_value(map(type, self.binding.values()))
        self.box.show_options(self._options, kind)
        if kind is not self._kind:
            self._kind = kind
            has_fields = kind not in (MIXED, type(None))
            self.form.fill(record_rows(self.binding, kind, self._make) if has_fields else ())
        self.form.refresh()

    def _switch(self, kind: Any) -> None:
        def write(slot: str | None, path: FieldPath, _: Any) -> list[Edit]:
            assert slot is not None
            return [*switch_shape_edits(self.binding.document, slot, int(path[1]), kind)]

        replace(self.binding, writer=write).set(kind)
        self.refresh()
