"""Small prefabs, written as a person would write their files."""

import json

import tangency

GOLD, RED = (1.0, 0.8, 0.0), (1.0, 0.0, 0.0)
COLOR = ("components", "Visual", "color")


def write(file, *slots, **settings):
    file.parent.mkdir(parents=True, exist_ok=True)
    document = {"format": "tangency.scene", "version": 1, **settings, "slots": list(slots)}
    file.write_text(json.dumps(document))
    return file


def rewrite(file, change):
    document = json.loads(file.read_text())
    change(document)
    file.write_text(json.dumps(document))


def saved(scene, file):
    tangency.save(scene, file)
    return json.loads(file.read_text())


def link(id, prefab="coin", **fields):
    return {"id": id, "prefab": f"{prefab}.scene.json", **fields}


def graph(*nodes, **fields):
    """Each node's `next` runs the one after it."""
    listed = [
        {"id": f"n{i}", "type": kind, "inputs": inputs} for i, (kind, inputs) in enumerate(nodes)
    ]
    wires = [[f"n{i}.next", f"n{i + 1}.run"] for i in range(len(nodes) - 1)]
    return {"nodes": listed, "wires": wires, **fields}


def trigger(id, **fields):
    return {"kind": "Collider", "id": id, "type": "Trigger", **fields}


def runs(name, **variables):
    return {"kind": "Behaviour", "graph": name, "variables": variables}


def ball(id, position):
    """It stays where it is put, and sets off triggers."""
    collider = {"kind": "Collider", "shape": {"kind": "Sphere", "radius": 0.1}, "type": "Active"}
    return {
        "id": id,
        "position": position,
        "components": [collider, {"kind": "Body", "gravity_scale": 0}],
    }


def coin(folder, color=GOLD):
    """A touch adds 1 to `score` and destroys the body."""
    take = graph(("OnContactStart", {}), ("Increment", {"variable": "score"}), ("DestroySlot", {}))
    zone = trigger("body.zone", profile="Game.Coin")
    body = {"id": "body", "components": [zone, {"kind": "Visual", "color": color}, runs("take")]}
    glint = {"id": "glint", "name": "Glint", "parent": "body", "position": [0, 1, 0]}
    settings = {"variables": {"score": 0}, "profiles": {"Game.Coin": {}}, "graphs": {"take": take}}
    return write(folder / "coin.scene.json", body, glint, **settings)


def gate(folder):
    """A touch of the plate turns the door off. Its graph names the door."""
    opens = graph(("OnContactStart", {}), ("SetActive", {"slot": "door", "active": False}))
    plate = {"id": "plate", "components": [trigger("plate.zone"), runs("open")]}
    door = {"id": "door", "position": [0, 0, -5], "components": [{"kind": "Collider"}]}
    return write(folder / "gate.scene.json", plate, door, graphs={"open": opens})


def room(folder):
    """It holds a coin, a red coin and a gate."""
    coin(folder), gate(folder)
    red = {"slot": "body", "path": COLOR, "value": RED}
    coins = link("a"), link("b", position=[3, 0, 0], overrides=[red])
    return write(folder / "room.scene.json", *coins, link("gate", "gate", position=[6, 0, 0]))
