"""Which slots a scene's graphs could change, found without running them."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tangency.behaviour.wiring import End, Wiring
from tangency.checks.scene_index import SceneIndex
from tangency.checks.variable_uses import inline
from tangency.scene.choices import ColliderType
from tangency.scene.components import Behaviour


class Change(NamedTuple):
    """A node that acts on a slot, as `host` runs it. `target` is None if only play can tell."""

    wiring: Wiring
    node: str
    host: str
    target: str | None

    def given(self, port: str) -> str | None:
        """An input's inline value, or None if it is wired."""
        return inline(self.wiring, self.node, port)


class Changes:
    """Follows the wire into a node's `slot` input back to the slots that it may carry."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self._index = scene_index

    def by(self, node_types: Container[str]) -> Iterator[Change]:
        for graph, hosts in self._index.hosts.items():
            wiring = self._index.parsed.wiring(graph)
            for node, node_type in wiring.types.items():
                if node_type.name in node_types and node not in wiring.broken:
                    yield from self._of_node(wiring, node, hosts)

    def _of_node(
        self, wiring: Wiring, node: str, hosts: list[tuple[str, Behaviour]]
    ) -> Iterator[Change]:
        """Each target once, however many hosts act on it."""
        source = wiring.sources.get(End(node, "slot"))
        if source and source.port == "other_slot":
            # What stands still is touched only by what moves, which the checks allow for anyway.
            if host := next((each for each, _ in hosts if self._can_strike(each)), None):
                tag = inline(wiring, source.node, "other_tag")
                struck: Sequence[str | None] = self._tagged.get(tag, []) if tag else [None]
                yield from (Change(wiring, node, host, each) for each in struck)
        else:
            targets = {self._target(wiring, node, *each): each[0] for each in reversed(hosts)}
            yield from (Change(wiring, node, host, each) for each, host in targets.items())

    def _target(self, wiring: Wiring, node: str, host: str, behaviour: Behaviour) -> str | None:
        source = wiring.sources.get(End(node, "slot"))
        if source is None:
            return str(wiring.values[node]["slot"] or host)
        match wiring.types[source.node].name:
            case "SlotReference" if not wiring.is_wired(source.node, "slot"):
                return str(wiring.values[source.node]["slot"] or host)
            case "Spawn":
                return inline(wiring, source.node, "template")
            case "GetVariable":
                return self._constant(wiring, source.node, behaviour)
        return None

    def _constant(self, wiring: Wiring, node: str, behaviour: Behaviour) -> str | None:
        """The slot in a variable that nothing writes."""
        name = inline(wiring, node, "variable")
        is_own = not wiring.is_wired(node, "slot") and not wiring.values[node]["slot"]
        if name is None or not is_own or self._index.variable_uses.may_write(name):
            return None
        values = self._index.scene.settings.variables | wiring.graph.variables | behaviour.variables
        return value if isinstance(value := values.get(name), str) else None

    def _can_strike(self, host: str) -> bool:
        """Whether a slot could touch something that stands still."""
        colliders = self._index.scene.slots[host].colliders
        is_active = any(each.type is ColliderType.Active for each in colliders)
        return is_active or self._index.contexts[host].owner is not None

    @cached_property
    def _tagged(self) -> dict[str, list[str]]:
        tagged: dict[str, list[str]] = {}
        for slot in self._index.scene.slots.values():
            for tag in slot.tags:
                tagged.setdefault(tag, []).append(slot.id)
        return tagged
