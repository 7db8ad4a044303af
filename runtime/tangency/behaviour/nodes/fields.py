"""Any field of any component."""

from collections.abc import Mapping
from enum import Enum, StrEnum
from typing import Any, get_args

from msgspec import Struct

from tangency.behaviour.declaration import action, value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import FieldName, SlotId
from tangency.scene.components import Component
from tangency.scene.conform import field_named
from tangency.scene.edits import ABSENT, FieldPath, SetField, read_field
from tangency.scene.errors import SceneError
from tangency.scene.fields import kind_of

COMPONENTS: dict[str, type[Struct]] = {str(kind_of(each)): each for each in get_args(Component)}
ComponentKind = StrEnum("ComponentKind", {name: name for name in COMPONENTS})  # type: ignore[misc]


def check_field(component: str, field: str) -> None:
    """Raises SceneError unless the name, up to any dot, is a field of that kind of component."""
    if (component, field) != ("Collider", "is_trigger"):
        field_named(COMPONENTS[component], field.partition(".")[0], "")


def _probe_field(it: Instance, inputs: Mapping[str, Any]) -> tuple[str | None, str, Any]:
    slot, component, field, index = (inputs[key] for key in ("slot", "component", "field", "index"))
    return slot, f"{component}.{field}", get_field(it, slot, component, field, index)


@value("Slots", "value")
def get_field(
    it: Instance,
    slot: SlotId,
    component: ComponentKind,
    field: FieldName = "enabled",
    index: float = 0,
) -> Any:
    """A field of a component, named as in the scene file: `mass`, or `shape.radius`.

    `index` chooses among several components of one kind, from 0.
    """
    check_field(component, field)
    if "." not in field:
        return _as_value(getattr(it.slot(slot).component(component, int(index)), field))
    found = read_field(it.world.scene, slot, _path(it, slot, component, field, index))
    if found is ABSENT:
        raise SceneError(f'this {component} has no "{field}"')
    return _as_value(found)


@action("Slots", changes=_probe_field)
def set_field(
    it: Instance,
    slot: SlotId,
    component: ComponentKind,
    field: FieldName = "enabled",
    value: Any = True,
    index: float = 0,
) -> None:
    """Sets a field of a component, named as for Get Field. It acts on the next step."""
    check_field(component, field)
    if component == "Script" and field in ("path", "class_name"):
        raise SceneError("a graph cannot choose which script runs")
    if "." in field:
        it.world.apply(SetField(slot, _path(it, slot, component, field, index), value))
    else:
        setattr(it.slot(slot).component(component, int(index)), field, value)


def _path(it: Instance, slot: str | None, component: str, field: str, index: float) -> FieldPath:
    components = it.world.scene.slot(it.slot(slot).id).components
    indices = [i for i, each in enumerate(components) if kind_of(each) == component]
    if not 0 <= index < len(indices):
        raise SceneError(f'the slot "{slot}" has no {component} of index {index:g}')
    keys = field.split(".")
    if any(key.startswith("_") for key in keys):
        raise SceneError(f'this {component} has no "{field}"')
    return ("components", indices[int(index)], *(int(k) if k.isdecimal() else k for k in keys))


def _as_value(found: Any) -> Any:
    """What a wire can carry: a shape is its kind, and a dictionary is the list of its keys."""
    if isinstance(found, Enum):
        return found.value
    if isinstance(found, Struct):
        return kind_of(found) or type(found).__name__
    if isinstance(found, tuple | dict):
        return tuple(map(_as_value, found))
    if found is not None and not isinstance(found, str | int | float):
        raise SceneError("that is not a field")
    return found
