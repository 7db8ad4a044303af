"""A prefab, ready to be placed in the scenes of one folder."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tangency.scene.components import Collider
from tangency.scene.fields import FILE_ROLES, Role
from tangency.scene.references import Reference, graph_roles, references, rewritten
from tangency.scene.settings import Entry
from tangency.scene.slot import Slot
from tangency.scene.tree import SceneTree

R = TypeVar("R", bound=Struct)
_PREFIXED = (Role.SLOT, Role.COLLIDER, Role.GRAPH)


def member_id(instance: str, inner: str) -> str:
    """The id in the scene of a prefab's slot or collider."""
    return f"{instance}/{inner}"


def inner_id(instance: str, member: str) -> str | None:
    """The reverse of `member_id`, or None if the id is not of that form."""
    return member[len(instance) + 1 :] if member.startswith(f"{instance}/") else None


class Prefab:
    """Makes an instance's members, and the variables, profiles and graphs that come with them.

    A graph is shared by all instances as "coin: take", unless it names one of the prefab's own
    slots or colliders. Then each instance has a copy, as "coin3/take".
    """

    def __init__(self, source: SceneTree, label: str, move: Callable[[str], str]) -> None:
        """`source` has its own instances expanded. `move` turns its paths into the scene's."""
        self.source, self.label = source, label
        settings, roles = source.settings, graph_roles(source.settings.graphs)
        self._inner: dict[Role, frozenset[str]] = {
            Role.SLOT: frozenset(source.slots),
            Role.COLLIDER: frozenset(source.collider_slots),
            Role.GRAPH: frozenset(),
        }
        self._roles = roles
        self.copied_graphs = [k for k, v in settings.graphs.items() if self._names_inner(v)]
        self._inner[Role.GRAPH] = frozenset(self.copied_graphs)
        nested = frozenset(settings.from_prefabs)
        self._graph_names = {
            name: name
            if name in self._inner[Role.GRAPH] or ("graphs", name) in nested
            else f"{label}: {name}"
            for name in settings.graphs
        }

        def rename(each: Reference) -> str:
            is_graph = each.role is Role.GRAPH
            return self._graph_names.get(each.name, each.name) if is_graph else move(each.name)

        def placed(record: R) -> R:
            return rewritten(record, (Role.GRAPH, *FILE_ROLES), rename, roles)

        self._graphs = {self._graph_names[k]: placed(v) for k, v in settings.graphs.items()}
        self._roles = graph_roles(self._graphs)
        self.slots = {id: replace(placed(v), name=v.label) for id, v in source.slots.items()}
        self._to_prefix = {
            slot.id: [i for i, each in enumerate(slot.components) if self._names_inner(each)]
            for slot in self.slots.values()
        }

    def members(self, instance: str) -> list[Slot]:
        return [self.member(instance, each) for each in self.slots]

    def member(self, instance: str, inner: str) -> Slot:
        slot = self.slots[inner]
        components = slot.components
        if indices := self._to_prefix[inner]:
            changed = list(components)
            for index in indices:
                changed[index] = self._prefixed(changed[index], instance)
            components = tuple(changed)
        parent = member_id(instance, slot.parent) if slot.parent else instance
        return replace(slot, id=member_id(instance, inner), parent=parent, components=components)

    def graph_names(self, instance: str) -> dict[str, str]:
        """The name in the scene of each of the prefab's graphs."""
        return self._graph_names | {each: member_id(instance, each) for each in self.copied_graphs}

    def shared_entries(self) -> Iterator[tuple[Entry, Any]]:
        for part in ("variables", "profiles"):
            for name, value in getattr(self.source.settings, part).items():
                yield (part, name), value
        for name, graph in self._graphs.items():
            if name not in self._inner[Role.GRAPH]:
                yield ("graphs", name), graph

    def own_entries(self, instance: str) -> Iterator[tuple[Entry, Any]]:
        for name in self.copied_graphs:
            graph = self._prefixed(self._graphs[name], instance)
            yield ("graphs", member_id(instance, name)), graph

    def _names_inner(self, record: Struct) -> bool:
        found = references(record, *_PREFIXED, entries=self._roles)
        return any(each.name in self._inner[each.role] for each in found)

    def _prefixed(self, record: R, instance: str) -> R:
        if isinstance(record, Collider):  # By far the commonest, and its id is all that it names.
            return replace(record, id=member_id(instance, record.id))

        def rename(each: Reference) -> str:
            is_inner = each.name in self._inner[each.role]
            return member_id(instance, each.name) if is_inner else each.name

        return rewritten(record, _PREFIXED, rename, self._roles)
