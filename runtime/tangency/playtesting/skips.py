"""Looks for a way to a Finish that misses a Required objective."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing

from tangency.playtesting.exploration import Exploration
from tangency.playtesting.explorer import Explorer
from tangency.playtesting.outcomes import Route, route_through
from tangency.playtesting.parallel import parallel_map
from tangency.playtesting.proofs import Prover
from tangency.playtesting.report import Finding, Status
from tangency.playtesting.survey import Survey
from tangency.playtesting.targets import Targets
from tangency.scene.choices import ObjectiveRole
from tangency.testing.scene_test import NeverTouches

_ROUND_THE_OBJECTIVE = 8.0
"""Metres."""

_Way = tuple[str, Route]
"""A Finish, and a route to it."""


class Skips:
    """To touch any collider of an objective's slot is to get it."""

    def __init__(self, found: Exploration) -> None:
        self._found, self._survey = found, found.survey
        self._ways: dict[str, list[_Way]] = {}
        self._required: dict[str, set[str]] = defaultdict(set)
        self.is_cut_short = False
        for name in self._survey.with_role(ObjectiveRole.Required):
            self._required[self._survey.scene.collider_slots[name]].add(name)

    def search(self, has_time: Callable[[], bool]) -> None:
        known = _ways_to_finish(self._found)
        for slot, names in self._required.items():
            self._ways[slot] = [each for each in known if names.isdisjoint(each[1].touched)]
        left = [slot for slot in self._required if known and not self._ways[slot]]

        def search_one(slot: str) -> tuple[list[_Way], bool]:
            return _search_avoiding(self._survey, frozenset(self._required[slot]), has_time)

        for slot, (ways, is_cut_short) in zip(left, parallel_map(search_one, left, 1), strict=True):
            self._ways[slot] = ways
            self.is_cut_short |= is_cut_short

    def findings(self, prover: Prover) -> Iterator[Finding]:
        survey = self._survey
        for slot, ways in self._ways.items():
            names = sorted(self._required[slot])
            never = [NeverTouches(survey.user, each) for each in names]
            proofs = ((x, w) for x, route in ways if (w := prover.of_touch(route, x, *never)))
            if ways:
                finish, witness = next(proofs, (ways[0][0], None))
                text = (
                    f"The user can reach {survey.label(finish)} without touching "
                    f"{survey.scene.slots[slot].label}, which is Required."
                )
                status, position = Status.predicted, survey.position(names[0])
                status = Status.proved if witness else status
                yield Finding("objective-skipped", status, slot, position, text, witness)


def _ways_to_finish(found: Exploration) -> list[_Way]:
    finishes = found.survey.with_role(ObjectiveRole.Finish)
    by_hand = [(name, found.hand_touches[name]) for name in finishes if name in found.hand_touches]
    moments = ((name, each) for name in finishes for each in found.touches.get(name, ()))
    return [*by_hand, *((name, route_through(each)) for name, each in moments)]


def _search_avoiding(
    survey: Survey, avoided: frozenset[str], has_time: Callable[[], bool]
) -> tuple[list[_Way], bool]:
    """With whether the time ran out."""
    finishes, explorers = survey.with_role(ObjectiveRole.Finish), list[Explorer]()

    def has_finished() -> bool:
        return any(Targets(each).is_reached(name) for each in explorers for name in finishes)

    explorer = Explorer(survey, lambda: has_time() and not has_finished(), avoided)
    explorers.append(explorer)
    with closing(explorer.found) as found:
        if not avoided.isdisjoint(found.start.visit.state.touching):
            return [], False
        places, count = [survey.position(each) for each in sorted(avoided)], -1
        while explorer.goes_on() and found.node_count() > count:
            explorer.run()
            count = found.node_count()
            explorer.try_curves_near(places, _ROUND_THE_OBJECTIVE)
            Targets(explorer).attack(finishes)
        ways = [each for each in _ways_to_finish(found) if avoided.isdisjoint(each[1].touched)]
        return ways, explorer.is_cut_short and not has_finished()
