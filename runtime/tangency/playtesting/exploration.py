"""All that one search has found: its layers, and the moments at which things were reached."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from math import sqrt

from tangency.kernel.shapes import half_bounds
from tangency.kernel.vectors import Bounds, Vec, around, padded, union
from tangency.playtesting.branch import Branch, Signature
from tangency.playtesting.graph import Layer, Moment, Node, Place, Visit
from tangency.playtesting.outcomes import Outcome, Route, Wall, place_of
from tangency.playtesting.replay import Replay
from tangency.playtesting.survey import Survey

MOST_LAYERS = 32
"""That are explored to the end."""
MOST_BRANCHES = 96
_WIDEST_CELL = 0.5
_HOLE_MARGIN = 0.1
"""A hole this much wider than the user holds the centre of a cell, however it is turned."""
_KEPT_TOUCHES = 4
_GROUND_MARGIN = 4.0
"""Metres of endless ground that are explored, round all else."""


class Exploration:
    """It starts with the user where the scene puts it."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        base = Branch(Replay(survey, (), 1), survey, None)
        self.settings = base.forecast.settings_at(1)
        self.half = half_bounds(self.settings.shape, base.start.character.pose[1])
        """Of the user's shape."""
        width = 2 * min(self.half[0], self.half[2]) + _HOLE_MARGIN
        self.cell = min(_WIDEST_CELL, width / sqrt(2))
        self.region = _region(base)
        self.layers: list[Layer] = []
        self.branches: list[Branch] = []
        self.agenda: list[Layer] = []
        """The last is explored first."""
        self.touches: dict[str, list[Moment]] = defaultdict(list)
        """The first few Starts of each watched collider."""
        self.hand_touches: dict[str, Route] = {}
        self.falls: list[tuple[Moment, Outcome]] = []
        self.walls: list[tuple[Moment, Wall]] = []
        self.left_out: dict[str, str] = {}
        """By slot: why what it does is not followed."""
        self.is_capped = False
        self._settled: dict[Signature, Layer] = {}
        self.start = self.enter(Visit(None, None, base.start, base), self.layer_for(base, ""))
        self.base = self.start.layer.settled

    def close(self) -> None:
        for branch in self.branches:
            branch.close()

    def nodes(self) -> Iterator[Node]:
        return (node for layer in self.layers for node in layer.nodes)

    def node_count(self) -> int:
        return sum(len(layer.nodes) for layer in self.layers)

    def collider_under(self, visit: Visit) -> str:
        """It is empty for the endless ground, and in the air."""
        state = visit.state
        support, box = state.character.support(), around(state.centre(), padded(self.half, 0.5))
        near = visit.branch.forecast.near(box)
        return next((each.id for each in near if each.obstacle.number == support), "")

    def slot_under(self, visit: Visit) -> str | None:
        return self.survey.scene.collider_slots.get(self.collider_under(visit))

    def is_known(self, branch: Branch) -> bool:
        return branch.signature in self._settled

    def layer_for(self, branch: Branch, cause: str) -> Layer:
        """Keeps a branch, and gives the layer in which it starts."""
        branch.keep()
        self.branches.append(branch)
        if not self.is_known(branch):
            self._settled[branch.signature] = self._add(Layer(branch, self.cell, cause))
        settled = self._settled[branch.signature]
        if branch.settles_at <= branch.start.step + 1:
            return settled
        return self._add(Layer(branch, self.cell, cause, settled))

    def enter(self, visit: Visit, layer: Layer) -> Node:
        """The node of a visit that a real world has made."""
        place = place_of(visit.state, visit.branch)
        visit.node = layer.node_at(place) or layer.add(place, visit)
        for name in visit.state.touching:
            self.note_touch(name, Moment.of(visit))
        return visit.node

    def note_touch(self, name: str, moment: Moment) -> None:
        visit = moment.attempt.visit
        visit.node.layer.at(moment.step).touched.add(name)
        kept = self.touches[name]
        if len(kept) < _KEPT_TOUCHES:
            kept.append(moment)
        elif visit.is_exact and not kept[-1].attempt.visit.is_exact:
            kept[-1] = moment

    def is_inside(self, feet: Vec) -> bool:
        low, high = self.region
        return low[0] <= feet[0] <= high[0] and low[2] <= feet[2] <= high[2]

    def is_painted(self, place: Place) -> bool:
        return any(layer.node_near(place) for layer in self.layers)

    def _add(self, layer: Layer) -> Layer:
        """A layer that looks like the present one is the way on, so it is explored at once."""
        self.layers.append(layer)
        now = self.agenda[-1].branch.signature if self.agenda else layer.branch.signature
        is_urgent = layer.is_passing or layer.branch.signature.looks_like(now)
        self.agenda.insert(len(self.agenda) - (not is_urgent), layer)
        return layer


def _region(base: Branch) -> Bounds:
    """Only the endless ground needs a limit."""
    if "" not in base.present:
        return around(base.start.centre(), (1e9, 1e9, 1e9))
    finite = (each.bounds for each in base.forecast.trajectories if each.id)
    low, high = reduce(union, finite, (base.start.centre(), base.start.centre()))
    return padded(low, -_GROUND_MARGIN), padded(high, _GROUND_MARGIN)
