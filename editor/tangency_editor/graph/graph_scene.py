"""The canvas's items, kept in step with the open graph and the debugger."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsScene

from tangency.behaviour import kinds
from tangency.behaviour.declaration import Port
from tangency.behaviour.kinds import as_text
from tangency.behaviour.wiring import End, Wire
from tangency.scene.graphs import Node
from tangency_editor.graph.appearance import kind_color
from tangency_editor.graph.comment_item import CommentItem
from tangency_editor.graph.debugger import NO_VALUE, Debugger
from tangency_editor.graph.node_geometry import HEADER, Socket, geometry_of
from tangency_editor.graph.node_item import InlineValue, NodeItem, NodeState
from tangency_editor.graph.open_graph import OpenGraph
from tangency_editor.graph.value_text import brief, to_text
from tangency_editor.graph.wire_item import FLASH, WireItem
from tangency_editor.widgets import style

FLASH_SECONDS = 0.7
"""How long a wire's glow takes to fade after an impulse passes."""
_EXTENT = 1e6
_HINTS = {"slot": "self", "template": "choose", "collider": "whole object", "any": "nothing"}
_NOTE_LENGTH = 400


class GraphSelection(NamedTuple):
    nodes: list[str]
    wires: list[Wire]
    comments: list[int]


def wire_style(socket: Socket | None) -> tuple[QColor, float]:
    """The colour and thickness of a wire from an output. None is a port that does not exist."""
    if socket is None:
        return QColor(style.ERROR), 1.0
    return kind_color(socket.port.kind), 2.4 if socket.port.kind is kinds.IMPULSE else 1.6


