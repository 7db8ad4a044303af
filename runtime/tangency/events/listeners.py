"""The kinds of listener, and who listens to what."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from math import inf
from typing import Any

from tangency.events.contact import Side
from tangency.events.types import ContactEvent, NamedEvent, ObjectEvent
from tangency.scene.choices import EndReason, Phase, Response

Call = Callable[["Listener", Any], None]
"""Runs a listener's handler, and reports it if it raises."""
_numbers = count()


class OrderedHandler(partial[object]):
    """A handler with a fixed turn among those of equal order, however often it listens anew."""

    tie_break: float


def with_tie_break(handler: Callable[[Any], object], tie_break: int) -> OrderedHandler:
    placed = OrderedHandler(handler)
    placed.tie_break = tie_break
    return placed


class Listener:
    """A handler that is listening. `cancel()` stops it."""

    def __init__(self, handler: Callable[[Any], object], order: int, slot: str | None) -> None:
        self.handler = handler
        self.slot = slot
        self.place = (
            order,
            handler.tie_break if type(handler) is OrderedHandler else inf,
            next(_numbers),
        )
        self.cancelled = False
        self.on_cancel: Callable[[], None] = lambda: None

    def cancel(self) -> None:
        if not self.cancelled:
            self.cancelled = True
            self.on_cancel()


class Subscriber(Listener):
    """A listener to contacts. It is owed an End for each side that it has joined."""

    collider: str | None = None
    response: Response | None = None
    other_tag: str | None = None
    phases: frozenset[Phase] = frozenset()

    @property
    def is_aimed(self) -> bool:
        """Whether it listens to one thing. Those that listen to all do not affect the order."""
        return self.collider is not None or self.slot is not None

    def matches(self, side: Side) -> bool:
        return (
            (self.response is None or self.response is side.contact.response)
            and (self.other_tag is None or self.other_tag in side.other.tags)
            and (self.collider is None or self.collider == side.own.collider)
            and (self.slot is None or self.slot in side.own.slots)
        )

    def receiver(self, side: Side) -> str | None:
        """The slot that is owed the End even if the collider is destroyed."""
        return None if self.collider else self.slot

    def wants_stay(self, side: Side) -> bool:
        return Phase.Stay in self.phases

    def join(self, side: Side, *, late: bool) -> None:
        """With `late`, the contact was there before the listener, and has no Start for it."""
        side.subscribers[self] = None

    def rejoin(self, side: Side, step: int, call: Call) -> None:
        """Catches up with a change of owner that did not end the contact."""

    def deliver(self, side: Side, phase: Phase, step: int, call: Call) -> None:
        if phase in self.phases:
            call(self, ContactEvent(*side.fields(phase, step)))

    def drop(self, side: Side, step: int, call: Call) -> None:
        """The side's Start will not come after all."""


@dataclass
class _Merged:
    """The pairs of colliders between two owners."""

    owners: tuple[str, str]
    announced: bool
    members: dict[Side, None] = field(default_factory=dict)
    last_step: int = -1
    ended: list[Side] = field(default_factory=list)


class ObjectSubscriber(Subscriber):
    def __init__(self, handler: Callable[[Any], object], order: int, slot: str | None) -> None:
        super().__init__(handler, order, slot)
        self._merged: dict[tuple[str, str], _Merged] = {}

    def join(self, side: Side, *, late: bool) -> None:
        owners = side.own.owner, side.other.owner
        merged = self._merged.get(owners) or self._merged.setdefault(owners, _Merged(owners, late))
        merged.members[side] = None
        side.subscribers[self] = merged

    def receiver(self, side: Side) -> str | None:
        return self.slot or side.own.owner

    def wants_stay(self, side: Side) -> bool:
        return Phase.Stay in self.phases or not side.subscribers[self].announced

    def rejoin(self, side: Side, step: int, call: Call) -> None:
        merged: _Merged | None = side.subscribers.get(self)
        if merged and (
            merged.owners != (side.own.owner, side.other.owner) or not self.matches(side)
        ):
            self._leave(side, step, call)
            del side.subscribers[self]
        if self not in side.subscribers and self.matches(side):
            self.join(side, late=False)

    def deliver(self, side: Side, phase: Phase, step: int, call: Call) -> None:
        merged: _Merged = side.subscribers[self]
        if phase is Phase.End:
            self._leave(side, step, call)
        elif merged.last_step != step:
            phase = Phase.Stay if merged.announced else Phase.Start
            merged.announced, merged.last_step = True, step
            self._send(merged, side, list(merged.members), phase, step, call)

    def drop(self, side: Side, step: int, call: Call) -> None:
        self._leave(side, step, call)

    def _leave(self, side: Side, step: int, call: Call) -> None:
        merged: _Merged = side.subscribers[self]
        del merged.members[side]
        if merged.ended and merged.ended[0].contact.until != step:
            merged.ended.clear()
        if side.reached:
            merged.ended.append(side)
        if not merged.members:
            del self._merged[merged.owners]
            if merged.announced:
                ended = merged.ended or [side]
                self._send(merged, ended[-1], ended, Phase.End, step, call)

    def _send(
        self, merged: _Merged, side: Side, members: list[Side], phase: Phase, step: int, call: Call
    ) -> None:
        if phase not in self.phases:
            return
        members.sort(key=lambda each: (each.own.rank, each.other.rank))
        ending = phase is Phase.End
        _, _, response, collider, _, other, _, point, normal, _, reason = side.fields(phase, step)
        event = ObjectEvent(
            *(
                phase,
                step,
                response,
                collider,
                merged.owners[0],
                other,
                merged.owners[1],
                point,
                normal,
            ),
            0.0 if ending else sum(each.contact.impulse for each in members),
            (reason or EndReason.changed) if ending else None,
            tuple({each.own.collider: None for each in members}),
            tuple({each.other.collider: None for each in members}),
        )
        call(self, event)


class ListenerRegistry:
    """Listeners by what they listen to."""

    def __init__(self) -> None:
        self._by_collider: dict[str, dict[Subscriber, None]] = {}
        self._by_slot: dict[str | None, dict[Subscriber, None]] = {}
        self._named: dict[tuple[str, str | None], dict[Listener, None]] = {}

    def add(self, subscriber: Subscriber) -> None:
        if subscriber.collider:
            self._file(self._by_collider, subscriber.collider, subscriber)
        else:
            self._file(self._by_slot, subscriber.slot, subscriber)

    def add_named(self, name: str, listener: Listener) -> None:
        self._file(self._named, (name, listener.slot), listener)

    def candidates(self, side: Side) -> list[Subscriber]:
        """Those that listen to the side's collider, to a slot of it, or to everything."""
        own = side.own
        found = [*self._by_slot.get(None, ()), *self._by_collider.get(own.collider, ())]
        for slot in own.slots:
            found += self._by_slot.get(slot, ())
        return found

    def named(self, event: NamedEvent, slots: tuple[str | None, ...]) -> list[Listener]:
        found = [each for slot in slots for each in self._named.get((event.name, slot), ())]
        return sorted(found, key=lambda each: each.place)

    @staticmethod
    def _file(index: dict[Any, dict[Any, None]], key: object, listener: Listener) -> None:
        def unfile() -> None:
            del index[key][listener]
            if not index[key]:
                del index[key]

        index.setdefault(key, {})[listener] = None
        listener.on_cancel = unfile
