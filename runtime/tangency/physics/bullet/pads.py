"""Small boxes, set flush into a solid under the corners of a face that slides on it.

Except between two boxes, Bullet finds one point of a contact in a step, and forgets the points
that slide. A sliding face would be held up by one corner while the others sank. Each pad is a
contact of its own, so with them Bullet has all the corners at once.
"""

from typing import Final, final

from tangency.kernel.rays import raycast
from tangency.kernel.shapes import CYLINDER, placed_support
from tangency.kernel.vectors import (
    FAR,
    Pose,
    Quat,
    Vec,
    add,
    add_scaled,
    compose,
    cross,
    dot,
    is_zero,
    length,
    neg,
    perpendicular,
    relative,
    rotate,
    scale,
    sub,
    times,
    unit,
    unit_quat,
    unrotate,
    zero,
)
from tangency.physics.bullet.proxies import PAD_HALF_SIZE, BulletProxies
from tangency.physics.collision.pair_cache import SEEN_GAP
from tangency.physics.state.objects import Collider, Pair

_RISE: Final = 0.0005
"""Metres. Pads stand this proud, so that a face passes over the seams of its floor."""
_NEAR: Final = 0.01
"""Metres. A corner gets a pad within this of the surface."""
_LEAST_CORNERS: Final = 3
_ON_ITS_END: Final = 0.9
_TILT: Final = 0.1
_SLIDING: Final = 0.001
"""A step's slide, as a share of a shape's radius, at which Bullet begins to lose its points."""
_LINGER_STEPS: Final = 20
_SHUFFLE: Final = 0.001
"""Metres. A pad is moved to and fro so that Bullet drops its old points, which add friction."""


@final
class Pads:
    """Owns the pads of each pair that has some."""

    def __init__(self, proxies: BulletProxies) -> None:
        self._proxies = proxies
        self._handles: dict[Pair, list[int]] = {}

    def remove_all(self) -> None:
        self.place([], 0, zero(), 0.0)

    def place(self, pairs: list[Pair], step: int, gravity: Vec, dt: float) -> None:
        before, self._handles = self._handles, {}
        for pair in pairs:
            part, solid = (pair.b, pair.a) if pair.a.body is None else (pair.a, pair.b)
            if _slides(pair, part, solid, step):
                places, rise = _places(pair, part, solid, _SHUFFLE if step % 2 else 0.0)
                if len(places) >= _LEAST_CORNERS:
                    if not pair.is_padded:
                        self._lift(part, scale(pair.normal_toward(part, pair.normal), rise))
                    handles = self._handles[pair] = before.pop(pair, [])
                    pair.is_padded = True
                    self._fill(handles, places, solid, gravity, dt)
        for pair, handles in before.items():
            pair.is_padded = False
            for handle in handles:
                self._proxies.put_away_pad(handle)

    def _lift(self, part: Collider, rise: Vec) -> None:
        """Onto its pads at once, since Bullet keeps the friction of a contact that slowly opens."""
        body = part.body
        assert body is not None
        rise, body.is_corrected = times(rise, body.free_position), True
        body.solved_from = add(body.solved_from[0], rise), body.solved_from[1]
        body.via = add(body.via[0], rise), body.via[1]
        self._proxies.read_velocity(body)
        self._proxies.place(body, body.solved_from)

    def _fill(
        self, handles: list[int], places: list[Pose], solid: Collider, gravity: Vec, dt: float
    ) -> None:
        while len(handles) > len(places):
            self._proxies.put_away_pad(handles.pop())
        for index, place in enumerate(places):
            if index == len(handles):
                handles.append(self._proxies.take_pad())
            velocity = scale(solid.displacement_at(place[0], 0.0), 1.0 / dt)
            self._proxies.place_pad(
                handles[index], solid, place, add_scaled(velocity, gravity, -dt)
            )


def _slides(pair: Pair, part: Collider, solid: Collider, step: int) -> bool:
    """Whether a flat-sided part slides on a solid, lately did, or is under a torque."""
    if not pair.may_sink or pair.gap >= _NEAR or pair.skip or part.is_round():
        return False
    axis = rotate(part.start[1], (0.0, 1.0, 0.0))
    if part.shape.kind == CYLINDER and abs(dot(axis, pair.normal)) < _ON_ITS_END:
        return False
    is_twisted = part.body is not None and not is_zero(part.body.torque)
    if is_twisted or part.slip_on(solid) > _SLIDING * part.shape.bounding_radius:
        pair.slid_at = step
    is_in_bullet = part.links is not None and solid.links is not None
    return is_in_bullet and step - pair.slid_at < _LINGER_STEPS


def _places(pair: Pair, part: Collider, solid: Collider, aside: float) -> tuple[list[Pose], float]:
    """The pads' poses, under the corners that lie farthest out in four directions.

    With them comes how far the part can rise and still touch all of them.
    """
    body, normal = part.body, pair.normal_toward(part, pair.normal)
    assert body is not None
    pose: Pose = compose(body.solved_from, relative(body.start, part.start))
    floor = solid.pose_at(min(solid.toi, 1.0))
    # Directions that turn with the shape keep each pad under the same corner.
    first = rotate(pose[1], perpendicular(unrotate(pose[1], normal)))
    across = unit(add_scaled(first, cross(normal, first), 0.7))
    corners: list[Vec] = []
    lowest = dot(placed_support(part.shape, pose, neg(normal)), normal)
    for _ in range(4):
        corner = placed_support(part.shape, pose, unit(add_scaled(neg(normal), across, _TILT)))
        across = cross(normal, across)
        is_low = dot(corner, normal) - lowest < _NEAR
        if is_low and all(length(sub(corner, other)) > PAD_HALF_SIZE for other in corners):
            corners.append(corner)
    places: list[Pose] = []
    rise = 2.0 * _RISE
    for corner in corners if len(corners) >= _LEAST_CORNERS else []:
        origin = add_scaled(corner, normal, _NEAR)
        reach, up = raycast(solid.shape, floor, origin, neg(normal), 2.0 * _NEAR)
        if reach < FAR:
            height = min(_NEAR - reach + _RISE, PAD_HALF_SIZE / 2.0)
            rise = min(rise, max(height - SEEN_GAP, 0.0))
            centre = add_scaled(add_scaled(corner, normal, height), up, -PAD_HALF_SIZE)
            places.append((add_scaled(centre, perpendicular(up), aside), _facing(up)))
    return places, rise


def _facing(normal: Vec) -> Quat:
    """A rotation that lays a box's Y axis along the normal."""
    x, y, z = normal if normal[1] >= 0.0 else neg(normal)
    return unit_quat((z, 0.0, -x, 1.0 + y))
