"""Where a node's title, ports and inline values are, from its top left corner."""

from collections.abc import Iterable
from functools import cache
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from tangency.behaviour.declaration import Port
from tangency.behaviour.kinds import BOOL, IMPULSE, NUMBER, SCENE
from tangency.behaviour.library import NODE_TYPES
from tangency_editor.graph.appearance import GRID, text_width

HEADER = 24
ROW = 20
MARGIN = 12
_GAP = 8


class Socket(NamedTuple):
    """A port as it is drawn. `field` is where an input's value goes; an impulse has none."""

    port: Port
    is_output: bool
    at: QPointF
    field: QRectF | None = None


class NodeGeometry(NamedTuple):
    title: str
    rect: QRectF
    inputs: dict[str, Socket]
    outputs: dict[str, Socket]

    @property
    def sockets(self) -> list[Socket]:
        return [*self.inputs.values(), *self.outputs.values()]

    @property
    def breakpoint_at(self) -> QPointF:
        return QPointF(self.rect.width() - MARGIN, HEADER / 2)


@cache
def geometry_of(type_name: str) -> NodeGeometry:
    node_type = NODE_TYPES.get(type_name)
    title = node_type.title if node_type else type_name[:40]
    inputs = list(node_type.ports_in.values()) if node_type else []
    outputs = list(node_type.ports_out.values()) if node_type else []
    field_left = MARGIN + _widest(inputs) + _GAP
    fields = max(map(_field_width, inputs), default=0)
    body = field_left + fields + (_GAP + _widest(outputs) + MARGIN if outputs else _GAP)
    width = ceil(max(body, text_width(title, bold=True) + 4 * MARGIN) / GRID) * GRID

    def middle(row: int) -> float:
        return HEADER + 4 + ROW * (row + 0.5)

    def field(row: int, port: Port) -> QRectF | None:
        wide = _field_width(port) if port.kind is BOOL else fields + width - body
        return None if port.kind is IMPULSE else QRectF(field_left, middle(row) - 8, wide, 16)

    return NodeGeometry(
        title,
        QRectF(0, 0, width, HEADER + 8 + ROW * max(len(inputs), len(outputs), 1)),
        {
            p.name: Socket(p, False, QPointF(0, middle(i)), field(i, p))
            for i, p in enumerate(inputs)
        },
        {p.name: Socket(p, True, QPointF(width, middle(i))) for i, p in enumerate(outputs)},
    )


def _widest(ports: Iterable[Port]) -> float:
    return max((text_width(port.title) for port in ports), default=0)


def _field_width(port: Port) -> float:
    if port.kind.options:
        return min(max(map(text_width, port.kind.options)) + 22, 100)
    wide = 130 if port.name in ("text", "template") and port.kind.name == "text" else 84
    return {IMPULSE: 0, BOOL: 16, NUMBER: 48, SCENE: 150}.get(port.kind, wide)
