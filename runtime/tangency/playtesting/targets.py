"""The targets of a playtest: a last try for each that was not reached, and what is reported."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from math import dist
from typing import NamedTuple

from tangency.explaining.explanation import length_in_words
from tangency.kernel.vectors import FAR, Vec
from tangency.playtesting import planning
from tangency.playtesting.explorer import Explorer
from tangency.playtesting.graph import Attempt, Layer
from tangency.playtesting.islands import Islands
from tangency.playtesting.outcomes import Route, half_height, route_through, trial_of
from tangency.playtesting.proofs import Prover
from tangency.playtesting.report import Finding, Miss, Status, TargetResult
from tangency.playtesting.take_offs import TakeOffs
from tangency.playtesting.wording import listed
from tangency.scene.choices import ObjectiveRole, Response
from tangency.search.moves import JUMP, LEAP, WALK, Move
from tangency.search.trajectory import Trajectory

_TAKE_OFFS = 12
_CURVED = 6
"""How many of the nearest misses are tried again with a turn in the air."""
_SPOTS_NEAR = 8.0
"""Metres round a target, in which a floor may be the way to it."""


class _Approach(NamedTuple):
    gap: float
    attempt: Attempt


class Targets:
    """Each collider with an Objective, and each trigger that the user can meet and is heard."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._found, self._survey = explorer, explorer.found, explorer.found.survey
        self._closest: dict[str, _Approach] = {}
        self._take_offs: dict[tuple[Layer, ...], tuple[int, TakeOffs]] = {}

    @property
    def names(self) -> list[str]:
        scene, survey = self._survey.scene, self._survey
        met = {each.id for x in self._found.branches for each in x.forecast.trajectories}
        heard = survey.heard.keys() & (met | survey.hand_buttons)
        return [
            name
            for name in scene.collider_slots
            if name in survey.roles or (name in heard and scene.collider(name).is_trigger)
        ]

    def is_reached(self, name: str) -> bool:
        return bool(self._found.touches.get(name)) or name in self._found.hand_touches

    def attack(self, names: list[str]) -> None:
        """Tries many more ways than the flood did, at each that has not been reached."""
        explorer, missing = self._explorer, [x for x in names if not self.is_reached(x)]
        straight = [each for name in missing for each in self._attempts(name, _TAKE_OFFS)]
        misses: dict[str, list[_Approach]] = defaultdict(list)
        for attempt, outcome in explorer.try_all(straight):
            self._note(attempt, outcome.closest)
            if attempt.move.kind != WALK:
                misses[attempt.goal].append(_Approach(outcome.closest, attempt))
        nearest = (x for each in misses.values() for x in sorted(each, key=_gap)[:_CURVED])
        curved = [each for miss in nearest for each in planning.curves(miss.attempt)]
        for attempt, outcome in explorer.try_all(curved):
            self._note(attempt, outcome.closest)
        places = [self._position(name) for name in missing if not self.is_reached(name)]
        explorer.try_curves_near(places, _SPOTS_NEAR)

    def results(self, prover: Prover) -> dict[str, TargetResult]:
        names = self.names
        routes = {name: self._routes(name) for name in sorted(names, key=self._step, reverse=True)}
        proved = prover.of_targets(routes)
        found = {}
        for name in names:
            if name in proved:
                found[name] = TargetResult(Status.proved, proved[name])
            elif self.is_reached(name):
                found[name] = TargetResult(Status.predicted)
            else:
                approach = self._approach(name)
                closest = round(max(approach.gap, 0.0), 2) if approach else None
                found[name] = TargetResult(Status.not_found, closest=closest)
        return found

    def findings(self, results: dict[str, TargetResult]) -> Iterator[Finding]:
        survey, islands = self._survey, Islands(self._explorer)
        groups: dict[object, list[str]] = defaultdict(list)
        first_of_slot: dict[str, object] = {}
        reported: set[str] = set()
        for name, result in results.items():
            slot, is_found = survey.scene.collider_slots[name], self.is_reached(name)
            if survey.roles.get(name) is not ObjectiveRole.Forbidden:
                if not is_found:
                    island = None if self._is_ignored(name) else islands.at(self._position(name))
                    groups[first_of_slot.setdefault(slot, island or slot)].append(name)
            elif is_found and slot not in reported:
                reported.add(slot)
                yield self._forbidden(name, result)
        yield from map(self._not_reached, groups.values())

    def _forbidden(self, name: str, result: TargetResult) -> Finding:
        text = f"The user can touch {self._survey.label(name)}, which is Forbidden."
        slot, position = (
            self._survey.scene.collider_slots[name],
            self._routes(name)[0]().path[-1][1],
        )
        return Finding("forbidden-reached", result.status, slot, position, text, result.witness)

    def _not_reached(self, names: list[str]) -> Finding:
        survey, slots = self._survey, self._survey.scene.collider_slots
        approaches = {name: each for name in names if (each := self._approach(name))}
        name = min(approaches, key=lambda each: approaches[each].gap, default=names[0])
        text, miss = f"No way was found to {listed(map(survey.label, names))}.", None
        if self._is_ignored(name):
            text += f" {survey.verdict(name).deciding.text}"
        elif name in approaches:
            miss = _miss(approaches[name].attempt)
            text += f" The closest approach was {length_in_words(max(approaches[name].gap, 0))}."
        text += f" It tried {self._explorer.effort()}."
        others = tuple(dict.fromkeys(slots[each] for each in names if slots[each] != slots[name]))
        where = slots[name], self._position(name)
        return Finding("target-not-reached", Status.not_found, *where, text, None, miss, others)

    def _is_ignored(self, name: str) -> bool:
        return not self._layers(name) and self._survey.verdict(name).response is Response.Ignore

    def _routes(self, name: str) -> list[Callable[[], Route]]:
        if by_hand := self._found.hand_touches.get(name):
            return [lambda: by_hand]
        moments = sorted(
            self._found.touches.get(name, ()), key=lambda x: not x.attempt.visit.is_exact
        )
        return [partial(route_through, each) for each in moments]

    def _step(self, name: str) -> int:
        return min((each.step for each in self._found.touches.get(name, ())), default=0)

    def _layers(self, name: str) -> tuple[Layer, ...]:
        return tuple(x for x in self._found.layers if x.nodes and name in x.branch.present)

    def _position(self, name: str) -> Vec:
        layers = self._layers(name)
        return layers[-1].branch.present[name].home[0] if layers else self._survey.position(name)

    def _attempts(self, name: str, count: int) -> Iterator[Attempt]:
        layers = self._layers(name)
        if not layers:
            return
        collider, take_offs = layers[-1].branch.present[name], self._take_offs_in(layers)
        pose = collider.pose_at(layers[-1].branch.settles_at + 1)
        points = self._explorer.aimer(layers[-1]).points_on(collider, pose)
        nearest = take_offs.most_hopeful(points[len(points) // 2], 1)[0].state.centre()
        point = min(points, key=partial(dist, nearest))
        for visit in take_offs.most_hopeful(point, count):
            own = visit.branch.trajectory(name, visit.state.step)
            for kind in (WALK, JUMP, LEAP) if visit.state.is_resting() else (WALK,):
                yield Attempt(visit, _aimed(kind, point, own), name, goal=name)

    def _take_offs_in(self, layers: tuple[Layer, ...]) -> TakeOffs:
        """One for each place, from the last layer that has it."""
        count = sum(len(each.nodes) for each in layers)
        if self._take_offs.get(layers, (0,))[0] != count:
            visits = {node.key: node.visit for x in layers for node in x.nodes}
            self._take_offs[layers] = count, TakeOffs(list(visits.values()))
        return self._take_offs[layers][1]

    def _note(self, attempt: Attempt, gap: float) -> None:
        known = self._closest.get(attempt.goal)
        if gap < (known.gap if known else FAR):
            self._closest[attempt.goal] = _Approach(gap, attempt)

    def _approach(self, name: str) -> _Approach | None:
        """If the time ran out before the attack, a few moves still give a distance."""
        for attempt in () if name in self._closest else self._attempts(name, 1):
            self._note(attempt, trial_of(attempt).closest)
        return self._closest.get(name)


def _gap(approach: _Approach) -> float:
    return approach.gap


def _aimed(kind: int, point: Vec, collider: Trajectory | None) -> Move:
    if collider and collider.keeps_moving:
        return Move(kind, collider.home[0], collider)
    return Move(kind, point)


def _miss(attempt: Attempt) -> Miss:
    trial, visit = trial_of(attempt, records=True), attempt.visit
    drop = half_height(visit.state, visit.branch)
    arc = ((x, y - drop, z) for x, y, z in (visit.state.centre(), *trial.path))
    return Miss(tuple(arc), trial.closest_points)
