"""Monitors a run for each expectation, and says at the end what went wrong, if anything did."""

import posixpath
from contextlib import suppress
from math import dist, inf

from msgspec import Struct

from tangency.behaviour.tracing import plain
from tangency.events.types import ContactEvent
from tangency.explaining.explanation import Explanation, length_in_words
from tangency.scene.errors import SceneError, suggestion
from tangency.scene.scene import Scene
from tangency.testing.scene_test import (
    Expectation,
    Inside,
    Loads,
    Near,
    NeverTouches,
    Receives,
    Touches,
    Variable,
)
from tangency.testing.wording import in_words, value_in_words
from tangency.world.world import World

_MAX_STEPS_LISTED = 5


class Failure(Struct, frozen=True):
    """`step` is where to look. `reasons` is the explanation at that step."""

    expected: str
    happened: str
    step: int
    reasons: str = ""
    about: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"Expected: {self.expected}", f"Happened: {self.happened}"]
        if self.reasons:
            lines += [f"Why, at step {self.step}:", *(f"  {x}" for x in self.reasons.splitlines())]
        return "\n".join(lines)


class IdAliases:
    """The ids by which a test may name each collider, even once that has been destroyed."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._first: Scene = world.scene.copy()
        self._aliases: dict[str, frozenset[str]] = {}

    def is_known(self, name: str) -> bool:
        return any(name in each.slots or name in each.collider_slots for each in self._scenes)

    def hint(self, name: str) -> str:
        return suggestion(name, [*self._first.slots, *self._first.collider_slots])

    def is_between(self, event: ContactEvent, a: str, b: str) -> bool:
        """Whether the event is of a contact between what these two ids name."""
        own = self._names(event.collider, event.slot)
        other = self._names(event.other, event.other_slot)
        return (a in own and b in other) or (b in own and a in other)

    @property
    def _scenes(self) -> tuple[Scene, Scene]:
        return self._world.scene, self._first

    def _names(self, collider: str, owner: str) -> frozenset[str]:
        """Its id, and those of its slot and the slots above."""
        if collider not in self._aliases:
            scene = next((each for each in self._scenes if collider in each.collider_slots), None)
            above = scene.lineage(scene.collider_slots[collider]) if scene else ()
            self._aliases[collider] = frozenset((collider, owner, *(slot.id for slot in above)))
        return self._aliases[collider]


class ExpectationMonitor:
    """Checks one expectation. With `explains`, it asks the explainer each step, which is slow."""

    def __init__(
        self, expected: Expectation, world: World, aliases: IdAliases, *, explains: bool
    ) -> None:
        self._expected = expected
        self._world = world
        self._aliases = aliases
        self._explains = explains
        self._starts: list[int] = []
        self._closest: tuple[float, int, Explanation] | None = None
        match expected:
            case Touches(a, b) | NeverTouches(a, b) | Inside(a, b):
                self._pair: tuple[str, ...] = (a, b)
            case Near(slot) | Receives(slot):
                self._pair = (slot,)
            case _:
                self._pair = ()
        self._unknown_ids = {name for name in self._pair if not aliases.is_known(name)}
        self._values: list[tuple[int, object]] = []
        self._received: list[object] = []
        self._loaded: dict[str, None] = {}
        self._listened_to: object = None
        self._listen()

    def _listen(self) -> None:
        """A slot that is spawned can be listened to only once it is there."""
        expected = self._expected
        if isinstance(expected, Near | Receives) and self._world.has_slot(expected.slot):
            self._unknown_ids.clear()
            if isinstance(expected, Receives) and self._listened_to is None:
                self._listened_to = self._world.on_event(
                    expected.event, self._received.append, slot=expected.slot
                )

    def after_step(self, starts: list[ContactEvent]) -> None:
        expected, step = self._expected, self._world.step_count
        if isinstance(expected, Variable):
            value = plain(self._world.variables.get(expected.name))
            if not self._values or self._values[-1][1] != value:
                self._values = [*self._values[-1:], (step, value)]
            return
        if isinstance(expected, Loads):
            self._loaded[self._world.loaded_scene] = None
            return
        if isinstance(expected, Near | Receives):
            self._listen()
            return
        began = any(self._aliases.is_between(event, *self._pair) for event in starts)
        if began:
            self._starts.append(step)
        if self._unknown_ids:
            self._unknown_ids = {
                x for x in self._unknown_ids if not began and not self._aliases.is_known(x)
            }
        if isinstance(expected, NeverTouches) and began and len(self._starts) == 1:
            self._record_closest()
        elif isinstance(expected, Touches) and not self._is_met(expected):
            first, last = expected.between or (1, inf)
            if first <= step <= last:
                self._record_closest()

    def failure(self) -> Failure | None:
        expected, step = self._expected, self._world.step_count
        if self._unknown_ids:
            name = min(self._unknown_ids)
            happened = f'there was never a slot or collider "{name}"{self._aliases.hint(name)}'
            return Failure(in_words(expected), happened, step)
        match expected:
            case Variable():
                return self._variable_failure(expected)
            case Inside():
                return self._inside_failure(expected)
            case Near():
                return self._place_failure(expected)
            case Receives() if not self._received:
                return Failure(in_words(expected), "it never did", step, about=self._pair)
            case Loads(scene) if posixpath.normpath(scene.replace("\\", "/")) not in self._loaded:
                loaded = ", ".join(filter(None, self._loaded)) or "no scene"
                return Failure(in_words(expected), f"play loaded {loaded}", step)
            case NeverTouches() if self._starts:
                return self._explained(
                    f"they started touching {self._start_steps_in_words()}", self._starts[0]
                )
            case Touches() if not self._is_met(expected):
                return self._touch_failure(expected)
        return None

    def _is_met(self, expected: Touches) -> bool:
        first, last = expected.between or (1, inf)
        return any(first <= step <= last for step in self._starts)

    def _touch_failure(self, expected: Touches) -> Failure:
        happened = (
            f"they started touching {self._start_steps_in_words()}"
            if self._starts
            else "they never did"
        )
        step = min(expected.between[1] if expected.between else inf, self._world.step_count)
        if self._closest is None:
            if self._explains:
                happened += "; in those steps one of them was not in the scene"
            return self._explained(happened, int(step))
        gap = self._closest[0]
        if gap <= 0:
            happened += f", though their shapes overlapped at step {self._closest[1]}"
        elif gap < inf:
            happened += f"; the closest they came in those steps was {length_in_words(gap)}"
        return self._explained(happened, int(step))

    def _inside_failure(self, expected: Inside) -> Failure | None:
        world = self._world
        if any(self._aliases.is_between(each, *self._pair) for each in world.contacts()):
            return None
        self._record_closest()
        happened = f"it ended outside, having entered {self._start_steps_in_words()}"
        if not world.has_slot(expected.slot) and expected.slot not in world.scene.collider_slots:
            happened = "it was destroyed"
        elif not self._starts:
            happened = "it never entered"
        return self._explained(happened, world.step_count)

    def _place_failure(self, expected: Near) -> Failure | None:
        world, happened = self._world, "it was destroyed"
        if world.has_slot(expected.slot):
            gap = dist(world.slot(expected.slot).position, expected.position)
            if gap <= expected.within:
                return None
            happened = f"it ended {length_in_words(gap)} from there"
        return Failure(in_words(expected), happened, world.step_count, about=self._pair)

    def _variable_failure(self, expected: Variable) -> Failure | None:
        variables, (step, value) = self._world.variables, self._values[-1]
        if expected.name not in variables:
            hint = suggestion(expected.name, map(str, variables))
            happened = f'there is no variable "{expected.name}"{hint}'
            return Failure(in_words(expected), happened, self._world.step_count)
        if _is_close(value, expected.equals, expected.within):
            return None
        if len(self._values) == 1:
            happened, step = f"it stayed at {value_in_words(value)}", self._world.step_count
        else:
            happened = f"it ended at {value_in_words(value)}, last changing at step {step}"
        return Failure(in_words(expected), happened, step)

    def _record_closest(self) -> None:
        if not self._explains or (self._closest and self._closest[0] <= 0):
            return
        with suppress(SceneError):  # One of them is not in the scene at this step.
            explanation = self._world.explain(*self._pair)
            gap = inf if explanation.gap is None else explanation.gap
            if self._closest is None or gap < self._closest[0]:
                self._closest = gap, self._world.step_count, explanation

    def _explained(self, happened: str, step: int) -> Failure:
        step, why = self._closest[1:] if self._closest else (step, "")
        return Failure(in_words(self._expected), happened, step, str(why), self._pair)

    def _start_steps_in_words(self) -> str:
        steps = ", ".join(map(str, self._starts[:_MAX_STEPS_LISTED]))
        if len(self._starts) > _MAX_STEPS_LISTED:
            steps += " and later"
        return f"at steps {steps}" if len(self._starts) > 1 else f"at step {steps}"


def _is_close(value: object, wanted: object, within: float) -> bool:
    if isinstance(value, tuple) and isinstance(wanted, tuple):
        pairs = zip(value, wanted, strict=False)
        return len(value) == len(wanted) and all(_is_close(*pair, within) for pair in pairs)
    if isinstance(value, bool) or isinstance(wanted, bool):
        return value is wanted
    if isinstance(value, int | float) and isinstance(wanted, int | float):
        return wanted - within <= value <= wanted + within
    return value == wanted
