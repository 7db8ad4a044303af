"""What a watched world notes down between two frames."""

from collections import defaultdict

from msgspec import Struct

from tangency.geometry.transforms import Vector
from tangency.physics.hit import Hit
from tangency.rules.query_filter import QUERY_PROFILE
from tangency.scene.edits import Edit
from tangency.simulation.messages import Fault, LogLine

MOST_QUERIES = 2000
"""In one frame. Any more are run, but not drawn."""


class RayArguments(Struct, frozen=True, array_like=True):
    """The arguments of `raycast` after the origin, with which it can be asked why it missed."""

    direction: Vector
    max_distance: float
    profile: str = QUERY_PROFILE
    include_blocks: bool = True
    include_overlaps: bool = False
    exclude: tuple[str, ...] = ()


class QueryTrace(Struct, frozen=True):
    """A ray (radius 0), a sphere sweep, or an overlap test (which ends where it starts)."""

    start: Vector
    end: Vector
    radius: float
    hit: Hit | None
    aim: RayArguments | None = None


class StepLog:
    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.queries: list[QueryTrace] = []
        self.logs: list[LogLine] = []
        self.faults: list[Fault] = []
        self.seconds: dict[str, float] = defaultdict(float)

    def clear(self) -> None:
        for gathered in (self.edits, self.queries, self.logs, self.faults, self.seconds):
            gathered.clear()
