"""Checks that each named event that a graph waits for is sent by something."""

from collections.abc import Iterator

from tangency.behaviour.wiring import Wiring
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.events.table_events import EVENT_NAMES
from tangency.scene.choices import BlockPhase
from tangency.scene.errors import suggestion

_BUILT_IN = {
    "FellOut",
    "Crushed",
    "JointBroke",
    "SceneLoaded",
    "LaserPressed",
    "KeyPressed",
    "KeyReleased",
    "Grabbed",
    "Released",
}
_SENDERS, _LISTENERS = ("SendEvent", "Broadcast"), ("OnEvent", "OnPreSolve", "OnGroupCollision")


def unsent_events(scene_index: SceneIndex) -> Iterator[Problem]:
    settings = scene_index.scene.settings
    hosts = {graph: each[0][0] for graph, each in scene_index.hosts.items()}
    wirings = list(map(scene_index.parsed.wiring, settings.graphs))
    by_graphs = {name for each in wirings for _, name in _event_names(each, _SENDERS)}
    sends_anything = None in by_graphs or bool(scene_index.scripts)
    sent = _BUILT_IN | {name for name in by_graphs if name}
    sent |= {
        block.event_override or EVENT_NAMES[block.phase]
        for table in settings.collision_tables.values()
        for each in table.filters
        for block in each.blocks
    }
    for wiring in (each for each in wirings if each.name in hosts):
        for node, name in _event_names(wiring, _LISTENERS):
            node_type = wiring.types[node]
            needs_table = node_type.name != "OnEvent"
            if name is None or name in sent or (sends_anything and not needs_table):
                continue
            sender = "No block of a collision table" if needs_table else "Nothing in the scene"
            text = (
                f'{node_type.title} in the graph "{wiring.name}" can never fire. '
                f'{sender} sends "{name}"{suggestion(name, sorted(sent)) or "."}'
            )
            yield Problem(
                *("listener-never-fires", Severity.warning, text, hosts[wiring.name]),
                graph=wiring.name,
                node=node,
            )


def _event_names(wiring: Wiring, types: tuple[str, ...]) -> Iterator[tuple[str, str | None]]:
    """Each node of these types with its event's name, which is None if a wire gives it."""
    for node, node_type in wiring.types.items():
        if node_type.name in types and node not in wiring.broken:
            port = "name" if "name" in node_type.inputs else "phase"
            if wiring.is_wired(node, port):
                yield node, None
            else:
                value = wiring.values[node][port]
                yield node, value if port == "name" else EVENT_NAMES[BlockPhase(value)]
