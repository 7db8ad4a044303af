"""Hinged doors, beside plain pybullet's."""

import math
from itertools import product

from tangency.physics.bullet.client import load_bullet
from tests.benchmarks.table import against, take_turns
from tests.joints import door
from tests.scenes import floor, world

PLACES = [(3 * x, 0, 3 * z) for x, z in product(range(-5, 5), repeat=2)]
STIFFNESS, TARGET = 40, 50


def plain_doors():
    """The same doors as multibodies, each with its spring, and with its angle read."""
    api = load_bullet()
    client = api.connect(api.DIRECT)
    on = {"physicsClientId": client}
    api.setGravity(0, -9.81, 0, **on)
    api.setPhysicsEngineParameter(fixedTimeStep=1 / 60, numSolverIterations=20, **on)
    slab = api.createCollisionShape(api.GEOM_BOX, halfExtents=(20, 0.5, 20), **on)
    api.createMultiBody(0, slab, -1, (0, -0.5, 0), useMaximalCoordinates=True, **on)
    centre, level = (0.5, 1.05, 0), (0, 0, 0, 1)
    leaf = api.createCollisionShape(
        api.GEOM_BOX, halfExtents=(0.5, 1, 0.025), collisionFramePosition=centre, **on
    )
    link = {
        "linkMasses": [12],
        "linkCollisionShapeIndices": [leaf],
        "linkVisualShapeIndices": [-1],
        "linkPositions": [(0, 0, 0)],
        "linkOrientations": [level],
        "linkInertialFramePositions": [centre],
        "linkInertialFrameOrientations": [level],
        "linkParentIndices": [0],
        "linkJointTypes": [api.JOINT_REVOLUTE],
        "linkJointAxis": [(0, 1, 0)],
    }
    doors = [api.createMultiBody(0, -1, -1, place, **link, **on) for place in PLACES]
    for each in doors:
        api.changeDynamics(each, -1, linearDamping=0, angularDamping=0, **on)
        api.changeDynamics(each, 0, jointLowerLimit=-2, jointUpperLimit=2, **on)
        api.setJointMotorControl2(each, 0, api.VELOCITY_CONTROL, force=0, **on)

    def step():
        for each in doors:
            torque = STIFFNESS * (math.radians(TARGET) - api.getJointState(each, 0, client)[0])
            api.setJointMotorControl2(each, 0, api.TORQUE_CONTROL, 0, 0, torque, **on)
        api.stepSimulation(client)

    return step, lambda: api.stepSimulation(client)


def doors():
    def level(target):
        spring = {"stiffness": STIFFNESS, "target": target, "limits": (-115, 115)}
        return world(floor(), *(door(f"d{n}", at, **spring) for n, at in enumerate(PLACES)))

    sprung, bare = plain_doors()
    with level(TARGET) as swinging, level(0) as resting:
        resting.step(60)
        ours, theirs, still = take_turns(swinging.step, sprung, resting.step)
        assert max(abs(swinging.slot(f"d{n}").component("Joint").speed) for n in range(100)) > 1
        ours_again, alone = take_turns(swinging.step, bare)
    yield against("100 sprung doors, swinging", ours, theirs, 1.5, "plain pybullet")
    yield against("  the same", ours_again, alone, None, "its step alone, with no springs")
    yield against("  at rest", still, theirs, 0.05, "plain pybullet, swinging")


BENCHMARKS = [doors]
