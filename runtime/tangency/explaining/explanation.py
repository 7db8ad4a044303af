"""An explanation as data: lines in plain words, one of which decides, with their fixes."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from tangency.scene.choices import Response
from tangency.scene.component_keys import key_of
from tangency.scene.edits import Edit, SetField
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


class Fix(Struct, frozen=True):
    """Edits with a label. Give its `edits` to `World.apply`, or call `apply` with a scene."""

    label: str
    edits: Sequence[Edit]

    def apply(self, scene: Scene) -> None:
        scene.apply(*self.edits)


def setting_collider(scene: Scene, collider_id: str, label: str, **fields: object) -> Fix:
    """A fix that sets fields of a collider."""
    return setting_component(*scene.locate(collider_id), label, **fields)


def setting_component(slot: Slot, index: int, label: str, /, **fields: object) -> Fix:
    key = key_of(slot, index)
    edits = (SetField(slot.id, ("components", key, name), to) for name, to in fields.items())
    return Fix(label, tuple(edits))


class Mark(StrEnum):
    """What a line does to the outcome."""

    PASSES = "passes"
    LIMITS = "limits"
    STOPS = "stops"
    NOTES = "notes"


class Topic(StrEnum):
    """The headings of a pair's lines that are no step of the verdict."""

    PAIR = "Pair"
    CUTOUTS = "Cutouts"
    ONE_WAY = "One-way"
    GAP = "Gap"
    CLOSEST = "Closest"
    EVENTS = "Events"
    LISTENERS = "Listeners"
    PROBLEM = "Problem"


class Reason(Struct, frozen=True):
    """One line. `stage` is its heading, such as a `VerdictStep` or a `Topic`."""

    stage: str
    text: str
    mark: Mark
    fixes: tuple[Fix, ...] = ()

    @property
    def fix_heading(self) -> str:
        """An Overlap is often just what is wanted, so what would change it is not called a fix."""
        return "For Block" if self.mark is Mark.LIMITS else "Fix"


class Explanation(Struct, frozen=True):
    """`colliders` are those that it speaks of. `gap` is in metres, and negative inside."""

    response: Response
    summary: str
    lines: tuple[Reason, ...]
    deciding: Reason
    colliders: tuple[str, ...] = ()
    gap: float | None = None
    receivers: tuple[str, ...] = ()
    """The colliders that get events."""

    @property
    def reasons(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def fixes(self) -> tuple[Fix, ...]:
        """Each of these gets past the deciding line."""
        return self.deciding.fixes

    def __str__(self) -> str:
        rows = [self.summary]
        for line in self.lines:
            rows.append(f"{'>' if line is self.deciding else ' '} {line.stage:<10}{line.text}")
            rows += [f"{'':12}{line.fix_heading}: {fix.label}" for fix in line.fixes]
        return "\n".join(rows)


def length_in_words(metres: float) -> str:
    if metres < 0.01:
        return f"{metres * 1000:.1f} mm"
    return f"{metres * 100:.1f} cm" if metres < 1 else f"{metres:,.2f} m"
