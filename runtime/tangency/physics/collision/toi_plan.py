"""Which bodies are moved up to an impact for the solver, and how far."""

from dataclasses import dataclass, field
from math import hypot

import numpy as np

from tangency.geometry.transforms import Floats
from tangency.physics.collision.impacts import Impact
from tangency.physics.state.colliders import ColliderTable
from tangency.physics.state.columns import NONE

_SAME_MOMENT = 5e-4
"""Two impacts are at one moment if the body goes no farther than this between them."""


@dataclass
class ToiPlan:
    """`bodies` and `kinematic_colliders` give the share of the step by which each is moved ahead.

    A carrier has one pose for the solver, so a body that meets it at another time is also moved
    by a `lead`, which puts the two where they would be relative to each other.
    """

    impacts: list[Impact] = field(default_factory=list)
    bodies: dict[int, float] = field(default_factory=dict)
    kinematic_colliders: dict[int, float] = field(default_factory=dict)
    leads: dict[int, Floats] = field(default_factory=dict)


def plan_toi(colliders: ColliderTable, impacts: list[Impact]) -> ToiPlan:
    """A body goes to its earliest impact. Later ones wait for the next step."""
    plan = ToiPlan()
    for impact in impacts:
        time = impact.touch.time
        sides = [(side, int(colliders.body[side])) for side in (impact.a, impact.b)]
        dynamic = [(side, body) for side, body in sides if body != NONE]
        if time > 0:
            misses = (
                abs(plan.bodies.get(body, time) - time) * hypot(*colliders.shift[side].tolist())
                for side, body in dynamic
            )
            if max(misses) > _SAME_MOMENT:
                continue
            for _, body in dynamic:
                plan.bodies.setdefault(body, time)
            for side, body in sides:
                if body == NONE and colliders.moving[side]:
                    ahead = plan.kinematic_colliders.setdefault(side, time) - time
                    plan.leads.setdefault(dynamic[0][1], np.array(colliders.shift[side] * ahead))
        plan.impacts.append(impact)
    return plan
