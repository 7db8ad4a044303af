"""Controlling the user in play: keys and the mouse become UserInput, and the camera follows."""

import math

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCursor, QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent

from tangency.geometry.transforms import as_vector
from tangency.player.user_input import Answer, UserInput, UserView
from tangency.player.view import yaw_along
from tangency.scene.choices import Locomotion, Viewpoint
from tangency.scene.components import User
from tangency.scene.edits import AddSlots
from tangency.scene.placement import world_matrix
from tangency.simulation.messages import ScreenMessage
from tangency.world.frame import Frame
from tangency_editor.render.camera import Pixel
from tangency_editor.viewport.canvas import GlCanvas, InputFilter, pixel_of
from tangency_editor.viewport.message_screen import ANSWER_KEYS
from tangency_editor.viewport.presenter import Presenter
from tangency_editor.viewport.user_camera import UserCamera

DEGREES_PER_PIXEL = 0.15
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
    A tester sees colliders only if the User shows its triggers.
    """

    input_changed = Signal(object)
    changed = Signal()

    def __init__(self, canvas: GlCanvas, presenter: Presenter, *, is_tester: bool) -> None:
        super().__init__(canvas)
        self.enabled = False
        self.captured = False
        self.showing_colliders = False
        self._is_tester = is_tester
        self._view_is_swapped = False
        self._camera = UserCamera(presenter)
        self._message: ScreenMessage | None = None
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

    @property
    def settings(self) -> User:
        """Those of the running scene's user."""
        frame = self._document.frame
        slot = self._document.scene.slots.get(frame.user.slot) if frame and frame.user else None
        return (slot and slot.enabled(User)) or User()

    @property
    def third_person(self) -> bool:
        return (self.settings.view is Viewpoint.ThirdPerson) != self._view_is_swapped

    @property
    def may_show_colliders(self) -> bool:
        return self.settings.show_triggers or not self._is_tester

    @property
    def shows_laser(self) -> bool:
        """In third person it is drawn only while it is in use."""
        user, sent = self.user, self._sent
        return not (user and self.third_person) or sent.reach or sent.press or bool(user.can_grab)

    def answer(self, answer: Answer) -> None:
        """It is let go at once, or it would answer the next message too."""
        self.input_changed.emit(replace(self._sent, answer=answer))
        self.input_changed.emit(self._sent)

    def set_enabled(self, on: bool) -> None:
        self.enabled = self._capture_pending = on
        if on:
            self.canvas.setFocus()
        self._follow_frame()
        self._send()

    def capture(self, on: bool) -> None:
        """Hides the pointer and turns the view with it, or releases it."""
        self._capture_pending, on = False, on and not self._is_held_up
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
                tilt = self.settings.camera_pitch if self.third_person else 0.0
                low, high = max(-89 - tilt, -89), min(89 - tilt, 89)
                pitch = min(max(pitch - down * DEGREES_PER_PIXEL, low), high)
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
        user, frame = self.user, self._document.frame
        if not (user and frame):
            self._camera.release()
        elif user.arm and self.third_person:
            self._camera.behind(user, user.arm, frame.time, is_reaching=self._sent.reach)
        else:
            self._camera.at_eye(user, *(self._aim or (user.yaw, user.pitch)))

    @property
    def _is_held_up(self) -> bool:
        """Whether a message has paused the game, and wants the mouse for its buttons."""
        return self._message is not None and self._message.pauses

    def _follow_playing(self, playing: bool) -> None:
        self.capture(False)
        self._message, self._view_is_swapped = None, False
        self.enabled = self._capture_pending = self.enabled and playing
        self._keys, self._aim, self._sent = {}, None, UserInput()
        self.changed.emit()

    def _follow_frame(self) -> None:
        frame, user, was_held_up = self._document.frame, self.user, self._is_held_up
        self._message = frame.message if frame and not self._document.reviewing else None
        if user is None:
            self._aim = None
        elif frame and _adds(frame, user.slot):  # A scene has started: face as its user does.
            scene = self._document.scene
            self._aim = yaw_along(as_vector(-world_matrix(scene, user.slot)[:3, 2])), 0.0
            self._send(always=True)
        if user is None or self._is_held_up:
            if self.captured:
                self.capture(False)
        elif self._capture_pending or was_held_up:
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
        for answer in self._message.answers if self._message else ():
            if name in ANSWER_KEYS[answer]:
                del self._keys[code]  # The game must not take it for a key of its own.
                self.answer(answer)
                return
        if user := self.user:
            self._view_is_swapped ^= name == "V"
            self.showing_colliders ^= name == "G" and self.may_show_colliders
            if name == "M" and self.settings.allow_flying:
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

    def _send(self, locomotion: Locomotion | None = None, *, always: bool = False) -> None:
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
        if self._document.playing and (always or state != self._sent):
            self._sent = state
            self.input_changed.emit(state)


def _adds(frame: Frame, slot_id: str) -> bool:
    added = (edit.slots for edit in frame.edits if isinstance(edit, AddSlots))
    return any(slot.id == slot_id for slots in added for slot in slots)
