"""A field's declared type and role choose its editor."""

from msgspec import inspect

from tangency.scene.conform import bare
from tangency.scene.fields import Role
from tangency_editor.inspector import containers, numbers, references, simple
from tangency_editor.inspector.binding import Binding
from tangency_editor.inspector.editor import EditorMaker, FieldEditor
from tangency_editor.inspector.shapes import ShapeEditor

_BY_ROLE: dict[Role | None, EditorMaker] = {
    Role.SLOT: references.SlotEditor,
    Role.PROFILE: references.NameEditor,
    Role.GROUP: references.NameEditor,
    Role.TABLE: references.NameEditor,
    Role.GRAPH: references.NameEditor,
    Role.MESH: references.FileEditor,
    Role.SCRIPT: references.FileEditor,
    Role.ROTATION: numbers.RotationEditor,
}
_BY_TYPE: dict[type[inspect.Type], EditorMaker] = {
    inspect.BoolType: simple.SwitchEditor,
    inspect.IntType: numbers.NumbersEditor,
    inspect.FloatType: numbers.NumbersEditor,
    inspect.TupleType: numbers.NumbersEditor,
    inspect.StrType: simple.TextEditor,
    inspect.EnumType: simple.ChoiceEditor,
}


def editor_for(binding: Binding) -> FieldEditor:
    if make := _BY_ROLE.get(binding.field.role):
        return make(binding)
    match binding.type:
        case inspect.UnionType() as union:
            return _union_editor(binding, union)
        case inspect.TupleType(item_types=(inspect.BoolType(), *_)):
            return simple.AxesEditor(binding)
        case inspect.VarTupleType() if binding.field.role is Role.COLOR:
            return simple.ColorEditor(binding)
        case inspect.VarTupleType(item_type=inspect.StrType()):
            return simple.TagsEditor(binding)
        case inspect.VarTupleType():
            return containers.ListEditor(binding, editor_for)
        case inspect.DictType():
            return containers.DictionaryEditor(binding, editor_for)
        case inspect.StructType():
            return containers.RecordEditor(binding, editor_for)
    return _BY_TYPE[type(binding.type)](binding)


def _union_editor(binding: Binding, union: inspect.UnionType) -> FieldEditor:
    options = [bare(each) for each in union.types if not isinstance(each, inspect.NoneType)]
    if all(isinstance(each, inspect.StructType) for each in options):
        return ShapeEditor(binding, editor_for)
    if len(options) > 1:
        return simple.ValueEditor(binding)
    if isinstance(options[0], inspect.StrType):
        return simple.TextEditor(binding)
    return containers.OptionalEditor(binding, editor_for(binding.narrowed(options[0])))
