"""Short ways to write graphs, and the slots that run them."""

from itertools import pairwise

from msgspec.structs import replace

from tangency import (
    Behaviour,
    Body,
    Box,
    Collider,
    Graph,
    Node,
    Physics,
    Scene,
    Settings,
    Slot,
    Sphere,
)
from tangency.behaviour.library import NODE_TYPES

WEIGHTLESS = Physics(gravity=(0, 0, 0))


def node(type, /, **inputs):
    """Its id is its type, until `graph` names it."""
    return Node(type, type, inputs)


def graph(*wires, variables=None, **nodes):
    """A wire is "a.out b.in". A node's id alone stands for its `next` or its `run`."""

    def end(text, port):
        return text if "." in text else f"{text}.{port}"

    return Graph(
        variables or {},
        tuple(replace(each, id=name) for name, each in nodes.items()),
        tuple(
            (end(start, "next"), end(target, "run"))
            for wire in wires
            for start, target in pairwise(wire.split())
        ),
    )


def at_start(*actions):
    nodes = {f"n{index}": each for index, each in enumerate((node("OnStart"), *actions))}
    return graph(" ".join(nodes), **nodes)


def keeping(source, *outputs, after=None):
    """A graph that copies a node's outputs into scene variables of the same names.

    The node is an event itself, or else `after` is the event at which it is run or read.
    """
    nodes = {"when": after} if after else {}
    nodes["source"] = source
    chain = [*nodes] if NODE_TYPES[source.type].exits else ["when"]
    nodes |= {f"keep_{name}": node("SetVariable", variable=name) for name in outputs}
    wires = [f"source.{name} keep_{name}.value" for name in outputs]
    return graph(" ".join([*chain, *(f"keep_{name}" for name in outputs)]), *wires, **nodes)


def runs(name="main", **fields):
    return Behaviour(name, **fields)


def box(id, *components, size=(1, 1, 1), type="Static", collider=None, **fields):
    """`collider` is a dictionary of more fields for its Collider."""
    solid = Collider(f"{id}.shape", shape=Box(size), type=type, character_collider=type == "Static")
    return Slot(id, components=(replace(solid, **collider or {}), *components), **fields)


def ball(id, *components, velocity=(0, 0, 0), collider=None, **fields):
    """Of radius 0.25 and mass 2."""
    body = Body(mass=2, velocity=velocity, angular_damping=0)
    sphere = {"shape": Sphere(0.25)} | (collider or {})
    return box(id, body, *components, type="Active", collider=sphere, **fields)


def empty(id, *components, **fields):
    return Slot(id, components=components, **fields)


def scene_of(main, *slots, folder=None, graphs=None, **settings):
    """`main` is the graph of that name. With no slots, an empty one called "host" runs it."""
    graphs = ({"main": main} if main else {}) | (graphs or {})
    settings = Settings(**{"physics": WEIGHTLESS, "graphs": graphs} | settings)
    return Scene(slots or [empty("host", runs())], settings, folder)


def logged(world):
    return [line.text for line in world.logs]
