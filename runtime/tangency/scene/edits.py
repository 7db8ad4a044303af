"""The closed set of changes to a scene. Applying one returns the edit that undoes it."""

from collections.abc import Iterable, Iterator, ValuesView
from enum import Enum
from numbers import Integral
from operator import is_not
from typing import Any

from msgspec import UNSET, Struct, inspect
from msgspec.structs import force_setattr, replace

from tangency.scene.component_keys import key_of, keyed_components, with_components
from tangency.scene.components import BaseComponent, Collider, Component
from tangency.scene.conform import (
    bare,
    conform_field,
    conform_quickly,
    conform_to,
    expected,
    field_named,
    place_within,
)
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role, fields_of, kind_of
from tangency.scene.names import unique_name
from tangency.scene.slot import Slot
from tangency.scene.tree import SceneTree
from tangency.scene.validation import conform_slots, place_of

FieldPath = tuple[str | int, ...]
ABSENT: Any = UNSET
"""As the value for a dictionary's key, it removes the key."""


def _freeze(edit: Struct, *fields: str) -> None:
    """Makes tuples of lists and generators, since an edit is kept and read more than once."""
    for name in fields:
        given = getattr(edit, name)
        if type(given) is not tuple and isinstance(given, list | Iterator | ValuesView):
            force_setattr(edit, name, tuple(given))


class SetField(Struct, frozen=True, tag=True):
    """Sets what `path` leads to, in a slot, or in the settings when `slot` is None.

    `SetField("ball", ("components", "Collider", "shape", "radius"), 0.3)` resizes a collider. A
    component is given by its key or by its index. Setting `parent` reparents.
    """

    slot: str | None
    path: FieldPath
    value: Any = ABSENT

    def __post_init__(self) -> None:
        _freeze(self, "path")


class AddSlots(Struct, frozen=True, tag=True):
    """Adds slots at the end of scene order, or at the rising indices `places`."""

    slots: tuple[Slot, ...]
    places: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        _freeze(self, "slots", "places")


class RemoveSlots(Struct, frozen=True, tag=True):
    """Removes slots and all below them."""

    ids: tuple[str, ...]

    def __post_init__(self) -> None:
        _freeze(self, "ids")


class _ComponentEdit(Struct, frozen=True, tag=True):
    slot: str

    @property
    def path(self) -> FieldPath:
        """The field that it changes, as a SetField would name it."""
        return ("components",)


class AddComponent(_ComponentEdit, frozen=True):
    """Adds a component ahead of the one whose key is `before`, or else last."""

    component: Component
    before: str | None = None


class RemoveComponent(_ComponentEdit, frozen=True):
    """Removes the component that has this key."""

    key: str


class MoveComponent(_ComponentEdit, frozen=True):
    """Puts a component ahead of the one whose key is `before`, or else last."""

    key: str
    before: str | None = None


ComponentEdit = AddComponent | RemoveComponent | MoveComponent
FieldEdit = SetField | ComponentEdit
"""An edit within one slot or the settings. Each has a `slot` and a `path`."""
Edit = FieldEdit | AddSlots | RemoveSlots


def apply_edit(scene: SceneTree, edit: Edit) -> Edit:
    """Makes the change and returns its inverse, or raises SceneError and changes nothing."""
    match edit:
        case SetField():
            return _set_field(scene, edit)
        case AddSlots():
            slots = new_slots(scene, edit)
            scene.insert(slots, conform_quickly(edit.places, tuple[int, ...], "places"))
            return RemoveSlots(tuple(slot.id for slot in slots))
        case RemoveSlots():
            order = list(scene.slots)
            removed = {slot.id: slot for slot in scene.remove(edit.ids)}
            places = tuple(index for index, each in enumerate(order) if each in removed)
            return AddSlots(tuple(removed[order[index]] for index in places), places)
        case AddComponent() | RemoveComponent() | MoveComponent():
            old = scene.slot(edit.slot)
            try:
                slot, inverse = edit_components(scene, old, edit)
            except SceneError as error:
                raise error.under(place_of(edit.slot)) from None
            scene.set_slot(slot)
            return inverse
    raise SceneError(f"expected an edit, such as SetField, but found {str(edit)[:60]}")


def new_slots(scene: SceneTree, edit: AddSlots) -> list[Slot]:
    """The edit's slots, with their loose values made into the declared types."""
    return conform_slots(_with_profile_names(scene, edit.slots))


def with_field(scene: SceneTree, slot: Slot, path: FieldPath, value: Any) -> Slot:
    """A copy of the slot with `value` at the end of `path`. Raises SceneError."""
    try:
        if path[0] == "components" and len(path) > 1:
            path = ("components", key_of(slot, path[1]), *path[2:])
            return _with_component_value(scene, slot, path, value)
        changed: Slot = _with_value(scene, slot, None, path, value, "")
        return changed
    except SceneError as error:
        raise error.under(place_of(slot.id)) from None


def by_key(edit: Edit, inverse: Edit) -> Edit:
    """An applied edit with its component named by key, so that it survives a reordering."""
    match edit, inverse:
        case SetField(), SetField(path=path) if path != edit.path:
            return SetField(edit.slot, path, edit.value)
        case AddComponent(component=BaseComponent() as component), RemoveComponent(key=key):
            return replace(edit, component=replace(component, key=key))
    return edit


def apply_edits(scene: SceneTree, edits: Iterable[Edit]) -> list[Edit]:
    """Makes all of the changes or none, and returns the edits that undo them, in undo order."""
    inverses: list[Edit] = []
    try:
        for edit in edits:
            inverses.append(apply_edit(scene, edit))
    except SceneError:
        for inverse in reversed(inverses):
            apply_edit(scene, inverse)
        raise
    return inverses[::-1]


