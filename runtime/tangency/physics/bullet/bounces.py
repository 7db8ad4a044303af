"""Taking out of a bounce the speed that Bullet would add to it."""

from tangency.kernel.vectors import Vec, add, add_scaled, cross, dot, scale, sub, times
from tangency.physics.bullet.proxies import is_multibody
from tangency.physics.bullet.solver import PUSH_OUT, PUSHES_OUT_WITHIN, Solver
from tangency.physics.collision.impacts import SLOWEST_BOUNCE
from tangency.physics.state.objects import Body, Collider, Pair


def take_out_push(solver: Solver, pair: Pair) -> None:
    """Bullet adds the speed that parts an overlap to that of the bounce, so that is made less."""
    depth = -pair.hit[1]
    if 0.0 < depth < PUSHES_OUT_WITHIN:
        closing = max(_closing(solver, pair), SLOWEST_BOUNCE)
        pair.restitution = max(pair.restitution - PUSH_OUT * depth / solver.dt / closing, 0.0)


def hold_back_gravity(solver: Solver, bounces: list[Pair]) -> None:
    """With a multibody, Bullet reflects the speed after a step of gravity, and otherwise before."""
    done: set[Body] = set()
    for pair in bounces:
        body = pair.a.body or pair.b.body
        is_one_sided = pair.a.body is None or pair.b.body is None
        if body is None or not (is_one_sided and body.awake) or body in done:
            continue
        if is_multibody(pair.a) or is_multibody(pair.b):
            (velocity, spin), normal = solver.proxies.velocity(body), pair.hit[2]
            pull = dot(normal, solver.gravity) * body.gravity_scale * solver.dt
            solid = pair.b if body is pair.a.body else pair.a
            relative = dot(normal, sub(velocity, _velocity_at(solver, solid, pair))) + pull
            if (-relative if solid is pair.b else relative) > SLOWEST_BOUNCE:
                velocity = add_scaled(velocity, times(normal, body.free_position), -pull)
                solver.proxies.write_velocity(body, velocity, spin)
                done.add(body)


def _closing(solver: Solver, pair: Pair) -> float:
    relative = sub(_velocity_at(solver, pair.b, pair), _velocity_at(solver, pair.a, pair))
    return dot(relative, pair.hit[2])


def _velocity_at(solver: Solver, side: Collider, pair: Pair) -> Vec:
    (time, _, _, point), body = pair.hit, side.body
    if body is None:
        return scale(side.displacement_at(point, time), 1.0 / solver.dt)
    velocity, spin = solver.proxies.velocity(body)
    centre = add_scaled(body.pose()[0], velocity, solver.dt * time)
    return add(velocity, cross(spin, sub(point, centre)))
