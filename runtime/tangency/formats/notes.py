"""What an import or an export has to tell the user: one line for each topic."""

from collections.abc import Collection, Iterable

_MAX_NAMES = 100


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

    def pop(self, topic: str) -> list[str]:
        """Removes the topic, and gives its names."""
        return list(self._topics.pop(topic, ()))

    def most_named_first(self) -> "Notes":
        ordered = Notes()
        ordered._topics = dict(sorted(self._topics.items(), key=lambda each: -len(each[1])))
        return ordered

    def lines(self, max_names: int = _MAX_NAMES) -> list[str]:
        lines = []
        for topic, names in self._topics.items():
            listed = ", ".join(list(names)[:max_names])
            if len(names) > max_names:
                listed += f" and {len(names) - max_names:,} more"
            lines.append(f"{topic}: {listed}" if names else topic)
        return lines


def group_label(labels: Collection[str]) -> str:
    """Names things that behave alike by the first of them."""
    first = next(iter(labels))
    return f"{first} and {len(labels) - 1:,} like it" if len(labels) > 1 else first