def read_field(scene: SceneTree, slot: str | None, path: FieldPath) -> Any:
    """What `path` leads to now, or ABSENT for a key that its dictionary lacks."""
    value: Any = scene.settings if slot is None else scene.slot(slot)
    if slot is not None and path[:1] == ("components",) and path[1:] and isinstance(path[1], str):
        value, path = keyed_components(value), path[1:]
    for key in path:
        if isinstance(value, dict):
            value = value.get(key, ABSENT)
        elif isinstance(value, tuple) and isinstance(key, int) and 0 <= key < len(value):
            value = value[key]
        else:
            value = getattr(value, str(key), ABSENT)
    return value


def _set_field(scene: SceneTree, edit: SetField) -> SetField:
    path = edit.path
    if not path:
        raise SceneError("an edit must name a field")
    if not isinstance(path, tuple) or not all(isinstance(key, str | Integral) for key in path):
        raise expected('field names and indices, such as ("position", 1)', path, "path")
    before, value = read_field(scene, edit.slot, path), edit.value
    if path[0] == "components" and len(path) <= 2:
        value = _with_profile_names(scene, value)
    if edit.slot is None:
        scene.set_settings(_with_value(scene, scene.settings, None, path, value, ""))
        return SetField(None, path, before)
    if path == ("id",):
        raise SceneError("a slot's id cannot change; its name can", place_of(edit.slot))
    slot = scene.slot(edit.slot)
    scene.set_slot(with_field(scene, slot, path, value))
    if path[0] == "components" and len(path) > 1:
        path = ("components", key_of(slot, path[1]), *path[2:])
    return SetField(edit.slot, path, before)


def _with_profile_names(scene: SceneTree, value: Any) -> Any:
    """Slots or components, with each registered enum member replaced by its profile's name."""
    match value:
        case Collider(profile=Enum() as member):
            return replace(value, profile=scene.profile_name(member))
        case Slot():
            components = _with_profile_names(scene, value.components)
            if components is not value.components:
                return replace(value, components=components)
        case tuple() | list():
            items = [_with_profile_names(scene, each) for each in value]
            if any(map(is_not, items, value)):
                return items
    return value


def _with_component_value(scene: SceneTree, slot: Slot, path: FieldPath, value: Any) -> Slot:
    if path[2:] == ("key",):
        raise SceneError("a component's key cannot change")
    keyed, key = keyed_components(slot), str(path[1])
    index = list(keyed).index(key)
    changed = _with_value(scene, slot, None, ("components", index, *path[2:]), value, "")
    return with_components(slot, keyed | {key: changed.components[index]})


def edit_components(scene: SceneTree, slot: Slot, edit: ComponentEdit) -> tuple[Slot, Edit]:
    """The slot after the edit, and the inverse."""
    keyed = keyed_components(slot)
    inverse: Edit
    if isinstance(edit, AddComponent):
        added = _with_profile_names(scene, [edit.component])
        (component,) = conform_to(added, fields_of(Slot)["components"].type, "added")
        key = component.key or unique_name(str(kind_of(component)), keyed)
        if key in keyed:
            raise SceneError(f'two components have the key "{key}"', "components")
        inverse = RemoveComponent(slot.id, key)
    else:
        key, keys = key_of(slot, edit.key), [*keyed, None]
        component, following = keyed.pop(key), keys[keys.index(key) + 1]
        if isinstance(edit, RemoveComponent):
            inverse = AddComponent(slot.id, replace(component, key=key), following)
            return with_components(slot, keyed), inverse
        inverse = MoveComponent(slot.id, key, following)
    entries = list(keyed.items())
    before = None if edit.before is None else key_of(slot, edit.before)
    if before == key:
        raise SceneError("a component cannot go ahead of itself")
    entries.insert([*keyed, None].index(before), (key, component))
    return with_components(slot, dict(entries)), inverse


def _with_value(
    scene: SceneTree, holder: Any, declared: Any, path: FieldPath, value: Any, place: str
) -> Any:
    """A copy of `holder`, whose type is `declared`, with `value` at the end of `path`."""
    key, rest = path[0], path[1:]
    if isinstance(holder, Struct):
        field = field_named(type(holder), key, place)
        place = place_within(place, key)
        if rest:
            value = _with_value(scene, getattr(holder, field.name), field.type, rest, value, place)
        else:
            named = scene.profile_name(value) if field.role is Role.PROFILE else value
            value = conform_field(named, field, place)
        return replace(holder, **{field.name: value})
    item_type = _item_type(holder, declared, key, place)
    place = place_within(place, key)
    if isinstance(holder, dict) and value is ABSENT and not rest:
        return {name: item for name, item in holder.items() if name != key}
    if not rest:
        value = conform_to(value, item_type, place)
    elif isinstance(holder, dict) and key not in holder:
        raise SceneError("there is no such entry", place)
    else:
        value = _with_value(scene, holder[key], item_type, rest, value, place)
    if isinstance(holder, dict):
        return holder | {key: value}
    return (*holder[:key], value, *holder[int(key) + 1 :])


def _item_type(holder: Any, declared: inspect.Type, key: str | int, place: str) -> inspect.Type:
    declared = bare(declared)
    options = declared.types if isinstance(declared, inspect.UnionType) else (declared,)
    has_item = isinstance(holder, tuple) and key in range(len(holder))
    for option in map(bare, options):
        if isinstance(option, inspect.DictType):
            conform_to(key, option.key_type, f"{place} (a name)")
            return option.value_type
        if has_item and isinstance(option, inspect.VarTupleType):
            return option.item_type
        if has_item and isinstance(option, inspect.TupleType):
            return option.item_types[int(key)]
    raise SceneError("there is no such entry", place_within(place, key))
