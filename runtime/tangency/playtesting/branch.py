"""The level after the user has changed something: how it settles, and what state it is then in."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tangency.kernel.shapes import SPHERE
from tangency.kernel.vectors import Pose, Vec
from tangency.player.user_input import UserInput
from tangency.playtesting.recorder import UNKNOWN_PERIOD, Recorder, description
from tangency.playtesting.replay import Replay
from tangency.playtesting.survey import Survey
from tangency.scene.choices import Locomotion
from tangency.scene.components import Mover
from tangency.search.trajectory import NEVER, Trajectory

_QUIET_SECONDS = 0.1
_QUIET_SECONDS_IF_BUSY = 3.0
"""Where some graph is always waiting, so that a wait says nothing."""
_QUIET_SECONDS_AT_FIRST = 5.0
"""Long enough to see what timers do."""
_LONGEST_SETTLING = 20.0
_LONGEST_PERIOD = 60.0


class Signature(NamedTuple):
    """Two branches with the same signature let the user go to the same places."""

    solids: frozenset[Hashable]
    triggers: frozenset[tuple[str, Hashable]]
    state: frozenset[Hashable]

    def looks_like(self, other: "Signature") -> bool:
        return self[:2] == other[:2]


class Branch:
    """Takes over a world, holds its user still, and runs it until nothing more changes."""

    def __init__(self, world: Replay, survey: Survey, parent: "Branch | None") -> None:
        self.homes: dict[str, Pose] = parent.homes if parent else {}
        self.restless: set[str] = set(parent.restless) if parent else set()
        """Colliders that graphs keep changing."""
        self.ticking: set[str] = parent.ticking if parent else set()
        """Variables that change whatever the user does."""
        self.is_busy: bool = parent.is_busy if parent else False
        self._world, self._survey = world, survey
        self._touched = {name for name, starts in world.touches if starts}
        self._recorder = Recorder(world, survey, self.homes)
        self.forecast, self.present = self._recorder.forecast, self._recorder.present
        self.start = world.user_state(self.forecast.watched)
        self.inputs = list(world.inputs)
        self.settles_at = self.quiet_from = world.step_count
        """The last step in which a collider changes, and in which anything that matters does."""
        self.moved_user_at: int | None = None
        """When a delayed teleport, or a restart, came."""
        world.set_input(UserInput())
        if player := world.player:
            world.character(player.character.id).locomotion = Locomotion.Fly
        self._settle(is_first=parent is None)
        starts = (world.touches.get((each.id, True), -1) for each in self.forecast.changing)
        self.was_caught = max(starts, default=-1) > self.start.step
        """Whether something came to the user, as a guard does. It might have been outrun."""
        self.has_ended = world.has_ended
        self.present, self.heard = dict(self._recorder.present), self._recorder.heard
        self.periods = self._mark_what_keeps_moving()
        self.signature = self._signature(parent)
        queries, buttons = world.physics.queries, sorted(survey.lasers | survey.hand_buttons)
        self.buttons: dict[str, Vec] = {x: queries.placed(x)[1] for x in buttons if queries.has(x)}

    def keep(self) -> None:
        """Records one whole period of what keeps moving, or else lets the world go."""
        is_loose = any(each.is_loose and self._is_recent(each) for each in self.forecast.changing)
        if self.periods or is_loose:
            seconds = min(max(self.periods.values(), default=0.0), _LONGEST_PERIOD)
            self.forecast.extend_to(self.settles_at + self._steps(seconds))
        else:
            self.close()

    def trajectory(self, collider_id: str, step: int) -> Trajectory | None:
        return self.forecast.named(collider_id, step) or self.present.get(collider_id)

    def close(self) -> None:
        self.forecast.advance = None
        self._world.close()

    def _steps(self, seconds: float) -> int:
        return round(seconds / self._world.dt)

    def _is_recent(self, trajectory: Trajectory) -> bool:
        return trajectory.changed_at >= self._world.step_count - 1

    def _settle(self, *, is_first: bool) -> None:
        world, began = self._world, self._world.step_count
        seconds = _QUIET_SECONDS_IF_BUSY if self.is_busy else _QUIET_SECONDS
        quiet = max(self._steps(_QUIET_SECONDS_AT_FIRST if is_first else seconds), 2)
        limit, variables = began + self._steps(_LONGEST_SETTLING), self._variables()
        changed_at: dict[str, int] = {}
        while world.step_count < min(self.quiet_from + quiet, limit) and not world.has_ended:
            was_waiting = world.behaviours.is_waiting
            world.step()
            step, before, variables = world.step_count, variables, self._variables()
            changed_at |= {name: step for name in variables if variables[name] != before.get(name)}
            if (world.has_ended or world.teleported_at == step) and not is_first:
                self.moved_user_at = step
                return
            is_changing = any(each.changed_at == step for each in self._unexplained())
            if is_changing or variables != before or (was_waiting and not self.is_busy):
                self.quiet_from = step
        if world.step_count == limit:
            half_way = (began + limit) // 2
            self.restless |= {each.id for each in self._unexplained() if each.changed_at > half_way}
            self.is_busy = world.behaviours.is_waiting
            if is_first:
                self.ticking = {name for name, step in changed_at.items() if step > half_way}
        self.settles_at = max([began, *(each.changed_at for each in self._unexplained())])

    def _unexplained(self) -> Iterator[Trajectory]:
        """What changes, other than what always does and the triggers that the user has used up."""
        periods = self._recorder.periods
        for each in self.forecast.changing:
            is_used_up = not each.blocks and each.last != NEVER and each.id in self._touched
            if not (each.is_loose or is_used_up or each.id in periods or each.id in self.restless):
                yield each

    def _mark_what_keeps_moving(self) -> dict[str, float]:
        periods = dict.fromkeys(self.restless, UNKNOWN_PERIOD) | self._recorder.periods
        moving = [each for each in self.forecast.trajectories if each.id in periods]
        for each in moving:
            each.keeps_moving = True
        return {each.id: periods[each.id] for each in moving}

    def _variables(self) -> dict[str, str]:
        variables, names = self._world.variables, self._survey.deciding - self.ticking
        return {name: repr(variables[name]) for name in names if name in variables}

    def _signature(self, parent: "Branch | None") -> Signature:
        solids: set[Hashable] = set(self._movers())
        triggers: set[tuple[str, Hashable]] = set()
        for name, each in self.present.items():
            if not (each.is_loose or name in self.restless):
                pose = None if each.keeps_moving else _rounded_pose(each, self.forecast.until)
                (solids if each.blocks else triggers).add(
                    (name, (description(each.obstacle), pose))
                )
        # A coin that has been taken leaves the level as it was.
        gone = self._touched - self.present.keys()
        triggers |= (
            {each for each in parent.signature.triggers if each[0] in gone} if parent else set()
        )
        solids.add(repr(self._world.user.controller))
        return Signature(frozenset(solids), frozenset(triggers), frozenset(self._state()))

    def _movers(self) -> Iterator[Hashable]:
        scene = self._world.scene
        for name in (self.periods.keys() & self.present.keys()) - self.restless:
            if self.present[name].blocks:
                yield (
                    name,
                    *(
                        slot.enabled(Mover)
                        for slot in scene.lineage(scene.collider_slots.get(name))
                    ),
                )

    def _state(self) -> Iterator[Hashable]:
        world, survey = self._world, self._survey
        yield from self._variables().items()
        for slot in world.scene.slots.values():
            if slot.id in survey.scene.slots and slot.tags != survey.scene.slots[slot.id].tags:
                yield slot.id, slot.tags
        for each in world.behaviours.instances():
            yield from (
                (each.slot_id, *gate) for gate in each.remembered("Gate") if gate[1] is not None
            )
            for name, value in each.changed_variables().items():
                if name in survey.deciding and survey.is_shared(each.program.name, name):
                    yield each.slot_id, name, repr(value)


def _rounded_pose(trajectory: Trajectory, step: int) -> tuple[float, ...]:
    position, rotation = trajectory.pose_at(step)
    numbers = position if trajectory.obstacle.shape.kind == SPHERE else (*position, *rotation)
    return tuple(round(each, 2) + 0.0 for each in numbers)
