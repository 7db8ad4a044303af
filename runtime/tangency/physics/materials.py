"""Friction and restitution for pairs, from a solver that keeps them for each shape."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

from tangency.physics.colliders import ColliderTable
from tangency.physics.columns import NONE
from tangency.physics.impacts import Impact
from tangency.physics.residents import Residents
from tangency.physics.sweep import Touch
from tangency.rules.materials import pair_friction, pair_restitution


class Surfaces(NamedTuple):
    """How one contact behaves in one step."""

    friction: float
    restitution: float
    skip: bool = False


PreSolve = Callable[[int, int, Touch], Surfaces]
"""Asks the PreSolve handlers about a contact between two colliders."""


def surfaces_of(colliders: ColliderTable, a: int, b: int) -> Surfaces:
    first, second = colliders.record(a), colliders.record(b)
    return Surfaces(pair_friction(first, second), pair_restitution(first, second))


def set_materials(
    colliders: ColliderTable, residents: Residents, contacts: list[tuple[Impact, Surfaces]]
) -> None:
    """Bullet multiplies the two sides' values. Dynamic sides are set so that the product is right.

    Their restitution is otherwise zero, and that of all else is one. The deeper contact wins.
    """
    frictions: dict[int, float] = {}
    restitutions: dict[int, float] = {}
    for impact, wanted in sorted(contacts, key=lambda each: each[0].touch.gap):
        side, other = impact.a, impact.b
        if colliders.body[side] == NONE or (colliders.body[other] != NONE and side in restitutions):
            side, other = other, side
        usual = sqrt(colliders.record(side).friction * colliders.record(other).friction)
        if wanted.friction != usual:
            theirs = frictions.get(other, residents.root_friction(other))
            frictions.setdefault(side, wanted.friction / max(theirs, 1e-8))
        if wanted.restitution > 0:
            dynamic = colliders.body[other] != NONE
            theirs = restitutions.setdefault(other, sqrt(wanted.restitution)) if dynamic else 1.0
            restitutions.setdefault(side, wanted.restitution / theirs)
    residents.set_materials(frictions, restitutions)
