"""What a check finds. A code is stable: programs and documents may rely on it."""

from msgspec import Struct

from tangency.explaining.explanation import Fix
from tangency.scene.fields import Choice


class Severity(Choice):
    error = "error", "The scene, or this part of it, cannot run."
    warning = "warning", "It runs, but very likely not as it was meant to."
    info = "info", "It runs as it says, but something in it does nothing or is easily missed."


class Problem(Struct, frozen=True):
    """`slot` is the culprit, or None for a setting. `other` is a second slot that is involved."""

    code: str
    severity: Severity
    message: str
    slot: str | None = None
    fixes: tuple[Fix, ...] = ()
    other: str | None = None
    graph: str | None = None
    node: str | None = None

    def __str__(self) -> str:
        place = f'slot "{self.slot}": ' if self.slot else ""
        return f"{self.severity}: {place}{self.message} [{self.code}]"
