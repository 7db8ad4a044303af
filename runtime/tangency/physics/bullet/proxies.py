"""The bodies that Bullet holds: those that are awake, and the solids that they are near."""

from typing import Any

import numpy as np

from tangency.geometry.solid import ShapeKind, sphere
from tangency.geometry.transforms import (
    Floats,
    Ints,
    conjugate,
    floats,
    from_matrix,
    multiply,
    rotate,
)
from tangency.physics.bullet.client import Client
from tangency.physics.collision.pair_cache import MASKED_CLASSES, SEEN_GAP
from tangency.physics.state.bodies import bullet_turn
from tangency.physics.state.columns import NONE, rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.components import Body

IMMOVABLE = 1e12
"""The mass of a solid that travels: only a body with mass carries what rests on it."""
_ROUND_SIGHT = 6.5e-4
"""How far the solver looks from a round shape, as a share of its radius.

Any farther and it trips on flush seams. Any nearer and it loses the floor of a triangle mesh.
"""
_LEAST_FRICTION = 1e-8
_ALL_BITS = 2 ** (MASKED_CLASSES + 1) - 1
_ORIGIN, _UNTURNED = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)

Link = tuple[int, int]


class BulletProxies:
    def __init__(self, stage: PhysicsScene, client: Client) -> None:
        self.links: dict[int, list[Link]] = {}
        self.collider_of: dict[Link, int] = {}
        self.fixed: set[int] = set()
        self.kinematic_colliders: set[int] = set()
        self.version = 0
        self._stage = stage
        self._client = client
        self._parts: dict[int, list[int]] = {}
        self._masks: dict[int, int] = {}
        self._materials: dict[int, tuple[float | None, float | None]] = {}
        self._forbidden: set[tuple[Link, Link]] = set()
        self._has_rules: set[int] = set()

    def remove_all(self) -> None:
        self.remove_bodies(rows_of(self._parts))
        self.remove_fixed(self.fixed)
        self._masks.clear()

    def forget_rules(self) -> None:
        self._has_rules.clear()

    def add_bodies(self, rows: Ints) -> None:
        bodies = self._stage.bodies
        for row, centre, axes in zip(rows.tolist(), *bodies.pose(rows), strict=True):
            parts = self._parts[row] = bodies.parts[row].tolist()
            handle = bodies.handle[row] = self._create_body(row, parts, centre, axes)
            for index, part in enumerate(parts):
                self._register(part, [(handle, index if len(parts) > 1 else -1)], restitution=0)
            self.place(handle, centre, axes, bodies.velocity[row], bodies.spin[row])

    def remove_bodies(self, rows: Ints) -> None:
        bodies = self._stage.bodies
        for row in rows[bodies.handle[rows] != NONE].tolist():
            bodies.velocity[row], bodies.spin[row] = self.velocity(bodies.handle[row])
            self._remove([int(bodies.handle[row])], self._parts.pop(row))
            bodies.handle[row] = NONE

    def add_fixed(self, row: int, *, carrier: bool) -> None:
        """Adds a collider that Bullet does not move. A carrier is given its pose every step."""
        client, colliders = self._client, self._stage.colliders
        position = colliders.position[row]
        rotation = multiply(colliders.rotation[row], bullet_turn(colliders.kind[row]))
        solid = colliders.solid[row]
        shapes = (
            [(each, None) for each in client.shapes(solid)]
            if carrier
            else client.fixed_shapes(solid)
        )
        handles = []
        for shape, slab in shapes:
            pose = (position, rotation)
            if slab is not None:
                pose = (
                    position + rotate(rotation, slab.centre),
                    multiply(rotation, from_matrix(slab.axes)),
                )
            # Only a multibody gets Bullet's smoothing of the edges between triangles.
            rigid = carrier or slab is not None or solid.kind is not ShapeKind.MESH
            handles.append(
                self._create(IMMOVABLE * carrier, shape, *pose, useMaximalCoordinates=rigid)
            )
            if carrier:
                self._set_mass(handles[-1], IMMOVABLE, np.zeros(3), 0, 0)
        self._register(row, [(handle, -1) for handle in handles], restitution=1)
        self.fixed.add(row)
        if carrier:
            self.kinematic_colliders.add(row)

    def remove_fixed(self, rows: set[int]) -> None:
        for row in sorted(rows & self.fixed):
            self._remove([handle for handle, _ in self.links[row]], [row])
            self.fixed.remove(row)
            self.kinematic_colliders.discard(row)

    def place(
        self, handle: int, position: Floats, rotation: Floats, velocity: Floats, spin: Floats
    ) -> None:
        client = self._client
        client.api.resetBasePositionAndOrientation(
            handle, position.tolist(), rotation.tolist(), client.id
        )
        self.set_velocity(handle, velocity, spin)

    def velocity(self, handle: int) -> Floats:
        """The velocity and the spin, as two rows."""
        return floats(self._client.api.getBaseVelocity(handle, self._client.id))

    def set_velocity(self, handle: int, velocity: Floats, spin: Floats) -> None:
        self._client.api.resetBaseVelocity(
            handle, velocity.tolist(), spin.tolist(), self._client.id
        )

    def root_friction(self, row: int) -> float:
        """Bullet multiplies two frictions, so their roots give the geometric mean."""
        return max(float(self._stage.colliders.record(row).friction ** 0.5), _LEAST_FRICTION)

    def set_materials(self, frictions: dict[int, float], restitutions: dict[int, float]) -> None:
        """Overrides for dynamic colliders, in force until the next call."""
        wanted = {
            row: (frictions.get(row), restitutions.get(row)) for row in (*frictions, *restitutions)
        }
        for row in wanted | self._materials:
            if wanted.get(row) != self._materials.get(row) and row in self.links:
                friction = frictions.get(row, self.root_friction(row))
                values = {"lateralFriction": friction, "restitution": restitutions.get(row, 0)}
                self._client.call("changeDynamics", *self.links[row][0], **values)
        self._materials = wanted

    def forbid(self, pairs: list[tuple[int, int]]) -> None:
        """Pairs that must not collide though their masks agree, until the next call."""
        links = self.links
        wanted = {
            (one, other) for a, b in pairs for one in links.get(a, ()) for other in links.get(b, ())
        }
        for rule in sorted(wanted ^ self._forbidden):
            (a, link_a), (b, link_b) = rule
            self._client.call("setCollisionFilterPair", a, b, link_a, link_b, rule not in wanted)
            self._has_rules |= {a, b}
        self._forbidden = wanted

    def _create(
        self, mass: float, shape: int, position: Floats, rotation: Floats, **more: Any
    ) -> int:
        self.version += 1
        pose = position.tolist(), rotation.tolist()
        return int(self._client.call("createMultiBody", mass, shape, -1, *pose, **more))

    def _create_body(self, row: int, parts: list[int], centre: Floats, axes: Floats) -> int:
        client, colliders = self._client, self._stage.colliders
        record: Body = self._stage.bodies.record[row]
        inertia = self._stage.bodies.inertia[row]
        shapes = [client.dynamic_shape(colliders.solid[part]) for part in parts]
        fixes = floats([bullet_turn(colliders.kind[part]) for part in parts]).reshape(-1, 4)
        places = np.round(rotate(conjugate(axes), colliders.position[parts] - centre), 12)
        turns = np.round(multiply(conjugate(axes), multiply(colliders.rotation[parts], fixes)), 12)
        if len(parts) > 1:
            handle = self._create(
                record.mass, -1, centre, axes, **self._fixed_links(shapes, places, turns)
            )
            client.call("changeDynamics", handle, -1, maxJointVelocity=IMMOVABLE)
            # A multibody takes no zero for infinite inertia, and damps by a law of its own.
            self._set_mass(
                handle, record.mass, np.where(inertia > 0, inertia, 1e8 * record.mass), 0, 0
            )
            return handle
        frame = {"useMaximalCoordinates": True}
        if parts:
            back = conjugate(turns[0])
            frame["baseInertialFramePosition"] = rotate(back, -places[0]).tolist()
            frame["baseInertialFrameOrientation"] = back.tolist()
        shape = shapes[0] if parts else client.shapes(sphere(0.01))[0]
        handle = self._create(record.mass, shape, centre, axes, **frame)
        self._set_mass(handle, record.mass, inertia, record.linear_damping, record.angular_damping)
        if not parts:
            client.call("setCollisionFilterGroupMask", handle, -1, 0, 0)
        return handle

    def _fixed_links(self, shapes: list[int], places: Floats, turns: Floats) -> dict[str, Any]:
        count = len(shapes)
        return {
            "linkMasses": [0] * count,
            "linkCollisionShapeIndices": shapes,
            "linkVisualShapeIndices": [-1] * count,
            "linkPositions": places.tolist(),
            "linkOrientations": turns.tolist(),
            "linkInertialFramePositions": [_ORIGIN] * count,
            "linkInertialFrameOrientations": [_UNTURNED] * count,
            "linkParentIndices": [0] * count,
            "linkJointTypes": [self._client.api.JOINT_FIXED] * count,
            "linkJointAxis": [(0, 0, 1)] * count,
        }

    def _set_mass(
        self, handle: int, mass: float, inertia: Floats, linear: float, angular: float
    ) -> None:
        values = {
            "localInertiaDiagonal": inertia.tolist(),
            "linearDamping": linear,
            "angularDamping": angular,
        }
        self._client.call("changeDynamics", handle, -1, mass=mass, **values)

    def _register(self, row: int, links: list[Link], restitution: float) -> None:
        colliders = self._stage.colliders
        number = int(colliders.number[row])
        values = {"lateralFriction": self.root_friction(row), "restitution": restitution}
        if colliders.kind[row] <= ShapeKind.CAPSULE:
            query = _ROUND_SIGHT * colliders.convex_radius[row]
            values["contactProcessingThreshold"] = max(SEEN_GAP, query)
        for link in links:
            self._client.call("changeDynamics", *link, **values)
            bit = 1 << min(number, MASKED_CLASSES)
            self._client.call("setCollisionFilterGroupMask", *link, bit, self._mask(number))
            self.collider_of[link] = row
        self.links[row] = links
        colliders.in_bullet[row] = True

    def _mask(self, number: int) -> int:
        """Both sides must agree, so a class need only rule out those up to itself."""
        if number not in self._masks:
            earlier = range(min(number + 1, MASKED_CLASSES))
            pairing = self._stage.classes.pairing
            refused = sum(1 << other for other in earlier if not pairing(other, number).solved)
            self._masks[number] = _ALL_BITS - refused
        return self._masks[number]

    def _remove(self, handles: list[int], rows: list[int]) -> None:
        self.version += 1
        for handle in handles:
            self._client.remove(handle, retire=handle in self._has_rules)
        if self._forbidden:
            gone = set(handles)
            self._forbidden = {(a, b) for a, b in self._forbidden if not gone & {a[0], b[0]}}
        for row in rows:
            for link in self.links.pop(row):
                del self.collider_of[link]
            self._materials.pop(row, None)
            self._stage.colliders.in_bullet[row] = False
