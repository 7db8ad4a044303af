"""Friction and restitution as physics materials, which give each pair the value that it has here.

Every material names its combine modes, because programs disagree on the default. A collider that
chooses no mode gives way to the other's, which glTF cannot say, so a substitute is picked for it.
"""

from collections.abc import Callable, Iterator
from itertools import chain, combinations_with_replacement, islice, product
from math import isclose, sqrt
from typing import NamedTuple

from tangency.formats.gltf.filters_out import CollisionSystem, SystemRules
from tangency.formats.gltf_core.json_lists import Json, UniqueList
from tangency.formats.notes import Notes, group_label
from tangency.rules.materials import pair_friction, pair_restitution
from tangency.scene.choices import Combine
from tangency.scene.components import Collider


class SolidCollider(NamedTuple):
    """A collider that needs a material, with its extension's JSON and its node's record."""

    collider: Collider
    label: str
    owner: str
    system: CollisionSystem
    is_dynamic: bool
    volume: Json
    record: Json


class _Substitute(NamedTuple):
    """What is written for a collider with no mode. With `is_root`, its value's square root."""

    mode: Combine
    is_root: bool = False


class _Value(NamedTuple):
    number: float
    mode: Combine | None

    def written(self, substitute: _Substitute) -> "_Value":
        if self.mode:
            return self
        return _Value(sqrt(self.number) if substitute.is_root else self.number, substitute.mode)


class _Quantity(NamedTuple):
    """The first substitute is exact between two colliders that choose no mode."""

    name: str
    of: Callable[[Collider], _Value]
    of_pair: Callable[[_Value, _Value], float]
    substitutes: tuple[_Substitute, ...]


_FRICTION = _Quantity(
    "Friction",
    lambda collider: _Value(collider.friction, collider.friction_combine),
    lambda *pair: pair_friction(*(Collider(friction=n, friction_combine=m) for n, m in pair)),
    (
        _Substitute(Combine.Multiply, True),
        _Substitute(Combine.Multiply),
        _Substitute(Combine.Maximum),
    ),
)
_RESTITUTION = _Quantity(
    "Restitution",
    lambda collider: _Value(collider.restitution, collider.restitution_combine),
    lambda *pair: pair_restitution(
        *(Collider(restitution=n, restitution_combine=m) for n, m in pair)
    ),
    (_Substitute(Combine.Maximum), _Substitute(Combine.Multiply)),
)


def write_materials(solids: list[SolidCollider], rules: SystemRules, notes: Notes) -> list[Json]:
    """Gives each solid its material, and returns the list of them."""
    for_friction = _Pairs(_FRICTION, solids, rules).best_substitute(notes)
    for_restitution = _Pairs(_RESTITUTION, solids, rules).best_substitute(notes)
    materials = UniqueList()
    for solid in solids:
        friction = _FRICTION.of(solid.collider).written(for_friction)
        restitution = _RESTITUTION.of(solid.collider).written(for_restitution)
        solid.volume["physicsMaterial"] = materials.index(
            {
                "staticFriction": friction.number,
                "dynamicFriction": friction.number,
                "restitution": restitution.number,
                "frictionCombine": str(friction.mode).lower(),
                "restitutionCombine": str(restitution.mode).lower(),
            }
        )
        solid.record["friction_combine"] = friction.mode
        if for_friction.is_root and not solid.collider.friction_combine:
            solid.record["friction_is_root"] = True
        if restitution.mode is not Combine.Maximum:
            solid.record["restitution_combine"] = restitution.mode
    return materials.items


class _Class(NamedTuple):
    value: _Value
    system: CollisionSystem
    is_dynamic: bool


class _Pairs:
    """Compares classes of solids that behave alike, so that many cost no more than one."""

    def __init__(
        self, quantity: _Quantity, solids: list[SolidCollider], rules: SystemRules
    ) -> None:
        self._quantity, self._rules = quantity, rules
        self._labels: dict[_Class, dict[str, str]] = {}
        for solid in solids:
            key = _Class(quantity.of(solid.collider), solid.system, solid.is_dynamic)
            self._labels.setdefault(key, {}).setdefault(solid.owner, solid.label)

    def best_substitute(self, notes: Notes) -> _Substitute:
        """The one that gets the fewest pairs wrong. Those go in the report."""
        best, *others = self._quantity.substitutes
        wrong = list(self._mismatches(best))
        for other in others:
            if len(found := list(islice(self._mismatches(other), len(wrong)))) < len(wrong):
                best, wrong = other, found
        notes.add_each(f"{self._quantity.name} differs where combine modes are mixed", wrong)
        return best

    def _mismatches(self, substitute: _Substitute) -> Iterator[str]:
        unset = [each for each in self._labels if not each.value.mode]
        pairs: Iterator[tuple[_Class, _Class]]
        pairs = product((each for each in self._labels if each.value.mode), unset)
        if substitute is not self._quantity.substitutes[0]:
            pairs = chain(combinations_with_replacement(unset, 2), pairs)
        for a, b in filter(self._can_meet, pairs):
            here = self._quantity.of_pair(a.value, b.value)
            there = self._quantity.of_pair(a.value.written(substitute), b.value.written(substitute))
            if not isclose(here, there):
                yield f"{self._name(a)} with {self._name(b)} ({there:.3g} for {here:.3g})"

    def _can_meet(self, pair: tuple[_Class, _Class]) -> bool:
        a, b = pair
        if not (a.is_dynamic or b.is_dynamic):
            return False
        owners = self._labels[a].keys()
        one_owner = len(owners) == 1 and owners == self._labels[b].keys()
        return not one_owner and self._rules.meet(a.system, b.system)

    def _name(self, key: _Class) -> str:
        return group_label(self._labels[key].values())
