"""Edits to and from JSON, for recordings and scene tests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import astuple

from tangency.scene.components import Component
from tangency.scene.conform import conform, conform_quickly
from tangency.scene.edits import (
    ABSENT,
    AddComponent,
    AddSlots,
    Edit,
    FieldPath,
    MoveComponent,
    RemoveComponent,
    RemoveSlots,
    SetField,
)
from tangency.scene.errors import SceneError
from tangency.scene.fields import Record
from tangency.scene.layout import to_plain
from tangency.scene.slot import Slot


class _Set(Record, frozen=True):
    set: FieldPath
    slot: str | None = None
    to: Any = None


class _Add(Record, frozen=True):
    add: tuple[Any, ...]
    places: tuple[int, ...] = ()


class _Remove(Record, frozen=True):
    remove: tuple[str, ...]


class _AddComponent(Record, frozen=True):
    slot: str
    add_component: Component
    before: str | None = None


class _RemoveComponent(Record, frozen=True):
    slot: str
    remove_component: str


class _MoveComponent(Record, frozen=True):
    slot: str
    move_component: str
    before: str | None = None


_COMPONENT_EDITS: dict[str, tuple[type[Record], Callable[..., Edit]]] = {
    "add_component": (_AddComponent, AddComponent),
    "remove_component": (_RemoveComponent, RemoveComponent),
    "move_component": (_MoveComponent, MoveComponent),
}


def edit_to_plain(edit: Edit) -> dict[str, Any]:
    match edit:
        case AddSlots(slots, places):
            return {"add": to_plain(slots)} | ({"places": list(places)} if places else {})
        case RemoveSlots(ids):
            return {"remove": list(ids)}
        case AddComponent(slot, component, before):
            return dict(to_plain(_AddComponent(slot, component, before)))
        case RemoveComponent(slot, key):
            return dict(to_plain(_RemoveComponent(slot, key)))
        case MoveComponent(slot, key, before):
            return dict(to_plain(_MoveComponent(slot, key, before)))
    plain: dict[str, Any] = {} if edit.slot is None else {"slot": edit.slot}
    plain["set"] = list(edit.path)
    value = edit.value.tolist() if isinstance(edit.value, np.ndarray | np.generic) else edit.value
    if value is not ABSENT:
        plain["to"] = value if isinstance(value, float) else to_plain(value)
    return plain


def edits_from_plain(plain: Any, place: str) -> tuple[Edit, ...]:
    if not isinstance(plain, list):
        raise SceneError("expected a list of edits", place)
    return tuple(_edit(each, f"{place}[{index}]") for index, each in enumerate(plain))


def _edit(plain: Any, place: str) -> Edit:
    keys = plain if isinstance(plain, dict) else {}
    if "add" in keys:
        added = conform(plain, _Add, place)
        if added.places and len(added.places) != len(added.add):
            raise SceneError("expected one for each slot", f"{place}.places")
        slots = (conform_quickly(each, Slot, f"{place}.add") for each in added.add)
        return AddSlots(tuple(slots), added.places)
    if "remove" in keys:
        return RemoveSlots(conform(plain, _Remove, place).remove)
    for verb, (written, make) in _COMPONENT_EDITS.items():
        if verb in keys:
            return make(*astuple(conform(plain, written, place)))
    if "set" not in keys:
        verbs = ", ".join(f'"{each}"' for each in ("set", "add", "remove", *_COMPONENT_EDITS))
        raise SceneError(f"an edit is an object with one of {verbs}", place)
    change = conform(plain, _Set, place)
    if not change.set:
        raise SceneError("must name a field", f"{place}.set")
    return SetField(change.slot, change.set, keys.get("to", ABSENT))
