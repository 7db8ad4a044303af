"""What a running world has to tell its user."""

from msgspec import Struct

from tangency.player.user_input import Answer


class ScreenMessage(Struct, frozen=True):
    """Fills the screen until the user gives one of its answers."""

    title: str
    text: str = ""
    pauses: bool = True
    answers: tuple[Answer, ...] = (Answer.Continue,)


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

    def __str__(self) -> str:
        places = (("slot", self.slot), ("graph", self.graph), ("node", self.node))
        place = "".join(f', {kind} "{name}"' for kind, name in places if name)
        return f"step {self.step}{place}: {self.message}"
