"""Contact events, and what touches now."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from tangency.behaviour.clock import Cancellable
from tangency.behaviour.declaration import Fire, event, value
from tangency.behaviour.instance import Instance, required_slot
from tangency.behaviour.kinds import ColliderId, Items, SlotId
from tangency.events.ordered_handler import with_tie_break
from tangency.events.types import ContactEvent
from tangency.geometry.transforms import Vector
from tangency.scene.choices import EndReason, Phase, Response

ResponseFilter = Literal["Any", "Block", "Overlap"]


class Contact(NamedTuple):
    other_slot: SlotId
    other: ColliderId
    collider: ColliderId
    point: Vector
    normal: Vector
    impulse: float
    response: Response


class EndedContact(NamedTuple):
    other_slot: SlotId
    other: ColliderId
    collider: ColliderId
    point: Vector
    normal: Vector
    impulse: float
    response: Response
    reason: EndReason


class OccupantOutputs(NamedTuple):
    other_slot: SlotId
    other: ColliderId


class TouchingOutputs(NamedTuple):
    slots: Items
    colliders: Items
    count: float  # type: ignore[assignment]
    any: bool


@event(Contact)
def on_contact_start(
    it: Instance, fire: Fire, collider: ColliderId, other_tag: str, response: ResponseFilter
) -> Cancellable:
    """Something begins to touch: a collision, or something entering a trigger.

    With a `collider`, it comes for each collider that touches that one. With none, it comes once
    for each object that touches the colliders at or below this slot. `other_tag` must be on the
    other collider's slot or on its owner. `normal` points from the other toward this one.
    """
    return _listen(it, fire, collider, other_tag, response, Phase.Start)


@event(Contact)
def on_contact_stay(
    it: Instance, fire: Fire, collider: ColliderId, other_tag: str, response: ResponseFilter
) -> Cancellable:
    """Something still touches: every step after its Start, asleep or not."""
    return _listen(it, fire, collider, other_tag, response, Phase.Stay)


@event(EndedContact, outlives_activity=True)
def on_contact_end(
    it: Instance, fire: Fire, collider: ColliderId, other_tag: str, response: ResponseFilter
) -> Cancellable:
    """Something stops touching, or leaves a trigger.

    `point` and `normal` are the last ones, and `impulse` is 0.
    """
    return _listen(it, fire, collider, other_tag, response, Phase.End)


@event(OccupantOutputs, outlives_activity=True)
def on_first_enter(
    it: Instance, fire: Fire, collider: ColliderId, other_tag: str, response: ResponseFilter
) -> Cancellable:
    """Something touches, and nothing else did: a pressure plate goes down."""
    return _on_occupancy(it, fire, collider, other_tag, response, Phase.Start)


@event(OccupantOutputs, outlives_activity=True)
def on_last_exit(
    it: Instance, fire: Fire, collider: ColliderId, other_tag: str, response: ResponseFilter
) -> Cancellable:
    """The last thing that touched has gone: a pressure plate comes up."""
    return _on_occupancy(it, fire, collider, other_tag, response, Phase.End)


@value("Queries")
def touching(
    it: Instance, slot: SlotId, collider: ColliderId, other_tag: str, response: ResponseFilter
) -> TouchingOutputs:
    """What touches a collider now, or else a slot's object. `count` is the number of objects."""
    contacts = _touching(it, slot, collider, other_tag, response)
    slots = tuple(dict.fromkeys(each.other_slot for each in contacts))
    colliders = tuple(dict.fromkeys(each.other for each in contacts))
    return TouchingOutputs(slots, colliders, len(slots), bool(slots))


def _listen(
    it: Instance,
    handler: Callable[[ContactEvent], object],
    collider: str | None,
    other_tag: str,
    response: ResponseFilter,
    *phases: Phase,
) -> Cancellable:
    only, tag, order = None if response == "Any" else response, other_tag or None, it.rank[0]
    handler = with_tie_break(handler, it.rank[1])
    if collider:
        return it.world.on_contact(
            handler, collider=collider, response=only, other_tag=tag, phases=phases, order=order
        )
    return it.world.on_object_contact(
        handler, slot=it.slot_id, response=only, other_tag=tag, phases=phases, order=order
    )


def _on_occupancy(
    it: Instance,
    fire: Fire,
    collider: str | None,
    other_tag: str,
    response: ResponseFilter,
    wanted: Phase,
) -> Cancellable:
    def occupant(contact: ContactEvent) -> str:
        return contact.other if collider else contact.other_slot

    def count(contact: ContactEvent) -> None:
        was_empty = not inside
        (inside.add if contact.phase is Phase.Start else inside.discard)(occupant(contact))
        if contact.phase is wanted and was_empty != (not inside):
            fire(contact)

    before = _touching(it, it.slot_id, collider, other_tag, response) if it.clock.step else []
    inside = set(map(occupant, before))
    return _listen(it, count, collider, other_tag, response, Phase.Start, Phase.End)


def _touching(
    it: Instance, slot: str | None, collider: str | None, tag: str, response: ResponseFilter
) -> list[ContactEvent]:
    world = it.world
    contacts = (
        world.contacts(collider=collider) if collider else world.contacts(slot=required_slot(slot))
    )
    slots, collider_slots = world.scene.slots, world.scene.collider_slots
    return [
        each
        for each in contacts
        if response in ("Any", each.response)
        and each.other in collider_slots
        and (not tag or tag in slots[collider_slots[each.other]].tags + slots[each.other_slot].tags)
    ]
