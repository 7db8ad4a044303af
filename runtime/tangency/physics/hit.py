"""What a query finds."""

from msgspec import Struct

from tangency.geometry.transforms import Vector


class Hit(Struct, frozen=True, gc=False):
    """`slot` is the collider's owner. Both are None for the endless ground."""

    point: Vector
    normal: Vector
    distance: float
    collider: str | None
    slot: str | None
