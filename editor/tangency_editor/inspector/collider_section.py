"""A collider's section: the generated rows, the Trigger check box, warnings and buttons."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from msgspec import inspect

from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import context_of, is_built_as_hull
from tangency.scene.choices import SOLID_TYPES, TRIGGER_TYPES, ColliderType
from tangency.scene.components import Body, CharacterController, Collider
from tangency.scene.edits import Edit, FieldPath, SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import REQUIRED
from tangency.scene.scene import Scene
from tangency.scene.shapes import Mesh
from tangency.scene.visuals import drawn_shapes
from tangency_editor.document.document import Document
from tangency_editor.fields.basic_editors import BoolEditor, ChoiceEditor
from tangency_editor.fields.binding import Binding, common_value
from tangency_editor.fields.factory import editor_for
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.inspector.sections import ComponentSection
from tangency_editor.operations.renaming import rename_collider
from tangency_editor.operations.shapes import fit_edits
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.inputs import MIXED
from tangency_editor.widgets.labels import set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import row

_TRIGGER_HELP = "On: it detects, and never blocks. This is a view of Type."
_TICKABLE = SOLID_TYPES | TRIGGER_TYPES | {ColliderType.NoCollision}


class _TypeEditor(ChoiceEditor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.below = self.help = styled_label()

    def refresh(self) -> None:
        super().refresh()
        value = self.binding.value()
        set_text_or_hide(self.help, "" if value is MIXED else value.help)


class _TriggerEditor(BoolEditor):
    """Its binding reads the Type, and writes True or False."""

    def refresh(self) -> None:
        types = self.binding.values()
        self.box.show_state(common_value(each in TRIGGER_TYPES for each in types))
        self.box.setEnabled(any(each in _TICKABLE for each in types))


class ColliderSection(ComponentSection):
    def __init__(self, document: Document, nth: int, add_handler: Callable[[str], None]) -> None:
        self._document = document
        super().__init__(document, Collider, nth)
        self.wire_button = text_button(
            "flash-outline",
            "On Contact Start",
            "Add this collider's On Contact Start to the slot's graph.",
            lambda: add_handler(self.binding.values()[0].id),
        )
        self.fit_button = text_button(
            "fit-to-screen-outline",
            "Fit to Mesh",
            "Size the shape to the slot's Visual.",
            self._fit,
        )
        self.column.insertLayout(1, row(self.wire_button, self.fit_button, None))

    def make_rows(self) -> list[FieldRow]:
        bindings = {name: self.binding.child(field) for name, field in self.fields.items()}
        collider_id, name = bindings.pop("id"), bindings.pop("name")
        no_reset = replace(collider_id.field, default=REQUIRED)
        collider_id = replace(collider_id, field=no_reset, writer=self._rename)
        typed = replace(bindings.pop("type"), writer=self._retype)
        tick = replace(typed.field, type=inspect.BoolType(), default=REQUIRED, help=_TRIGGER_HELP)
        rows = [FieldRow(editor_for(each)) for each in (*bindings.values(), name, collider_id)]
        after_offset = list(bindings).index("offset") + 1
        rows[after_offset:after_offset] = [
            FieldRow(_TriggerEditor(replace(typed, field=tick, writer=self._tick)), "Trigger"),
            FieldRow(_TypeEditor(typed)),
        ]
        return rows

    def refresh(self) -> None:
        super().refresh()
        document = self._document
        self.wire_button.setEnabled(len(document.selection) == 1)
        self.fit_button.setEnabled(bool(drawn_shapes(document.scene.slot(self._slot_id))))

    def is_set(self, advanced: FieldRow) -> bool:
        """Every collider has an id, so only one that is not named after its slot counts."""
        binding = advanced.editor.binding
        if binding.field.name != "id":
            return super().is_set(advanced)
        ids = zip(binding.targets(), binding.values(), strict=False)
        return not all(each.startswith(f"{slot}.") for (slot, _), each in ids)

    def warning_for(self, components: list[Any]) -> str:
        if len(components) > 1:
            return ""
        scene, context = self._document.scene, context_of(self._document.scene, self._slot_id)
        warnings = []
        if _is_pure_sensor(scene, components[0], context.owner, self._slot_id):
            warnings.append("Pure sensor: this object's profiles rule out every Block.")
        if type(components[0].shape) is Mesh and is_built_as_hull(components[0], context):
            warnings.append("This mesh is built as its convex hull, because it needs an inside.")
            if components[0].type in SOLID_TYPES:
                warnings.append("Edit > Make Convex Parts keeps its hollows.")
        return "\n".join(warnings)

    @property
    def _slot_id(self) -> str:
        return str(self._document.selection.primary)

    def _collider(self, slot: str | None, path: FieldPath) -> Collider:
        collider = self._document.scene.slot(str(slot)).components[int(path[1])]
        assert isinstance(collider, Collider)
        return collider

    def _retype(self, slot: str | None, path: FieldPath, new: Any) -> list[Edit]:
        collider = self._collider(slot, path)
        if collider.type in SOLID_TYPES:
            self._document.solid_types[collider.id] = collider.type
        return [SetField(slot, path, new)]

    def _tick(self, slot: str | None, path: FieldPath, on: Any) -> list[Edit]:
        collider = self._collider(slot, path)
        if collider.type not in _TICKABLE or collider.is_trigger == on:
            return []
        solid = self._document.solid_types.get(collider.id, ColliderType.Static)
        return self._retype(slot, path, ColliderType.Trigger if on else solid)

    def _rename(self, slot: str | None, path: FieldPath, new: Any) -> list[Edit]:
        if not new:
            raise SceneError("must not be empty")
        return rename_collider(self._document.scene, self._collider(slot, path).id, new)

    def _fit(self) -> None:
        document = self._document
        with document.reporting("Fit to Mesh"), document.transaction("Fit to Mesh"):
            for slot, (_, index) in list(self.binding.targets()):
                document.apply("", *fit_edits(document, document.scene.slot(str(slot)), int(index)))


def _is_pure_sensor(scene: Scene, collider: Collider, owner: str | None, slot_id: str) -> bool:
    rules = Rulebook(scene.settings)
    if collider.type in SOLID_TYPES and not rules.is_pure_sensor([collider]):
        return False  # The usual case, which needs no walk through the owner's slots.
    slots = [scene.slot(owner or slot_id)]
    for slot in slots if owner else ():
        below = map(scene.slot, scene.children(slot.id))
        slots += (c for c in below if not (c.enabled(Body) or c.enabled(CharacterController)))
    return rules.is_pure_sensor(each for slot in slots for each in slot.colliders)
