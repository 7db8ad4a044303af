"""Automatic layout: impulses run left to right, with values just before and below their readers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF

from tangency.behaviour.declaration import Style
from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.wiring import End
from tangency.scene.graphs import Comment, Graph, Node, Point
from tangency_editor.graph.appearance import GRID
from tangency_editor.graph.graph_changes import placed, with_comments
from tangency_editor.graph.node_geometry import geometry_of

_COLUMN_GAP = 3 * GRID
_GROUP_GAP = 3 * GRID
Links = dict[str, list[str]]
Ports = dict[tuple[str, str], float]
"""For two wired nodes: how far down the first one its lowest wire to the second begins."""


def node_rect(node: Node) -> QRectF:
    return geometry_of(node.type).rect.translated(*(node.position or (0.0, 0.0)))


def comment_rect(comment: Comment) -> QRectF:
    return QRectF(*comment.position, *comment.size)


def bounds(rects: Iterable[QRectF]) -> QRectF:
    whole = QRectF()
    for rect in rects:
        whole = whole.united(rect)
    return whole


def snapped(point: QPointF, step: float = GRID / 2) -> Point:
    return float(round(point.x() / step) * step), float(round(point.y() / step) * step)


def framing(comment: Comment, nodes: Iterable[Node]) -> Comment:
    """The comment, fitted around some nodes."""
    rect = bounds(map(node_rect, nodes)).adjusted(-GRID, -2 * GRID, GRID, GRID)
    return replace(comment, position=(rect.x(), rect.y()), size=(rect.width(), rect.height()))


def with_positions(graph: Graph) -> Graph:
    """The graph with a place for each node that has none, below those that have."""
    loose = [node for node in graph.nodes if node.position is None]
    if not loose:
        return graph
    taken = bounds(node_rect(node) for node in graph.nodes if node.position is not None)
    top = 0 if taken.isNull() else taken.bottom() + _GROUP_GAP
    return placed(graph, _lay_out(graph, loose, QPointF(taken.left(), top)))


def arranged(graph: Graph, only: Iterable[str] = ()) -> Graph:
    """Lays out some nodes, or all, from their present corner. Comments keep their nodes."""
    chosen = set(only)
    nodes = [node for node in graph.nodes if node.id in chosen or not chosen]
    corner = bounds(map(node_rect, nodes)).topLeft()
    result = placed(graph, _lay_out(graph, nodes, corner))
    refitted = {}
    for index, comment in enumerate(graph.comments):
        pairs = zip(graph.nodes, result.nodes, strict=True)
        inside = [
            (old, new) for old, new in pairs if comment_rect(comment).contains(node_rect(old))
        ]
        if any(old != new for old, new in inside):
            refitted[index] = framing(comment, (new for _, new in inside))
    return with_comments(result, refitted)


def _lay_out(graph: Graph, nodes: list[Node], corner: QPointF) -> dict[str, Point]:
    by_id = {node.id: node for node in nodes}
    after: Links = defaultdict(list)
    near: Links = defaultdict(list)
    ports: Ports = {}
    for start, end in sorted(graph.wires, key=lambda wire: _port_row(by_id, End.parse(wire[0]))):
        source, target = End.parse(start).node, End.parse(end).node
        if source in by_id and target in by_id:
            after[source].append(target)
            ports[source, target] = _port_row(by_id, End.parse(start))
            near[source].append(target)
            near[target].append(source)
    positions: dict[str, Point] = {}
    left, top = snapped(corner, GRID)
    for node in nodes:
        if node.id not in positions:
            members = set(_finish_order([node.id], near))
            group = {each: by_id[each] for each in by_id if each in members}
            top = _place_group(group, after, ports, (left, top), positions) + _GROUP_GAP
    return positions


def _port_row(nodes: dict[str, Node], end: End) -> float:
    socket = geometry_of(nodes[end.node].type).outputs.get(end.port) if end.node in nodes else None
    return socket.at.y() if socket else 0


def _style(node: Node) -> Style | None:
    return NODE_TYPES[node.type].style if node.type in NODE_TYPES else None


def _finish_order(roots: Iterable[str], links: Links) -> list[str]:
    """Depth first, last links first. Reversed, it has each node before those it leads to."""
    finished: list[str] = []
    seen: set[str] = set()
    path: list[tuple[str, Iterator[str]]] = [("", reversed(list(roots)))]
    while path:
        following = next(path[-1][1], None)
        if following is None:
            finished.append(path.pop()[0])
        elif following not in seen:
            seen.add(following)
            path.append((following, reversed(links[following])))
    return finished[:-1]


def _columns(group: dict[str, Node], after: Links) -> list[list[str]]:
    roots = sorted(group, key=lambda each: _style(group[each]) is Style.EVENT)
    order = _finish_order(roots, after)[::-1]
    place = {node: index for index, node in enumerate(order)}
    forward = {node: [each for each in after[node] if place[each] > place[node]] for node in order}
    column = dict.fromkeys(order, 0)
    for node in order:
        for each in forward[node]:
            column[each] = max(column[each], column[node] + 1)
    for node in reversed(order):
        if forward[node] and _style(group[node]) in (Style.VALUE, Style.EVENT):
            column[node] = min(column[each] for each in forward[node]) - 1
    columns: Links = defaultdict(list)
    for node in sorted(order, key=lambda each: (column[each], _style(group[each]) is Style.VALUE)):
        columns[str(column[node])].append(node)
    return list(columns.values())


def _place_group(
    group: dict[str, Node], after: Links, ports: Ports, corner: Point, positions: dict[str, Point]
) -> float:
    """Places nodes that are wired together, and returns the y of their bottom."""
    x, top = corner
    bottom = top
    level_with: dict[str, float] = {}
    passing: dict[str, float] = {}  # By node yet to be placed: how low the wires to it begin.
    is_value = {node: _style(group[node]) is Style.VALUE for node in group}
    for column in _columns(group, after):
        overhead = max((y for node, y in passing.items() if node not in column), default=top - GRID)
        y, width = top, 0.0
        for node in sorted(column, key=lambda each: (is_value[each], level_with.get(each, top))):
            # A value keeps below the wires that cross its column, so that it hides none.
            y = max(
                y, _on_grid(overhead + GRID / 2) if is_value[node] else level_with.get(node, top)
            )
            positions[node], rect = (x, y), geometry_of(group[node].type).rect
            for each in after[node]:
                passing[each] = max(passing.get(each, top), y + ports[node, each])
                if not is_value[node]:
                    level_with[each] = min(level_with.get(each, y), y)
            y, width = _on_grid(y + rect.height() + GRID), max(width, rect.width())
        passing = {node: low for node, low in passing.items() if node not in positions}
        x, bottom = x + width + _COLUMN_GAP, max(bottom, y)
    return bottom


def _on_grid(y: float) -> float:
    return float(ceil(y / GRID) * GRID)
