"""Checks that something follows each event node."""

from collections.abc import Iterator

from tangency.behaviour.declaration import Style
from tangency.behaviour.wiring import End, Wiring
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix
from tangency.scene.edits import SetField


def unwired_events(scene_index: SceneIndex) -> Iterator[Problem]:
    for graph, hosts in scene_index.hosts.items():
        wiring = scene_index.parsed.wiring(graph)
        # A misspelt wire is reported as that, so the graph's own list is asked.
        starts = (End.parse(start) for start, _ in wiring.graph.wires)
        leading = {
            node
            for node, port in starts
            if node in wiring.types and port not in wiring.types[node].outputs
        }
        events = [node for node, each in wiring.types.items() if each.style is Style.EVENT]
        if not (unwired := [node for node in events if node not in leading]):
            continue
        read = _read_by(wiring, _run_from(wiring, events))
        entered = {end.node for ends in wiring.targets.values() for end in ends}
        idle = [node for node, each in wiring.types.items() if each.entries and node not in entered]
        needs = {each: _read_by(wiring, _run_from(wiring, [each])) for each in idle}
        for node in (each for each in unwired if each not in read):
            text = (
                f'{wiring.types[node].title} in the graph "{graph}" runs nothing: '
                "no wire leaves its next port."
            )
            fed = [each for each in idle if node in needs[each]]
            meant = fed or (idle if len(unwired) == 1 else [])
            fixes = (_wiring_fix(wiring, node, meant[0]),) if len(meant) == 1 else ()
            yield Problem(
                "unwired-event", Severity.warning, text, hosts[0][0], fixes, graph=graph, node=node
            )


def _run_from(wiring: Wiring, starts: list[str]) -> set[str]:
    """These nodes, and all that an impulse from them can get to."""
    reached, pending = set(starts), list(starts)
    for node in pending:
        ends = (wiring.targets.get(End(node, port), ()) for port in wiring.types[node].exits)
        following = {end.node for each in ends for end in each} - reached
        reached |= following
        pending += following
    return reached


def _read_by(wiring: Wiring, nodes: set[str]) -> set[str]:
    """The nodes whose outputs these read. An event may be there only to keep its last outputs."""
    direct = [feeder for node in nodes for feeder in wiring.feeders(node)]
    return {*direct, *(each for node in wiring.pulled_by(direct) for each in wiring.feeders(node))}


def _wiring_fix(wiring: Wiring, event: str, node: str) -> Fix:
    wire = str(End(event, "next")), str(End(node, wiring.types[node].entries[0]))
    edit = SetField(None, ("graphs", wiring.name, "wires"), (*wiring.graph.wires, wire))
    return Fix(f"Wire it to {wiring.types[node].title}", (edit,))
