"""Events other than contacts, and the nodes that send or answer them."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from tangency.behaviour.clock import Cancellable, Subscription, combined
from tangency.behaviour.declaration import Fire, action, event
from tangency.behaviour.instance import Instance, Memory, required_slot
from tangency.behaviour.kinds import ColliderId, SlotId, VariableName
from tangency.events.ordered_handler import with_tie_break
from tangency.events.table_events import EVENT_NAMES
from tangency.events.types import NamedEvent
from tangency.geometry.transforms import Vector
from tangency.player.carrying import Release
from tangency.scene.choices import BlockPhase
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO

SEND_COST = 20
"""What sending an event takes from the budget, in nodes: it may run many listeners."""

Recipient = Literal["Slot", "Space", "Both"]


class Tick(NamedTuple):
    dt: float


class Message(NamedTuple):
    value: Any
    slot: SlotId
    other_slot: SlotId
    other: ColliderId
    point: Vector
    normal: Vector
    impulse: float


class GroupContact(NamedTuple):
    other_slot: SlotId
    other: ColliderId
    collider: ColliderId
    point: Vector
    normal: Vector
    impulse: float


class Key(NamedTuple):
    key: str


class Press(NamedTuple):
    user: SlotId
    point: Vector
    normal: Vector


class Grab(NamedTuple):
    body: SlotId
    user: SlotId


class LetGo(NamedTuple):
    body: SlotId
    user: SlotId
    thrown: bool


class NewValue(NamedTuple):
    value: Any
    previous: Any


@event()
def on_start(it: Instance, memory: Memory, fire: Fire) -> Cancellable:
    """Once, before the first step in which the slot is active."""

    def start() -> None:
        if not memory.value:
            memory.value = True
            fire()

    return it.clock.start_calls.add(it.rank, start)


@event(Tick)
def on_step(it: Instance, fire: Fire) -> Cancellable:
    """Every step, before the solver. `dt` is the step's length in seconds."""
    tick = Tick(it.world.dt)
    return it.clock.step_calls.add(it.rank, lambda: fire(tick))


@event()
def on_timer(it: Instance, fire: Fire, seconds: float = 1, repeat: bool = True) -> Cancellable:
    """After some seconds, and then again each time as long. It comes at most once a step."""
    started, fired, running = it.clock.now, 0, [True]

    def schedule() -> None:
        # Counted from the start, so that rounding to steps does not add up.
        due = started + it.context.steps_in(seconds * (fired + 1))
        it.clock.after(due - it.clock.now, it.rank, expire)

    def expire() -> None:
        nonlocal fired
        if running:
            fired += 1
            if repeat:
                schedule()
            fire()

    schedule()
    return Subscription(running.clear)


@event(Key)
def on_key(
    it: Instance, fire: Fire, key: str, when: Literal["Pressed", "Released"] = "Pressed"
) -> Cancellable:
    """A key, such as F, Space or Left, goes down or up. With no `key`, any does."""

    def handle(named: NamedEvent) -> None:
        if not key or key.casefold() == str(named.value).casefold():
            fire(Key(str(named.value)), named)

    return _listen(it, f"Key{when}", "Space", handle)


@event(Press)
def on_laser_press(it: Instance, fire: Fire) -> Cancellable:
    """The user presses while the laser points at this slot."""

    def handle(named: NamedEvent) -> None:
        fire(Press(named.other_slot, named.point or ZERO, named.normal or ZERO), named)

    return _listen(it, "LaserPressed", "Slot", handle)


@event(Grab)
def on_grab(it: Instance, fire: Fire, sent_to: Recipient = "Slot") -> Cancellable:
    """The user picks a body up. It is sent to the body, the user and the space."""
    return _listen(
        it, "Grabbed", sent_to, lambda named: fire(Grab(named.slot, named.other_slot), named)
    )


@event(LetGo)
def on_release(it: Instance, fire: Fire, sent_to: Recipient = "Slot") -> Cancellable:
    """The user drops, throws or loses a body. It is sent to the body, the user and the space."""

    def handle(named: NamedEvent) -> None:
        fire(LetGo(named.slot, named.other_slot, named.value == Release.THROWN), named)

    return _listen(it, "Released", sent_to, handle)


