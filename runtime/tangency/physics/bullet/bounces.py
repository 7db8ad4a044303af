"""Taking out of a bounce the speed that Bullet would add to it."""

import numpy as np

from tangency.geometry.transforms import Floats, cross, floats
from tangency.physics.bullet.solver import PUSH_OUT, PUSHES_OUT_WITHIN, Solver
from tangency.physics.collision.impacts import SLOWEST_BOUNCE, Impact
from tangency.physics.contacts import ContactSettings
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.state.physics_scene import PhysicsScene


def less_push_out(
    stage: PhysicsScene, solver: Solver, impact: Impact, surfaces: ContactSettings
) -> ContactSettings:
    """Bullet adds the speed that parts an overlap to that of the bounce, so that is made less."""
    depth = -impact.touch.gap
    if not (surfaces.restitution and 0 < depth < PUSHES_OUT_WITHIN):
        return surfaces
    first, second = (_velocity_at(stage, solver, side, impact) for side in (impact.a, impact.b))
    closing = float((second - first) @ floats(impact.touch.normal))
    excess = PUSH_OUT * depth / solver.dt / max(closing, SLOWEST_BOUNCE)
    return surfaces._replace(restitution=max(surfaces.restitution - excess, 0.0))


def hold_back_gravity(stage: PhysicsScene, solver: Solver, bounces: list[Impact]) -> None:
    """Bullet reflects a compound's speed after adding a step of gravity, and any other's before."""
    bodies, done = stage.bodies, set()
    for impact in bounces:
        none, row = sorted(stage.colliders.body[[impact.a, impact.b]].tolist())
        if none != NONE or len(bodies.parts[row]) < 2 or row in done or not bodies.awake[row]:
            continue
        handle, normal = int(bodies.handle[row]), floats(impact.touch.normal)
        motion = solver.proxies.velocity(handle)
        pull = normal @ solver.gravity * bodies.gravity_scale[row] * solver.dt
        if abs(normal @ motion[0] + pull) > SLOWEST_BOUNCE:
            motion[0] -= normal * pull * bodies.free_position[row]
            solver.proxies.set_velocity(handle, *motion)
            done.add(row)


def _velocity_at(stage: PhysicsScene, solver: Solver, side: int, impact: Impact) -> Floats:
    bodies, row = stage.bodies, stage.colliders.body[side]
    if row == NONE:
        return floats(stage.colliders.shift[side] / solver.dt)
    if not bodies.awake[row]:
        return np.zeros(3)
    velocity, spin = solver.proxies.velocity(int(bodies.handle[row]))
    centre = bodies.pose(rows_of([row]))[0][0] + velocity * (solver.dt * impact.touch.time)
    return floats(velocity + cross(spin, floats(impact.touch.point) - centre))
