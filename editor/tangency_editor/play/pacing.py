"""Keeps steps in time with the wall clock, and notices when they cannot be."""

MAX_BACKLOG = 0.1
"""Seconds of lateness that are caught up. Beyond it, play slows down."""

_MEASURE_SECONDS = 1.0
"""The speed reached is averaged over this long."""
_LAGGING_BELOW = 0.85
"""Play counts as lagging below this fraction of the speed asked for, which allows for jitter."""


class Pacer:
    """`due` is the time at which the next step should run."""

    def __init__(self, now: float, speed: float) -> None:
        self.speed = speed
        self.due = now
        self.lagging_speed: float | None = None
        self._measured_since = now
        self._simulated = 0.0

    def stepped(self, dt: float, now: float) -> None:
        elapsed = now - self._measured_since
        if elapsed >= _MEASURE_SECONDS:
            reached = (self._simulated + dt) / elapsed
            self.lagging_speed = reached if reached < self.speed * _LAGGING_BELOW else None
            self._measured_since, self._simulated = now, 0.0
        else:
            self._simulated += dt
        self.due = max(self.due + dt / self.speed, now - MAX_BACKLOG)
