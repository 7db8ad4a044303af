"""Controlling the user in play: keys and the mouse become UserInput, and the camera follows."""

import math

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent

from tangency.geometry.transforms import as_vector, floats
from tangency.player.user_input import UserInput, UserView
from tangency.scene.choices import Locomotion, Part
from tangency.scene.components import Body, BodyPart
from tangency_editor.render.camera import Camera, Pixel, Ray
from tangency_editor.render.picking import nearest_opaque
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, pixel_of
from tangency_editor.viewport.presenter import Presenter

DEGREES_PER_PIXEL = 0.15
BOOM_METRES = 4.5
"""How far behind the eye the third-person camera is, if nothing is in the way."""
_FOCUS_METRES = 14.0
"""Shadows are sharp around the point that is this far ahead."""
_HANDS = (Part.LeftHand, Part.RightHand)
_MOVE_KEYS = (
    (("D", "Right"), ("A", "Left")),
    (("Space",), ("Shift",)),
    (("W", "Up"), ("S", "Down")),
)
"""The keys for and against right, up and forward."""
_COMMANDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier


class UserControl(InputFilter):
    """Owns the held keys, the aim and the mouse capture during play.

    While `enabled` it takes the running scene's keys, and the mouse too if there is a user.
    """

    input_changed = Signal(object)
    changed = Signal()

    def __init__(self, canvas: GlCanvas, presenter: Presenter) -> None:
        super().__init__(canvas)
        self.enabled = False
        self.captured = False
        self.third_person = False
        self.showing_colliders = False
        self._presenter = presenter
        self._document = presenter.document
        self._keys: dict[int, str] = {}
        self._aim: tuple[float, float] | None = None
        self._last: Pixel | None = None
        self._pressing = self._throwing = self._warping = self._capture_pending = False
        self._sent = UserInput()
        self._document.frame_shown.connect(self._follow_frame)
        self._document.playing_changed.connect(self._follow_playing)

    @property
    def user(self) -> UserView | None:
        """The user that is being controlled."""
        frame = self._document.frame
        return frame.user if frame and self.enabled and not self._document.reviewing else None

    def set_enabled(self, on: bool) -> None:
        self.enabled = self._capture_pending = on
        if on:
            self.canvas.setFocus()
        self._follow_frame()
        self._send()

    def capture(self, on: bool) -> None:
        """Hides the pointer and turns the view with it, or releases it."""
        self._capture_pending = False
        if on == self.captured:
            return
        self.captured, self._last, self._pressing = on, None, False
        if on:
            self.canvas.setFocus()
            self.canvas.grabMouse(Qt.CursorShape.BlankCursor)
        else:
            self.canvas.releaseMouse()
        self.changed.emit()

    def claim_key(self, event: QKeyEvent) -> bool:
        if self._is_for_game(event) and not self.enabled:
            self._track_key(event, down=True)  # A shortcut may be about to swallow the press.
        return self.enabled and self._is_for_game(event)

    def key_down(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Escape and self.captured:
            self.capture(False)
            self._send()
            return True
        if self._is_for_game(event):
            self._track_key(event, down=True)
        flying = QGuiApplication.mouseButtons() & Qt.MouseButton.RightButton
        return self.enabled and self._is_for_game(event) and not flying

    def key_up(self, event: QKeyEvent) -> bool:
        self._track_key(event, down=False)
        return False

    def press(self, event: QMouseEvent) -> bool:
        if self.user and event.button() == Qt.MouseButton.LeftButton:
            self._pressing = self.captured  # The click that takes the mouse presses nothing.
            self._throwing = self.user.carrying is not None
            self.capture(True)
            self._send()
        return self.user is not None

    def release(self, event: QMouseEvent) -> bool:
        if self._pressing and event.button() == Qt.MouseButton.LeftButton:
            self._pressing = False
            self._send()
        return False

    def move(self, event: QMouseEvent) -> bool:
        if (user := self.user) and self.captured:
            right, down = self._mouse_delta(pixel_of(event))
            if right or down:
                yaw, pitch = self._aim or (user.yaw, user.pitch)
                pitch = min(max(pitch - down * DEGREES_PER_PIXEL, -89), 89)
                self._aim = (yaw - right * DEGREES_PER_PIXEL + 180) % 360 - 180, pitch
                self._send()
                self.changed.emit()
        return self.user is not None

    def wheel(self, event: QEvent) -> bool:
        return self.user is not None

    def lose_focus(self, event: QEvent) -> bool:
        if self.captured:
            self.capture(False)
        self._keys.clear()
        self._send()
        return False

    def place_camera(self) -> None:
        """Puts the camera at the user's eye or behind it, or hands back to the editor's."""
        presenter, user = self._presenter, self.user
        if user is None:
            presenter.user_camera = None
            presenter.hide_from_user(())
            return
        yaw, pitch = self._aim or (user.yaw, user.pitch)
        camera = Camera(yaw=yaw, pitch=pitch, distance=_FOCUS_METRES, field_of_view=65.0)
        body, eye, boom = presenter.render_scene.subtrees([user.slot]), floats(user.eye), 0.0
        if self.third_person:
            backward = Ray(eye, floats((0.08, 0.16, 0.98)) @ camera.axes)
            wall = nearest_opaque(presenter.palette, backward, body.__contains__)
            boom = min(BOOM_METRES, max(wall.distance - 0.25, 0) if wall else math.inf)
            if self._document.scene.settings.physics.ground and backward.at(boom)[1] < 0.1 < eye[1]:
                boom = (0.1 - eye[1]) / backward.direction[1]
            eye = backward.at(boom)
        presenter.user_camera = camera.standing_at(eye)
        presenter.hide_from_user(
            () if boom > 0.7 else (each for each in body if self._blocks_view(each, user.slot))
        )

    def _blocks_view(self, slot_id: str, user: str) -> bool:
        """Whether a slot below the user is hidden in first person. Hands and bodies are not."""
        for slot in self._document.scene.lineage(slot_id):
            if slot.id == user:
                break
            part = slot.enabled(BodyPart)
            if part.part in _HANDS if part else slot.enabled(Body):
                return False
        return True

    def _follow_playing(self, playing: bool) -> None:
        self.capture(False)
        self.enabled = self._capture_pending = self.enabled and playing
        self._keys, self._aim, self._sent = {}, None, UserInput()
        self.changed.emit()

    def _follow_frame(self) -> None:
        if self.user is None:
            self._aim = None
            if self.captured:
                self.capture(False)
        elif self._capture_pending:
            self.capture(self.canvas.isActiveWindow())
        self.changed.emit()

    def _is_for_game(self, event: QKeyEvent) -> bool:
        key = event.key()
        reserved = Qt.Key.Key_F1 <= key <= Qt.Key.Key_F35 or key == Qt.Key.Key_Escape
        command = bool(event.modifiers() & _COMMANDS) and key != Qt.Key.Key_Control
        is_live = self._document.playing and not self._document.reviewing
        return is_live and not reserved and not command

    def _track_key(self, event: QKeyEvent, down: bool) -> None:
        # Shift can change a key's name between its press and its release, but not its code.
        code = event.nativeScanCode() or event.key()
        if event.isAutoRepeat() or down == (code in self._keys):
            return
        if not down:
            del self._keys[code]
            self._send()
            return
        name = self._keys[code] = QKeySequence(event.key()).toString()
        locomotion = None
        if user := self.user:
            self.third_person ^= name == "V"
            self.showing_colliders ^= name == "G"
            if name == "M":
                modes = list(Locomotion)
                locomotion = modes[(modes.index(user.locomotion) + 1) % len(modes)]
            self.changed.emit()
        self._send(locomotion)

    def _mouse_delta(self, pixel: Pixel) -> Pixel:
        """How far the mouse has gone. The pointer is put back in the middle when it strays."""
        centre = self.canvas.rect().center()
        middle = centre.x(), centre.y()
        last, self._last = self._last or pixel, pixel
        if self._warping and math.dist(pixel, middle) < math.dist(pixel, last):
            last, self._warping = middle, False
        if not self._warping and math.dist(pixel, middle) > min(middle) / 2:
            self._warping = True
            QCursor.setPos(self.canvas.mapToGlobal(centre))
        return pixel[0] - last[0], pixel[1] - last[1]

    def _send(self, locomotion: Locomotion | None = None) -> None:
        names = set(self._keys.values())
        state = UserInput(keys=tuple(sorted(names)))
        if self.enabled:
            move = [bool(names & {*go}) - bool(names & {*back}) for go, back in _MOVE_KEYS]
            yaw, pitch = self._aim or (None, self.user.pitch if self.user else 0.0)
            state = UserInput(
                move=as_vector(move),
                yaw=yaw,
                pitch=pitch,
                jump="Space" in names,
                reach="E" in names,
                press=self._pressing and not self._throwing,
                keys=state.keys,
                locomotion=locomotion,
                grab="F" in names,
                throw=self._pressing and self._throwing,
            )
        if self._document.playing and state != self._sent:
            self._sent = state
            self.input_changed.emit(state)
