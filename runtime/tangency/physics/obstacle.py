"""A collider as a character sees it in one step."""

from typing import final

from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import Pose, Vec, identity, sub, to_local, to_world, zero


@final
class Obstacle:
    """It moves from `start` to `pose` in the step. Its ids are None for the endless ground."""

    def __init__(self, number: int, shape: BakedShape) -> None:
        self.number = number
        self.shape = shape
        self.rank = 0
        self.collider_id: str | None = None
        self.slot_id: str | None = None
        self.owner_id: str | None = None
        self.start: Pose = (zero(), identity())
        self.pose: Pose = (zero(), identity())
        self.moves = False
        self.is_character = False
        self.solid_side = zero()
        """If it is one-way, the direction in its own axes from which it blocks."""
        self.mass = 0.0
        """That of a dynamic body, and otherwise 0."""
        self.radius = 0.0
        """That of a dynamic body that nothing holds in place, and otherwise 0."""
        self.response: object = None
        """What the character makes of it."""
        self.parts: object = None
        """What the character has gathered of its shape, to save time in later moves."""
        # For the physics system.
        self.source: object = None
        self.collider: object = None
        self.made_at = 0

    def displacement_of(self, point: Vec) -> Vec:
        """How far it would carry a point that was on it at the start."""
        if not self.moves:
            return zero()
        return sub(to_world(self.pose, to_local(self.start, point)), point)

    def insert_into(self, obstacles: list["Obstacle"]) -> None:
        """Keeps a list in scene order."""
        index = len(obstacles)
        while index > 0 and obstacles[index - 1].rank > self.rank:
            index -= 1
        obstacles.insert(index, self)