class GraphScene(QGraphicsScene):
    """Owns an item for each node, wire and comment, and so the graph's selection."""

    def __init__(self, open_graph: OpenGraph, debugger: Debugger) -> None:
        super().__init__(-_EXTENT, -_EXTENT, 2 * _EXTENT, 2 * _EXTENT, open_graph)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.open_graph = open_graph
        self.debugger = debugger
        self.nodes: dict[str, NodeItem] = {}
        self.wires: dict[Wire, WireItem] = {}
        self.comments: list[CommentItem] = []
        self._drawn: object = None
        self._flashed: dict[Wire, float] = {}
        self._fading = QTimer(self, interval=33)
        self._fading.timeout.connect(self._fade)
        # The debugger passes on every change of the graph, once it has caught up itself.
        debugger.changed.connect(self._follow)
        debugger.ran.connect(self._flash)
        open_graph.switched.connect(self.clearSelection)
        self._follow()

    def selection(self) -> GraphSelection:
        return GraphSelection(
            [node for node, item in self.nodes.items() if item.isSelected()],
            [wire for wire, item in self.wires.items() if item.isSelected()],
            [item.index for item in self.comments if item.isSelected()],
        )

    def select(self, nodes: Iterable[str], comments: Iterable[int] = ()) -> None:
        self.clearSelection()
        for item in [*(self.nodes[n] for n in nodes), *(self.comments[i] for i in comments)]:
            item.setSelected(True)

    def item_under(self, point: QPointF) -> NodeItem | WireItem | CommentItem | None:
        found = (i for i in self.items(point) if isinstance(i, NodeItem | WireItem | CommentItem))
        return next(found, None)

    def socket(self, end: End, *, is_output: bool) -> Socket | None:
        geometry = self.nodes[end.node].geometry
        return (geometry.outputs if is_output else geometry.inputs).get(end.port)

    def anchor(self, end: End, *, is_output: bool) -> QPointF:
        """Where a wire meets a port, or the title if the node has no such port."""
        item, socket = self.nodes[end.node], self.socket(end, is_output=is_output)
        edge = QPointF(item.geometry.rect.width() if is_output else 0, HEADER / 2)
        return item.pos() + (socket.at if socket else edge)

    def route_wires(self, moved: set[str] | None = None) -> None:
        """Updates the curves of all wires, or of those that meet the nodes `moved`."""
        for wire, item in self.wires.items():
            start, end = map(End.parse, wire)
            if moved is None or start.node in moved or end.node in moved:
                socket, corner = self.socket(end, is_output=False), self.nodes[end.node].pos()
                item.route(
                    self.anchor(start, is_output=True),
                    self.anchor(end, is_output=False),
                    socket.field.translated(corner) if socket and socket.field else None,
                )

    def restore(self) -> None:
        """Puts every item back where the graph has it, after a drag's preview."""
        self._drawn = None
        self._follow()

    def slot_label(self, slot_id: Any) -> str:
        slot = (
            self.open_graph.document.scene.slots.get(slot_id) if isinstance(slot_id, str) else None
        )
        return slot.label if slot else as_text(slot_id)

    def _follow(self) -> None:
        graph = self.open_graph.graph
        redraw, self._drawn = graph is not self._drawn, graph
        self._follow_nodes(redraw)
        if redraw:
            self._follow_wires()
            while len(self.comments) > len(graph.comments):
                self.removeItem(self.comments.pop())
            for index, comment in enumerate(graph.comments):
                if index == len(self.comments):
                    self.comments.append(CommentItem(index, comment))
                    self.addItem(self.comments[-1])
                self.comments[index].show_comment(comment)
        self._show_values()

    def _follow_nodes(self, redraw: bool) -> None:
        graph = self.open_graph.graph
        wired: dict[str, set[tuple[str, bool]]] = defaultdict(set)
        for wire in graph.wires:
            for end, is_output in zip(map(End.parse, wire), (True, False), strict=True):
                wired[end.node].add((end.port, is_output))
        for gone in self.nodes.keys() - {node.id for node in graph.nodes}:
            self.removeItem(self.nodes.pop(gone))
        notes = self._notes()
        for node in graph.nodes:
            state = NodeState(
                node,
                self._fields(node, wired[node.id]),
                frozenset(wired[node.id]),
                *notes.get(node.id, ("", style.ERROR)),
                self.debugger.has_breakpoint(node.id),
            )
            item = self.nodes.get(node.id)
            if item is None:
                self.nodes[node.id] = NodeItem(state)
                self.addItem(self.nodes[node.id])
            elif state != item.state or (redraw and item.pos().toTuple() != node.position):
                item.show_state(state)

    def _follow_wires(self) -> None:
        for gone in self.wires.keys() - set(self.open_graph.graph.wires):
            self.removeItem(self.wires[gone].label)
            self.removeItem(self.wires.pop(gone))
        for wire in self.open_graph.graph.wires:
            pen_style = wire_style(self.socket(End.parse(wire[0]), is_output=True))
            if wire not in self.wires:
                self.wires[wire] = WireItem(*pen_style)
                self.addItem(self.wires[wire])
                self.addItem(self.wires[wire].label)
            self.wires[wire].color, self.wires[wire].thickness = pen_style
            self.wires[wire].show()
        self.route_wires()

    def _fields(self, node: Node, wired: set[tuple[str, bool]]) -> dict[str, InlineValue]:
        return {
            name: self._field(socket.port, node.inputs.get(name))
            for name, socket in geometry_of(node.type).inputs.items()
            if socket.field and (name, False) not in wired
        }

    def _field(self, port: Port, given: Any) -> InlineValue:
        value = port.default if given is None else given
        if value is None or (value == "" and port.kind is not kinds.ANY):
            hint = "any" if port.name == "other_tag" else _HINTS.get(port.kind.name, "")
            return InlineValue(hint, is_hint=True)
        if port.kind in (kinds.SLOT, kinds.TEMPLATE):
            return InlineValue(self.slot_label(value))
        text = to_text(value, port.kind)
        return InlineValue(text, is_ticked=text == to_text(True))

    def _notes(self) -> dict[str, tuple[str, str]]:
        """Each node's most pressing note, and its colour."""
        notes: dict[str, tuple[str, str]] = {}
        for problem in sorted(self.open_graph.problems, key=lambda each: each.severity == "error"):
            color = style.ERROR if problem.severity == "error" else style.WARNING
            notes[problem.node or ""] = (problem.message[:_NOTE_LENGTH], color)
        for node, fault in self.debugger.faults.items():
            where = f"On {self.slot_label(fault.slot)[:60]}, step {fault.step}"
            notes[node] = (f"{where}: {fault.message[:_NOTE_LENGTH]}", style.ERROR)
        if (pause := self.debugger.pause) and self.debugger.paused_node:
            lines = [f"{k.replace('_', ' ')} = {as_text(v)[:60]}" for k, v in pause.inputs.items()]
            title = f"Paused here, on {self.slot_label(pause.slot)[:60]}"
            notes[pause.node] = ("\n".join([title, *lines]), FLASH)
        return notes

    def _show_values(self) -> None:
        for wire, item in self.wires.items():
            value = self.debugger.last_value(End.parse(wire[1]))
            passes = self.debugger.passes(wire)
            count = f"{passes:,}\N{MULTIPLICATION SIGN}" if passes else ""
            item.label.set_text(count if value is NO_VALUE else brief(value))

    def _flash(self, wires: set[Wire]) -> None:
        self._show_values()
        self._flashed |= dict.fromkeys(wires, time.monotonic())
        for wire in wires & self.wires.keys():
            self.wires[wire].set_glow(1.0)
        if not self._fading.isActive():
            self._fading.start()

    def _fade(self) -> None:
        for wire, since in list(self._flashed.items()):
            glow = max(1 - (time.monotonic() - since) / FLASH_SECONDS, 0.0)
            if wire in self.wires:
                self.wires[wire].set_glow(glow)
            if not glow:
                del self._flashed[wire]
        if not self._flashed:
            self._fading.stop()
