"""Text that belongs to a point in the world, and where it goes in a view."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tangency.geometry.transforms import Vector
from tangency_editor.render.camera import View
from tangency_editor.render.palette import Rgb

_CLEARANCE = 9
"""Pixels between a point and the bottom of its label."""


class Label(NamedTuple):
    point: Vector
    text: str
    color: Rgb


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def overlaps(self, other: "Box") -> bool:
        return (
            -self.width < self.left - other.left < other.width
            and -self.height < self.top - other.top < other.height
        )


def label_boxes(
    view: View, labels: Sequence[Label], sizes: Sequence[tuple[int, int]]
) -> Iterator[Box | None]:
    """Each label's place above its point and clear of those before, or None if out of view."""
    taken: list[Box] = []
    for label, (width, height) in zip(labels, sizes, strict=True):
        x, y = view.project(label.point).tolist()
        if not (0 <= x <= view.width and 0 <= y <= view.height):
            yield None
            continue
        left = max(min(round(x - width / 2), view.width - width), 0)
        box = Box(left, max(round(y) - _CLEARANCE - height, 0), width, height)
        while other := next(filter(box.overlaps, taken), None):
            box = box._replace(top=other.top - height - 1)
        taken.append(box)
        yield box
