"""Nodes that steer an impulse."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tangency.behaviour.declaration import Wait, flow
from tangency.behaviour.instance import Instance, Memory
from tangency.behaviour.kinds import Items


class Element(NamedTuple):
    item: Any
    index: float  # type: ignore[assignment]


class LoopOutputs(NamedTuple):
    index: float  # type: ignore[assignment]


@flow("Flow")
def if_(condition: bool) -> Literal["then", "else"]:
    """Branches to `then` if the condition is true, and to `else` if it is not."""
    return "then" if condition else "else"


@flow("Flow")
def sequence() -> Iterator[Literal["first", "second", "third", "fourth"]]:
    """Takes each exit in turn. One that waits does not hold up the next."""
    yield from ("first", "second", "third", "fourth")


@flow("Flow")
def once(memory: Memory, entry: Literal["run", "reset"]) -> Literal["next"] | None:
    """Lets one impulse through, and no more until it is reset."""
    used, memory.value = memory.value, entry == "run"
    return "next" if entry == "run" and not used else None


@flow("Flow")
def gate(
    memory: Memory, entry: Literal["run", "open", "close", "toggle"], starts_open: bool = True
) -> Literal["next"] | None:
    """Lets impulses through while it is open."""
    is_open = starts_open if memory.value is None else memory.value
    if entry == "run":
        return "next" if is_open else None
    memory.value = not is_open if entry == "toggle" else entry == "open"
    return None


@flow("Flow")
def delay(it: Instance, seconds: float = 1) -> Iterator[Literal["next"] | Wait]:
    """Waits, for at least one step, and then passes each impulse on.

    The nodes before it keep the outputs that this impulse saw. The wait goes on if the slot is
    made inactive, and ends if it is destroyed.
    """
    yield Wait(it.context.steps_in(seconds))
    yield "next"


@flow("Flow")
def cooldown(it: Instance, memory: Memory, seconds: float = 1) -> Literal["next", "blocked"]:
    """Lets an impulse through, and turns others away to `blocked` for some seconds."""
    if memory.value is not None and it.clock.now < memory.value:
        return "blocked"
    memory.value = it.clock.now + it.context.steps_in(seconds)
    return "next"


@flow("Flow")
def for_each(items: Items) -> Iterator[Literal["each", "done"] | Element]:
    """Loops: takes `each` once for every item of a list, and then `done`. `index` starts at 0."""
    for index, item in enumerate(items):
        yield Element(item, index)
        yield "each"
    yield "done"


@flow("Flow")
def repeat(times: float = 2) -> Iterator[Literal["each", "done"] | LoopOutputs]:
    """Loops: takes `each` some number of times, and then `done`. `index` starts at 0."""
    for index in range(int(times)):
        yield LoopOutputs(index)
        yield "each"
    yield "done"
