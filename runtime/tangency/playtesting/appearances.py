"""Where what is drawn and what blocks differ: invisible walls and false floors."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from math import cos, radians

from tangency.kernel.rays import raycast
from tangency.kernel.shapes import bounds_of
from tangency.kernel.vectors import FAR, Vec, add
from tangency.playtesting.drawing import Drawing, Drawn, is_drawn_as_is, looks_of
from tangency.playtesting.exploration import Exploration
from tangency.playtesting.graph import Attempt, Moment, Visit
from tangency.playtesting.outcomes import trial_of
from tangency.playtesting.proofs import Prover
from tangency.playtesting.report import Finding, Status, Witness
from tangency.playtesting.take_offs import TakeOffs
from tangency.playtesting.wording import place_in_words
from tangency.scene.choices import SOLID_TYPES, ColliderType
from tangency.scene.components import Body, BodyPart, CharacterController, Mover
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape
from tangency.search.moves import WALK, Move
from tangency.search.spots import floor_below, has_room, tops
from tangency.search.trial import at_home

_UNSEEN = 0.5
"""Metres from anything drawn. A collider only roughly follows its model."""
_GRID = 0.5
_LEAST_FLOOR = 4
"""Points of that grid."""
_SINKS = 0.3
_FLAT = cos(radians(30))
_SOLID_LOOKING = 0.5
_POINTS_TRIED = 24
_VOLUMES = set(ColliderType) - {*SOLID_TYPES, ColliderType.NoCollision}

_Meeting = tuple[Vec, Moment]


class Appearances:
    def __init__(self, found: Exploration, prover: Prover) -> None:
        self._found, self._prover, self._scene = found, prover, found.survey.scene

    @cached_property
    def _drawing(self) -> Drawing:
        return Drawing(self._scene)

    @cached_property
    def _take_offs(self) -> TakeOffs:
        return TakeOffs([node.visit for node in self._found.nodes()])

    def invisible_walls(self) -> Iterator[Finding]:
        unseen: dict[str, list[_Meeting]] = defaultdict(list)
        is_suspect = cache(self._may_be_unseen)
        for name, point, step, visit, moment in self._meetings():
            if is_suspect(name):
                home = at_home(visit.branch.trajectory(name, step), point, step)
                if not self._is_seen(home, is_wall=moment.attempt.heading >= 0):
                    unseen[self._scene.collider_slots[name]].append((point, moment))
        for slot, meetings in unseen.items():
            if len(meetings) > 1:
                meetings.sort(key=lambda each: (not each[1].attempt.visit.is_exact, each[1].step))
                point, moment = meetings[0]
                text = (
                    f"{self._scene.slots[slot].label} blocks the user at {place_in_words(point)}, "
                    "where nothing is drawn."
                )
                yield _finding("invisible-wall", slot, point, text, self._prover.of_moment(moment))

    def false_floors(self) -> Iterator[Finding]:
        suspects = {id for id, slot in self._scene.slots.items() if self._may_be_false(slot)}
        for drawn in self._drawing.items if suspects else ():
            if drawn.slot in suspects and (meeting := self._sinking_into(drawn)):
                suspects.remove(drawn.slot)
                point, moment = meeting
                text = (
                    f"{self._scene.slots[drawn.slot].label} is drawn as a floor at "
                    f"{place_in_words(point)}, and the user goes through it."
                )
                for collider in self._scene.slots[drawn.slot].colliders[:1]:
                    if collider.id not in self._found.base.branch.present:
                        text += f" {self._found.survey.verdict(collider.id).deciding.text}"
                witness = self._prover.of_moment(moment)
                yield _finding("false-floor", drawn.slot, point, text, witness)

    def _meetings(self) -> Iterator[tuple[str, Vec, int, Visit, Moment]]:
        """Each collider that was walked into or stood on, where and in which step."""
        for moment, wall in self._found.walls:
            yield wall.collider, wall.point, wall.step, moment.attempt.visit, moment
        for node in self._found.nodes():
            visit = node.visit
            if visit.state.character.on_ground and (name := self._found.collider_under(visit)):
                x, y, z = visit.state.centre()
                feet = x, y - self._found.half[1], z
                yield name, feet, visit.state.step, visit, Moment.of(visit)

    def _may_be_unseen(self, name: str) -> bool:
        slot = self._scene.slots.get(self._scene.collider_slots.get(name, ""))
        if slot is None or slot.enabled(CharacterController):
            return False
        return not is_drawn_as_is(slot, self._scene.collider(name))

    def _is_seen(self, point: Vec, *, is_wall: bool) -> bool:
        """A wall is looked for above the floor, which would otherwise count."""
        lift = self._found.half[0] if is_wall else 0.0
        return self._drawing.is_near(add(point, (0.0, lift, 0.0)), _UNSEEN)

    def _may_be_false(self, slot: Slot) -> bool:
        """The user may pass triggers and one-way colliders. What moves is not where it began."""
        present, looks = self._found.base.branch.present, looks_of(slot)
        blocking = {
            PlacedShape(x.shape, x.offset)
            for x in slot.colliders
            if x.id in present and present[x.id].blocks
        }
        if all(each.placed in blocking or each.alpha < _SOLID_LOOKING for each in looks):
            return False
        moving = Body, BodyPart, CharacterController, Mover
        lineage = self._scene.lineage(slot.id)
        is_moving = any(each.enabled(kind) for each in lineage for kind in moving)
        return not (is_moving or any(x.type in _VOLUMES or x.one_way for x in slot.colliders))

    def _sinking_into(self, drawn: Drawn) -> _Meeting | None:
        start = self._found.start.visit
        forecast, step = start.branch.forecast, start.state.step
        box = bounds_of(drawn.shape, drawn.pose, 0.0)
        points = [
            each
            for each in tops(drawn.shape, drawn.pose, box, _GRID, _FLAT)
            if not floor_below(forecast, add(each, (0.0, _SINKS, 0.0)), step, 2 * _SINKS + 0.05)
            and has_room(forecast, start.state, each)
        ]
        if len({(x // _GRID, z // _GRID) for x, _, z in points}) < _LEAST_FLOOR:
            return None
        near = self._take_offs.nearest(points, 8 * _POINTS_TRIED)
        for point in near[:: len(near) // _POINTS_TRIED + 1]:
            for _, _, visit, kind in self._take_offs.toward(point):
                for attempt in map(partial(_attempt, visit, point), (WALK, kind)):
                    if meeting := self._sinks(attempt, drawn):
                        return meeting
        return None

    def _sinks(self, attempt: Attempt, drawn: Drawn) -> _Meeting | None:
        """Where the feet go down through it, or under what they should have stepped onto."""
        state, half = attempt.visit.state, self._found.half[1]
        highest = state.centre()[1] - half + self._found.settings.step_height
        for count, (x, y, z) in enumerate(trial_of(attempt, records=True).path, 1):
            drop, normal = raycast(
                drawn.shape, drawn.pose, (x, y + half, z), (0.0, -1.0, 0.0), 2 * half - _SINKS
            )
            if drop < FAR and normal[1] >= _FLAT and y + half - drop <= highest:
                return (x, y + half - drop, z), Moment(attempt, state.step + count)
            highest = max(highest, y - half)
        return None


def _attempt(visit: Visit, point: Vec, kind: int) -> Attempt:
    move = Move(kind, point)
    move.stops = visit.node.layer.settled.stops
    return Attempt(visit, move)


def _finding(code: str, slot: str, point: Vec, text: str, witness: Witness | None) -> Finding:
    return Finding(code, Status.proved if witness else Status.predicted, slot, point, text, witness)
