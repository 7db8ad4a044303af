"""One step of a world as plain data. It is drawn the same way live or recorded."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tangency.behaviour.activity import Activity, Fault, LogLine
from tangency.character.user_input import UserView
from tangency.contacts.events import ContactEvent, NamedEvent
from tangency.geometry.transforms import Vector
from tangency.physics.hit import Hit
from tangency.scene.edits import Edit

Singles = NDArray[np.float32]


class Touches(Struct, frozen=True):
    """Every pair of colliders that touches. Each normal points from `second` toward `first`."""

    first: list[str]
    second: list[str]
    blocks: NDArray[np.bool_]
    points: Singles
    normals: Singles
    impulses: Singles


class QueryTrace(Struct, frozen=True):
    """A ray (radius 0), a sphere sweep, or an overlap test (which ends where it starts)."""

    start: Vector
    end: Vector
    radius: float
    hit: Hit | None


class Frame(Struct, frozen=True):
    """The world after `step`, with what happened since the frame before.

    Applying each frame's `edits` in turn to a copy of the scene keeps that copy like the running
    one, apart from poses. Those are in `matrices`, (n, 4, 4) and in world space, for the slots in
    `moved`: every slot that has moved since the start, children included.
    """

    step: int
    time: float
    edits: tuple[Edit, ...]
    moved: tuple[str, ...]
    matrices: Singles
    touches: Touches
    events: tuple[ContactEvent, ...]
    named_events: tuple[NamedEvent, ...]
    queries: tuple[QueryTrace, ...]
    logs: tuple[LogLine, ...]
    faults: tuple[Fault, ...]
    variables: dict[str, Any]
    activity: Activity
    user: UserView | None
    haptics: dict[str, dict[str, float]]
    seconds_by_phase: dict[str, float]
