"""The move that takes one collider out of another."""

from tangency.geometry.solid import ShapeKind
from tangency.geometry.transforms import Floats, floats
from tangency.physics.collision.narrow_phase import NarrowPhase, Placed
from tangency.physics.state.colliders import ColliderTable

_UP = floats((0, 1, 0))
_HALVINGS = 12
_FAVOUR_FOR_UP = 2.0


def way_out(
    colliders: ColliderTable,
    narrow: NarrowPhase,
    row: int,
    other: int,
    normal: Floats,
    depth: float,
) -> Floats | None:
    """A mesh has no inside, and its deepest triangle may point anywhere. So ways are tried."""
    if colliders.kind[other] != ShapeKind.MESH:
        return normal * depth
    own, mesh = (
        Placed(colliders.solid[i], colliders.position[i].tolist(), colliders.rotation[i].tolist())
        for i in (row, other)
    )

    def is_clear(shift: Floats) -> bool:
        moved = own._replace(position=(shift + own.position).tolist())
        return not narrow.closest(moved, mesh, 0)

    found = []
    for way, favour in ((_UP, _FAVOUR_FOR_UP), (normal, 1.0), (-_UP, 1.0)):
        near, far = 0.0, 2 * float(colliders.reach[row] + colliders.convex_radius[row]) + 0.01
        if is_clear(way * far):
            for _ in range(_HALVINGS):
                middle = (near + far) / 2
                near, far = (near, middle) if is_clear(way * middle) else (middle, far)
            found.append((far / favour, way * far))
    return min(found, key=lambda each: each[0])[1] if found else None
