"""The scenes of `levels` in plain pybullet and in Rapier, each as a function that runs a step."""

import itertools
import math
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from tangency import Body, Box, CharacterController, Collider, ConvexHull, Cylinder, Mover
from tangency.physics.bullet.client import load_bullet
from tests.benchmarks.levels import HEIGHT, RADIUS, component, heading

GRAVITY, DT = (0, -9.81, 0), 1 / 60
SPEED, PRESS = CharacterController().speed, 0.05
"""Rapier's characters have no gravity, so each move also presses down by `PRESS` metres."""


def bullet_shapes(api, shape):
    """Arguments for `createCollisionShape`. A large mesh must go to it in pieces."""
    match shape:
        case Box():
            return [{"shapeType": api.GEOM_BOX, "halfExtents": np.divide(shape.size, 2).tolist()}]
        case Cylinder():
            sizes = {"radius": shape.radius, "height": shape.height}
            return [{"shapeType": api.GEOM_CYLINDER, **sizes}]
    points = {"shapeType": api.GEOM_MESH, "vertices": shape.mesh.vertices}
    if isinstance(shape, ConvexHull):
        return [points]
    pieces = np.array_split(shape.mesh.triangles, 3)
    return [{**points, "indices": piece.ravel().tolist()} for piece in pieces]


def pybullet(level):
    """The step alone, with no events or reads, at settings with which its stacks stand."""
    api = load_bullet()
    client = api.connect(api.DIRECT)

    def call(name, *args, **named):
        return getattr(api, name)(*args, physicsClientId=client, **named)

    call("setGravity", *GRAVITY)
    solver = {"numSolverIterations": 20, "warmStartingFactor": 0.95, "contactERP": 0.03}
    call("setPhysicsEngineParameter", fixedTimeStep=DT, **solver)
    # Bullet multiplies the two sides' friction.
    material = {"lateralFriction": math.sqrt(0.5), "linearDamping": 0, "angularDamping": 0.05}
    for slot in level.slots.values():
        shape, moving = component(slot, Collider).shape, component(slot, Body)
        turn = Rotation.from_quat(slot.rotation)
        if isinstance(shape, Cylinder):  # Bullet's lies along Z.
            turn *= Rotation.from_euler("x", 90, degrees=True)
        for arguments in bullet_shapes(api, shape):
            made = call(
                "createMultiBody",
                moving.mass if moving else 0,
                call("createCollisionShape", **arguments),
                basePosition=slot.position,
                baseOrientation=turn.as_quat().tolist(),
                useMaximalCoordinates=True,
            )
            call("changeDynamics", made, -1, frictionAnchor=1, **material)
    return partial(api.stepSimulation, client)


def rapier_collider(api, shape):
    match shape:
        case Box():
            return api.Collider.cuboid(*np.divide(shape.size, 2))
        case Cylinder():
            return api.Collider.cylinder(shape.height / 2, shape.radius)
        case ConvexHull():
            return api.Collider.convex_hull(np.float32(shape.mesh.vertices))
    return api.Collider.trimesh(np.float32(shape.mesh.vertices), np.uint32(shape.mesh.triangles))


def rapier(level):
    """One thread. A character is one `move_shape` call: it has no collider, stairs or events."""
    import rapier3d as api

    world, places = api.PhysicsWorld(GRAVITY), []
    world.set_num_threads(1)
    for slot in level.slots.values():
        if component(slot, CharacterController):
            places.append(slot.position)
            continue
        collider = rapier_collider(api, component(slot, Collider).shape)
        if moving := component(slot, Body):
            turn = tuple(Rotation.from_quat(slot.rotation).as_rotvec())
            made = api.RigidBody.dynamic().translation(slot.position).rotation(turn)
            world.add_body(made, [collider.mass(moving.mass)])
        elif mover := component(slot, Mover):
            made = api.RigidBody.kinematic_velocity_based().translation(slot.position)
            world.add_body(made.angvel(tuple(np.radians(mover.spin))), [collider.sensor(True)])
        else:
            world.colliders.insert(collider.translation(slot.position))
    world.step()
    world.update_query_pipeline()
    move, unturned = api.KinematicCharacterController().move_shape, api.Rotation3.identity()
    capsule, steps = api.SharedShape.capsule_y(HEIGHT / 2 - RADIUS, RADIUS), itertools.count()

    def step():
        east, _, south = heading(next(steps))
        wish = east * SPEED * DT, -PRESS, south * SPEED * DT
        around = world.rigid_bodies, world.colliders, world.query_pipeline
        for i, (x, y, z) in enumerate(places):
            by = move(DT, *around, capsule, api.Isometry3((x, y, z), unturned), wish).translation
            places[i] = x + by.x, y + by.y, z + by.z
        world.step()

    return step
