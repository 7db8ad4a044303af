"""What behaviour did in a step, for the log, the screen and the debugger."""

from msgspec import Struct


class LogLine(Struct, frozen=True):
    step: int
    text: str
    slot: str | None = None


class Fault(Struct, frozen=True):
    """A handler, node or script that raised. The rest of the world keeps running."""

    step: int
    message: str
    slot: str | None = None
    graph: str | None = None
    node: str | None = None


class Activity(Struct, frozen=True):
    screen_text: tuple[str, ...] = ()
