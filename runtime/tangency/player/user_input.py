"""What the player is doing, and what they get back."""

from msgspec import Struct

from tangency.geometry.transforms import Vector
from tangency.physics.hit import Hit
from tangency.scene.choices import Locomotion
from tangency.scene.fields import Choice


class Answer(Choice):
    """A button of a full-screen message."""

    Continue = "Continue", "Closes the message."
    Restart = "Restart", "Starts the scene again."


class UserInput(Struct, frozen=True, omit_defaults=True):
    """The state of the controls. It holds until the next one is given.

    `move` is right, up and forward from the view, each -1 to 1; up counts only in Fly and NoClip.
    `yaw` (to the left; 0 looks along -Z) and `pitch` (up) are degrees in the world; a yaw of None
    leaves the user facing as it is. `jump` and `press` act when they turn on. `keys` names the
    keys that are down, such as "F" or "Space". `locomotion`, if given, switches the user to it.
    `grab` picks a body up or drops it, and `throw` throws it, each when it turns on.
    `answer` is given to any message that offers it, for as long as it is held.
    """

    move: Vector = (0.0, 0.0, 0.0)
    yaw: float | None = None
    pitch: float = 0.0
    jump: bool = False
    reach: bool = False
    press: bool = False
    keys: tuple[str, ...] = ()
    locomotion: Locomotion | None = None
    grab: bool = False
    throw: bool = False
    answer: Answer | None = None


class SpringArm(Struct, frozen=True, array_like=True):
    """A third-person camera looks at `pivot`, and is clear of solids up to `length` behind it."""

    pivot: Vector
    pitch: float
    length: float


class UserView(Struct, frozen=True):
    """The user as a camera and a heads-up display need it. The laser starts at `eye`."""

    slot: str
    eye: Vector
    yaw: float
    pitch: float
    locomotion: Locomotion
    anchor: str | None
    laser_end: Vector
    laser_hit: Hit | None
    carrying: str | None = None
    can_grab: str | None = None
    """The body that `grab` would pick up now."""
    arm: SpringArm | None = None
