"""Declares the variables that a changed graph newly uses, as values that their ports take."""

from collections.abc import Iterator

from tangency.behaviour.wiring import Wiring
from tangency.checks.variable_uses import VariableUses, common_kind
from tangency.scene.edits import Edit, SetField
from tangency.scene.graphs import Graph
from tangency.scene.settings import Settings

_PLACEHOLDER = 0
"""What a variable starts as until a port says what it must hold."""


def storing_edits(settings: Settings, name: str, graph: Graph) -> list[Edit]:
    """The edits that replace a graph, and declare its variables."""
    fresh = dict.fromkeys(_fresh_names(settings, name, graph), _PLACEHOLDER)
    return [
        SetField(None, ("graphs", name), graph),
        *(SetField(None, ("variables", each), _PLACEHOLDER) for each in fresh),
        *_retyping_edits(settings, name, graph, fresh),
    ]


def _fresh_names(settings: Settings, name: str, graph: Graph) -> list[str]:
    known: set[object] = {*graph.variables, *settings.variables}
    known.update(node.inputs.get("variable") for node in settings.graphs[name].nodes)
    on_other_slots = {end.rpartition(".")[0] for _, end in graph.wires if end.endswith(".slot")}
    own = (n for n in graph.nodes if n.id not in on_other_slots and not n.inputs.get("slot"))
    typed = (node.inputs.get("variable") for node in own)
    return sorted({each for each in typed if isinstance(each, str) and each} - known)


def _retyping_edits(
    settings: Settings, name: str, graph: Graph, fresh: dict[str, int]
) -> Iterator[Edit]:
    """A name is often typed before its wire is made, so a placeholder gives way to a new port."""
    old = settings.graphs[name]
    if graph.wires == old.wires and [x.inputs for x in graph.nodes] == [
        x.inputs for x in old.nodes
    ]:
        return
    before, after = (VariableUses([Wiring(each, name)]).demands for each in (old, graph))
    unmet = (each for each in after if not each.accepts(_PLACEHOLDER) and each not in before)
    for variable, owner in dict.fromkeys((each.variable, each.owner) for each in unmet):
        value = (settings.variables | fresh | graph.variables).get(variable)
        if type(value) is not int or value != _PLACEHOLDER:
            continue
        graphs = settings.graphs | {name: graph}
        uses = VariableUses(Wiring(each, key) for key, each in graphs.items())
        if kind := common_kind(uses.demands_on(variable, owner)):
            holder = () if owner is None else ("graphs", owner)
            yield SetField(None, (*holder, "variables", variable), kind.blank)
