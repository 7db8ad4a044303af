"""Listeners by what they listen to."""

from typing import Any, final

from tangency.events.contact import Side
from tangency.events.listener import Listener, place_of
from tangency.events.subscribers import Subscriber


@final
class ListenerRegistry:
    def __init__(self) -> None:
        self._by_collider: dict[str, dict[Subscriber, None]] = {}
        self._by_slot: dict[str | None, dict[Subscriber, None]] = {}
        self._named: dict[tuple[str, str | None], dict[Listener, None]] = {}

    def add(self, subscriber: Subscriber) -> None:
        if subscriber.collider:
            _file(self._by_collider, subscriber.collider, subscriber)
        else:
            _file(self._by_slot, subscriber.slot, subscriber)

    def add_named(self, name: str, listener: Listener) -> None:
        _file(self._named, (name, listener.slot), listener)

    def candidates(self, side: Side) -> list[Subscriber]:
        """Those that listen to the side's collider, to a slot of it, or to everything."""
        found = [*self._by_slot.get(None, ()), *self._by_collider.get(side.own.collider, ())]
        for slot in side.own.slots:
            found += self._by_slot.get(slot, ())
        return found

    def named(self, name: str, slots: tuple[str | None, ...]) -> list[Listener]:
        found = [each for slot in slots for each in self._named.get((name, slot), ())]
        return sorted(found, key=place_of)


def _file(index: dict[Any, dict[Any, None]], key: object, listener: Listener) -> None:
    def unfile() -> None:
        del index[key][listener]
        if not index[key]:
            del index[key]

    index.setdefault(key, {})[listener] = None
    listener.on_cancel = unfile
