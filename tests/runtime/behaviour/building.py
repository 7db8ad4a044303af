"""Short ways to write graphs, and the slots that run them."""

from itertools import pairwise

from tangency.behaviour.library import NODE_TYPES
from tangency.scene.conform import conform
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot

WEIGHTLESS = {"gravity": [0, 0, 0]}


def node(type, /, **inputs):
    return {"type": type, "inputs": inputs}


def graph(*wires, variables=None, **nodes):
    """A wire is "a.out b.in". A node's id alone stands for its `next` or its `run`."""

    def end(text, port):
        return text if "." in text else f"{text}.{port}"

    return {
        "variables": variables or {},
        "nodes": [{"id": name} | each for name, each in nodes.items()],
        "wires": [
            [end(start, "next"), end(target, "run")]
            for wire in wires
            for start, target in pairwise(wire.split())
        ],
    }


def at_start(*actions):
    nodes = {f"n{index}": each for index, each in enumerate((node("OnStart"), *actions))}
    return graph(" ".join(nodes), **nodes)


def keeping(source, *outputs, after=None):
    """A graph that copies a node's outputs into scene variables of the same names.

    The node is an event itself, or else `after` is the event at which it is run or read.
    """
    nodes = {"when": after} if after else {}
    nodes["source"] = source
    chain = [*nodes] if NODE_TYPES[source["type"]].exits else ["when"]
    nodes |= {f"keep_{name}": node("SetVariable", variable=name) for name in outputs}
    wires = [f"source.{name} keep_{name}.value" for name in outputs]
    return graph(" ".join([*chain, *(f"keep_{name}" for name in outputs)]), *wires, **nodes)


def runs(name="main", **fields):
    return {"kind": "Behaviour", "graph": name} | fields


def box(id, *components, size=(1, 1, 1), type="Static", collider=None, **fields):
    shape = {"kind": "Box", "size": size}
    solid = {"kind": "Collider", "id": f"{id}.shape", "shape": shape, "type": type}
    solid |= {"character_collider": type == "Static"} | (collider or {})
    return {"id": id, "components": [solid, *components]} | fields


def ball(id, *components, velocity=(0, 0, 0), collider=None, **fields):
    """Of radius 0.25 and mass 2."""
    body = {"kind": "Body", "mass": 2, "velocity": velocity, "angular_damping": 0}
    sphere = {"shape": {"kind": "Sphere", "radius": 0.25}} | (collider or {})
    return box(id, body, *components, type="Active", collider=sphere, **fields)


def empty(id, *components, **fields):
    return {"id": id, "components": components} | fields


def scene_of(main, *slots, folder=None, graphs=None, **settings):
    """`main` is the graph of that name. With no slots, an empty one called "host" runs it."""
    graphs = ({"main": main} if main else {}) | (graphs or {})
    settings = conform({"physics": WEIGHTLESS, "graphs": graphs} | settings, Settings)
    slots = slots or [empty("host", runs())]
    return Scene([conform(each, Slot) for each in slots], settings, folder)


def logged(world):
    return [line.text for line in world.logs]
