"""A body's motion through a step by way of an impact."""

from tangency.kernel.vectors import (
    Pose,
    Vec,
    add,
    add_scaled,
    blend,
    compose,
    dot,
    lerp,
    nlerp,
    relative,
    scale,
    sub,
    times,
    turned,
    zero,
)
from tangency.physics.bullet.solver import Solver
from tangency.physics.collision.impacts import SLOWEST_BOUNCE
from tangency.physics.collision.tunnelling import Stop
from tangency.physics.state.objects import Body, Pair


def predicted_displacement(body: Body, solver: Solver) -> Vec:
    displacement = scale(body.velocity, solver.dt)
    if not body.is_falling:
        return displacement
    gravity = times(solver.gravity, body.free_position)
    return add_scaled(displacement, gravity, body.gravity_scale * solver.dt * solver.dt)


def note_pull(pair: Pair, solver: Solver) -> None:
    """For a bounce off a solid, notes one step's gravity along its normal."""
    body, (time, _, normal, _) = pair.a.body or pair.b.body, pair.hit
    is_one_sided = pair.a.body is None or pair.b.body is None
    if body is not None and body.toi == time and is_one_sided and not body.group:
        pull = dot(normal, solver.gravity) * body.gravity_scale * solver.dt
        if abs(dot(normal, body.velocity)) > SLOWEST_BOUNCE + 1.5 * abs(pull):
            body.pull = times(scale(normal, pull), body.free_position)


def advance_to_impact(body: Body, solver: Solver) -> None:
    centre = add_scaled(body.start[0], predicted_displacement(body, solver), body.toi)
    body.via = centre, turned(body.start[1], scale(body.spin, body.toi * solver.dt))
    # A stored velocity is that of half a step ago. A bounce must reflect that of the impact.
    body.velocity = add_scaled(body.velocity, body.pull, body.toi + 0.5)
    body.solved_from = add(centre, body.lead), body.via[1]
    solver.proxies.place(body, body.solved_from)


def keep_the_rest(body: Body, dt: float) -> None:
    """Cuts the motion after an impact to the part of the step that was left."""
    body.velocity = add_scaled(body.velocity, body.pull, 0.5 - body.toi)
    body.toi = time = min(body.toi, 1.0)
    centre = lerp(body.via[0], sub(body.end[0], body.lead), 1.0 - time)
    # The two straight stretches cut the corners of a parabola, which would add height.
    curved = add_scaled(centre, body.pull, dt * (1.0 - time) * (0.5 - time))
    if dot(sub(curved, body.via[0]), body.pull) < 0.0:
        centre = curved
    body.end = centre, nlerp(body.via[1], body.end[1], 1.0 - time)
    body.lead = body.pull = zero()
    for collider in body.colliders:
        collider.via, collider.via_time = (
            compose(body.via, relative(body.start, collider.start)),
            time,
        )


def stopped_early(body: Body, stop: Stop, dt: float) -> Pose:
    """Where on its path the body stops. Its velocity must be exact, and loses what a wall takes."""
    if stop.time < body.toi:
        pose = blend(body.start, body.via, stop.time / body.toi)
        body.toi = -1.0
        for collider in body.colliders:
            collider.via_time = 0.0
    elif body.toi > 0.0:
        pose = blend(body.via, body.pose(), (stop.time - body.toi) / max(1.0 - body.toi, 1e-9))
    else:
        pose = blend(body.start, body.pose(), stop.time)
    lag = stop.sweep / dt - dot(body.velocity, stop.wall)
    body.velocity = add_scaled(body.velocity, stop.wall, max(lag, 0.0))
    return add_scaled(pose[0], stop.wall, stop.sweep * (1.0 - stop.time)), pose[1]
