"""The graph that a search builds: a node for each cell of each layer, and the visits to them."""

from collections import deque
from collections.abc import Hashable
from math import floor
from typing import NamedTuple

from tangency.kernel.vectors import Vec
from tangency.playtesting.branch import Branch
from tangency.recording.inputs import InputRecord
from tangency.search.moves import Move, UserState, wait

_SAME_HEIGHT = 0.45
"""Metres. Two places in one column that are farther apart than this are on different floors."""
_NEIGHBOURHOOD = [(i, k) for i in (0, -1, 1) for k in (0, -1, 1)]


class Place(NamedTuple):
    """Where the feet are. On a `carrier`, that is as it is at home.

    `kind` tells apart what is not standing: stuck, or in the air at some speed.
    """

    feet: Vec
    carrier: str = ""
    kind: Hashable = None


class Visit:
    """The exact state of the user after a chain of moves from the start.

    A move gives its input. A visit that a real world made has the whole route's `inputs` instead.
    """

    __slots__ = ("branch", "inputs", "is_exact", "move", "node", "parent", "state")
    node: "Node"

    def __init__(
        self, parent: "Visit | None", move: Move | None, state: UserState, branch: Branch
    ) -> None:
        self.parent = parent
        self.move = move
        self.state = state
        self.branch = branch
        self.inputs: list[InputRecord] | None = None
        self.is_exact: bool = parent is None or parent.is_exact
        """False once the route has touched a body or a character."""


class Attempt(NamedTuple):
    """A move from a visit. It is dropped once the place or the collider `wanted` has been reached.

    `heading` numbers a walk to the next cell. The closest approach to `goal` is measured.
    """

    visit: Visit
    move: Move
    wanted: Place | str | None = None
    heading: int = -1
    goal: str = ""


class Moment(NamedTuple):
    """A step within an attempt."""

    attempt: Attempt
    step: int

    @classmethod
    def of(cls, visit: Visit) -> "Moment":
        return cls(Attempt(visit, wait(1)), visit.state.step)


class Node:
    """It keeps the first visit to its cell."""

    __slots__ = (
        *("edges", "falls", "finishes", "is_at_edge", "is_unexplored", "layer", "place"),
        *("respawns", "visit", "walked_from"),
    )

    def __init__(self, layer: "Layer", place: Place, visit: Visit) -> None:
        self.layer = layer
        self.place = place
        self.visit = visit
        self.edges: list[Node] = []
        self.walked_from = 0
        """A bit for each heading in which the walk is known to be plain, from the other end."""
        self.finishes = self.respawns = self.falls = False
        self.is_at_edge = False
        """Whether a walk from it dropped or was stopped by a trigger."""
        self.is_unexplored = False
        """Whether it leads to something that the search does not follow."""

    @property
    def key(self) -> Hashable:
        """The same for one place in every layer."""
        place = self.place
        return self.layer.column(place.feet), round(place.feet[1] / _SAME_HEIGHT / 2), *place[1:]

    def lead_to(self, other: "Node") -> None:
        if other is not self and other not in self.edges:
            self.edges.append(other)


class Layer:
    """The cells that are reached in one state of the level, and the work that is left there.

    While a change plays out, as a door opens, the cells are in a passing layer. That has a
    `settled` one, which takes over afterwards.
    """

    def __init__(
        self, branch: Branch, cell: float, cause: str, settled: "Layer | None" = None
    ) -> None:
        self.branch = branch
        self.cell = cell
        self.cause = cause
        """The collider whose touch first led to it."""
        self.settled: Layer = settled or self
        self.nodes: list[Node] = []
        self.stops: frozenset[str] = frozenset()
        """The colliders that are known to change something."""
        self.touched: set[str] = set()
        self.to_walk: deque[Visit] = deque()
        self.to_wait: list[Node] = []
        self.to_jump: deque[Attempt] = deque()
        self.to_aim_from: list[Visit] = []
        self.holes: dict[tuple[int, int, int], tuple[Visit, Vec] | None] = {}
        """Columns with no floor into which no walk dropped. One that has been tried has None."""
        self.disturbed: list[Attempt] = []
        self.is_done = False
        self._columns: dict[Hashable, list[Node]] = {}

    @property
    def is_passing(self) -> bool:
        return self.settled is not self

    def at(self, step: int) -> "Layer":
        return self if step < self.branch.settles_at else self.settled

    def has(self, wanted: Place | str | None) -> bool:
        if isinstance(wanted, Place):
            return self.node_at(wanted) is not None
        return wanted in self.touched

    def column(self, feet: Vec) -> tuple[int, int]:
        return floor(feet[0] / self.cell), floor(feet[2] / self.cell)

    def centre(self, column: tuple[int, int], height: float) -> Vec:
        return (column[0] + 0.5) * self.cell, height, (column[1] + 0.5) * self.cell

    def node_at(self, place: Place) -> Node | None:
        for node in self._columns.get((*self.column(place.feet), *place[1:]), ()):
            if abs(node.place.feet[1] - place.feet[1]) < _SAME_HEIGHT:
                return node
        return None

    def node_near(self, place: Place) -> Node | None:
        """In that cell or the next."""
        (x, z), height = self.column(place.feet), place.feet[1]
        for i, k in _NEIGHBOURHOOD:
            for node in self._columns.get((x + i, z + k, *place[1:]), ()):
                if abs(node.place.feet[1] - height) < _SAME_HEIGHT:
                    return node
        return None

    def add(self, place: Place, visit: Visit) -> Node:
        node = visit.node = Node(self, place, visit)
        self._columns.setdefault((*self.column(place.feet), *place[1:]), []).append(node)
        self.nodes.append(node)
        self.to_wait.append(node)
        self.queue(visit)
        return node

    def queue(self, visit: Visit) -> None:
        self.to_walk.append(visit)
        self.to_aim_from.append(visit)
        self.is_done = False
