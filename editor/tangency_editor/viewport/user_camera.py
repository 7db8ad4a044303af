"""The camera of a user in play, and which parts of the user it shows."""

from tangency.geometry.transforms import floats
from tangency.player.user_input import SpringArm, UserView
from tangency.scene.choices import Part
from tangency.scene.components import Body, BodyPart, Visual
from tangency_editor.render.camera import Camera
from tangency_editor.viewport.presenter import Presenter

_FOCUS_METRES = 14.0
"""Shadows are sharp around the point that is this far ahead."""
_RETURN_SPEED = 6.0
"""Metres a second at which the camera backs out again. It comes in at once."""
_INSIDE_METRES = 0.7
"""From nearer than this, the user would fill the picture."""
_HANDS = (Part.LeftHand, Part.RightHand)


class UserCamera:
    def __init__(self, presenter: Presenter) -> None:
        self._presenter = presenter
        self._last: tuple[float, float] | None = None
        """The frame's time and the camera's distance, when it last followed an arm."""

    def release(self) -> None:
        self._presenter.user_camera = self._last = None
        self._presenter.hide_from_user(())

    def at_eye(self, user: UserView, yaw: float, pitch: float) -> None:
        self._last = None
        self._presenter.user_camera = _facing(yaw, pitch).standing_at(user.eye)
        self._hide(user, from_inside=True, is_reaching=False)

    def behind(self, user: UserView, arm: SpringArm, time: float, *, is_reaching: bool) -> None:
        """It goes by the simulation's aim, since the arm is known to be clear only there."""
        distance = arm.length
        if self._last and time >= self._last[0]:
            distance = min(distance, self._last[1] + (time - self._last[0]) * _RETURN_SPEED)
        self._last, camera = (time, distance), _facing(user.yaw, arm.pitch)
        eye = floats(arm.pivot) - camera.forward * distance
        self._presenter.user_camera = camera.standing_at(eye)
        self._hide(user, from_inside=distance < _INSIDE_METRES, is_reaching=is_reaching)

    def _hide(self, user: UserView, *, from_inside: bool, is_reaching: bool) -> None:
        presenter = self._presenter
        below = presenter.render_scene.subtrees([user.slot])
        presenter.hide_from_user(
            each
            for each in below
            if (self._blocks_view(each, user) if from_inside else self._is_bare(each, is_reaching))
        )

    def _blocks_view(self, slot_id: str, user: UserView) -> bool:
        """Hands and bodies do not."""
        for slot in self._presenter.document.scene.lineage(slot_id):
            if slot.id == user.slot:
                break
            part = slot.enabled(BodyPart)
            if part.part in _HANDS if part else slot.enabled(Body):
                return False
        return True

    def _is_bare(self, slot_id: str, is_reaching: bool) -> bool:
        """Whether it is a head or a hand with no Visual, and nothing to do."""
        slot = self._presenter.document.scene.slots[slot_id]
        part = slot.enabled(BodyPart)
        is_in_use = part is not None and is_reaching and part.part is Part.RightHand
        return part is not None and not is_in_use and not slot.enabled(Visual)


def _facing(yaw: float, pitch: float) -> Camera:
    return Camera(yaw=yaw, pitch=pitch, distance=_FOCUS_METRES, field_of_view=65.0)
