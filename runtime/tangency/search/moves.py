"""The state of a user, and the moves that a search can ask of it."""

from typing import Final, final

from tangency.character.state import NOTHING, CharacterState
from tangency.kernel.vectors import Pose, Vec, to_local, to_world, zero
from tangency.search.trajectory import Trajectory

WAIT: Final = 0
WALK: Final = 1
"""To the aim, and on along whatever wall it meets. In the air, it only steers."""
CREEP: Final = 2
"""To the aim, within millimetres."""
JUMP: Final = 3
LEAP: Final = 4
"""A run, and a jump from the last step that has ground under it."""


@final
class UserState:
    """All that decides what a user does next, as the step `step` ends."""

    def __init__(self, character: CharacterState, pose: Pose, step: int) -> None:
        self.character = character
        self.pose = pose
        """Of its slot."""
        self.step = step
        self.wish = zero()
        """What the controls are held at."""
        self.touching: list[str] = []
        """The watched colliders that it is in contact with. It is never changed in place."""

    def centre(self) -> Vec:
        return self.character.pose[0]

    def is_stuck(self) -> bool:
        return self.character.stuck_to != NOTHING

    def is_resting(self) -> bool:
        return self.character.on_ground or self.is_stuck()

    def copy(self) -> "UserState":
        new = UserState(self.character, self.pose, self.step)
        new.wish, new.touching = self.wish, self.touching
        return new


@final
class Move:
    """It goes on until the user has come to rest, or been launched."""

    def __init__(self, kind: int, aim: Vec, carrier: Trajectory | None = None) -> None:
        self.kind = kind
        self.carrier = carrier
        """What the aim moves with. The aim is given as that is at home."""
        self._aim = aim if carrier is None else to_local(carrier.home, aim)
        self.detour = zero()
        """The way to steer for the first `steps` in the air. Zero goes straight up."""
        self.steps = 0
        """Or how long to wait."""
        self.stops: frozenset[str] = frozenset()
        """The colliders at which it ends. A run-up jumps just before one."""

    def aim_at(self, step: int) -> Vec:
        carrier = self.carrier
        return self._aim if carrier is None else to_world(carrier.pose_at(step), self._aim)

    def curved(self, detour: Vec, steps: int) -> "Move":
        new = Move(self.kind, self._aim)
        new.carrier, new.detour, new.steps = self.carrier, detour, steps
        return new


def wait(steps: int) -> Move:
    return Move(WAIT, zero()).curved(zero(), steps)
