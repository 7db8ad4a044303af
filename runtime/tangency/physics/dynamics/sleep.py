"""Putting still bodies to sleep and waking them. Bodies that lean on each other do both as one."""

from typing import Final, final

from tangency.kernel.vectors import length, sub, turn_between
from tangency.physics.state.objects import Body, Collider, Pair

_STILL_SECONDS: Final = 0.5
_STILL_WITHIN: Final = 0.0025
_STACKED_STILL_WITHIN: Final = 0.025
"""Metres of drift in that time. In a pile, some body is always creeping a little."""
_STILL_SPEED: Final = 0.3
_LEANING_GAP: Final = 0.002


def is_leaning(pair: Pair) -> bool:
    return pair.solved and (pair.touching or pair.lower < _LEANING_GAP)


@final
class Sleep:
    """Owns the list of the bodies that are awake."""

    def __init__(self) -> None:
        self.awake: list[Body] = []
        self._visits = 0

    def wake(self, body: Body | None) -> None:
        if body is None or not (body.dynamic and body.active):
            return
        _stir(body)
        if not body.awake:
            for each in self._island(body, True):
                each.awake = True
                self.awake.append(each)

    def wake_sides(self, pairs: list[Pair]) -> None:
        """Wakes both sides of those pairs that lean on each other."""
        for pair in pairs:
            if is_leaning(pair):
                self.wake(pair.a.body)
                self.wake(pair.b.body)

    def wake_struck(self, pairs: list[Pair]) -> None:
        """Wakes the sleepers that something is about to reach."""
        for pair in pairs:
            if pair.solved and (pair.touching or pair.end_gap() < _LEANING_GAP):
                self._wake_if_struck(pair.a.body, pair.b)
                self._wake_if_struck(pair.b.body, pair.a)

    def forget_sleepers(self) -> None:
        self.awake = [body for body in self.awake if body.awake]

    def drowsy(self, seconds: float) -> list[Body]:
        """The bodies that can sleep, given the time since the last call."""
        for body in self.awake:
            _watch(body, seconds)
        first_visit = self._visits + 1
        found: list[Body] = []
        for body in self.awake:
            if body.visited_at < first_visit and body.is_still:
                island = self._island(body, False)
                if all(each.is_still for each in island):
                    found += island
        return found

    def _wake_if_struck(self, body: Body | None, by: Collider) -> None:
        # What a kinematic solid leans on must not doze off, however slowly it is carried.
        if body is not None and (not body.awake or (by.moving and by.body is None)):
            self.wake(body)

    def _island(self, first: Body, asleep: bool) -> list[Body]:
        """The bodies that lean or hang on this one through any chain, of those asleep or awake."""
        self._visits += 1
        first.visited_at, island = self._visits, [first]
        for body in island:
            for joint in body.joints:
                other = joint.far if joint.own is body else joint.own
                if other is not None and other.visited_at != self._visits and other.awake != asleep:
                    other.visited_at = self._visits
                    island.append(other)
            for part in body.parts:
                for pair in part.pairs:
                    other = pair.other(part).body
                    if other is None or other.visited_at == self._visits:
                        continue
                    if other.active and other.awake != asleep and is_leaning(pair):
                        other.visited_at = self._visits
                        island.append(other)
        return island


def _stir(body: Body) -> None:
    body.still_pose, body.watched_for, body.is_still = body.pose(), 0.0, False


def _watch(body: Body, seconds: float) -> None:
    # A body that swings or circles may be back where it was, and yet not be still.
    is_quick = length(body.velocity) + length(body.spin) * body.radius > _STILL_SPEED
    if is_quick or _drift(body) > (_STACKED_STILL_WITHIN if body.is_anchored else _STILL_WITHIN):
        _stir(body)
        return
    body.watched_for += seconds
    if body.watched_for >= _STILL_SECONDS:
        body.still_pose, body.watched_for, body.is_still = body.pose(), 0.0, True


def _drift(body: Body) -> float:
    before, now = body.still_pose, body.pose()
    return length(sub(now[0], before[0])) + length(turn_between(before[1], now[1])) * body.radius
