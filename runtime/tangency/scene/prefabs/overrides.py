"""The overrides that turn a prefab's slot into an instance's, found and applied."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tangency.scene.component_keys import keyed_components, with_components
from tangency.scene.components import Behaviour, Collider, Component
from tangency.scene.conform import conform
from tangency.scene.edits import ABSENT, AddComponent, edit_components, with_field
from tangency.scene.errors import SceneError
from tangency.scene.fields import fields_of, same_value
from tangency.scene.layout import to_plain
from tangency.scene.override import Override, OverrideAction
from tangency.scene.prefabs.prefab import Prefab, inner_id, member_id
from tangency.scene.shapes import InlineMesh
from tangency.scene.slot import Slot
from tangency.scene.tree import SceneTree
from tangency.scene.validation import validate_slot

_SLOT_FIELDS = ("name", "parent", "position", "rotation", "scale", "active", "tags")
_NO_SCENE = SceneTree()
"""Edits ask a scene only for the names of enum profiles, which an override never holds."""


def overrides_between(instance: str, base: Slot, slot: Slot) -> list[Override]:
    """`base` is the member as its prefab makes it, and `slot` is how it is now."""
    if slot == base and not any(type(x) is Behaviour and x.variables for x in slot.components):
        return []
    whole = Override(str(inner_id(instance, base.id)))
    found = [
        each
        for name in _SLOT_FIELDS
        for each in _changes(replace(whole, path=(name,)), getattr(base, name), getattr(slot, name))
    ]
    old, new = keyed_components(base), keyed_components(slot)
    kept = [key for key, each in old.items() if type(new.get(key)) is type(each)]
    for key, each in old.items():
        collider = inner_id(instance, each.id) if isinstance(each, Collider) else None
        at = replace(whole, path=("components", key), collider=collider or "")
        found += _changes(at, each, new[key] if key in kept else ABSENT)
    added = [key for key in new if key not in kept]
    for key in added:
        value = to_plain(replace(new[key], key=""))
        found.append(Override(whole.slot, ("components", key), OverrideAction.Add, value))
    if [*kept, *added] != list(new):
        found.append(Override(whole.slot, ("components",), OverrideAction.Order, list(new)))
    return found


def overridden(instance: str, slot: Slot, override: Override) -> Slot:
    """The member with an override applied. Raises SceneError if it does not fit."""
    path, action = _path_in(instance, slot, override), override.action
    if not path or path[0] not in (*_SLOT_FIELDS, "components"):
        raise SceneError("an override must name a field of the slot")
    keyed = keyed_components(slot)
    if action is OverrideAction.Order:
        keys = conform(override.value, tuple[str, ...], "value")
        slot = with_components(slot, {key: keyed[key] for key in keys if key in keyed} | keyed)
    elif action is OverrideAction.Add:
        component: Component = conform(override.value, Component, "value")  # type: ignore[arg-type]
        key = "" if path[-1] in keyed else path[-1]
        slot, _ = edit_components(
            _NO_SCENE, slot, AddComponent(slot.id, replace(component, key=key))
        )
    elif action is OverrideAction.Remove and path[:-1] == ("components",) and path[1] in keyed:
        slot = with_components(slot, {k: v for k, v in keyed.items() if k != path[1]})
    else:
        value = ABSENT if action is OverrideAction.Remove else override.value
        slot = with_field(_NO_SCENE, slot, path, value)
    validate_slot(slot)
    return slot


def described(override: Override) -> str:
    """As 'set Visual.color of "coin"'."""
    path = (
        override.path[1:]
        if override.path[1:] and override.path[0] == "components"
        else override.path
    )
    part = f"{'.'.join(path)} of " if path else ""
    return f'{override.action.lower()} {part}"{override.slot}"'


def why_unfit(instance: str, prefab: Prefab, override: Override) -> str:
    if override.slot not in prefab.slots:
        return f'the prefab has no slot "{override.slot}"'
    try:
        overridden(instance, prefab.member(instance, override.slot), override)
    except SceneError as error:
        return error.cause.removesuffix("?")
    return "it goes against the rest of the instance"


def _path_in(instance: str, slot: Slot, override: Override) -> tuple[str, ...]:
    """The override's path, with the key that its collider has now."""
    if override.collider:
        wanted = member_id(instance, override.collider)
        for key, each in keyed_components(slot).items():
            if isinstance(each, Collider) and each.id == wanted:
                return "components", key, *override.path[2:]
    return override.path


def _changes(
    at: Override, old: Any, new: Any, *, in_dictionary: bool = False
) -> Iterator[Override]:
    """Goes down to single fields, so that the others still follow the prefab."""
    if new is ABSENT:
        yield replace(at, action=OverrideAction.Remove)
    elif type(old) is type(new) and isinstance(new, Struct) and not isinstance(new, InlineMesh):
        for name in fields_of(type(new)):
            if name != "key":
                field = replace(at, path=(*at.path, name))
                yield from _changes(field, getattr(old, name), getattr(new, name))
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old | new):
            entry = replace(at, path=(*at.path, key))
            yield from _changes(
                entry, old.get(key, ABSENT), new.get(key, ABSENT), in_dictionary=True
            )
    elif not (same_value(old, new) if in_dictionary else old == new):
        # A variable of 1.0 is not one of 1.
        yield replace(at, value=new if in_dictionary and isinstance(new, float) else to_plain(new))
