"""The friction and restitution of a pair of colliders."""

from collections.abc import Callable
from math import sqrt
from operator import mul

from tangency.scene.choices import Combine
from tangency.scene.components import Collider

_Rule = Callable[[float, float], float]
_RULES: dict[Combine, _Rule] = {
    Combine.Average: lambda a, b: (a + b) / 2,
    Combine.Minimum: min,
    Combine.Maximum: max,
    Combine.Multiply: mul,
}


def pair_friction(a: Collider, b: Collider) -> float:
    rule = _chosen(a.friction_combine, b.friction_combine)
    return rule(a.friction, b.friction) if rule else sqrt(a.friction * b.friction)


def pair_restitution(a: Collider, b: Collider) -> float:
    rule = _chosen(a.restitution_combine, b.restitution_combine) or max
    return rule(a.restitution, b.restitution)


def _chosen(a: Combine | None, b: Combine | None) -> _Rule | None:
    return next((rule for mode, rule in _RULES.items() if mode is a or mode is b), None)
