"""Friction and restitution for pairs, from a solver that keeps them for each shape."""

import math

from tangency.physics.bullet.proxies import BulletProxies, root_friction
from tangency.physics.state.objects import Collider, Pair


def set_materials(proxies: BulletProxies, pairs: list[Pair]) -> None:
    """Bullet multiplies the two sides' values. Dynamic sides are set so that the product is right.

    Their restitution is otherwise zero, and that of all else is one. The deeper contact wins.
    """
    frictions: dict[Collider, float] = {}
    restitutions: dict[Collider, float] = {}
    for pair in sorted(pairs, key=_gap):
        side, other = pair.a, pair.b
        if side.body is None or (other.body is not None and side in restitutions):
            side, other = other, side
        if pair.friction != math.sqrt(side.record.friction * other.record.friction):
            frictions.setdefault(side, pair.friction / frictions.get(other, root_friction(other)))
            frictions[side] = max(frictions[side], 1e-8)
        if pair.restitution > 0.0:
            theirs = 1.0
            if other.body is not None:
                theirs = restitutions.setdefault(other, math.sqrt(pair.restitution))
            restitutions.setdefault(side, pair.restitution / theirs)
    proxies.set_materials(
        {
            each: (frictions.get(each, root_friction(each)), restitutions.get(each, 0.0))
            for each in frictions | restitutions
        }
    )


def _gap(pair: Pair) -> float:
    return pair.hit[1]
