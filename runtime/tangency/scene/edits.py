"""The closed set of changes to a scene. Applying one returns the edit that undoes it."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET, Struct, inspect
from msgspec.structs import replace

from tangency.scene.conform import (
    bare,
    conform_field,
    conform_quickly,
    conform_to,
    field_named,
    inside,
)
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

FieldPath = tuple[str | int, ...]
ABSENT: Any = UNSET
"""As the value for a dictionary's key, it removes the key."""


class SetField(Struct, frozen=True, tag=True):
    """Sets what `path` leads to, in a slot, or in the settings when `slot` is None.

    `SetField("ball", ("components", 1, "shape", "radius"), 0.3)` resizes a collider. Setting
    `parent` reparents, and setting `components` adds, removes or reorders components.
    """

    slot: str | None
    path: FieldPath
    value: Any = ABSENT


class AddSlots(Struct, frozen=True, tag=True):
    """Adds slots at the end of scene order, or at the rising indices `places`."""

    slots: tuple[Slot, ...]
    places: tuple[int, ...] = ()


class RemoveSlots(Struct, frozen=True, tag=True):
    """Removes slots and all below them."""

    ids: tuple[str, ...]


Edit = SetField | AddSlots | RemoveSlots


def apply_edit(scene: Scene, edit: Edit) -> Edit:
    """Makes the change and returns its inverse, or raises SceneError and changes nothing."""
    match edit:
        case SetField():
            return _set_field(scene, edit)
        case AddSlots():
            slots = [conform_quickly(slot, Slot) for slot in edit.slots]
            scene.insert(slots, edit.places)
            return RemoveSlots(tuple(slot.id for slot in slots))
        case RemoveSlots():
            order = list(scene.slots)
            removed = {slot.id: slot for slot in scene.remove(edit.ids)}
            places = tuple(place for place, each in enumerate(order) if each in removed)
            return AddSlots(tuple(removed[order[place]] for place in places), places)


def apply_edits(scene: Scene, edits: Iterable[Edit]) -> list[Edit]:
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


def read_field(scene: Scene, slot: str | None, path: FieldPath) -> Any:
    """What `path` leads to now, or ABSENT for a key that its dictionary lacks."""
    value: Any = scene.settings if slot is None else scene.slot(slot)
    for key in path:
        if isinstance(value, dict):
            value = value.get(key, ABSENT)
        elif isinstance(value, tuple) and isinstance(key, int) and 0 <= key < len(value):
            value = value[key]
        else:
            value = getattr(value, str(key), ABSENT)
    return value


def _set_field(scene: Scene, edit: SetField) -> SetField:
    if not edit.path:
        raise SceneError("an edit must name a field")
    inverse = SetField(edit.slot, edit.path, read_field(scene, edit.slot, edit.path))
    if edit.slot is None:
        scene.set_settings(_with_value(scene, scene.settings, None, edit.path, edit.value, ""))
        return inverse
    if edit.path == ("id",):
        raise SceneError("a slot's id cannot change; its name can", place_of(edit.slot))
    try:
        slot = _with_value(scene, scene.slot(edit.slot), None, edit.path, edit.value, "")
    except SceneError as error:
        raise error.under(place_of(edit.slot)) from None
    scene.set_slot(slot)
    return inverse


def _with_value(
    scene: Scene, holder: Any, declared: Any, path: FieldPath, value: Any, place: str
) -> Any:
    """A copy of `holder`, whose type is `declared`, with `value` at the end of `path`."""
    key, rest = path[0], path[1:]
    if isinstance(holder, Struct):
        field = field_named(type(holder), key, place)
        place = inside(place, key)
        if rest:
            value = _with_value(scene, getattr(holder, field.name), field.type, rest, value, place)
        else:
            named = scene.profile_name(value) if field.role is Role.PROFILE else value
            value = conform_field(named, field, place)
        return replace(holder, **{field.name: value})
    item_type = _item_type(holder, declared, key, place)
    place = inside(place, key)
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
    raise SceneError("there is no such entry", inside(place, key))
