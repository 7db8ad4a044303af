"""The trigger field in other engines. Each is skipped, by name, if it is not installed."""

import json
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.field import RADIUS, SIDE, SPEED, STEPS, BareBullet, Counter


class Polling(Counter):
    """For an engine that tells what is inside a trigger, but not what came or went."""

    def compare(self, inside, now):
        for _ in now - inside:
            self.note(True)
        for _ in inside - now:
            self.note(False)
        return now


class PlainPybullet(BareBullet, Polling):
    """A box query for each trigger, and a distance query for each body that it finds."""

    def __init__(self, field):
        super().__init__(field)
        self.shape, self.dynamic = self.box(SIDE, SIDE, SIDE), set(self.bodies)
        self.triggers = [
            (at, [x - SIDE / 2 for x in at], [x + SIDE / 2 for x in at]) for at in field.triggers()
        ]
        self.inside = [set() for _ in self.triggers]

    def step(self):
        api, client = self.api, self.client
        api.stepSimulation(client)
        for index, (at, low, high) in enumerate(self.triggers):
            near = self.dynamic.intersection(
                each for each, _ in api.getOverlappingObjects(low, high, client) or ()
            )
            trigger = {
                "collisionShapeA": self.shape,
                "collisionShapePositionA": at,
                "physicsClientId": client,
            }
            now = {each for each in near if api.getClosestPoints(-1, each, 0.001, **trigger)}
            self.inside[index] = self.compare(self.inside[index], now)
        for each in self.bodies:
            api.getBasePositionAndOrientation(each, client)


class Panda3D(Polling):
    """Ghost nodes, whose overlaps are by bounds alone."""

    def __init__(self, field):
        from panda3d import bullet, core

        self.world, self.root = bullet.BulletWorld(), core.NodePath("root")
        self.world.set_gravity((0, -9.81, 0))

        def add(node, shape, at):
            node.add_shape(shape)
            path = self.root.attach_new_node(node)
            path.set_pos(*at)
            self.world.attach(node)
            return path

        def box(*size):
            return bullet.BulletBoxShape(core.Vec3(*size) / 2)

        centre, size = field.floor()
        cube, ball = box(1, 1, 1), bullet.BulletSphereShape(RADIUS)
        add(bullet.BulletRigidBodyNode("floor"), box(*size), centre)
        for at in field.boxes():
            add(bullet.BulletRigidBodyNode("box"), cube, at)
        self.balls = []
        for at in field.starts():
            node = bullet.BulletRigidBodyNode("ball")
            node.mass, node.friction, node.linear_velocity = 1, 0, (SPEED, 0, 0)
            self.balls.append(add(node, ball, at))
        self.ghosts = [
            add(bullet.BulletGhostNode("trigger"), box(SIDE, SIDE, SIDE), at).node()
            for at in field.triggers()
        ]
        self.inside = [set() for _ in self.ghosts]

    def step(self):
        self.world.do_physics(1 / 60, 0)
        for index, ghost in enumerate(self.ghosts):
            now = {node.this for node in ghost.get_overlapping_nodes() if node.name == "ball"}
            self.inside[index] = self.compare(self.inside[index], now)
        for ball in self.balls:
            ball.get_pos()


class Rapier(Counter):
    def __init__(self, field):
        import rapier3d as rapier

        self.world = world = rapier.PhysicsWorld((0, -9.81, 0))
        world.set_num_threads(1)
        self.events = world.event_handler = rapier.ChannelEventCollector()
        centre, size = field.floor()
        world.colliders.insert(
            rapier.Collider.cuboid(*(side / 2 for side in size))
            .translation(centre)
            .friction(field.friction)
        )
        for at in field.boxes():
            world.colliders.insert(rapier.Collider.cuboid(0.5, 0.5, 0.5).translation(at))
        for at in field.triggers():
            sensor = rapier.Collider.cuboid(*[SIDE / 2] * 3).translation(at).sensor(True)
            world.colliders.insert(sensor.active_events(rapier.ActiveEvents.COLLISION_EVENTS))
        self.balls = [
            world.add_body(
                rapier.RigidBody.dynamic().translation(at).linvel((SPEED, 0, 0)),
                [rapier.Collider.ball(RADIUS).friction(field.friction)],
            )
            for at in field.starts()
        ]

    def step(self):
        self.world.step()
        for event in self.events.drain_collision_events():
            self.note(event.started)
        bodies = self.world.rigid_bodies
        return [bodies[ball].translation for ball in self.balls]


IN_PROCESS = {
    "plain pybullet": (PlainPybullet, "pybullet"),
    "Panda3D": (Panda3D, "panda3d"),
    "Rapier": (Rapier, "rapier3d"),
}


def installed():
    return {name: engine for name, (engine, module) in IN_PROCESS.items() if find_spec(module)}


def godot(field):
    """Seconds a step and the counts, from Godot 3 in a process of its own, or None without it."""
    if not (program := shutil.which("godot3-server")):
        return None
    centre, size = field.floor()
    layout = {
        "floor": [centre, size],
        "starts": field.starts(),
        "triggers": field.triggers(),
        "boxes": field.boxes(),
        "steps": STEPS,
    }
    with TemporaryDirectory() as folder:
        Path(folder, "project.godot").write_text("[physics]\n3d/default_linear_damp=0\n")
        Path(folder, "field.json").write_text(json.dumps(layout))
        shutil.copy(Path(__file__).with_name("field.gd"), folder)
        command = [program, "--path", folder, "--fixed-fps", "60", "-s", "field.gd"]
        output = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    microseconds, *counts = map(int, output.partition("RESULT ")[2].split()[:3])
    return microseconds / 1e6 / STEPS, tuple(counts)
