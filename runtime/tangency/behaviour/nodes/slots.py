"""Finding, making and changing slots."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tangency.behaviour.declaration import Probe, action, value
from tangency.behaviour.instance import Instance, required_slot
from tangency.behaviour.kinds import ColliderId, Color, Items, SlotId, TemplateId
from tangency.geometry.transforms import Vector
from tangency.scene.errors import SceneError
from tangency.scene.fields import ONE
from tangency.scene.references import is_prefab_path

MAX_SPAWNS = 2_000
"""In one step, by all graphs together."""


class FindOutputs(NamedTuple):
    slot: SlotId
    found: bool
    slots: Items


class SlotInfoOutputs(NamedTuple):
    exists: bool
    name: str
    active: bool
    parent: SlotId
    children: Items


def slot_property(name: str) -> Probe:
    """The probe of a node that changes this property of its `slot`."""

    def probe(it: Instance, inputs: Mapping[str, Any]) -> tuple[str | None, str, Any]:
        slot = it.slot(inputs["slot"], missing_ok=name == "exists")
        return slot.id, name, getattr(slot, name)

    return probe


@value("Slots", "slot")
def slot_reference(slot: SlotId) -> SlotId:
    """A slot of the scene, or with none chosen this behaviour's own."""
    return slot


@value("Slots")
def find(it: Instance, name: str, tag: str) -> FindOutputs:
    """The active slots with a name, a tag or both. `slot` is the first of them."""
    slots = tuple(it.world.find(name=name or None, tag=tag or None))
    return FindOutputs(slots[0] if slots else None, bool(slots), slots)


@value("Slots")
def slot_info(it: Instance, slot: SlotId) -> SlotInfoOutputs:
    """Whether a slot exists and is active, its name, and its place in the tree."""
    scene = it.world.scene
    if slot is None or slot not in scene.slots:
        return SlotInfoOutputs(False, "", False, None, ())
    found, children = scene.slots[slot], tuple(scene.children(slot))
    return SlotInfoOutputs(True, found.label, scene.is_active(slot), found.parent, children)


@value("Slots")
def has_tag(it: Instance, slot: SlotId, tag: str) -> bool:
    """Whether a slot has a tag. It also answers for one that was destroyed in this step."""
    try:
        return tag in it.slot(slot, missing_ok=True).tags
    except SceneError:
        return False


@value("Slots", "slot")
def slot_of_collider(it: Instance, collider: ColliderId) -> SlotId:
    """The slot that holds a collider. An event's `other_slot` is the owner, which may be above."""
    return it.world.scene.collider_slots.get(collider or "")


@action("Slots", "slot")
def spawn(it: Instance, template: TemplateId, position: Vector, at_template: bool) -> SlotId:
    """Makes an active copy of a prefab, or of a slot and all below it, which is usually inactive.

    The copy is at `position`, or that far from the slot if `at_template` is on. References in the
    copy's graphs to parts of the template mean the same parts of the copy.
    """
    if it.context.spawned_this_step >= MAX_SPAWNS:
        raise SceneError(f"the budget of {MAX_SPAWNS:,} spawns a step is used up")
    it.context.spawned_this_step += 1
    if at_template and not is_prefab_path(template):
        x, y, z = it.slot(template).position
        position = (x + position[0], y + position[1], z + position[2])
    return it.world.spawn(required_slot(template), position=position).id


@action("Slots", changes=slot_property("exists"))
def destroy_slot(it: Instance, slot: SlotId) -> None:
    """Destroys a slot and all below it. It is harmless twice, and this impulse goes on."""
    if it.world.has_slot(required_slot(slot)):
        it.slot(slot).destroy()


@action("Slots", changes=slot_property("active"))
def set_active(it: Instance, slot: SlotId, active: bool = True) -> None:
    """Turns a slot and all below it on or off."""
    it.slot(slot).active = active


@action("Slots", changes=slot_property("parent"))
def set_parent(it: Instance, slot: SlotId, parent: SlotId, to_root: bool) -> None:
    """Moves a slot below another, or to the top of the tree, keeping its world pose."""
    it.slot(slot).parent = None if to_root else required_slot(parent)


@action("Slots", changes=slot_property("tags"))
def set_tag(it: Instance, slot: SlotId, tag: str, on: bool = True) -> None:
    """Adds a tag to a slot, or takes it off."""
    target = it.slot(slot)
    if on != (tag in target.tags):
        target.tags = (*target.tags, tag) if on else tuple(t for t in target.tags if t != tag)


@action("Slots", changes=slot_property("color"))
def set_color(it: Instance, slot: SlotId, color: Color) -> None:
    """Colours a slot."""
    it.slot(slot).color = color


@action("Slots", changes=slot_property("scale"))
def set_scale(it: Instance, slot: SlotId, scale: Vector = ONE) -> None:
    """Sets a slot's scale along its own axes. Its colliders follow."""
    it.slot(slot).scale = scale
