"""What Bullet holds: the bodies that are awake, and the solids that they are near."""

import math
from typing import Any, Final, final

from tangency.kernel.shapes import BOX, HULL, box
from tangency.kernel.vectors import Pose, Vec, identity, is_zero, multiply, relative, zero
from tangency.physics.bullet.client import Client
from tangency.physics.collision.pair_cache import MASKED_CLASSES, SEEN_GAP
from tangency.physics.state.mass import bullet_turn, rounded
from tangency.physics.state.objects import NONE, Body, Collider, Pair
from tangency.rules.filter_classes import FilterClasses

_IMMOVABLE: Final = 1e12
"""The mass of a kinematic solid: only a body with mass carries what rests on it."""
_ROUND_SIGHT: Final = 6.5e-4
"""How far the solver looks from a round shape, as a share of its radius.

Any farther and it trips on flush seams. Any nearer and it loses the floor of a triangle mesh.
"""
_SIGHT: Final = 2e-4
"""Metres. The same for other shapes. Two boxes make only true contacts, so a box needs none."""
_LEAST_FRICTION: Final = 1e-8

PAD_HALF_SIZE: Final = 0.01
_SPARE_PADS: Final = 128
_OUT_OF_THE_WAY: Final = -1e7
_LOCKED_MASS: Final = 1e8
"""How many times heavier Bullet is told that a body is, if it is locked in place."""


Link = tuple[int, int]


def bullet_mass(body: Body) -> float:
    return body.mass * _LOCKED_MASS if is_zero(body.free_position) else body.mass


def finite_inertia(body: Body) -> Vec:
    """A multibody takes no zero for infinite inertia."""
    (x, y, z), huge = body.inertia, body.mass * _LOCKED_MASS
    return x or huge, y or huge, z or huge


def root_friction(collider: Collider) -> float:
    """Bullet multiplies two frictions, so their roots give the geometric mean."""
    return max(math.sqrt(collider.record.friction), _LEAST_FRICTION)


def is_multibody(collider: Collider) -> bool:
    """A compound is one so that its parts can differ, and a mesh so that its edges are smoothed."""
    body = collider.body
    if body is None:
        return collider.is_mesh() and not collider.is_driven
    return len(body.parts) > 1 or len(body.group) > 0


