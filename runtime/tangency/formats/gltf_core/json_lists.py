"""The lists of a glTF document that is being written."""

from typing import Any

Json = dict[str, Any]


class UniqueList:
    """A list of JSON objects in which equal ones share an index."""

    def __init__(self) -> None:
        self.items: list[Json] = []
        self._indices: dict[str, int] = {}

    def index(self, item: Json) -> int:
        index = self._indices.setdefault(repr(item), len(self.items))
        if index == len(self.items):
            self.items.append(item)
        return index


def without_empties(fields: Json) -> Json:
    """glTF allows no empty list, and no null."""
    return {key: value for key, value in fields.items() if value not in (None, [], {})}
