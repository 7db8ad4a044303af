"""What the editor and the simulation process say to each other, and how it is framed."""

import pickle
import struct
from typing import Any

from msgspec import Struct

from tangency.player.user_input import UserInput
from tangency.playtesting.report import Witness
from tangency.recording.inputs import InputRecord
from tangency.scene.edits import Edit
from tangency.scene.scene import Scene
from tangency.world.frame import Frame

LENGTH = struct.Struct("<Q")


class Start(Struct):
    """The first message. A `witness` has the controls until its last step, where play pauses."""

    scene: Scene
    allow_scripts: bool
    witness: Witness | None = None


class ApplyEdits(Struct):
    edits: list[Edit]


class SetPace(Struct):
    paused: bool
    speed: float


class StepOnce(Struct):
    """Runs one step, even while paused."""


class SetDebugging(Struct):
    """`settings` is the Debugging for `world.behaviours.debug`."""

    settings: Any


class Ready(Struct):
    """The editor has shown the last frame, and can take another."""


Command = ApplyEdits | SetPace | StepOnce | SetDebugging | Ready | UserInput


class FrameBatch(Struct):
    """A frame for each step since the last batch, and the input that the world had meanwhile.

    `edits_seen` counts all the user's edits that it has received. `lagging_speed` is the speed
    reached, when that falls short of the one asked for.
    """

    frames: list[Frame]
    inputs: list[InputRecord]
    edits_seen: int
    at_breakpoint: bool
    lagging_speed: float | None


class Preparing(Struct):
    """How far the scene's meshes have been prepared, before the first frame."""

    percent: int


class Notice(Struct):
    text: str


class Failure(Struct):
    text: str


Report = FrameBatch | Preparing | Notice | Failure


def packed(message: object) -> bytes:
    """A message as its length and then its pickle."""
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def unpacked(buffer: bytearray) -> list[Any]:
    """Takes the whole messages off the front of `buffer`."""
    messages = []
    while len(buffer) >= LENGTH.size:
        end = LENGTH.size + LENGTH.unpack_from(buffer)[0]
        if len(buffer) < end:
            break
        messages.append(pickle.loads(buffer[LENGTH.size : end]))
        del buffer[:end]
    return messages
