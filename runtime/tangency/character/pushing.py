"""What a character does to the dynamic bodies that it walks into."""

from tangency.character.character import Character
from tangency.character.surroundings import LEVEL, Brush
from tangency.geometry.transforms import lengths, normalised
from tangency.physics.columns import NONE
from tangency.physics.dynamics import Dynamics
from tangency.physics.stage import Stage


class Pushing:
    def __init__(self, stage: Stage, dynamics: Dynamics, character: Character) -> None:
        self._stage = stage
        self._dynamics = dynamics
        self._me = character

    def is_too_heavy(self, brush: Brush) -> bool:
        """Whether the character should climb this, since it could not push it."""
        body = self._stage.colliders.body[brush.row]
        if body == NONE:
            return True
        weight = self._stage.bodies.record[body].mass * lengths(self._dynamics.solver.gravity)
        return bool(weight > 2 * self._me.controller.push_force)

    def push(self, walls: list[Brush]) -> None:
        """Brings each body up to the character's speed, as far as its force allows."""
        me, dynamics = self._me, self._dynamics
        pushed = {int(self._stage.colliders.body[brush.row]): brush for brush in walls}
        pushed.pop(NONE, None)
        for body, brush in pushed.items():
            way, motion = -normalised(brush.normal * LEVEL), dynamics.velocity(body)
            speed = max(float(way @ me.velocity), float(way @ me.wish) * me.controller.speed)
            impulse = me.controller.push_force * dynamics.solver.dt / len(pushed)
            gain = min(speed - way @ motion[0], impulse / self._stage.bodies.record[body].mass)
            if gain > 0:
                motion[0] += way * gain
                dynamics.set_velocity(body, motion)
