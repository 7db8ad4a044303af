"""What a character is, what it is told to do, and the state that it keeps from step to step."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import Pose, Vec, zero
from tangency.scene.components import CharacterController

NOTHING: Final = -1
"""In place of an obstacle's number."""


@final
class CharacterSettings:
    def __init__(
        self, controller: CharacterController, shape: BakedShape, gravity: Vec, dt: float
    ) -> None:
        self.shape = shape
        self.speed: float = controller.speed
        self.jump_speed: float = controller.jump_speed
        self.step_height: float = controller.step_height
        self.gravity = gravity
        self.dt = dt


@final
class CharacterInput:
    def __init__(self, wish: Vec, jump: bool) -> None:
        self.wish = wish
        """In world axes. A length of 1 is full speed."""
        self.jump = jump
        self.flying = False
        self.scripted = False
        self.scripted_velocity = zero()
        """From `move_to` or a Mover. With `scripted`, it takes the place of all else."""

    def without_jump(self) -> "CharacterInput":
        new = CharacterInput(self.wish, False)
        new.flying, new.scripted = self.flying, self.scripted
        new.scripted_velocity = self.scripted_velocity
        return new


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class CharacterState:
    """`velocity` is within a frame that moves at `carried`: that of what it stands on or left."""

    def __init__(self, pose: Pose) -> None:
        self.pose = pose
        """Of its shape."""
        self.velocity = zero()
        self.carried = zero()
        self.ground = NOTHING
        self.stuck_to = NOTHING
        self.crushed_by = NOTHING
        self.touched = vec[i64]()
        """It is never changed in place."""
        self.on_ground = False
        self.on_wall = False
        self.downhill = zero()
        """Level, on a slope too steep to stand on."""
        self.stuck_wish = zero()
        self.launched = False
        """Whether its flight is one that it did not choose, and so cannot brake."""
        self.reeling_for = 0.0
        """Seconds for which it cannot steer, after a bounce."""
        self.blocked_for = 0.0
        """Seconds for which it has pushed at a prop that does not give way."""

    def copy(self) -> "CharacterState":
        new = CharacterState(self.pose)
        new.velocity, new.carried, new.touched = self.velocity, self.carried, self.touched
        new.ground, new.stuck_to, new.crushed_by = self.ground, self.stuck_to, self.crushed_by
        new.on_ground, new.on_wall, new.launched = self.on_ground, self.on_wall, self.launched
        new.downhill, new.stuck_wish = self.downhill, self.stuck_wish
        new.reeling_for, new.blocked_for = self.reeling_for, self.blocked_for
        return new

    def support(self) -> int:
        return self.ground if self.stuck_to == NOTHING else self.stuck_to
