"""A field's declared type and role choose its editor."""

from msgspec import inspect

from tangency.scene.conform import bare
from tangency.scene.fields import Role
from tangency_editor.fields import (
    basic_editors,
    container_editors,
    number_editors,
    reference_editors,
)
from tangency_editor.fields.binding import Binding
from tangency_editor.fields.field_editor import EditorFactory, FieldEditor
from tangency_editor.fields.shape_editor import ShapeEditor

_BY_ROLE: dict[Role | None, EditorFactory] = {
    Role.SLOT: reference_editors.SlotEditor,
    Role.PROFILE: reference_editors.NameEditor,
    Role.GROUP: reference_editors.NameEditor,
    Role.TABLE: reference_editors.NameEditor,
    Role.GRAPH: reference_editors.NameEditor,
    Role.MESH: reference_editors.FileEditor,
    Role.SCRIPT: reference_editors.FileEditor,
    Role.PREFAB: reference_editors.FileEditor,
    Role.ROTATION: number_editors.RotationEditor,
}
_BY_TYPE: dict[type[inspect.Type], EditorFactory] = {
    inspect.BoolType: basic_editors.BoolEditor,
    inspect.IntType: number_editors.NumbersEditor,
    inspect.FloatType: number_editors.NumbersEditor,
    inspect.TupleType: number_editors.NumbersEditor,
    inspect.StrType: basic_editors.TextEditor,
    inspect.EnumType: basic_editors.ChoiceEditor,
}


def editor_for(binding: Binding) -> FieldEditor:
    if make := _BY_ROLE.get(binding.field.role):
        return make(binding)
    match binding.type:
        case inspect.UnionType() as union:
            return _union_editor(binding, union)
        case inspect.TupleType(item_types=(inspect.BoolType(), *_)):
            return basic_editors.AxesEditor(binding)
        case inspect.VarTupleType() if binding.field.role is Role.COLOR:
            return basic_editors.ColorEditor(binding)
        case inspect.VarTupleType(item_type=inspect.StrType()):
            return basic_editors.TagsEditor(binding)
        case inspect.VarTupleType():
            return container_editors.ListEditor(binding, editor_for)
        case inspect.DictType():
            return container_editors.DictionaryEditor(binding, editor_for)
        case inspect.StructType():
            return container_editors.RecordEditor(binding, editor_for)
    return _BY_TYPE[type(binding.type)](binding)


def _union_editor(binding: Binding, union: inspect.UnionType) -> FieldEditor:
    options = [bare(each) for each in union.types if not isinstance(each, inspect.NoneType)]
    if all(isinstance(each, inspect.StructType) for each in options):
        return ShapeEditor(binding, editor_for)
    if len(options) > 1:
        return basic_editors.ValueEditor(binding)
    if isinstance(options[0], inspect.StrType):
        return basic_editors.TextEditor(binding)
    return container_editors.OptionalEditor(binding, editor_for(binding.narrowed(options[0])))
