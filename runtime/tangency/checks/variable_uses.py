"""Where graphs read and write each variable, and what kind of value they need it to hold."""

from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from tangency.behaviour.kinds import ANY, NUMBER, TEXT, Kind
from tangency.behaviour.nodes.text import PLACEHOLDER, TEMPLATE_INPUTS
from tangency.behaviour.wiring import End, Wiring
from tangency.scene.errors import SceneError

_WRITERS = ("SetVariable", "Increment")


class Use(NamedTuple):
    graph: str
    node: str


class Demand(NamedTuple):
    """A port of `node` that takes a variable's value, and only of one kind.

    `owner` is the graph that declares the variable, or None if it is the scene's.
    """

    variable: str
    owner: str | None
    graph: str
    node: str
    port: str
    kind: Kind

    def accepts(self, value: Any) -> bool:
        try:
            self.kind.convert(value)
        except SceneError:
            return False
        return True


class VariableUses:
    """`reads` and `writes` are by name, with None for a name that a wire gives.

    `elsewhere` are the names that something other than a graph may use.
    """

    def __init__(self, wirings: Iterable[Wiring], elsewhere: Container[str] = ()) -> None:
        self.reads: dict[str | None, list[Use]] = defaultdict(list)
        self.writes: dict[str | None, list[Use]] = defaultdict(list)
        self.demands: list[Demand] = []
        self._elsewhere = elsewhere
        for wiring in wirings:
            self._add(wiring)

    def may_read(self, name: str) -> bool:
        return name in self.reads or None in self.reads or name in self._elsewhere

    def may_write(self, name: str) -> bool:
        return name in self.writes or None in self.writes or name in self._elsewhere

    def demands_on(self, variable: str, owner: str | None) -> list[Demand]:
        return [each for each in self.demands if (each.variable, each.owner) == (variable, owner)]

    def _add(self, wiring: Wiring) -> None:
        feeding = {source.node for source in wiring.sources.values()}
        for node, node_type in wiring.types.items():
            use = Use(wiring.name, node)
            if ports := TEMPLATE_INPUTS.get(node_type.name):
                templates = (inline(wiring, node, port) or "" for port in ports)
                for shown in (name for each in templates for name in PLACEHOLDER.findall(each)):
                    self.reads[shown].append(use)
            elif "variable" in node_type.inputs:
                name = inline(wiring, node, "variable")
                if node_type.name in _WRITERS:
                    self.writes[name].append(use)
                if node_type.name not in _WRITERS or node in feeding:
                    self.reads[name].append(use)
                if node_type.name == "Increment":
                    self._demand(wiring, node, End(node, "variable"), NUMBER)
        for end, source in wiring.sources.items():
            kind = wiring.types[end.node].inputs[end.port].kind
            if wiring.types[source.node].name == "GetVariable" and kind not in (ANY, TEXT):
                self._demand(wiring, source.node, end, kind)

    def _demand(self, wiring: Wiring, naming: str, end: End, kind: Kind) -> None:
        name = inline(wiring, naming, "variable")
        if name and not wiring.is_wired(naming, "slot") and not wiring.values[naming]["slot"]:
            owner = wiring.name if name in wiring.graph.variables else None
            self.demands.append(Demand(name, owner, wiring.name, *end, kind))


def inline(wiring: Wiring, node: str, port: str) -> str | None:
    """The name or id that is typed into an input. None if it is wired, or if there is none."""
    return None if wiring.is_wired(node, port) else wiring.values[node].get(port)


def common_kind(demands: list[Demand]) -> Kind | None:
    """A kind whose blank value all of these ports take."""
    kinds = dict.fromkeys(each.kind for each in demands)
    return next((kind for kind in kinds if all(x.accepts(kind.blank) for x in demands)), None)
