"""Where one collider is at each step."""

from typing import Final, final

from librt.vecs import append, vec

from tangency.kernel.shapes import SPHERE, bounds_of
from tangency.kernel.vectors import Pose, is_zero, same_rotation, sub, union
from tangency.physics.obstacle import Obstacle

NEVER: Final = 2**60
_NUMBERS: Final = 8
"""For each step: a position, a rotation, and whether it travelled there."""


@final
class Trajectory:
    """It is there from the step `first` to `last`. Only the steps in which it moves are kept."""

    def __init__(self, obstacle: Obstacle, blocks: bool, first: int) -> None:
        self.obstacle = obstacle
        self.id = obstacle.collider_id or ""
        """It is empty for the endless ground."""
        self.blocks = blocks
        self.first = first
        self.last = NEVER
        self.changed_at = -1
        """The last step in which it moved, came or went."""
        self.keeps_moving = False
        self.is_loose = obstacle.mass > 0.0 or obstacle.is_character
        """A body or a character, which the user may disturb."""
        self.home: Pose = obstacle.pose
        """The pose in which places on it are named."""
        self.bounds = bounds_of(obstacle.shape, obstacle.pose, 0.0)
        """Round all of its poses."""
        self._rest: Pose = obstacle.pose
        self._since = NEVER
        self._steps = vec[float]()

    def is_there(self, step: int) -> bool:
        return self.first <= step <= self.last

    def changes_after(self, step: int) -> bool:
        return self.keeps_moving or self.changed_at > step

    def pose_at(self, step: int) -> Pose:
        """As the step ends."""
        if step < self._since:
            return self._rest
        n = self._steps
        at = min((step - self._since) * _NUMBERS, len(n) - _NUMBERS)
        return (n[at], n[at + 1], n[at + 2]), (n[at + 3], n[at + 4], n[at + 5], n[at + 6])

    def at(self, step: int) -> Obstacle:
        """Its one obstacle, with the motion of that step."""
        obstacle = self.obstacle
        if self._since != NEVER:
            flag = (step - self._since + 1) * _NUMBERS - 1
            obstacle.moves = 0 < flag < len(self._steps) and self._steps[flag] > 0.0
            obstacle.pose = self.pose_at(step)
            obstacle.start = self.pose_at(step - 1) if obstacle.moves else obstacle.pose
        return obstacle

    def record(self, step: int) -> bool:
        """Keeps the motion that its obstacle has now, and says whether there was any."""
        obstacle, before = self.obstacle, self.pose_at(step - 1)
        pose = obstacle.pose
        if is_zero(sub(pose[0], before[0])):
            is_same = same_rotation(pose[1], before[1]) and not obstacle.moves
            if is_same or (obstacle.shape.kind == SPHERE and not self.blocks):
                return False
        if self._since == NEVER and obstacle.moves:
            self._rest = obstacle.start
        self._since = min(self._since, step)
        while len(self._steps) < (step - self._since) * _NUMBERS:
            self._keep(before, False)
        self._keep(pose, obstacle.moves)
        self.changed_at = step
        self.bounds = union(self.bounds, bounds_of(obstacle.shape, pose, 0.0))
        return True

    def _keep(self, pose: Pose, travelled: bool) -> None:
        (x, y, z), (i, j, k, w) = pose
        steps = append(append(append(self._steps, x), y), z)
        steps = append(append(append(append(steps, i), j), k), w)
        self._steps = append(steps, 1.0 if travelled else 0.0)
