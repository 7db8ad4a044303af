"""Cases of joints. Each makes the fault, or else a near miss."""

from tangency import Joint
from tests.scenes import body, box, scene, slot, thing


def door(*components, **fields):
    return thing("door", (0, 1, 0), box(1, 2, 0.1), *components, **fields)


def limited(kind, limits, **fields):
    return scene(door(body(), Joint(type=kind, limits=limits, **fields), scale=(1, 2, 1)))


POST = thing("post", (-1, 1, 0), box(0.2, 2, 0.2))
LOCKED = body(lock_position=(False, True, False))

CASES = {
    "joint-without-body": lambda bad: scene(door(Joint(), *[body()] * (not bad))),
    "joint-without-body: kinematic": lambda bad: scene(
        door(body("kinematic"), Joint(other="post")),
        thing("post", (-2, 1, 0), box(), body(mass=0 if bad else 1)),
    ),
    "joint-without-body: part": lambda bad: scene(
        door(body()), thing("knob", (3, 0, 0), box(), Joint(), *[body()] * (not bad), parent="door")
    ),
    "starts-inside: hinge": lambda bad: scene(
        thing("post", (-0.5, 1, 0), box(0.2, 2, 0.2)),
        door(body(), Joint(other="post", collide=bad)),
    ),
    "broken-reference: joint": lambda bad: scene(
        POST, door(body(), Joint(other="gone" if bad else "post"))
    ),
    "broken-reference: own body": lambda bad: scene(
        door(body(), Joint(other="knob")), slot("knob", parent="door" if bad else None)
    ),
    "joint-outside-limits: hinge": lambda bad: limited("Hinge", (10 * bad, 90)),
    "joint-outside-limits: reversed": lambda bad: limited("Slider", (-1 if bad else 1, -2)),
    "joint-outside-limits: cone": lambda bad: limited("Ball", (-40, -30 if bad else 30)),
    "joint-outside-limits: rope": lambda bad: limited(
        "Rope", (0, 1.9 if bad else 2), rope_end=(0, 1, 0)
    ),
    "joint-ignores-lock": lambda bad: scene(door(LOCKED, Joint(type="Ball" if bad else "Rope"))),
    "joint-ignores-lock: other": lambda bad: scene(
        door(body(lock_position=(True, True, not bad))),
        thing("flap", (3, 1, 0), box(), body(), Joint(other="door")),
    ),
}
