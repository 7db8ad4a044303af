"""Turns routes into witnesses, by running each as a scene test in a fresh World."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, sqrt
from pathlib import Path

from msgspec.structs import replace

from tangency.kernel.vectors import Vec
from tangency.player.user_input import Answer, UserInput
from tangency.playtesting.graph import Moment, Visit
from tangency.playtesting.outcomes import Route, route_through, route_to, trial_of
from tangency.playtesting.parallel import parallel_map
from tangency.playtesting.report import Witness
from tangency.playtesting.survey import Survey
from tangency.recording.inputs import InputRecord
from tangency.testing.running import failures_of
from tangency.testing.scene_test import Expectation, Near, Receives, SceneTest, Touches

_SLACK_STEPS = 3
_RUNS_AT_ONCE = 16
_LONGEST_FALL = 20_000
"""Steps."""


class Prover:
    """It proves nothing once `has_time` is False, and is then `is_cut_short`."""

    def __init__(self, survey: Survey, has_time: Callable[[], bool]) -> None:
        self._survey, self._has_time = survey, has_time
        self.is_cut_short = False

    def witness(self, route: Route, *expected: Expectation) -> Witness | None:
        if not self._may_go_on() or self._unmet(route, expected):
            return None
        return self._witness(route, route.steps, expected)

    def of_touch(self, route: Route, name: str, *also: Expectation) -> Witness | None:
        longer = route._replace(steps=route.steps + _SLACK_STEPS)
        return self.witness(longer, Touches(self._survey.user, name), *also)

    def of_place(self, visit: Visit) -> Witness | None:
        return self.witness(route_to(visit), self._near(visit.state.pose[0]))

    def of_moment(self, moment: Moment) -> Witness | None:
        position = trial_of(moment.attempt, until=moment.step).user.pose[0]
        return self.witness(route_through(moment), self._near(position))

    def of_fall(self, moment: Moment) -> Witness | None:
        route, physics = route_through(moment), self._survey.scene.settings.physics
        depth = max(route.path[-1][1][1] - physics.kill_y, 0.0) + 10
        steps = ceil(sqrt(2 * depth / -physics.gravity[1]) * physics.step_rate)
        if steps > _LONGEST_FALL:
            return None
        route.inputs.append(InputRecord(route.steps + 1, UserInput()))
        longer = route._replace(steps=route.steps + steps)
        return self.witness(longer, Receives(self._survey.user, "FellOut"))

    def of_targets(self, routes: Mapping[str, Sequence[Callable[[], Route]]]) -> dict[str, Witness]:
        """Each target has some routes to try. One run also proves the targets on its way."""
        proved: dict[str, Witness] = {}
        left = [
            (name, each)
            for turn in range(4)
            for name in routes
            for each in routes[name][turn : turn + 1]
        ]
        while left and self._may_go_on():
            batch: list[tuple[Route, set[str]]] = []
            covered, later = set(proved), []
            for name, make in left:
                if name in covered or len(batch) >= _RUNS_AT_ONCE:
                    later.append((name, make))
                    continue
                route = make()
                route.touched.setdefault(name, route.steps)
                batch.append((route, (route.touched.keys() & routes.keys()) - covered))
                covered |= batch[-1][1]
            for found in parallel_map(lambda each: self._on_the_way(*each), batch, 1):
                proved |= found
            left = [each for each in later if each[0] not in proved]
        return proved

    def _on_the_way(self, route: Route, names: set[str]) -> dict[str, Witness]:
        """A run is the same every time, so the start of one that passed needs no second run."""
        user = self._survey.user
        ends = {name: route.touched[name] + _SLACK_STEPS for name in sorted(names)}
        timed = [Touches(user, name, (1, end)) for name, end in ends.items()]
        unmet = self._unmet(route._replace(steps=max(ends.values())), timed)
        return {
            name: self._witness(route, end, [Touches(user, name)])
            for name, end in ends.items()
            if not unmet & {(user, name), ()}
        }

    def _may_go_on(self) -> bool:
        self.is_cut_short = self.is_cut_short or not self._has_time()
        return not self.is_cut_short

    def _near(self, position: Vec) -> Near:
        x, y, z = (round(each, 2) + 0.0 for each in position)
        return Near(self._survey.user, (x, y, z))

    def _unmet(self, route: Route, expected: Sequence[Expectation]) -> set[tuple[str, ...]]:
        """What each failure is about. For an error in a graph or a script, that is nothing."""
        test = SceneTest(Path(), route.steps, tuple(expected), self._inputs(route, route.steps))
        failures = failures_of(test, self._survey.scene, allow_scripts=self._survey.allow_scripts)
        return {each.about for each in failures}

    def _inputs(self, route: Route, steps: int) -> tuple[InputRecord, ...]:
        given = [each for each in route.inputs if each.step <= steps]
        if not self._survey.shows_messages:
            return tuple(given)
        return tuple(
            replace(each, input=replace(each.input or UserInput(), answer=Answer.Continue))
            for each in (InputRecord(1), *given)
        )

    def _witness(self, route: Route, steps: int, expected: Sequence[Expectation]) -> Witness:
        path = (feet for step, feet in route.path if step <= steps)
        return Witness(steps, self._inputs(route, steps), tuple(expected), tuple(path))
