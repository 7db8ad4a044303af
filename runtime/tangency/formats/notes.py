"""What an import or an export has to tell the user: one line for each topic."""

from collections.abc import Iterable

_MOST_NAMES = 100


class Notes:
    def __init__(self) -> None:
        self._topics: dict[str, dict[str, None]] = {}

    def add(self, topic: str, name: str = "") -> None:
        """`name` is one of the things that the topic concerns."""
        names = self._topics.setdefault(topic, {})
        if name:
            names[name] = None

    def add_each(self, topic: str, names: Iterable[str]) -> None:
        for name in names:
            self.add(topic, name)

    def include(self, other: "Notes") -> None:
        for topic, names in other._topics.items():
            self._topics.setdefault(topic, {}).update(names)

    def lines(self, most_names: int = _MOST_NAMES) -> list[str]:
        lines = []
        for topic, names in self._topics.items():
            shown = list(names)[:most_names]
            more = f" and {len(names) - len(shown):,} more" * (len(shown) < len(names))
            lines.append(f"{topic}: {', '.join(shown)}{more}" if names else topic)
        return lines
