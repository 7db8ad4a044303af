"""The rules of a well-formed scene that a field's declaration cannot state."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping

from tangency.geometry.mesh import spans_a_volume
from tangency.scene.components import REPEATABLE, Body, Collider, Component, Cutout, Joint, Visual
from tangency.scene.conform import conform_quickly, expected
from tangency.scene.errors import SceneError, suggestion
from tangency.scene.fields import NO_ROTATION, ONE, Quat, Vec3, kind_of
from tangency.scene.graphs import Graph
from tangency.scene.settings import BUILT_IN_PROFILES, CollisionTable, Settings
from tangency.scene.shapes import ConvexHull, InlineMesh, Mesh
from tangency.scene.slot import Slot

SMALLEST_SCALE = 1e-6
"""Below this, a slot's matrix is too near singular to invert."""


def place_of(slot_id: str) -> str:
    return f'slot "{slot_id}"'


def conform_slots(slots: Iterable[object]) -> list[Slot]:
    """Slots from records with loose values, or from JSON. An error names the slot at fault."""
    if isinstance(slots, str | Mapping) or not isinstance(slots, Iterable):
        raise expected("a list of slots", slots, "slots")
    return [_conform_slot(slot, index) for index, slot in enumerate(slots)]


def _conform_slot(slot: object, index: int) -> Slot:
    try:
        return conform_quickly(slot, Slot, f"slots[{index}]")
    except SceneError as error:
        slot_id = slot.get("id") if isinstance(slot, dict) else getattr(slot, "id", None)
        raise (error.under(place_of(slot_id)) if isinstance(slot_id, str) else error) from None


def validate_slot(slot: Slot) -> None:
    try:
        if slot.scale is not ONE:
            _validate_scale(slot.scale, "scale", "slot")
        if slot.rotation is not NO_ROTATION:
            _validate_rotation(slot.rotation, "rotation")
        for index, component in enumerate(slot.components):
            _validate_component(component, index)
        for index, override in enumerate(slot.overrides):
            _validate_json(override.value, f"overrides[{index}].value")
        if len(slot.components) > 1:
            single = (each for each in slot.components if not isinstance(each, REPEATABLE))
            if kind := _repeated(str(kind_of(each)) for each in single):
                raise SceneError(f"a slot can hold only one {kind}", "components")
            if key := _repeated(each.key for each in slot.components if each.key):
                raise SceneError(f'two components have the key "{key}"', "components")
    except SceneError as error:
        raise error.under(place_of(slot.id)) from None


def validate_settings(settings: Settings) -> None:
    for name in settings.profiles.keys() & BUILT_IN_PROFILES.keys():
        raise SceneError("the built-in profiles are read-only", f"profiles.{name}")
    active = settings.physics.collision_table
    if active is not None and active not in settings.collision_tables:
        hint = suggestion(active, settings.collision_tables)
        raise SceneError(f'there is no table "{active}"{hint}', "physics.collision_table")
    for name, table in settings.collision_tables.items():
        _validate_table(table, f"collision_tables.{name}")
    for name, graph in settings.graphs.items():
        _validate_graph(graph, f"graphs.{name}")


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _validate_json(value: object, place: str) -> None:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise expected("JSON with finite numbers", value, place) from None


def _validate_scale(scale: Vec3, place: str, what: str) -> None:
    if min(map(abs, scale)) < SMALLEST_SCALE:
        raise SceneError(f"a scale of zero would flatten the {what}", place)


def _validate_rotation(rotation: Quat, place: str) -> None:
    if max(map(abs, rotation)) < 1e-9:
        raise SceneError("a quaternion of zeros is no rotation; [0, 0, 0, 1] is none", place)


def _validate_component(component: Component, index: int) -> None:
    if isinstance(component, Collider | Cutout):
        shape = component.shape
        if isinstance(shape, ConvexHull | Mesh) and isinstance(shape.mesh, InlineMesh):
            place = f"components[{index}].shape.mesh"
            _validate_mesh(shape.mesh, place, is_hull=isinstance(shape, ConvexHull))
    elif isinstance(component, Visual):
        if isinstance(component.mesh, InlineMesh):
            _validate_mesh(component.mesh, f"components[{index}].mesh", is_hull=False)
        if component.is_transformed:
            _validate_rotation(component.rotation, f"components[{index}].rotation")
            _validate_scale(component.scale, f"components[{index}].scale", "model")
    elif isinstance(component, Joint) and max(map(abs, component.axis)) < 1e-9:
        raise SceneError("an axis of zeros has no direction", f"components[{index}].axis")
    elif isinstance(component, Body):
        _validate_rotation(component.inertia_rotation, f"components[{index}].inertia_rotation")


def _validate_mesh(mesh: InlineMesh, place: str, *, is_hull: bool) -> None:
    for index, triangle in enumerate(mesh.triangles):
        if max(triangle) >= len(mesh.vertices):
            cause = f"vertex {max(triangle)} is out of range: there are {len(mesh.vertices)}"
            raise SceneError(cause, f"{place}.triangles[{index}]")
    if is_hull and not spans_a_volume(mesh.vertices):
        raise SceneError("the hull is empty or flat: it needs 4 vertices not in one plane", place)
    if not is_hull and not mesh.triangles:
        raise SceneError("the mesh has no triangles", place)


def _validate_table(table: CollisionTable, place: str) -> None:
    seen: set[frozenset[str]] = set()
    for index, each in enumerate(table.filters):
        groups = frozenset((each.group_a, each.group_b))
        if groups in seen:
            cause = f'a second filter for the groups "{each.group_a}" and "{each.group_b}"'
            raise SceneError(cause, f"{place}.filters[{index}]")
        seen.add(groups)


def _validate_graph(graph: Graph, place: str) -> None:
    if node_id := _repeated(node.id for node in graph.nodes):
        raise SceneError(f'two nodes have the id "{node_id}"', f"{place}.nodes")
    ids = {node.id for node in graph.nodes}
    for index, wire in enumerate(graph.wires):
        for end in wire:
            node_id = end.rpartition(".")[0]
            if node_id not in ids:
                cause = f'"{end}" is not "node.port" of a node in this graph'
                raise SceneError(cause + suggestion(node_id, ids), f"{place}.wires[{index}]")
