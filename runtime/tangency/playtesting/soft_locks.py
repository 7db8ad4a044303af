"""Places with a way in, from which no way on was found."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import ceil, dist

import numpy as np

from tangency.playtesting import planning
from tangency.playtesting.exploration import Exploration
from tangency.playtesting.explorer import Explorer
from tangency.playtesting.graph import Attempt, Layer, Node, Visit
from tangency.playtesting.proofs import Prover
from tangency.playtesting.report import Finding, Status
from tangency.playtesting.take_offs import TakeOffs
from tangency.playtesting.wording import place_in_words
from tangency.search.moves import Move

_NEAREST_SAFE = 150
_CURVED = 30
_CELLS_AT_ONCE = 300


def trapped_nodes(found: Exploration) -> list[Node]:
    """A fall is a way out, since it puts the user back at the start."""
    reached = _closure([found.start], lambda node: node.edges)
    sources: dict[Node, list[Node]] = defaultdict(list)
    for node in reached:
        for other in node.edges:
            sources[other].append(node)
    exits = [
        node
        for node in reached
        if node.finishes or node.respawns or node.falls or node.is_unexplored
        or not node.layer.is_done
    ]  # fmt: skip
    if not _has_finish(found):
        start = next((x for x in reached if x.visit.state.is_resting()), found.start).place
        exits += filter(None, (layer.node_near(start) for layer in found.layers))
    safe = _closure(exits, lambda node: sources.get(node, ()))
    return [node for node in reached if node not in safe]


class Escapes:
    """Tries to get out of each trap, with the moves that the flood saved itself."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._found = explorer, explorer.found
        self._aimed: set[Node] = set()
        self._jumped: set[Node] = set()

    def attack(self) -> None:
        explorer = self._explorer
        while explorer.goes_on():
            trapped = trapped_nodes(self._found)
            fresh = [node for node in trapped if node not in self._aimed]
            blind = [x for x in trapped if x not in self._jumped and x.place.kind is None]
            if fresh:
                self._aimed.update(fresh)
                explorer.try_all(list(self._toward_safety(fresh, set(trapped))))
                for nodes in _by_layer(fresh).values():
                    explorer.buttons.press_from(nodes)
            elif blind:
                blind = blind[:: len(blind) // _CELLS_AT_ONCE + 1]
                self._jumped.update(blind)
                explorer.try_all([each for node in blind for each in _blind_moves(node.visit)])
            else:
                return
            explorer.run()

    def _toward_safety(self, nodes: list[Node], trapped: set[Node]) -> Iterator[Attempt]:
        for layer, own in _by_layer(nodes).items():
            visits = [visit for node in own for visit in self._explorer.visits_to(node)]
            take_offs, aimer = TakeOffs(visits), self._explorer.aimer(layer)
            for visit in visits:
                yield from (each for _, each in aimer.at_movers(visit, again=True))
            safe = [x.place.feet for x in layer.settled.nodes if x not in trapped]
            for rank, point in enumerate(take_offs.nearest(safe, _NEAREST_SAFE)):
                for _, _, visit, kind in take_offs.toward(point):
                    yield (attempt := Attempt(visit, Move(kind, point)))
                    yield from planning.curves(attempt) if rank < _CURVED else ()
            yield from aimer.at_exits(take_offs)


def soft_locks(explorer: Explorer, trapped: list[Node], prover: Prover) -> Iterator[Finding]:
    found = explorer.found
    goal = "on to a Finish or a respawn" if _has_finish(found) else "back to the start"
    for nodes in _traps(trapped):
        standing = [x for x in nodes if x.visit.state.is_resting() and not x.layer.is_passing]
        if not standing:
            continue
        standing = _by_layer(standing)[min(standing, key=lambda x: x.visit.state.step).layer]
        middle = np.mean([each.place.feet for each in standing], axis=0).tolist()
        node = min(standing, key=lambda x: (not x.visit.is_exact, dist(x.place.feet, middle)))
        cause = node.layer.cause
        after = f"After touching {found.survey.label(cause)}, the" if cause else "The"
        area = ceil(len(standing) * found.cell**2)
        text = (
            f"{after} user can be in {area:,} m² round {place_in_words(node.place.feet)}, "
            f"and no way was found from there {goal}. It tried {explorer.effort()}."
        )
        slot, witness = found.slot_under(node.visit), prover.of_place(node.visit)
        yield Finding("soft-lock", Status.predicted, slot, node.place.feet, text, witness)


def _has_finish(found: Exploration) -> bool:
    return any(node.finishes for node in found.nodes())


def _blind_moves(visit: Visit) -> Iterator[Attempt]:
    yield from planning.jumps(visit)
    for heading in range(1, 8, 2):
        yield planning.walk(visit, heading)._replace(wanted=None)


def _by_layer(nodes: Iterable[Node]) -> dict[Layer, list[Node]]:
    groups: dict[Layer, list[Node]] = defaultdict(list)
    for node in nodes:
        groups[node.layer].append(node)
    return groups


def _traps(trapped: list[Node]) -> Iterator[list[Node]]:
    """Nodes are of one trap if a move joins them, or they are one place in two layers."""
    joined: dict[Node, list[Node]] = {node: [] for node in trapped}
    first_at: dict[object, Node] = {}
    for node in trapped:
        for other in (*node.edges, first_at.setdefault(node.key, node)):
            joined[node].append(other)
            joined[other].append(node)
    seen: set[Node] = set()
    for node in trapped:
        if node not in seen:
            seen.update(trap := _closure([node], joined.__getitem__))
            yield list(trap)


def _closure(
    first: Iterable[Node], following: Callable[[Node], Iterable[Node]]
) -> dict[Node, None]:
    """In the order found, which a set would lose."""
    found = dict.fromkeys(first)
    queue = list(found)
    for node in queue:
        for other in following(node):
            if other not in found:
                found[other] = None
                queue.append(other)
    return found
