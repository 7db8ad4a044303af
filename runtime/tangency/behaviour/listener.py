"""An event node's subscription in one instance."""

from typing import TYPE_CHECKING, Any, Protocol

from tangency.behaviour.clock import Cancellable
from tangency.behaviour.program import Event

if TYPE_CHECKING:
    from tangency.behaviour.instance import Instance


class Fire(Protocol):
    """Starts an impulse. `cause` is the world's event, where `outputs` is not that itself."""

    def __call__(self, outputs: Any = None, cause: Any = None, /) -> None: ...


class Listener:
    __slots__ = ("_halted", "_it", "_key", "_subscribed_with", "_subscription", "event")

    def __init__(self, it: "Instance", key: str, event: Event) -> None:
        self.event = event
        self._it = it
        self._key = key
        self._subscription: Cancellable | None = None
        self._subscribed_with: object = None
        self._halted = False

    def fire(self, outputs: Any = None, cause: Any = None, /) -> None:
        it = self._it
        it.results[self._key] = outputs
        if it.context.tracer:
            it.context.tracer.begin_event(it, self.event, outputs, cause)
        it.run(self.event.first, self)

    def follow(self, event: Event) -> None:
        """Subscribes anew only if the inputs have changed, so timers and contacts carry on."""
        if self._halted and event is self.event:
            return
        it, self.event, self._halted = self._it, event, False
        try:
            inputs = event.read_inputs(it)
            if (inputs, it.rank) != self._subscribed_with:
                self.cancel()
                context = {"it": it, "fire": self.fire}
                given = [context.get(name) or it.memory(self._key) for name in event.type.context]
                self._subscription = event.type.function(*given, *inputs)
                self._subscribed_with = (inputs, it.rank)
        except Exception as error:
            self.cancel()
            it.report(error, event.node)

    def cancel(self) -> None:
        if self._subscription:
            self._subscription.cancel()
        self._subscription = self._subscribed_with = None

    def halt(self) -> None:
        """Stays off until the graph is compiled again."""
        self.cancel()
        self._halted = True
