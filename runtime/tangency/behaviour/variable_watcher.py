"""Tells listeners when a variable has changed, whoever changed it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tangency.behaviour.clock import CallList, Rank, Subscription

Store = dict[str, Any]


class _Watch:
    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name
        self.value = self.previous = store.get(name)
        self.listeners = CallList()

    def notify(self, listener: Callable[[Any, Any], object]) -> None:
        listener(self.value, self.previous)

    def check(self) -> bool:
        value = self.store.get(self.name)
        if value is self.value or _equal(value, self.value):
            return False
        self.value, self.previous = value, self.value
        self.listeners.call_all()
        return True


def _equal(a: Any, b: Any) -> bool:
    try:
        return bool(a == b)
    except ValueError:  # A script may store arrays.
        return False


class VariableWatcher:
    """Compares watched scene variables once a step, and an instance's own only after a write."""

    def __init__(self, shared: Store) -> None:
        self._shared = shared
        self._watches: dict[int, dict[str, _Watch]] = {}
        self._written: dict[int, None] = {}

    def watch(
        self, store: Store, name: str, rank: Rank, listener: Callable[[Any, Any], object]
    ) -> Subscription:
        """`listener` gets the new value and the one before."""
        watches = self._watches.setdefault(id(store), {})
        watch = watches.setdefault(name, _Watch(store, name))
        listening = watch.listeners.add(rank, partial(watch.notify, listener))

        def cancel() -> None:
            listening.cancel()
            if not watch.listeners and watches.get(name) is watch:
                del watches[name]
                if not watches:
                    del self._watches[id(store)]

        return Subscription(cancel)

    def written(self, store: Store) -> None:
        self._written[id(store)] = None

    def deliver(self) -> None:
        """Repeats until listeners change nothing more. Their budgets end an endless exchange."""
        changed = True
        while changed:
            stores, self._written = [id(self._shared), *self._written], {}
            watches = [each for key in stores for each in self._watches.get(key, {}).values()]
            changed = sum(watch.check() for watch in watches) > 0
