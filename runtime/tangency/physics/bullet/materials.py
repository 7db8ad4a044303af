"""Friction and restitution for pairs, from a solver that keeps them for each shape."""

from math import sqrt

from tangency.physics.bullet.proxies import BulletProxies
from tangency.physics.collision.impacts import Impact
from tangency.physics.contacts import ContactSettings
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import NONE
from tangency.rules.materials import pair_friction, pair_restitution


def contact_settings(colliders: ColliderTable, a: int, b: int) -> ContactSettings:
    first, second = colliders.record(a), colliders.record(b)
    return ContactSettings(pair_friction(first, second), pair_restitution(first, second))


def set_materials(
    colliders: ColliderTable, proxies: BulletProxies, contacts: list[tuple[Impact, ContactSettings]]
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
            theirs = frictions.get(other, proxies.root_friction(other))
            frictions.setdefault(side, wanted.friction / max(theirs, 1e-8))
        if wanted.restitution > 0:
            dynamic = colliders.body[other] != NONE
            theirs = restitutions.setdefault(other, sqrt(wanted.restitution)) if dynamic else 1.0
            restitutions.setdefault(side, wanted.restitution / theirs)
    proxies.set_materials(frictions, restitutions)