@event(Message)
def on_event(it: Instance, fire: Fire, name: str, sent_to: Recipient = "Both") -> Cancellable:
    """A named event: from Send Event, Broadcast or a table, or FellOut, Crushed or JointBroke.

    `slot` is the one that it was sent to, or that it happened to. The last three also go
    to the space, so choose Slot to hear only this slot's own. The space also gets SceneLoaded. The
    outputs after `slot` are filled only by events that come from a contact.
    """

    def handle(named: NamedEvent) -> None:
        other_slot, other, _, point, normal, impulse = _contact(named)
        fire(Message(named.value, named.slot, other_slot, other, point, normal, impulse), named)

    return _listen(it, name, sent_to, handle)


@event(GroupContact)
def on_group_collision(
    it: Instance, fire: Fire, phase: Literal["Start", "Persisted", "End"], sent_to: Recipient
) -> Cancellable:
    """A block of the active collision table sends its event. If that is renamed, use On Event."""
    name = EVENT_NAMES[BlockPhase(phase)]
    return _listen(it, name, sent_to, lambda named: fire(_contact(named), named))


@event(GroupContact)
def on_pre_solve(
    it: Instance, fire: Fire, name: str = "GroupCollisionPreSolve", sent_to: Recipient = "Slot"
) -> Cancellable:
    """A table's PreSolve block, before the solver sees the contact.

    Skip Contact and Set Contact Material work only here. Other changes wait for the step's end.
    """

    def handle(named: NamedEvent) -> None:
        it.context.pre_solve = named
        fire(_contact(named), named)
        it.context.pre_solve = None

    return _listen(it, name, sent_to, handle)


@event(NewValue)
def on_variable_changed(it: Instance, fire: Fire, variable: VariableName) -> Cancellable:
    """At the end of a step, a variable is not what it was, whoever changed it."""
    store = it.store_of(variable, it.slot_id)
    return it.context.watcher.watch(store, variable, it.rank, lambda *both: fire(NewValue(*both)))


@action("Flow")
def send_event(it: Instance, name: str, slot: SlotId, value: Any) -> None:
    """Sends a named event to one slot. It arrives after this step's contact events."""
    it.budget -= SEND_COST - 1
    it.world.send_event(name, slot=required_slot(slot), value=value)


@action("Flow")
def broadcast(it: Instance, name: str, value: Any) -> None:
    """Sends a named event to the space, where any slot can hear it."""
    it.budget -= SEND_COST - 1
    it.world.send_event(name, value=value)


@action("World")
def skip_contact(it: Instance) -> None:
    """After On Pre Solve: lets the pair pass through each other for this step."""
    _pre_solve(it).skip = True


@action("World")
def set_contact_material(it: Instance, friction: float = 0.5, restitution: float = 0) -> None:
    """After On Pre Solve: gives the pair this friction and restitution for this step."""
    if min(friction, restitution) < 0:
        raise SceneError("friction and restitution cannot be negative")
    contact = _pre_solve(it)
    contact.friction, contact.restitution = friction, restitution


def _pre_solve(it: Instance) -> NamedEvent:
    if it.context.pre_solve is None:
        raise SceneError("it works only straight after On Pre Solve")
    return it.context.pre_solve


def _contact(named: NamedEvent) -> GroupContact:
    point, normal = named.point or ZERO, named.normal or ZERO
    return GroupContact(named.other_slot, named.other, named.collider, point, normal, named.impulse)


def _listen(
    it: Instance, name: str, sent_to: Recipient, handler: Callable[[NamedEvent], None]
) -> Cancellable:
    receivers: dict[str, list[str | None]]
    receivers = {"Slot": [it.slot_id], "Space": [None], "Both": [it.slot_id, None]}
    last: NamedEvent | None = None

    def once(named: NamedEvent) -> None:
        """An event that goes to the slot and to the space is still one event."""
        nonlocal last
        if named is not last:
            last = named
            handler(named)

    listen, order, ordered = it.world.on_event, it.rank[0], with_tie_break(once, it.rank[1])
    return combined(*(listen(name, ordered, slot=to, order=order) for to in receivers[sent_to]))
