"""What a query finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

from msgspec import Struct
from numpy.typing import NDArray

from tangency.geometry.transforms import Bools, Floats, Vector, as_vector


class Hit(Struct, frozen=True, gc=False):
    """`slot` is the collider's owner. Both are None for the endless ground."""

    point: Vector
    normal: Vector
    distance: float
    collider: str | None
    slot: str | None


@dataclass(frozen=True, eq=False)
class Hits(Sequence[Hit | None]):
    """A hit or None for each ray, and the same as arrays. A miss has an infinite distance."""

    hit: Bools
    points: Floats
    normals: Floats
    distances: Floats
    colliders: NDArray[Any]
    slots: NDArray[Any]

    def __len__(self) -> int:
        return len(self.hit)

    @overload
    def __getitem__(self, index: int) -> Hit | None: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit | None]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit | None] | None:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if not self.hit[index]:
            return None
        place = as_vector(self.points[index]), as_vector(self.normals[index])
        return Hit(*place, float(self.distances[index]), self.colliders[index], self.slots[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
