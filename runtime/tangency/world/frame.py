"""One step of a world as plain data. It is drawn the same way live or recorded."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from tangency.behaviour.activity import Activity
from tangency.events.types import ContactEvent, NamedEvent
from tangency.player.user_input import UserView
from tangency.scene.edits import Edit
from tangency.simulation.messages import Fault, LogLine, ScreenMessage
from tangency.simulation.step_log import QueryTrace

Singles = NDArray[np.float32]


class ContactArrays(Struct, frozen=True):
    """Every pair of colliders that touches. Each normal points from `second` toward `first`."""

    first: list[str]
    second: list[str]
    blocks: NDArray[np.bool_]
    points: Singles
    normals: Singles
    impulses: Singles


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
    touches: ContactArrays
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
    message: ScreenMessage | None = None
    loaded_scene: str = ""


def merged(frames: Sequence[Frame]) -> Frame:
    """One frame for several in a row: the last one's state, with all that happened in them."""
    if len(frames) == 1:
        return frames[0]
    happened = {
        name: tuple(item for frame in frames for item in getattr(frame, name))
        for name in ("edits", "events", "named_events", "queries", "logs", "faults")
    }
    activities = [frame.activity for frame in frames]
    activity = replace(
        activities[-1],
        runs=tuple(run for each in activities for run in each.runs),
        runs_left_out=sum(each.runs_left_out for each in activities),
        paused_at=next((each.paused_at for each in activities if each.paused_at), None),
    )
    seconds = {
        phase: sum(frame.seconds_by_phase.get(phase, 0.0) for frame in frames)
        for frame in frames
        for phase in frame.seconds_by_phase
    }
    return replace(frames[-1], activity=activity, seconds_by_phase=seconds, **happened)
