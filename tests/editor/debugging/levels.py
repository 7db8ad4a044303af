"""Scenes for the debugging panels' tests."""

from msgspec.structs import replace

from tests.scenes import ball, box, scene, sphere, thing

COUNT = {
    "nodes": [
        {"id": "on", "type": "OnContactStart"},
        {"id": "add", "type": "Increment", "inputs": {"variable": "n"}},
    ],
    "wires": [["on.next", "add.run"]],
}
SETTINGS = {"graphs": {"count": COUNT}, "variables": {"n": 0}}


def zone(**fields):
    counts = {"kind": "Behaviour", "graph": "count"}
    return replace(thing("zone", (0, 0, 0), box(1), counts, type="Trigger", **fields), name="Zone")


def still_ball_in_a_zone():
    return scene(
        zone(), replace(thing("ball", (0, 0, 0), sphere(0.25)), name="<b>Ball"), **SETTINGS
    )


def ball_through_a_zone(*more, **fields):
    """At 2 m/s from a height of 2 m, the ball enters on step 38 and leaves on step 83."""
    falling = ball(position=(0, 2, 0), velocity=(0, -2, 0), gravity_scale=0)
    return scene(zone(**fields), falling, *more, **SETTINGS)
