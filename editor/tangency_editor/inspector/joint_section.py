"""A joint's section: the fields that its type uses, in that type's units."""

from dataclasses import replace
from typing import Any

from msgspec import inspect

from tangency.geometry.transforms import as_vector, floats
from tangency.scene.choices import JointType
from tangency.scene.components import BaseComponent, Joint
from tangency.scene.edits import Edit, FieldPath, SetField, read_field
from tangency.scene.fields import LARGEST, fields_of
from tangency.scene.joint_fields import TURNING, USED_FIELDS, rope_span
from tangency_editor.document.document import Document
from tangency_editor.fields.basic_editors import ChoiceEditor
from tangency_editor.fields.binding import Binding
from tangency_editor.fields.container_editors import Form, OptionalEditor
from tangency_editor.fields.factory import editor_for
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.fields.number_editors import NumbersEditor
from tangency_editor.inspector.sections import ComponentSection

_UNITS = {
    "limits": ("°", "m"),
    "motor_speed": ("°/s", "m/s"),
    "motor_force": ("N m", "N"),
    "stiffness": ("N m/rad", "N/m"),
    "damping": ("N m s/rad", "N s/m"),
    "target": ("°", "m"),
}
"""For a joint that turns, and for one that does not."""
_FIRST_LIMITS = {
    JointType.Hinge: (-90.0, 90.0),
    JointType.Slider: (-1.0, 1.0),
    JointType.Ball: (0.0, 45.0),
}
_FIRST_BREAK_FORCE = 1000.0
_HIGH_ALONE = {JointType.Ball: ("Cone", 180.0), JointType.Rope: ("Length", LARGEST)}
"""The types that have one limit, with its name and its largest value."""


class JointSection(ComponentSection):
    def __init__(self, document: Document, nth: int) -> None:
        super().__init__(document, Joint, nth)

    def make_rows(self) -> list[FieldRow]:
        common = (each for name, each in self.fields.items() if name in fields_of(BaseComponent))
        rows = [FieldRow(editor_for(self.binding.child(each))) for each in common]
        return [FieldRow(_TypeEditor(self.binding)), *rows]


class _TypeEditor(ChoiceEditor):
    """The type, over a row for each field that all of the selected joints use alike."""

    def __init__(self, joints: Binding) -> None:
        super().__init__(replace(joints.child(fields_of(Joint)["type"]), writer=self._retype))
        self._joints = joints
        self._types: set[JointType] = set()
        self.below = self.form = Form()

    def refresh(self) -> None:
        super().refresh()
        if (types := set(self.binding.values())) != self._types:
            self._types, first = types, min(types)
            shared = (x for x in USED_FIELDS[first] if all(_carries(x, first, to) for to in types))
            self.form.fill(self._row(name, first) for name in shared)
        self.form.refresh()

    def _row(self, name: str, kind: JointType) -> FieldRow:
        field = fields_of(Joint)[name]
        if name in _UNITS:
            field = replace(field, unit=_UNITS[name][kind not in TURNING])
        binding = self._joints.child(field)
        if name not in ("limits", "break_force"):
            return FieldRow(editor_for(binding))
        assert isinstance(binding.type, inspect.UnionType)
        inner = binding.narrowed(binding.type.types[0])
        if name == "break_force":
            return FieldRow(OptionalEditor(binding, editor_for(inner), lambda: _FIRST_BREAK_FORCE))
        if kind not in _HIGH_ALONE:
            numbers = NumbersEditor(inner, ("min", "max"))
            return FieldRow(OptionalEditor(binding, numbers, lambda: _FIRST_LIMITS[kind]))
        label, most = _HIGH_ALONE[kind]
        high = NumbersEditor(binding.item(1, inspect.FloatType(ge=0, le=most)))
        return FieldRow(OptionalEditor(binding, high, lambda: self._first_high(kind)), label)

    def _first_high(self, kind: JointType) -> tuple[float, float]:
        if kind is not JointType.Rope:
            return _FIRST_LIMITS[kind]
        matrix = self.binding.document.world_matrix(next(self._joints.targets())[0])
        return 0.0, round(rope_span(self._joints.values()[0], matrix), 6)

    def _retype(self, slot: str | None, path: FieldPath, kind: Any) -> list[Edit]:
        """Resets what would change its meaning, or 90° would become 90 m."""
        joint, fields = read_field(self.binding.document.scene, slot, path[:-1]), fields_of(Joint)
        if kind is joint.type:
            return []
        new = {
            name: fields[name].default for name in _UNITS if not _carries(name, joint.type, kind)
        }
        if kind is JointType.Rope and joint.rope_end is None:
            new["rope_end"] = as_vector(floats(joint.anchor) + floats((0, 1, 0)))
        changes = (new | {"type": kind}).items()
        return [SetField(slot, (*path[:-1], x), to) for x, to in changes if to != getattr(joint, x)]


def _carries(name: str, old: JointType, new: JointType) -> bool:
    """Whether a field means the same for both types."""
    if name not in USED_FIELDS[new] or name == "limits":
        return old is new
    return name not in _UNITS or (old in TURNING) == (new in TURNING)
