"""The editor's camera under the mouse and keys: orbit, pan, zoom and fly."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QElapsedTimer, QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from tangency.geometry.transforms import Vector, floats, normalised
from tangency_editor.render.camera import Camera, Pixel
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, pixel_of
from tangency_editor.viewport.presenter import Presenter

DEGREES_PER_PIXEL = 0.3
ZOOM_PER_NOTCH = 0.85
"""The factor by which a notch of the wheel changes the camera's distance."""
SIDES = {
    "Front": (0, 0),
    "Back": (180, 0),
    "Right": (90, 0),
    "Left": (270, 0),
    "Top": (0, -90),
    "Bottom": (0, 90),
}
"""The yaw and pitch that look at each side of the world."""

_Button, _Modifier = Qt.MouseButton, Qt.KeyboardModifier
_FLY_KEYS: dict[int, Vector] = {
    Qt.Key.Key_W: (0, 0, -1),
    Qt.Key.Key_S: (0, 0, 1),
    Qt.Key.Key_A: (-1, 0, 0),
    Qt.Key.Key_D: (1, 0, 0),
    Qt.Key.Key_E: (0, 1, 0),
    Qt.Key.Key_Q: (0, -1, 0),
}


class Navigation(InputFilter):
    """Turns the middle and right buttons, the wheel and the fly keys into camera moves."""

    def __init__(self, canvas: GlCanvas, presenter: Presenter) -> None:
        super().__init__(canvas)
        self._presenter = presenter
        self._button: Qt.MouseButton | None = None
        self._last: Pixel = (0, 0)
        self._keys: set[int] = set()
        self._fly_speed = 1.0
        self._orthographic_until_orbit = False
        self._clock = QElapsedTimer()
        self._fly_timer = QTimer(self, interval=15)
        self._fly_timer.timeout.connect(self._fly)

    @property
    def flying(self) -> bool:
        return self._button == _Button.RightButton

    def look_at_side(self, side: str) -> None:
        """Switches to an orthographic side view. The next orbit restores any perspective."""
        camera, (yaw, pitch) = self._presenter.camera, SIDES[side]
        self._orthographic_until_orbit |= not camera.orthographic
        self._presenter.set_camera(replace(camera, yaw=yaw, pitch=pitch, orthographic=True))

    def set_orthographic(self, on: bool) -> None:
        self._orthographic_until_orbit = False
        self._presenter.set_camera(replace(self._presenter.camera, orthographic=on))

    def orbit(self, right: float, down: float) -> None:
        camera = self._leave_side_view()
        self._presenter.set_camera(
            camera.orbited(-right * DEGREES_PER_PIXEL, -down * DEGREES_PER_PIXEL)
        )

    def press(self, event: QMouseEvent) -> bool:
        wanted = event.button() in (_Button.MiddleButton, _Button.RightButton) or (
            event.button() == _Button.LeftButton and event.modifiers() & _Modifier.AltModifier
        )
        if wanted and self._button is None:
            self._button, self._last = event.button(), pixel_of(event)
        return self._button is not None

    def move(self, event: QMouseEvent) -> bool:
        if self._button is None:
            return False
        before, self._last = self._last, pixel_of(event)
        right, down = self._last[0] - before[0], self._last[1] - before[1]
        presenter, camera = self._presenter, self._presenter.camera
        if self.flying and not camera.orthographic:
            presenter.set_camera(
                camera.turned(-right * DEGREES_PER_PIXEL, -down * DEGREES_PER_PIXEL)
            )
        elif self.flying or event.modifiers() & _Modifier.ShiftModifier:
            size = presenter.view.pixel_size(camera.target)
            presenter.set_camera(camera.moved(floats((-right, down, 0)) @ camera.axes * size))
        elif event.modifiers() & _Modifier.ControlModifier:
            presenter.set_camera(camera.zoomed(1.005**down))
        elif right or down:
            self.orbit(right, down)
        return True

    def release(self, event: QMouseEvent) -> bool:
        if event.button() != self._button:
            return False
        self.lose_focus(event)
        return True

    def wheel(self, event: QWheelEvent) -> bool:
        factor = ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
        if self.flying:
            self._fly_speed = min(max(self._fly_speed / factor, 0.02), 50)
            return True
        # What is under the mouse stays under it.
        camera = self._presenter.camera
        zoomed = camera.zoomed(factor)
        spot = self._presenter.view.ray(pixel_of(event)).intersect_plane(
            camera.target, camera.forward
        )
        if spot is not None:
            zoomed = zoomed.moved((spot - camera.target) * (1 - zoomed.distance / camera.distance))
        self._presenter.set_camera(zoomed)
        return True

    def claim_key(self, event: QKeyEvent) -> bool:
        return self.flying and event.key() in _FLY_KEYS

    def key_down(self, event: QKeyEvent) -> bool:
        if not self.flying or event.key() not in (*_FLY_KEYS, Qt.Key.Key_Shift):
            return False
        self._keys.add(event.key())
        if not self._fly_timer.isActive():
            self._clock.start()
            self._fly_timer.start()
        return True

    def key_up(self, event: QKeyEvent) -> bool:
        if not event.isAutoRepeat():
            self._keys.discard(event.key())
        return False

    def lose_focus(self, event: QEvent) -> bool:
        self._button = None
        self._keys.clear()
        return False

    def _leave_side_view(self) -> Camera:
        camera = self._presenter.camera
        flat, self._orthographic_until_orbit = self._orthographic_until_orbit, False
        return replace(camera, orthographic=False) if flat else camera

    def _fly(self) -> None:
        seconds = min(self._clock.restart() / 1000, 0.2)
        if not (ways := [_FLY_KEYS[key] for key in self._keys if key in _FLY_KEYS]):
            self._fly_timer.stop()
            return
        camera = self._presenter.camera
        speed = max(camera.distance * 0.6, 1) * self._fly_speed
        speed *= 3 if Qt.Key.Key_Shift in self._keys else 1
        heading = normalised(np.sum(ways, axis=0)) @ camera.axes
        self._presenter.set_camera(camera.moved(heading * speed * seconds))
