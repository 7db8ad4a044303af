"""The trigger field: K x K frictionless bodies slide at 3 m/s through a grid of box triggers.

Every Start and End calls a handler, and every body's position is read at each step.
"""

import itertools
import random
from dataclasses import dataclass

import tangency
from tangency.physics.bullet.client import load_bullet
from tangency.physics.state.mass import Y_TO_Z
from tests.scenes import body, box, scene, sphere, thing, upright

STEPS = 300
RADIUS, SPEED, SIDE = 0.25, 3, 1.5
FRICTION = tangency.Collider().friction
HULL = [[0.3, 0, 0], [-0.3, 0, 0], [0, 0.3, 0], [0, -0.3, 0], [0, 0, 0.3], [0, 0, -0.3]]
TUMBLERS = [
    box(0.4),
    upright("Capsule", 0.7, 0.2),
    {"kind": "ConvexHull", "mesh": {"vertices": HULL}},
]


@dataclass
class Field:
    k: int
    statics: int = 0
    tumbling: bool = False
    friction: float = 0

    def cells(self):
        return list(itertools.product(range(self.k), repeat=2))

    def triggers(self):
        return [(3 * i, 0.85, 3 * j) for i, j in self.cells()]

    def starts(self):
        return [(3 * i - 1.52, 0.45 if self.tumbling else RADIUS, 3 * j) for i, j in self.cells()]

    def spins(self):
        rng = random.Random(1)
        return [[rng.uniform(-6, 6) * self.tumbling for _ in range(3)] for _ in self.cells()]

    def floor(self):
        """Its centre and its size."""
        return (1.5 * self.k, -0.5, 1.5 * self.k), (3 * self.k + 60, 1, 3 * self.k + 60)

    def boxes(self):
        """Unit cubes well away from the bodies."""
        return [(2 * (i % 250), 0.5, -40 - 2 * (i // 250)) for i in range(self.statics)]


class Counter:
    starts = ends = 0

    def note(self, started):
        if started:
            self.starts += 1
        else:
            self.ends += 1

    def counts(self):
        return self.starts, self.ends


class Tangency(Counter):
    def __init__(self, field):
        centre, size = field.floor()
        shapes = itertools.cycle(TUMBLERS if field.tumbling else [sphere(RADIUS)])
        bodies = [
            thing(
                f"body{i}",
                at,
                shape,
                body(velocity=[SPEED, 0, 0], angular_velocity=spin),
                friction=field.friction,
            )
            for i, (at, shape, spin) in enumerate(
                zip(field.starts(), shapes, field.spins(), strict=False)
            )
        ]
        triggers = [
            thing(f"trigger{i}", at, box(SIDE), type="Trigger")
            for i, at in enumerate(field.triggers())
        ]
        boxes = [thing(f"box{i}", at) for i, at in enumerate(field.boxes())]
        self.world = tangency.World(
            scene(thing("floor", centre, box(*size)), *bodies, *triggers, *boxes)
        )
        self.ids = [each.id for each in bodies]
        self.listen(triggers)

    def listen(self, triggers):
        for each in triggers:
            self.world.on_contact(lambda event: self.note(event.phase == "Start"), collider=each.id)

    def step(self):
        self.world.step()
        self.world.positions(self.ids)


class HearingAll(Tangency):
    """One handler hears every contact: those with the floor too, which carry an impulse."""

    def __init__(self, field, phases=("Start", "Stay", "End")):
        self.phases = phases
        super().__init__(field)

    def listen(self, triggers):
        self.world.on_contact(lambda event: None, phases=self.phases)


class BareBullet(Counter):
    """Bullet's step alone: rigid bodies, 10 iterations, no triggers and no reads."""

    def __init__(self, field):
        self.api = api = load_bullet()
        self.client = api.connect(api.DIRECT)
        self.call("setGravity", 0, -9.81, 0)
        self.call("setPhysicsEngineParameter", fixedTimeStep=1 / 60, numSolverIterations=10)
        centre, size = field.floor()
        self.add(0, self.box(*size), centre)
        shapes = [self.call("createCollisionShape", api.GEOM_SPHERE, radius=RADIUS)]
        if field.tumbling:
            capsule = self.call("createCollisionShape", api.GEOM_CAPSULE, radius=0.2, height=0.3)
            shapes = [
                self.box(0.4, 0.4, 0.4),
                capsule,
                self.call("createCollisionShape", api.GEOM_MESH, vertices=HULL),
            ]
        self.bodies = [
            self.add(1, shape, at) for at, shape in zip(field.starts(), itertools.cycle(shapes))
        ]
        for each in self.bodies[1::3] if field.tumbling else ():
            at = self.call("getBasePositionAndOrientation", each)[0]
            self.call("resetBasePositionAndOrientation", each, at, Y_TO_Z)
        for each, spin in zip(self.bodies, field.spins(), strict=True):
            self.call(
                "changeDynamics",
                each,
                -1,
                lateralFriction=field.friction,
                linearDamping=0,
                angularDamping=0.05,
            )
            self.call("resetBaseVelocity", each, (SPEED, 0, 0), spin)
        cube = self.box(1, 1, 1)
        for at in field.boxes():
            self.add(0, cube, at)

    def call(self, name, *args, **named):
        return getattr(self.api, name)(*args, physicsClientId=self.client, **named)

    def box(self, *size):
        return self.call(
            "createCollisionShape", self.api.GEOM_BOX, halfExtents=[side / 2 for side in size]
        )

    def add(self, mass, shape, at):
        return self.call("createMultiBody", mass, shape, -1, at, useMaximalCoordinates=True)

    def step(self):
        self.call("stepSimulation")

    def __del__(self):
        self.call("disconnect")
