"""What behaviour did in a step, for the log, the screen and the debugger."""

from typing import Any

from msgspec import Struct

from tangency.events.types import ContactEvent, NamedEvent


class Change(Struct, frozen=True, array_like=True):
    """A variable or a property that a node changed. `slot` is None for a scene variable."""

    slot: str | None
    what: str
    before: Any
    after: Any


class NodeRun(Struct, array_like=True):
    """One node that ran or was read. `inputs` are in the order in which its type declares them."""

    node: str
    inputs: tuple[Any, ...]
    change: Change | None = None


class Run(Struct, array_like=True):
    """All that one event set off in one instance.

    `start` is the event node, or the node that had been waiting. `cause` equals an event of the
    frame if the listener was on a collider; an object event has the same step and the same owners.
    """

    step: int
    graph: str
    slot: str
    start: str
    cause: ContactEvent | NamedEvent | None
    nodes: list[NodeRun]
    wires: list[tuple[str, str]]


class Pause(Struct, frozen=True):
    """The first breakpoint that was reached, and what its node was given."""

    graph: str
    node: str
    slot: str
    inputs: dict[str, Any]


class Debugging(Struct, frozen=True):
    """What the debugger wants: breakpoints as (graph, node), and an instance to follow."""

    breakpoints: frozenset[tuple[str, str]] = frozenset()
    graph: str | None = None
    slot: str | None = None


class Activity(Struct, frozen=True, omit_defaults=True):
    """`runs_left_out` counts the runs past the limit. `variables` are the followed instance's."""

    screen_text: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    runs_left_out: int = 0
    paused_at: Pause | None = None
    variables: dict[str, Any] | None = None
