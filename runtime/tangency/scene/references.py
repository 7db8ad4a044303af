"""Finding and rewriting the names of slots, colliders, files and so on, by their fields' roles.

Only a field with a role is a reference. Any other text is left alone, whatever it says.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct, inspect
from msgspec.structs import replace

from tangency.scene.conform import bare
from tangency.scene.edits import FieldPath, SetField
from tangency.scene.fields import Role, fields_of
from tangency.scene.graphs import Graph
from tangency.scene.scene_format import SUFFIX
from tangency.scene.settings import Entry, Settings
from tangency.scene.tree import SceneTree

R = TypeVar("R", bound=Struct)
Names = Mapping[Role, Mapping[str, str]]
"""For each role, new names by the old."""
EntryRoles = Callable[[Any], Mapping[str, Role]]
"""Given the record that has a `Role.ENTRIES` field, the roles of that field's entries."""
_PARTS = {Role.VARIABLE: "variables", Role.PROFILE: "profiles", Role.GRAPH: "graphs"}
_graph_roles: Callable[[Mapping[str, Graph]], EntryRoles]


def set_graph_roles(make: Callable[[Mapping[str, Graph]], EntryRoles]) -> None:
    """Only the node library knows what a node's inputs name, and it lies above this package."""
    global _graph_roles
    _graph_roles = make


def graph_roles(graphs: Mapping[str, Graph]) -> EntryRoles:
    return _graph_roles(graphs)


class Reference(NamedTuple):
    """`path` leads to it from the record that was searched."""

    path: FieldPath
    role: Role
    name: str


def references(record: Struct, *roles: Role, entries: EntryRoles | None = None) -> list[Reference]:
    found: list[Reference] = []

    def collect(reference: Reference) -> str:
        found.append(reference)
        return reference.name

    _Walker(frozenset(roles), collect, entries).record(record, ())
    return found


def renamed(record: R, names: Names, entries: EntryRoles | None = None) -> R:
    """The record with new names in its references. It is the same object if none changes."""
    return rewritten(record, names, lambda it: names[it.role].get(it.name, it.name), entries)


def rewritten(
    record: R,
    roles: Iterable[Role],
    rename: Callable[[Reference], str],
    entries: EntryRoles | None = None,
) -> R:
    """As `renamed`, with the names that `rename` gives."""
    return _Walker(frozenset(roles), rename, entries).record(record, ())


def entries_used(settings: Settings, records: Iterable[Struct]) -> set[Entry]:
    """The graphs, profiles and variables that some slots or graphs name, or their graphs do."""
    roles = graph_roles(settings.graphs)

    def named_by(holders: Iterable[Struct]) -> set[Entry]:
        found = (it for each in holders for it in references(each, *_PARTS, entries=roles))
        return {(_PARTS[each.role], each.name) for each in found}

    used = named_by(records)
    return used | named_by(v for k, v in settings.graphs.items() if ("graphs", k) in used)


def slot_references(
    scene: SceneTree, *roles: Role, entries: EntryRoles | None = None
) -> Iterator[tuple[str, Reference]]:
    """Every reference in the scene's slots, with its slot's id."""
    for slot in scene.slots.values():
        for reference in references(slot, *roles, entries=entries):
            yield slot.id, reference


def names_used(scene: SceneTree, role: Role) -> list[str]:
    """Each name that a slot uses in a role, once, in scene order."""
    return list(dict.fromkeys(each.name for _, each in slot_references(scene, role)))


def rename_edits(
    scene: SceneTree, names: Names, entries: EntryRoles | None = None
) -> list[SetField]:
    """The edits that give new names to what the slots refer to. A slot's own id never changes."""
    return [
        SetField(slot_id, path, new)
        for slot_id, (path, role, old) in slot_references(scene, *names, entries=entries)
        if (new := names[role].get(old, old)) != old
    ]


class _Walker:
    """Replaces each reference with what `visit` makes of it, and rebuilds only what changed."""

    def __init__(
        self,
        roles: frozenset[Role],
        visit: Callable[[Reference], str],
        entries: EntryRoles | None,
    ) -> None:
        self._roles, self._visit, self._entries = roles, visit, entries
        self._followed = roles | {Role.ENTRIES} if entries else roles
        if Role.SLOT in roles:
            self._followed |= {Role.SLOT_KEYS}

    def record(self, record: R, path: FieldPath) -> R:
        changes = {}
        for name, role in _fields_with_roles(type(record), self._followed):
            old = getattr(record, name)
            if old and (new := self._field(record, old, role, (*path, name))) is not old:
                changes[name] = new
        return replace(record, **changes) if changes else record

    def _field(self, holder: Struct, value: Any, role: Role | None, path: FieldPath) -> Any:
        if role is Role.SLOT_KEYS:
            keys = [self._name(key, Role.SLOT, (*path, key)) for key in value]
            return value if keys == list(value) else dict(zip(keys, value.values(), strict=True))
        if role is Role.ENTRIES:
            return self._entry_values(holder, value, path)
        return self._name(value, role, path) if role else self._nested(value, path)

    def _name(self, value: Any, role: Role | None, path: FieldPath) -> Any:
        if role is None or role not in self._roles or not (value and isinstance(value, str)):
            return value
        new = self._visit(Reference(path, role, value))
        return value if new == value else new

    def _entry_values(self, holder: Struct, values: dict[str, Any], path: FieldPath) -> Any:
        if not (self._entries and any(isinstance(each, str) for each in values.values())):
            return values
        roles = self._entries(holder)
        new = {
            key: self._name(each, _role_of_entry(roles.get(key), each), (*path, key))
            for key, each in values.items()
        }
        return values if new == values else new

    def _nested(self, value: Any, path: FieldPath) -> Any:
        if isinstance(value, Struct):
            return self.record(value, path)
        pairs = list(value.items() if isinstance(value, dict) else enumerate(value))
        new = {key: self.record(each, (*path, key)) for key, each in pairs}
        if all(new[key] is each for key, each in pairs):
            return value
        return new if isinstance(value, dict) else tuple(new.values())


def _role_of_entry(role: Role | None, value: Any) -> Role | None:
    """Where a graph takes a template, it takes a prefab too."""
    return Role.PREFAB if role is Role.SLOT and is_prefab_path(value) else role


def is_prefab_path(value: object) -> bool:
    return isinstance(value, str) and value.endswith(SUFFIX)


@cache
def _fields_with_roles(
    record: type[Struct], roles: frozenset[Role]
) -> list[tuple[str, Role | None]]:
    """The fields that have one of the roles, or that hold records with such a field."""
    return [
        (name, field.role)
        for name, field in fields_of(record).items()
        if field.role in roles
        or (
            not field.role
            and any(_fields_with_roles(each, roles) for each in _records_in(field.type))
        )
    ]


def _records_in(declared: inspect.Type) -> Iterator[type[Struct]]:
    match bare(declared):
        case inspect.StructType(cls=record):
            yield record
        case inspect.VarTupleType(item_type=inner) | inspect.DictType(value_type=inner):
            yield from _records_in(inner)
        case inspect.UnionType(types=options):
            for option in options:
                yield from _records_in(option)
