"""Colliders with equal traits form a class, and each pair of classes is judged once."""

from typing import NamedTuple

from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import Subject, Traits
from tangency.rules.verdict import judge
from tangency.scene.choices import SOLID_TYPES, BlockPhase, ColliderType, Motion, Response
from tangency.scene.components import DEFAULT_GROUP, DEFAULT_PROFILE
from tangency.scene.settings import Filter, Settings

GROUND = 0
"""The class of the endless ground."""


class Pairing(NamedTuple):
    """`solved` is whether Bullet keeps the pair apart."""

    response: Response
    solved: bool
    a_hears: bool
    b_hears: bool
    filter: Filter | None

    def tells_like(self, other: "Pairing") -> bool:
        """Whether both give the same events to the same sides."""
        return all(
            getattr(self, name) == getattr(other, name)
            for name in ("response", "a_hears", "b_hears")
        )

    @property
    def has_presolve(self) -> bool:
        blocks = self.filter.blocks if self.filter and self.response is Response.Block else ()
        return any(block.phase is BlockPhase.PreSolve for block in blocks)


def is_solid(traits: Traits) -> bool:
    """Whether a collider could ever block, and so has mass on a dynamic body."""
    return not traits.absence and (
        traits.is_character or (traits.type in SOLID_TYPES and not traits.is_body_part)
    )


def seeks(traits: Traits) -> bool:
    """Every pair that meets has at least one side that seeks, so only those need to look."""
    return not traits.absence and (
        traits.motion is not Motion.static
        or traits.is_character
        or traits.type in (ColliderType.Active, ColliderType.HapticSampler)
    )


class FilterClasses:
    def __init__(self, settings: Settings, *, solving: bool) -> None:
        self.rules = Rulebook(settings)
        self.traits = [Traits(ColliderType.Static, DEFAULT_PROFILE, DEFAULT_GROUP, True)]
        self._solving = solving
        self._numbers: dict[Traits, int] = {}
        self._pairings: dict[tuple[int, int], Pairing] = {}

    def set_rules(self, settings: Settings) -> None:
        self.rules = Rulebook(settings)
        self._pairings.clear()

    def number(self, traits: Traits) -> int:
        number = self._numbers.setdefault(traits, len(self.traits))
        if number == len(self.traits):
            self.traits.append(traits)
        return number

    def pairing(self, a: int, b: int) -> Pairing:
        if (a, b) not in self._pairings:
            self._pairings[a, b] = self._on_ground(a + b) if GROUND in (a, b) else self._judge(a, b)
        return self._pairings[a, b]

    def _on_ground(self, number: int) -> Pairing:
        traits = self.traits[number]
        solved = self._solving and is_solid(traits) and traits.motion is Motion.dynamic
        blocks = solved or (traits.is_character and not traits.absence)
        return Pairing(Response.Block if blocks else Response.Ignore, solved, False, False, None)

    def _judge(self, a: int, b: int) -> Pairing:
        first, second = self.traits[a], self.traits[b]
        verdict = judge(Subject("a", "", "a", first), Subject("b", "", "b", second), self.rules)
        dynamic = Motion.dynamic in (first.motion, second.motion)
        solved = self._solving and dynamic and verdict.response is Response.Block
        found = self.rules.filter_for(first.group, second.group)
        return Pairing(verdict.response, solved, verdict.a_hears, verdict.b_hears, found)
