"""What a playtest finds. A finding's code is stable: programs and documents may rely on it."""

from enum import IntEnum, StrEnum
from os import PathLike
from pathlib import Path

from msgspec import Struct

from tangency.geometry.transforms import Vector
from tangency.recording.inputs import InputRecord
from tangency.testing.scene_test import Expectation, SceneTest, save_test


class Status(StrEnum):
    """How sure a result is."""

    proved = "proved"
    """A fresh World has replayed its witness."""
    predicted = "predicted"
    """It is the search's word alone."""
    not_found = "not-found"
    """The search found no way, which does not show that there is none."""


class Witness(Struct, frozen=True):
    """A scene test of input alone, which a fresh World has passed. `path` is where the feet go."""

    steps: int
    input: tuple[InputRecord, ...]
    expect: tuple[Expectation, ...]
    path: tuple[Vector, ...] = ()

    def save(self, file: str | PathLike[str], scene: str | PathLike[str]) -> None:
        """Writes it as a test of that scene file."""
        save_test(SceneTest(Path(scene), self.steps, self.expect, self.input), file)


class TargetResult(Struct, frozen=True):
    """`closest` is in metres, for a target that was not found."""

    status: Status
    witness: Witness | None = None
    closest: float | None = None


class Miss(Struct, frozen=True):
    """The move that came nearest: the feet's `arc`, and the `gap` from the user to the target."""

    arc: tuple[Vector, ...]
    gap: tuple[Vector, Vector]


class Finding(Struct, frozen=True):
    """`others` are more slots with the same cause. `depends_on` is what the search left out."""

    code: str
    status: Status
    slot: str | None
    position: Vector
    message: str
    witness: Witness | None = None
    miss: Miss | None = None
    others: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.status}: {self.message} [{self.code}]"


class Paint(IntEnum):
    STANDS = 0
    FALLS_OUT = 1
    """A move from here leads out of the level."""
    NO_WAY_BACK = 2


class Cell(Struct, frozen=True, array_like=True):
    """A place where the user can stand. On a mover, it is where that is at the start."""

    position: Vector
    paint: Paint = Paint.STANDS


class Progress(Struct, frozen=True):
    """`cells` are those reached since the last one. The report has their final paint."""

    text: str
    seconds: float
    cell_size: float
    cells: tuple[Cell, ...] = ()


class PlaytestReport(Struct, frozen=True):
    """`targets` is by collider id, and `not_modelled` gives the reason for each slot's id.

    `tried` states the moves, the resolution and the budget. Unless it is `complete`, the time or a
    limit cut the search short.
    """

    targets: dict[str, TargetResult]
    findings: tuple[Finding, ...]
    not_modelled: dict[str, str]
    cells: tuple[Cell, ...]
    cell_size: float
    tried: str
    complete: bool
