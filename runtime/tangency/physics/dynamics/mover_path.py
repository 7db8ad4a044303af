"""Where a Mover is along its waypoints."""

import numpy as np

from tangency.geometry.transforms import Floats, floats, lengths
from tangency.scene.choices import MoverMode
from tangency.scene.components import Mover


class MoverPath:
    def __init__(self, mover: Mover) -> None:
        self._along = 0.0
        self._outbound = True
        self._waiting = 0.0
        self.offset = np.zeros(3)
        self.set_mover(mover)

    def set_mover(self, mover: Mover) -> None:
        self.mover = mover
        start = [(0.0, 0.0, 0.0)]
        self._points = floats([*start, *mover.waypoints, *(start * (mover.mode is MoverMode.Loop))])
        self._distances = np.append(0, np.cumsum(lengths(np.diff(self._points, axis=0))))
        self._along = min(self._along, self._distances[-1])

    def advance(self, dt: float) -> tuple[Floats, Floats]:
        """The step's change of position, and its turn as a rotation vector."""
        if not self.mover.enabled:
            return np.zeros(3), np.zeros(3)
        offset = self._points[0]
        if self._distances[-1] > 0:
            if self.mover.speed > 0:
                self._follow(dt)
            offset = floats(
                [np.interp(self._along, self._distances, axis) for axis in self._points.T]
            )
        shift, self.offset = offset - self.offset, offset
        return shift, np.radians(self.mover.spin) * dt

    def _follow(self, seconds: float) -> None:
        mover, length = self.mover, float(self._distances[-1])
        if mover.mode in (MoverMode.Once, MoverMode.OpenClose):
            outbound = mover.mode is MoverMode.Once or mover.open
            self._along = min(
                max(self._along + mover.speed * seconds * (1 if outbound else -1), 0), length
            )
            return
        # Whole rounds change nothing, and a very short path would otherwise loop for long.
        seconds %= 2 * (length / mover.speed + mover.wait)
        while seconds > 0:
            waited = min(self._waiting, seconds)
            self._waiting, seconds = self._waiting - waited, seconds - waited
            outbound = self._outbound or mover.mode is MoverMode.Loop
            needed = (length - self._along if outbound else self._along) / mover.speed
            if needed > seconds:
                self._along += mover.speed * seconds * (1 if outbound else -1)
                return
            seconds -= needed
            self._outbound, self._waiting = not outbound, mover.wait
            self._along = length if outbound and mover.mode is MoverMode.PingPong else 0.0
