"""Compiles a graph into Python functions, one for each impulse input.

The source is made of numbered names and of the library's own port names. Everything that a user
wrote, ids included, reaches those functions as a value and never as source.

    def step0(it):
        v1 = k2(it, k3, it.slot_id)          # Get Variable
        v4 = k5(k6(v1), k7, k8)              # Compare
        return k9[k10(v4)]                   # If: the step that follows
"""

from collections.abc import Callable
from typing import Any

from tangency.behaviour.declaration import NodeType, Port, Style
from tangency.behaviour.kinds import ANY, COLLIDER, SLOT
from tangency.behaviour.program import SOURCE_NAME, Event, Program, Step, fan_out, node_key
from tangency.behaviour.tracing import Tracer
from tangency.behaviour.wiring import End, Wiring
from tangency.scene.errors import SceneError


def compile_graph(wiring: Wiring, tracer: Tracer | None) -> Program:
    """Nodes that the wiring finds broken are left out."""
    return _Compiler(Program(wiring.name, wiring.graph), wiring, tracer).compile()


class _Compiler:
    def __init__(self, program: Program, wiring: Wiring, tracer: Tracer | None) -> None:
        self._program = program
        self._wiring = wiring
        self._tracer = tracer
        self._lines: list[str] = []
        self._names: dict[str, Any] = {"__builtins__": {}}
        self._numbers = {node: number for number, node in enumerate(wiring.types)}

    def compile(self) -> Program:
        wiring, program = self._wiring, self._program
        functions: dict[End, str] = {}
        for node, node_type in wiring.types.items():
            if node_type.style is Style.VALUE:
                continue
            program.blanks[self._key(node)] = node_type.blank_result
            program.exits[self._key(node)] = dict.fromkeys([None, *node_type.exits])
            pulled = wiring.pulled_by(wiring.feeders(node))
            if wiring.broken.isdisjoint([node, *pulled]):
                for entry in node_type.entries or ("",):
                    functions[End(node, entry)] = self._emit_function(node, entry, pulled)
        exec(compile("\n".join(self._lines), SOURCE_NAME, "exec"), self._names)
        self._link({end: self._names[name] for end, name in functions.items()})
        return program

    def _link(self, steps: dict[End, Any]) -> None:
        """Points each exit at the steps that it is wired to, and lists the wired events."""
        wiring, program = self._wiring, self._program
        for end, step in steps.items():
            step.node = end.node
        for start, ends in wiring.targets.items():
            following = [self._wire(start, end, steps[end]) for end in ends if end in steps]
            program.exits[self._key(start.node)][start.port] = fan_out(following)
            for end in ends:
                program.entered_from.setdefault(self._key(end.node), []).append(
                    self._key(start.node)
                )
        for (node, entry), read_inputs in steps.items():
            first = program.exits[self._key(node)].get("next")
            if not entry and first:
                program.events[self._key(node)] = Event(
                    node, wiring.types[node], read_inputs, first
                )

    def _wire(self, start: End, end: End, step: Step) -> Step:
        return self._tracer.wire((str(start), str(end)), step) if self._tracer else step

    def _key(self, node: str) -> str:
        return node_key(node, self._wiring.types[node])

    def _constant(self, value: Any) -> str:
        name = f"k{len(self._names)}"
        self._names[name] = value
        return name

    def _emit(self, node: str, line: str) -> None:
        self._lines.append(line)
        self._program.node_of_line[len(self._lines)] = node

    def _emit_function(self, node: str, entry: str, pulled: list[str]) -> str:
        """An event's function gives its inputs. Any other runs its node and returns a step."""
        name, node_type = f"step{len(self._lines)}", self._wiring.types[node]
        self._emit(node, f"def {name}(it):")
        for each in pulled:
            self._emit(each, f" v{self._numbers[each]} = {self._call(each, '')}")
        key, exits = self._constant(self._key(node)), self._program.exits[self._key(node)]
        if node_type.style is Style.EVENT:
            self._emit(node, f" return [{', '.join(self._arguments(node))}]")
        elif node_type.style is Style.ROUTINE:
            routine = self._call(node, entry)
            self._emit(node, f" return it.routine({self._constant(node)}, {key}, {routine})")
        elif node_type.style is Style.BRANCH:
            self._emit(node, f" return {self._constant(exits)}[{self._call(node, entry)}]")
        else:
            assignment = f"it.results[{key}] = " if node_type.outputs else ""
            self._emit(node, f" {assignment}{self._call(node, entry)}")
            self._emit(node, f" return {self._constant(exits)}['next']")
        return name

    def _call(self, node: str, entry: str) -> str:
        node_type = self._wiring.types[node]
        context = [self._context(name, node, entry) for name in node_type.context]
        function = node_type.function
        if self._tracer:
            function, context = self._tracer.node(node, node_type), ["it", *context]
        return f"{self._constant(function)}({', '.join([*context, *self._arguments(node)])})"

    def _context(self, name: str, node: str, entry: str) -> str:
        if name == "memory":
            return f"it.memory({self._constant(self._key(node))})"
        return self._constant(entry) if name == "entry" else name

    def _arguments(self, node: str) -> list[str]:
        return [self._argument(node, port) for port in self._wiring.types[node].inputs.values()]

    def _argument(self, node: str, port: Port) -> str:
        source = self._wiring.sources.get(End(node, port.name))
        if source is None:
            value = self._wiring.values[node][port.name]
            if port.kind is SLOT and not value:
                return "it.slot_id"
            if value and port.kind in (SLOT, COLLIDER):
                return f"it.{port.kind.name}_named({self._constant(value)})"
            return self._constant(value)
        source_type = self._wiring.types[source.node]
        read = self._result(source.node, source_type)
        read += f".{source_type.outputs[source.port].name}" if source_type.record else ""
        if port.kind in (ANY, source_type.outputs[source.port].kind):
            return read
        return f"{self._constant(_converter(port))}({read})"

    def _result(self, node: str, node_type: NodeType) -> str:
        if node_type.style is Style.VALUE:
            return f"v{self._numbers[node]}"
        return f"it.results[{self._constant(self._key(node))}]"


def _converter(port: Port) -> Callable[[Any], Any]:
    convert = port.kind.convert

    def converted(value: Any) -> Any:
        try:
            return convert(value)
        except SceneError as error:
            raise SceneError(error.cause, port.name) from None

    return converted
