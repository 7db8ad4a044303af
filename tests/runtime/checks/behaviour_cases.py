"""Faults in what follows an event. Each makes the faulty scene given True, else the near miss."""

from tangency import Behaviour, Graph, Mover, Node, Script
from tests.scenes import scene, slot

UP = [(0, 2, 0)]
OPENS = {"component": "Mover", "field": "open"}


def running(nodes, wires, *slots, own=None, instance=None, **variables):
    """`nodes` maps an id to a type and its inputs, and `wires` is like "a.next b.run, ..."."""
    listed = [Node(id, kind, inputs) for id, (kind, inputs) in nodes.items()]
    graph = Graph(own or {}, listed, [each.split() for each in wires.split(",") if each])
    host = slot("host", (0, 0, 0), Behaviour("g", instance or {}))
    return scene(host, *slots, graphs={"g": graph}, variables=variables)


def door(*more, **fields):
    return slot("door", (0, 0, 0), Mover(**fields), *more)


def setting(*slots, **inputs):
    return running({"on": ("OnStart", {}), "set": ("SetField", inputs)}, "on.next set.run", *slots)


def script(path):
    return slot("scripted", (0, 0, 0), Script(path))


KEY, LOG = ("OnKey", {"key": "E"}), ("Log", {})


def key_and_lock(written, read, *slots, more=None, **declared):
    nodes = {
        "on": KEY,
        "set": ("SetVariable", {"variable": written, "value": True}),
        "get": ("GetVariable", {"variable": read}),
        "if": ("If", {}),
        **(more or {}),
    }
    wires = "on.next set.run, set.next if.run, get.value if.condition"
    return running(nodes, wires, *slots, **{written: False, read: False, **declared})


def feeding(node, port, **declared):
    nodes = {"on": KEY, "get": ("GetVariable", {"variable": "v"}), "use": (node, {})}
    return running(nodes, f"on.next use.run, get.value use.{port}", **declared)


def spelt(faulty, sound):
    return lambda bad: key_and_lock(*(faulty if bad else sound))


CASES = {
    "unwired-event": lambda bad: running({"on": KEY, "log": LOG}, "" if bad else "on.next log.run"),
    "unwired-event: alone": lambda bad: running({"on": KEY} if bad else {}, ""),
    "unwired-event: only its data is wired": lambda bad: running(
        {"on": ("OnStep", {}), "key": KEY, "first": LOG, "second": LOG, "other": LOG},
        "on.dt second.text, first.next second.run, key.next other.run"
        + ("" if bad else ", key.next first.run"),
    ),
    "mover-cannot-move: speed": lambda bad: scene(door(waypoints=UP, speed=0 if bad else 0.01)),
    "mover-cannot-move: a spinner": lambda bad: scene(door(speed=0, spin=(0, 0 if bad else 9, 0))),
    "mover-cannot-move: a spinner with a path": lambda bad: scene(
        door(speed=0, spin=(0, 9, 0), waypoints=UP if bad else ())
    ),
    "mover-cannot-move: going nowhere": lambda bad: scene(
        door(waypoints=[(0, 0, 0), *UP * (not bad)])
    ),
    "mover-cannot-move: disabled": lambda bad: scene(door(enabled=bad)),
    "mover-cannot-move: started by a graph": lambda bad: setting(
        door(waypoints=UP, speed=0),
        slot="door",
        component="Mover",
        field="wait" if bad else "speed",
        value=1,
    ),
    "mover-cannot-move: started by a script": lambda bad: scene(
        door(waypoints=UP, speed=0), script("there.py" if bad else "naming.py")
    ),
    "mover-ignores-open: authored": lambda bad: scene(
        door(waypoints=UP, open=True, mode="Once" if bad else "OpenClose")
    ),
    "mover-ignores-open: by a node": lambda bad: setting(
        door(waypoints=UP, mode="PingPong" if bad else "OpenClose"), slot="door", **OPENS
    ),
    "mover-ignores-open: of the slot in a variable": lambda bad: running(
        {"on": KEY, "get": ("GetVariable", {"variable": "which"}), "set": ("SetField", OPENS)},
        "on.next set.run, get.value set.slot",
        door(waypoints=UP),
        slot("gate", (0, 0, 0), Mover(UP, "OpenClose")),
        own={"which": "gate"},
        instance={"which": "door"} if bad else {},
    ),
    "mover-ignores-open: the mode is set too": lambda bad: setting(
        door(waypoints=UP, open=True),
        slot="door",
        component="Mover",
        **{"field": "wait", "value": 1} if bad else {"field": "mode", "value": "OpenClose"},
    ),
    "misspelt-variable": spelt(("haskey", "has_key"), ("has_key", "has_key")),
    "misspelt-variable: case": spelt(("hasKey", "has_key"), ("has_map", "has_key")),
    "misspelt-variable: swapped": spelt(("opneed", "opened"), ("door_1", "door_2")),
    "misspelt-variable: dropped": spelt(("unlockd", "unlocked"), ("locked", "unlocked")),
    "misspelt-variable: mistyped": spelt(("has_kry", "has_key"), ("hasKeyA", "hasKeyB")),
    "misspelt-variable: short": spelt(("WON", "won"), ("win", "won")),
    "misspelt-variable: shown": lambda bad: key_and_lock(
        "haskey",
        "has_key",
        more={"text": ("FormatText", {"template": "haskey" if bad else "{haskey}"})},
    ),
    "misspelt-variable: shown by Show Text": lambda bad: key_and_lock(
        "haskey", "has_key", more={"say": ("ShowText", {"text": "haskey" if bad else "{haskey}"})}
    ),
    "misspelt-variable: set by a script": lambda bad: key_and_lock(
        "haskey", "has_key", script("there.py" if bad else "naming.py")
    ),
    "wrong-variable-kind": lambda bad: feeding("If", "condition", v=0 if bad else False),
    "wrong-variable-kind: the graph's own": lambda bad: feeding(
        "SetPosition", "position", own={"v": 0 if bad else (0, 1, 0)}, v=0
    ),
    "wrong-variable-kind: a slot": lambda bad: feeding("SetActive", "slot", v=0 if bad else "host"),
    "wrong-variable-kind: an instance's": lambda bad: feeding(
        "Delay", "seconds", own={"v": "unused"}, instance={"v": "2" if bad else 2}
    ),
    "wrong-variable-kind: text takes anything": lambda bad: feeding(
        *(("Delay", "seconds") if bad else ("Log", "text")), v=True
    ),
    "wrong-variable-kind: counted": lambda bad: running(
        {"on": KEY, "add": ("Increment", {"variable": "v"})},
        "on.next add.run",
        v=False if bad else 0,
    ),
    "wrong-variable-kind: replaced at the start": lambda bad: running(
        {
            "on": KEY if bad else ("OnStart", {}),
            "set": ("SetVariable", {"variable": "v", "value": True}),
            "step": ("OnStep", {}),
            "get": ("GetVariable", {"variable": "v"}),
            "if": ("If", {}),
        },
        "on.next set.run, step.next if.run, get.value if.condition",
        v=0,
    ),
}
WITHOUT_FIX = {"unwired-event: alone"}