@final
class BulletProxies:
    """Owns the bodies in Bullet, and knows which collider each link stands for."""

    def __init__(self, classes: FilterClasses, client: Client) -> None:
        self.collider_of: dict[Link, Collider] = {}
        self.solids: dict[Collider, None] = {}
        """The colliders that Bullet has and does not move."""
        self._classes = classes
        self._client = client
        self._parts: dict[Body, list[Collider]] = {}
        self._masks: dict[int, int] = {}
        self._materials: dict[Collider, tuple[float, float]] = {}
        self._forbidden: set[tuple[Link, Link]] = set()
        self._has_rules: set[int] = set()
        self._spare_pads: list[int] = []
        self._pad_surfaces: dict[int, tuple[int, float, bool]] = {}
        self._pad_shape = box(2.0 * PAD_HALF_SIZE, 2.0 * PAD_HALF_SIZE, 2.0 * PAD_HALF_SIZE)

    def remove_all(self) -> None:
        for body in list(self._parts):
            self.remove_body(body)
        for solid in list(self.solids):
            self.remove_solid(solid)
        while self._spare_pads:
            self._remove_pad(self._spare_pads.pop())
        self._masks.clear()

    def forget_rules(self) -> None:
        self._has_rules.clear()

    def take_pad(self) -> int:
        """Pads come and go all the time, and making a body is slow, so spare ones are kept."""
        if self._spare_pads:
            return self._spare_pads.pop()
        shape, more = self._client.shapes(self._pad_shape)[0], {"useMaximalCoordinates": True}
        return self.create(_IMMOVABLE, shape, (zero(), identity()), more)

    def place_pad(self, handle: int, solid: Collider, pose: Pose, velocity: Vec) -> None:
        """It stands for a part of the solid."""
        client, surface = self._client, (solid.filter_class, solid.record.friction, solid.is_driven)
        if self._pad_surfaces.get(handle) != surface:
            self._pad_surfaces[handle] = surface
            self._set_mass(handle, _IMMOVABLE if solid.is_driven else 0.0, zero(), 0.0, 0.0)
            self._set_surface((handle, -1), solid, {"restitution": 1.0})
        self.collider_of[handle, -1] = solid
        client.api.resetBasePositionAndOrientation(handle, pose[0], pose[1], client.id)
        if solid.is_driven:
            client.api.resetBaseVelocity(handle, velocity, zero(), client.id)

    def put_away_pad(self, handle: int) -> None:
        client, has_mass = self._client, self._pad_surfaces[handle][2]
        if has_mass or len(self._spare_pads) >= _SPARE_PADS:
            self._remove_pad(handle)
        else:
            place = float(len(self._spare_pads)), _OUT_OF_THE_WAY, 0.0
            client.api.resetBasePositionAndOrientation(handle, place, identity(), client.id)
            self._spare_pads.append(handle)

    def _remove_pad(self, handle: int) -> None:
        del self.collider_of[handle, -1], self._pad_surfaces[handle]
        self._client.remove(handle, retire=False)

    def add_body(self, body: Body) -> None:
        parts = self._parts[body] = body.parts
        body.handle = self._create_compound(body) if len(parts) > 1 else self._create_rigid(body)
        for index, part in enumerate(parts):
            self.register(part, [(body.handle, index if len(parts) > 1 else -1)], 0.0)
        self.place(body, body.pose())
        body.is_anchored = False

    def remove_body(self, body: Body) -> None:
        if body.handle != NONE:
            self.read_velocity(body)
            self.remove([body.handle], self._parts.pop(body))
            body.handle = NONE

    def add_solid(self, solid: Collider, driven: bool) -> None:
        """One that is driven is given its pose and its velocity in every step."""
        pose, solid.is_driven = bullet_pose(solid, solid.pose), driven
        mass, is_rigid = _IMMOVABLE if driven else 0.0, not is_multibody(solid)
        links = []
        for shape in self._client.shapes(solid.shape):
            handle = self.create(mass, shape, pose, {"useMaximalCoordinates": is_rigid})
            links.append((handle, -1))
            if driven:
                self._set_mass(handle, _IMMOVABLE, zero(), 0.0, 0.0)
        self.register(solid, links, 1.0)
        self.solids[solid] = None

    def remove_solid(self, solid: Collider) -> None:
        if solid in self.solids:
            self.remove([handle for handle, _ in solid.links or []], [solid])
            del self.solids[solid]
            solid.is_driven = False

    def place(self, body: Body, pose: Pose) -> None:
        """Gives Bullet this pose, and the body's velocity."""
        if body.handle != NONE:
            self.reset(body.handle, pose, body.velocity, body.spin)

    def reset(self, handle: int, pose: Pose, velocity: Vec, spin: Vec) -> None:
        client = self._client
        client.api.resetBasePositionAndOrientation(handle, pose[0], pose[1], client.id)
        client.api.resetBaseVelocity(handle, velocity, spin, client.id)

    def velocity(self, body: Body) -> tuple[Vec, Vec]:
        """The exact velocity and spin. Asking changes nothing."""
        if body.handle == NONE:
            return body.velocity, body.spin
        exact: tuple[Vec, Vec] = self._client.api.getBaseVelocity(body.handle, self._client.id)
        return exact

    def read_velocity(self, body: Body) -> None:
        """Replaces the body's estimates."""
        body.velocity, body.spin = self.velocity(body)

    def write_velocity(self, body: Body, velocity: Vec, spin: Vec) -> None:
        if body.handle != NONE:
            self._client.api.resetBaseVelocity(body.handle, velocity, spin, self._client.id)

    def set_materials(self, wanted: dict[Collider, tuple[float, float]]) -> None:
        """A friction and a restitution for some dynamic colliders, until the next call."""
        for collider in wanted | self._materials:
            links = collider.links
            if links and wanted.get(collider) != self._materials.get(collider):
                friction, restitution = wanted.get(collider, (root_friction(collider), 0.0))
                values = {"lateralFriction": friction, "restitution": restitution}
                self._client.call("changeDynamics", *links[0], **values)
        self._materials = wanted

    def forbid(self, pairs: list[Pair]) -> None:
        """Pairs that must not collide though their masks agree, until the next call."""
        if not (pairs or self._forbidden):
            return
        wanted = {(a, b) for pair in pairs for a in pair.a.links or [] for b in pair.b.links or []}
        for rule in sorted(wanted ^ self._forbidden):
            (a, link_a), (b, link_b) = rule
            self._client.call("setCollisionFilterPair", a, b, link_a, link_b, rule not in wanted)
            self._has_rules |= {a, b}
        self._forbidden = wanted

    def keep_parts_apart(self, body: Body) -> None:
        """For a body that shares a multibody with others, whose links all collide."""
        links = [link for part in body.parts for link in part.links or []]
        for index, (handle, first) in enumerate(links):
            for _handle, second in links[:index]:
                self._client.call("setCollisionFilterPair", handle, handle, first, second, False)
                self._has_rules.add(handle)

    def create(self, mass: float, shape: int, pose: Pose, more: dict[str, Any]) -> int:
        return int(self._client.call("createMultiBody", mass, shape, -1, pose[0], pose[1], **more))

    def _create_rigid(self, body: Body) -> int:
        client, record = self._client, body.record
        more: dict[str, Any] = {"useMaximalCoordinates": True}
        part = body.parts[0] if body.parts else None
        if part is None:
            shape = client.shapes(self._pad_shape)[0]
        elif part.shape.kind == HULL:
            shape = client.placed_hull(part.shape, rounded(relative(body.pose(), part.pose)))
        else:
            shape = client.shapes(part.shape)[0]
            frame = rounded(relative(bullet_pose(part, part.pose), body.pose()))
            more["baseInertialFramePosition"], more["baseInertialFrameOrientation"] = frame
        handle = self.create(bullet_mass(body), shape, body.pose(), more)
        self._set_mass(
            handle, bullet_mass(body), body.inertia, record.linear_damping, record.angular_damping
        )
        if not body.parts:
            client.call("setCollisionFilterGroupMask", handle, -1, 0, 0)
        return handle

    def _create_compound(self, body: Body) -> int:
        client, count = self._client, len(body.parts)
        poses = [
            rounded(relative(body.pose(), bullet_pose(each, each.pose))) for each in body.parts
        ]
        links = {
            "linkMasses": [0] * count,
            "linkCollisionShapeIndices": [client.shapes(each.shape)[0] for each in body.parts],
            "linkVisualShapeIndices": [-1] * count,
            "linkPositions": [pose[0] for pose in poses],
            "linkOrientations": [pose[1] for pose in poses],
            "linkInertialFramePositions": [zero()] * count,
            "linkInertialFrameOrientations": [identity()] * count,
            "linkParentIndices": [0] * count,
            "linkJointTypes": [client.api.JOINT_FIXED] * count,
            "linkJointAxis": [(0, 0, 1)] * count,
        }
        handle = self.create(bullet_mass(body), -1, body.pose(), links)
        client.call("changeDynamics", handle, -1, maxJointVelocity=_IMMOVABLE)
        # A multibody damps by a law of its own.
        self._set_mass(handle, bullet_mass(body), finite_inertia(body), 0.0, 0.0)
        return handle

    def _set_mass(
        self, handle: int, mass: float, inertia: Vec, linear: float, angular: float
    ) -> None:
        damping = {"linearDamping": linear, "angularDamping": angular}
        self._client.call(
            "changeDynamics", handle, -1, mass=mass, localInertiaDiagonal=inertia, **damping
        )

    def register(self, collider: Collider, links: list[Link], restitution: float) -> None:
        values = {"restitution": restitution}
        if collider.is_round():
            sight = _ROUND_SIGHT * collider.shape.convex_radius
            values["contactProcessingThreshold"] = max(SEEN_GAP, sight)
        elif collider.shape.kind != BOX:
            values["contactProcessingThreshold"] = _SIGHT
        if collider.is_mesh():
            values["collisionMargin"] = SEEN_GAP  # Or all would rest a millimetre above it.
        for link in links:
            self._set_surface(link, collider, values)
        collider.links = links

    def set_anchored(self, body: Body, anchored: bool) -> None:
        """Friction anchors keep a stack from creeping, but would steer a body that slides."""
        body.is_anchored = anchored
        for part in body.parts:
            for link in part.links or []:
                if not part.is_round():
                    self._client.call("changeDynamics", *link, frictionAnchor=anchored)

    def _set_surface(self, link: Link, collider: Collider, values: dict[str, float]) -> None:
        client, number = self._client, collider.filter_class
        client.call("changeDynamics", *link, lateralFriction=root_friction(collider), **values)
        bit = 1 << min(number, MASKED_CLASSES)
        client.call("setCollisionFilterGroupMask", *link, bit, self._mask(number))
        self.collider_of[link] = collider

    def _mask(self, number: int) -> int:
        """Both sides must agree, so a class need only rule out those up to itself."""
        if number not in self._masks:
            mask = (2 << MASKED_CLASSES) - 1
            for other in range(min(number + 1, MASKED_CLASSES)):
                if not self._classes.pairing(other, number).solved:
                    mask -= 1 << other
            self._masks[number] = mask
        return self._masks[number]

    def remove(self, handles: list[int], colliders: list[Collider]) -> None:
        for handle in handles:
            self._client.remove(handle, retire=handle in self._has_rules)
        if self._forbidden:
            gone = set(handles)
            self._forbidden = {(a, b) for a, b in self._forbidden if not gone & {a[0], b[0]}}
        for collider in colliders:
            for link in collider.links or []:
                del self.collider_of[link]
            self._materials.pop(collider, None)
            collider.links = None


def bullet_pose(collider: Collider, pose: Pose) -> Pose:
    return pose[0], multiply(pose[1], bullet_turn(collider.shape))
