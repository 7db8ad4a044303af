"""The search: a flood of walks and jumps from the start, through each state of the level."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from tangency.kernel.vectors import Vec
from tangency.playtesting import planning
from tangency.playtesting.aiming import Aimer
from tangency.playtesting.buttons import Buttons
from tangency.playtesting.effects import Effects
from tangency.playtesting.exploration import MOST_LAYERS, Exploration
from tangency.playtesting.graph import Attempt, Layer, Moment, Node, Visit
from tangency.playtesting.outcomes import Outcome, outcome_of, trial_of
from tangency.playtesting.parallel import parallel_map
from tangency.playtesting.survey import Survey
from tangency.scene.choices import ObjectiveRole
from tangency.search.moves import CREEP, Move
from tangency.search.spots import floor_below, hole_near
from tangency.search.trial import FELL, LOST, RESTS, Trial

_WALKS_AT_ONCE = 200
_JUMPS_AT_ONCE = 1200
_JUMPS_FOR_A_CORE = 200
_PLAIN_RISE = 0.15
"""Metres. A walk that rises or drops by less than this is taken to go both ways."""


class Explorer:
    """Safe moves are tried first, so that they make the routes. It never touches `avoided`.

    `tick` is called often, and the search stops when that returns False.
    """

    def __init__(
        self, survey: Survey, tick: Callable[[], bool], avoided: frozenset[str] = frozenset()
    ) -> None:
        self.found = Exploration(survey)
        self.moves_tried = 0
        self.is_cut_short = False
        self._tick, self._avoided = tick, avoided
        self._finishes = frozenset(survey.with_role(ObjectiveRole.Finish))
        self._effects = Effects(self.found)
        self.buttons = Buttons(self.found, self._effects)
        self._aimers: dict[Layer, Aimer] = {}
        self._finished: set[Layer] = set()
        start = self.found.start.visit
        for name in start.state.touching:
            moment = Moment.of(start)
            self._effects.follow(moment, (moment.step, name, True), outcome_of(moment.attempt))

    def run(self) -> None:
        """Until there is nothing left to try. It may be called again after `try_all`."""
        while self.goes_on():
            if layer := self._next_layer():
                self._advance(layer)
            elif not self._effects.resolve_links():
                return

    def goes_on(self) -> bool:
        self.is_cut_short = self.is_cut_short or not self._tick()
        return not self.is_cut_short

    def aimer(self, layer: Layer) -> Aimer:
        if layer not in self._aimers:
            self._aimers[layer] = Aimer(self.found, layer, self._avoided)
        return self._aimers[layer]

    def try_all(self, attempts: Sequence[Attempt]) -> list[tuple[Attempt, Outcome]]:
        """The result does not depend on how many cores there are."""
        tried: list[tuple[Attempt, Outcome]] = []
        for first in range(0, len(attempts), _JUMPS_AT_ONCE):
            if not self.goes_on():
                break
            batch = attempts[first : first + _JUMPS_AT_ONCE]
            batch = [self._with_stops(x) for x in batch if not x.visit.node.layer.has(x.wanted)]
            tried += zip(batch, parallel_map(outcome_of, batch, _JUMPS_FOR_A_CORE), strict=True)
            for attempt, outcome in tried[len(tried) - len(batch) :]:
                self._absorb(attempt, outcome, None)
        return tried

    def try_curves_near(self, points: Sequence[Vec], reach: float) -> None:
        """Jumps that turn in the air, at the floors round some points that are not yet reached."""
        for layer in list(self.found.layers) if points else ():
            if layer.nodes and self.goes_on():
                self.try_all(self.aimer(layer).curves_near(points, reach))

    def visits_to(self, node: Node) -> Iterator[Visit]:
        """Its first, and one after each wait that is worth while there."""
        yield (visit := node.visit)
        for step in planning.waits(node):
            outcome, later = self._try(planning.wait_until(visit, step))
            if later is None or outcome.ending != RESTS:
                return
            yield (visit := later)

    def effort(self) -> str:
        states = sum(not each.is_passing and bool(each.nodes) for each in self.found.layers)
        return (
            f"{self.moves_tried:,} walks, jumps, run-ups and turns in the air, "
            f"on a {self.found.cell:.2g} m grid"
        ) + (f", in {states} states of the level" if states > 1 else "")

    def _next_layer(self) -> Layer | None:
        found = self.found
        for layer in reversed(found.agenda):
            is_allowed = len(self._finished) < MOST_LAYERS or layer.settled in self._finished
            if layer.nodes and not layer.is_done:
                if is_allowed or layer.settled is found.base:
                    found.agenda.remove(layer)
                    found.agenda.append(layer)
                    return layer
                found.is_capped = True
        return None

    def _advance(self, layer: Layer) -> None:
        if layer.to_walk:
            for _ in range(min(len(layer.to_walk), _WALKS_AT_ONCE)):
                self._walk_from(layer.to_walk.popleft())
        elif layer.to_wait:
            for _ in range(min(len(layer.to_wait), _WALKS_AT_ONCE)):
                self._wait_at(layer.to_wait.pop())
        elif layer.to_jump:
            count = min(len(layer.to_jump), _JUMPS_AT_ONCE)
            self.try_all([layer.to_jump.popleft() for _ in range(count)])
        elif self.buttons.press_new(layer):
            pass
        elif layer.to_aim_from:
            visits, layer.to_aim_from = layer.to_aim_from, []
            layer.to_jump += self.aimer(layer).attempts(visits)
        elif any(layer.holes.values()):
            layer.to_jump += self._into_holes(layer)
        elif layer.disturbed:
            attempts, layer.disturbed = layer.disturbed, []
            for attempt in attempts:
                self._try(attempt, may_disturb=True)
        else:
            layer.is_done = True
            if not layer.is_passing:
                self._finished.add(layer)

    def _walk_from(self, visit: Visit) -> None:
        node, diagonals = visit.node, set()
        for attempt in planning.first_moves(visit):
            outcome, _ = self._try(attempt)
            if attempt.heading >= 0 and not self._is_plain(attempt, outcome):
                diagonals |= {(attempt.heading + 1) % 8, (attempt.heading - 1) % 8}
                self._after_walk(attempt, outcome)
        for heading in sorted(diagonals) if visit is node.visit else ():
            attempt = planning.walk(visit, heading)
            if not node.layer.has(attempt.wanted):
                self._after_walk(attempt, self._try(attempt)[0])

    def _is_plain(self, attempt: Attempt, outcome: Outcome) -> bool:
        """Whether a walk went to its cell with no event. If so, the way back is known too."""
        visit, node = attempt.visit, attempt.visit.node
        layer, aim = node.layer, attempt.move.aim_at(outcome.step)
        if outcome.ending != RESTS or outcome.has_flown or outcome.wall:
            return False
        reached = layer.node_at(outcome.place)
        if reached not in node.edges or reached is None:
            return False
        self._look_for_hole(visit, outcome)
        is_level = abs(reached.place.feet[1] - node.place.feet[1]) < _PLAIN_RISE
        is_still = not (node.place.carrier or layer.is_passing or visit is not node.visit)
        is_there = layer.column(aim) == layer.column(reached.place.feet)
        if is_level and is_still and is_there and not (outcome.touches or reached.place.carrier):
            reached.walked_from |= 1 << (attempt.heading + 4) % 8
            reached.lead_to(node)
        return True

    def _look_for_hole(self, visit: Visit, outcome: Outcome) -> None:
        """A user can stand on the rim of a hole that it would only just drop through."""
        layer, feet, half = visit.node.layer, outcome.place.feet, self.found.half
        column = layer.column(feet)
        key, above = (*column, round(feet[1])), layer.centre(column, feet[1] + half[1])
        if key not in layer.holes and not outcome.place.carrier:
            depth = half[1] + self.found.settings.step_height
            has_floor = floor_below(visit.branch.forecast, above, outcome.step, depth)
            layer.holes[key] = None if has_floor else (visit, above)

    def _after_walk(self, attempt: Attempt, outcome: Outcome) -> None:
        visit, node = attempt.visit, attempt.visit.node
        if outcome.wall:
            if visit is node.visit:
                self.found.walls.append((Moment(attempt, outcome.step), outcome.wall))
            if attempt.heading % 2 == 0:
                node.layer.to_jump.append(planning.climb(visit, outcome.wall.normal))
        drop = visit.state.centre()[1] - self.found.half[1] - outcome.place.feet[1]
        has_dropped = outcome.has_flown and (outcome.place.carrier or abs(drop) > _PLAIN_RISE)
        if outcome.ending != RESTS or has_dropped:
            node.is_at_edge = True
            node.layer.to_jump.append(planning.leap(attempt))
        else:
            self._look_for_hole(visit, outcome)

    def _into_holes(self, layer: Layer) -> Iterable[Attempt]:
        holes, layer.holes = layer.holes, dict.fromkeys(layer.holes)
        for visit, column in filter(None, holes.values()):
            if centre := hole_near(visit.branch.forecast, visit.state, column):
                yield Attempt(visit, Move(CREEP, centre))

    def _wait_at(self, node: Node) -> None:
        for later in self.visits_to(node):
            if later.node.visit is not later and later.node.layer is node.layer:
                node.layer.queue(later)

    def _with_stops(self, attempt: Attempt) -> Attempt:
        stops = attempt.visit.node.layer.settled.stops
        attempt.move.stops = stops | self._avoided if self._avoided else stops
        return attempt

    def _try(self, attempt: Attempt, *, may_disturb: bool = False) -> tuple[Outcome, Visit | None]:
        trial = trial_of(self._with_stops(attempt))
        outcome = outcome_of(attempt, trial)
        return outcome, self._absorb(attempt, outcome, trial, may_disturb=may_disturb)

    def _absorb(
        self, attempt: Attempt, outcome: Outcome, trial: Trial | None, *, may_disturb: bool = False
    ) -> Visit | None:
        """Adds what an attempt did to the graph. Given its trial, it gives the visit made."""
        found, visit, node = self.found, attempt.visit, attempt.visit.node
        self.moves_tried += 1
        has_finished = False
        for touch in outcome.touches:
            step, name, starts = touch
            if starts:
                if name in self._avoided:
                    return None
                found.note_touch(name, Moment(attempt, step))
                has_finished |= name in self._finishes
                node.finishes |= has_finished
            if not self._effects.follow(Moment(attempt, step), touch, outcome):
                return None
        if outcome.ending == FELL:
            if not node.falls:
                found.falls.append((Moment(attempt, outcome.step), outcome))
            node.falls = True
        if outcome.ending in (FELL, LOST) or not found.is_inside(outcome.place.feet):
            return None
        layer = node.layer.at(outcome.step)
        reached, made = layer.node_at(outcome.place), None
        if reached is None and outcome.disturbed and not may_disturb:
            # A route that leaves the bodies alone is surer to replay.
            node.layer.disturbed.append(attempt)
            node.layer.is_done = False
            return None
        if reached is None or trial:
            made = Visit(visit, attempt.move, (trial or trial_of(attempt)).user, visit.branch)
            made.is_exact &= not outcome.disturbed
            made.node = reached = reached or layer.add(outcome.place, made)
        if not has_finished:
            node.lead_to(reached)
        return made
