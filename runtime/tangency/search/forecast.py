"""What the colliders round a user do from step to step, so long as the user changes nothing."""

from collections.abc import Callable
from typing import Final, final

from tangency.character.state import CharacterSettings
from tangency.kernel.box_tree import BoxTree
from tangency.kernel.vectors import FAR, Bounds, Pose, contains, identity, padded, zero
from tangency.physics.character_access import CharacterBody
from tangency.physics.obstacle import Obstacle
from tangency.search.trajectory import NEVER, Trajectory

_ROOM: Final = 0.25
"""Metres round the bounds of what moves, so that the tree seldom changes."""


@final
class Forecast:
    """It is recorded from a world, which `advance` steps as far as anyone asks."""

    def __init__(self, until: int) -> None:
        self.until = until
        self.advance: Callable[[], None] | None = None
        """It is None once nothing more will change."""
        self.trajectories: list[Trajectory] = []
        self.changing: list[Trajectory] = []
        """Those that have ever moved, come or gone."""
        self.watched: set[str] = set()
        """The colliders whose contacts with the user matter."""
        self.offset: Pose = (zero(), identity())
        """The user's shape, within its slot."""
        self.turns = True
        """Whether the user can face its way with no change to what it fits through."""
        self.kill_y = -FAR
        self.lowest = FAR
        """Nothing that could stop a fall is below this."""
        self._settings: list[tuple[int, CharacterSettings]] = []
        self._tree = BoxTree()
        self._leaves: dict[int, tuple[int, Bounds]] = {}

    def extend_to(self, step: int) -> None:
        while self.until < step and self.advance is not None:
            self.advance()

    def settings_at(self, step: int) -> CharacterSettings:
        for since, settings in reversed(self._settings):
            if since <= step:
                return settings
        return self._settings[0][1]

    def near(self, box: Bounds) -> list[Trajectory]:
        """All that is ever in a box, and some others."""
        trajectories = self.trajectories
        return [trajectories[index] for index in self._tree.overlapping(box)]

    def named(self, collider_id: str, step: int) -> Trajectory | None:
        """Among those that change."""
        for each in self.changing:
            if each.id == collider_id and each.is_there(step):
                return each
        return None

    def obstacles(self, box: Bounds, step: int) -> list[Obstacle]:
        """What blocks the user there, as it moves in that step, in scene order."""
        found: list[Obstacle] = []
        for index in self._tree.overlapping(box):
            each = self.trajectories[index]
            if each.blocks and each.is_there(step):
                each.at(step).insert_into(found)
        return found

    # The rest is for whoever records it.

    def set_settings(self, step: int, settings: CharacterSettings) -> None:
        self._settings.append((step, settings))

    def add(self, trajectory: Trajectory) -> None:
        self.trajectories.append(trajectory)
        self._cover(len(self.trajectories) - 1, 0.0)

    def note_change(self, trajectory: Trajectory, step: int) -> None:
        if trajectory.changed_at < 0:
            self.changing.append(trajectory)
        trajectory.changed_at = step

    def record(self, body: CharacterBody, step: int) -> None:
        """To be called within the step, once everything has moved."""
        self.until = step
        for index, each in enumerate(self.trajectories):
            if each.last == NEVER:
                was_still = each.changed_at < 0
                body.follow(each.obstacle)
                if each.record(step):
                    if was_still:
                        self.changing.append(each)
                    self._cover(index, _ROOM)

    def _cover(self, index: int, room: float) -> None:
        trajectory, known = self.trajectories[index], self._leaves.get(index)
        bounds = trajectory.bounds
        if known is not None:
            if contains(known[1], bounds):
                return
            self._tree.remove(known[0])
        box = padded(bounds[0], -room), padded(bounds[1], room)
        self._leaves[index] = self._tree.insert(box, index), box
        if known is None or not trajectory.is_loose:
            self.lowest = min(self.lowest, bounds[0][1])
