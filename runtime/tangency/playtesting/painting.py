"""The cells that a playtest paints: one for each place, whichever layers reach it."""

from collections import Counter
from collections.abc import Hashable, Iterable

from tangency.playtesting.exploration import Exploration
from tangency.playtesting.graph import Layer, Node
from tangency.playtesting.report import Cell, Paint


class Painter:
    def __init__(self, found: Exploration) -> None:
        self._found = found
        self._seen: Counter[Layer] = Counter()
        self._painted: set[Hashable] = set()

    def new_cells(self) -> tuple[Cell, ...]:
        cells = []
        for layer in self._found.layers:
            for node in layer.nodes[self._seen[layer] :]:
                if node.place.kind is None and node.key not in self._painted:
                    self._painted.add(node.key)
                    cells.append(_cell(node, Paint.STANDS))
            self._seen[layer] = len(layer.nodes)
        return tuple(cells)

    def final_cells(self, trapped: Iterable[Node]) -> tuple[Cell, ...]:
        """The worst paint that any layer gives a place."""
        cells: dict[Hashable, Cell] = {}
        no_way_back = {node for node in trapped if not node.layer.is_passing}
        for node in self._found.nodes():
            paint = Paint.FALLS_OUT if node.falls else Paint.STANDS
            paint = Paint.NO_WAY_BACK if node in no_way_back else paint
            known = cells.get(node.key)
            if node.place.kind is None and (known is None or paint > known.paint):
                cells[node.key] = _cell(node, paint)
        return tuple(cells.values())


def _cell(node: Node, paint: Paint) -> Cell:
    feet = node.place.feet
    return Cell(node.layer.centre(node.layer.column(feet), feet[1]), paint)
