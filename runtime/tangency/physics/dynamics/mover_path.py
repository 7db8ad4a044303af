"""Where a Mover is along its waypoints."""

import math
from typing import final

from tangency.kernel.vectors import Vec, length, lerp, scale, sub, zero
from tangency.scene.choices import MoverMode
from tangency.scene.components import Mover


@final
class MoverPath:
    def __init__(self, mover: Mover) -> None:
        self.offset = zero()
        self.enabled = False
        self.speed = 0.0
        self.spin = zero()
        """In radians a second."""
        self._mover = mover
        self._points: list[Vec] = []
        self._length = 0.0
        self._along = 0.0
        self._outbound = True
        self._waiting = 0.0
        self.set_mover(mover)

    def set_mover(self, mover: Mover) -> None:
        self._mover, self.enabled, self.speed = mover, mover.enabled, mover.speed
        self.spin = scale(mover.spin, math.pi / 180.0)
        self._points = [zero(), *mover.waypoints]
        if mover.mode is MoverMode.Loop:
            self._points.append(zero())
        self._length = 0.0
        for index in range(1, len(self._points)):
            self._length += length(sub(self._points[index], self._points[index - 1]))
        self._along = min(self._along, self._length)

    def advance(self, dt: float) -> Vec:
        """Returns the step's change of position."""
        before, self.offset = self.offset, zero()
        if self._length > 0.0:
            if self.speed > 0.0:
                self._follow(dt)
            self.offset = self._point_at(self._along)
        return sub(self.offset, before)

    def _point_at(self, along: float) -> Vec:
        for index in range(1, len(self._points)):
            start, end = self._points[index - 1], self._points[index]
            span = length(sub(end, start))
            if along < span:
                return lerp(start, end, along / span)
            along -= span
        return self._points[-1]

    def _follow(self, seconds: float) -> None:
        mover, whole = self._mover, self._length
        mode, speed, wait = mover.mode, mover.speed, mover.wait
        if mode is MoverMode.Once or mode is MoverMode.OpenClose:
            way = 1.0 if mode is MoverMode.Once or mover.open else -1.0
            self._along = min(max(self._along + speed * seconds * way, 0.0), whole)
            return
        # Whole rounds change nothing, and a very short path would otherwise loop for long.
        seconds %= 2.0 * (whole / speed + wait)
        while seconds > 0.0:
            waited = min(self._waiting, seconds)
            self._waiting, seconds = self._waiting - waited, seconds - waited
            outbound = self._outbound or mode is MoverMode.Loop
            needed = (whole - self._along if outbound else self._along) / speed
            if needed > seconds:
                self._along += speed * seconds * (1.0 if outbound else -1.0)
                return
            seconds -= needed
            self._outbound, self._waiting = not outbound, wait
            self._along = whole if outbound and mode is MoverMode.PingPong else 0.0
