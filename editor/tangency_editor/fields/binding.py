"""Ties an editor to one field of everything that is being inspected."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from msgspec import inspect

from tangency.scene.components import BaseComponent
from tangency.scene.conform import bare
from tangency.scene.edits import ABSENT, Edit, FieldPath, SetField, read_field
from tangency.scene.errors import SceneError
from tangency.scene.fields import REQUIRED, Field
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.document.history import Target
from tangency_editor.document.poses import local_pose
from tangency_editor.operations.partners import Partners
from tangency_editor.widgets.inputs import MIXED

MOST_READ = 1000
"""Values are read from this many selected slots, to stay quick. Edits go to all of them."""

Owners = Callable[[], Iterable[Target]]
"""Gives the slot and path of each record that is being edited."""
Writer = Callable[[str | None, FieldPath, Any], list[Edit]]
_NO_FIELD = Field("", inspect.AnyType(), REQUIRED, "", "", None)


def _set_field(slot: str | None, path: FieldPath, value: Any) -> list[Edit]:
    return [SetField(slot, path, value)]


@dataclass(frozen=True)
class Binding:
    """Reads and writes one field in several records at once.

    `path` leads to the field from each of the `owners`. `writer` makes the edits for one of them.
    `fallback` is read in place of a dictionary's missing entry.
    """

    document: Document
    owners: Owners
    path: FieldPath = ()
    field: Field = _NO_FIELD
    writer: Writer = _set_field
    fallback: Any = ABSENT

    @classmethod
    def of_settings(cls, document: Document, *path: str | int) -> "Binding":
        return cls(document, lambda: [(None, ())], path)

    @classmethod
    def of_selection(cls, document: Document) -> "Binding":
        return cls(document, lambda: ((slot_id, ()) for slot_id in document.selection))

    @classmethod
    def of_component(cls, document: Document, kind: type[BaseComponent], nth: int) -> "Binding":
        """The nth component of a kind, in each selected slot that has one."""

        def owners() -> Iterator[Target]:
            for slot_id in document.selection:
                for index in indices_of(document.scene.slot(slot_id), kind)[nth : nth + 1]:
                    yield slot_id, ("components", index)

        return cls(document, owners)

    @property
    def label(self) -> str:
        return title_of(self.field.name)

    @property
    def type(self) -> inspect.Type:
        return bare(self.field.type)

    def child(self, field: Field) -> "Binding":
        return Binding(self.document, self.owners, (*self.path, field.name), field)

    def item(self, key: str | int, declared: inspect.Type) -> "Binding":
        """One entry of a list or dictionary."""
        field = replace(self.field, type=declared, default=REQUIRED, role=None)
        return Binding(self.document, self.owners, (*self.path, key), field)

    def narrowed(self, declared: inspect.Type) -> "Binding":
        """The same field, known to hold one type of its union."""
        return replace(self, field=replace(self.field, type=declared))

    def targets(self) -> Iterator[Target]:
        return ((slot, (*prefix, *self.path)) for slot, prefix in self.owners())

    def values(self) -> list[Any]:
        values = (self._read(*target) for target in islice(self.targets(), MOST_READ))
        return [value for value in values if value is not ABSENT]

    def value(self) -> Any:
        return common_value(self.values())

    def edits(self, change: Callable[[Any], Any]) -> list[Edit]:
        """The edits that give each target what `change` makes of its value."""
        return [
            edit
            for slot, path in self.targets()
            if (old := self._read(slot, path)) is not ABSENT
            for edit in self.writer(slot, path, change(old))
        ]

    def update(self, change: Callable[[Any], Any], *, merge: bool = False) -> None:
        label = f"Set {self.label}"
        try:
            edits = Partners(self.document).follow(self.edits(change))
            self.document.apply(label, *edits, merge_key=self if merge else None)
        except SceneError as error:
            self.document.notice.emit(f"{self.label}: {error.cause}")

    def set(self, value: Any) -> None:
        self.update(lambda old: value)

    def _read(self, slot: str | None, path: FieldPath) -> Any:
        frame = self.document.frame
        if frame and slot and path in (("position",), ("rotation",)):
            position, rotation, _ = local_pose(self.document, slot)
            return position if path == ("position",) else rotation
        if frame and not slot and len(path) == 2 and path[0] == "variables":
            return frame.variables.get(str(path[1]))
        value = read_field(self.document.scene, slot, path)
        return self.fallback if value is ABSENT else value


def common_value(values: Iterable[Any]) -> Any:
    """The value that all share, or MIXED."""
    rest = iter(values)
    first = next(rest, MIXED)
    return first if all(value == first for value in rest) else MIXED


def indices_of(slot: Slot, kind: type[BaseComponent]) -> list[int]:
    return [index for index, each in enumerate(slot.components) if type(each) is kind]


def title_of(name: str) -> str:
    return name.replace("_", " ").title().replace(" Of ", " of ")
