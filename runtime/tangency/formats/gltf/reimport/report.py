"""The changes that were found in an export: those taken up, and those that look like damage."""

from enum import Enum

from msgspec import Struct, structs

from tangency.formats.notes import Notes
from tangency.scene.fields import kind_of
from tangency.scene.shapes import ConvexHull, Mesh


class ChangeReport:
    def __init__(self) -> None:
        self._refused: list[tuple[str, str]] = []
        self._accepted: list[tuple[str, str]] = []

    def note(self, topic: str, label: str = "") -> None:
        self._accepted.append((topic, label))

    def changed(self, field: str, label: str, old: object, new: object) -> None:
        before, after = describe(old), describe(new)
        self.note(
            f"Changed {field}", label if before == after else f"{label} ({before} to {after})"
        )

    def replaced_file(self, source: str) -> None:
        self.note("Mesh files that are gone or differ were replaced by their copies", source)

    def refused(self, what: str, label: str = "") -> None:
        self._refused.append((f"Looks like damage, and was not taken up: {what}", label))

    def write(self, notes: Notes) -> None:
        for topic, label in self._refused + self._accepted:
            notes.add(topic, label)


def describe(value: object) -> str:
    match value:
        case None:
            return "unset"
        case float():
            return f"{value + 0.0:.6g}"
        case Enum():
            return str(value.value)
        case tuple():
            return f"[{' '.join(map(describe, value))}]"
        case Mesh() | ConvexHull():
            return str(kind_of(value))
        case Struct():
            return " ".join([str(kind_of(value)), *map(describe, structs.astuple(value))])
    return str(value)
