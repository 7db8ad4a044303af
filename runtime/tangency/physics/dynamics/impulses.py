"""The impulse of each contact in the last step. It is worked out only when asked for."""

from tangency.kernel.vectors import Vec, add_scaled, dot, sub
from tangency.physics.bullet.solver import Solver
from tangency.physics.contact_settings import END_GAP
from tangency.physics.state.contact_points import describe
from tangency.physics.state.objects import Body, Collider, Pair
from tangency.rules.materials import pair_restitution


def find_impulses(pairs: list[Pair], solver: Solver, step: int) -> None:
    """Bullet is slow to tell these, so it is asked only about bodies with several contacts."""
    unknown: list[Pair] = []
    for pair in pairs:
        if pair.impulse_at != step:
            pair.impulse, pair.impulse_at = 0.0, step
            is_held = pair.solved and pair.a.links is not None and pair.b.links is not None
            if is_held and not (
                _from_momentum(pair, pair.a, solver) or _from_momentum(pair, pair.b, solver)
            ):
                unknown.append(pair)
    if unknown:
        solver.read_impulses(unknown)


def impulse_due(pair: Pair, solver: Solver) -> float:
    """What it will take to stop two colliders that met too late in the step for the solver."""
    closing = inverse_mass = 0.0
    for side in (pair.a, pair.b):
        body = side.body
        if body is not None:
            closing -= dot(solver.proxies.velocity(body)[0], pair.normal_toward(side, pair.facing))
            inverse_mass += 1.0 / body.mass
    if inverse_mass == 0.0 or not (pair.a.present and pair.b.present):
        return 0.0
    return max(closing, 0.0) / inverse_mass * (1.0 + pair_restitution(pair.a.record, pair.b.record))


def _from_momentum(pair: Pair, side: Collider, solver: Solver) -> bool:
    """If nothing else acted on a body, its one contact gave it all that gravity did not."""
    body = side.body
    if body is None or pair.has_mesh or not _has_only(body, pair):
        return False
    describe(pair)
    gained = sub(body.solved_velocity, body.start_velocity)
    pushed: Vec = add_scaled(gained, solver.gravity, -body.gravity_scale * solver.dt)
    speed = dot(pushed, pair.normal_toward(side, pair.facing))
    pair.impulse = body.mass * speed if speed > 1e-9 else 0.0
    return True


def _has_only(body: Body, pair: Pair) -> bool:
    if body.is_corrected or body.is_damped or body.joints or pair.gap < -END_GAP:
        return False
    for part in body.parts:
        for other in part.pairs:
            if other.solved and other is not pair and other.lower - other.distance < 2.0 * END_GAP:
                return False
    return True
