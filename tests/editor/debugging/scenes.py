"""Scenes for the debugging panels' tests. Each slot's collider has the slot's own id."""

from tangency.scene.choices import ColliderType
from tangency.scene.components import Behaviour, Body, Collider, Mover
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


def ball_over_a_sunk_zone():
    """The floor is 25 cm over the zone, and the ball 5 cm over that. It is above it on step 45."""
    gliding = Body(velocity=(2, 0, 0), gravity_scale=0)
    ball = Slot("ball", "Ball", position=(-2, 1.05, 0), components=(BALL, gliding))
    return Scene([zone(), ball, box("floor", (0, -0.25, 0), (20, 2, 20))], SETTINGS)


def key_and_plate():
    """The key's variable is misspelt, the coin is unwired, and neither Mover works."""
    on = Node("on", "OnContactStart")
    opens = Node("open", "SetField", {"slot": "door", "component": "Mover", "field": "open"})
    graphs = {
        "key": Graph(
            nodes=(on, Node("set", "SetVariable", {"variable": "haskey", "value": True})),
            wires=(("on.next", "set.run"),),
        ),
        "plate": Graph(
            nodes=(
                on,
                Node("get", "GetVariable", {"variable": "has_key"}),
                Node("if", "If"),
                opens,
            ),
            wires=(("on.next", "if.run"), ("get.value", "if.condition"), ("if.then", "open.run")),
        ),
        "coin": Graph(nodes=(on, Node("take", "DestroySlot"))),
    }
    slots = [
        Slot(id, components=(Collider(id=id, type=ColliderType.Trigger), Behaviour(graph=id)))
        for id in graphs
    ]
    slots += [
        Slot("door", components=(Mover(((0, 2, 0),)),)),
        Slot("lift", components=(Collider(id="lift"), Mover(((0, 2, 0),), speed=0))),
        Slot("ball", position=(0, 5, 0), components=(BALL, Body())),
    ]
    return Scene(slots, Settings(graphs=graphs, variables={"haskey": False, "has_key": False}))
