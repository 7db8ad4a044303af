"""Scenes for the debugging panels' tests. Each slot's collider has the slot's own id."""

from tangency.scene.choices import ColliderType
from tangency.scene.components import Behaviour, Body, Collider
from tangency.scene.graphs import Graph, Node
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.shapes import Box, Sphere
from tangency.scene.slot import Slot

COUNT = Graph(
    nodes=(Node("on", "OnContactStart"), Node("add", "Increment", {"variable": "n"})),
    wires=(("on.next", "add.run"),),
)
SETTINGS = Settings(graphs={"count": COUNT}, variables={"n": 0})
BALL = Collider(id="ball", shape=Sphere(0.25))


def box(id, position, size, **collider_fields):
    collider = Collider(id=id, shape=Box(size), **collider_fields)
    return Slot(id, position=position, components=(collider,))


def zone(**collider_fields):
    """A trigger of 1 m that counts what enters it."""
    trigger = Collider(id="zone", type=ColliderType.Trigger, **collider_fields)
    return Slot("zone", "Zone", components=(trigger, Behaviour(graph="count")))


def still_ball_in_a_zone():
    return Scene([zone(), Slot("ball", "<b>Ball", components=(BALL,))], SETTINGS)


def ball_through_a_zone(*more, **zone_fields):
    """At 2 m/s from a height of 2 m, the ball enters on step 38 and leaves on step 83."""
    falling = Body(velocity=(0, -2, 0), gravity_scale=0)
    ball = Slot("ball", position=(0, 2, 0), components=(BALL, falling))
    return Scene([zone(**zone_fields), ball, *more], SETTINGS)
