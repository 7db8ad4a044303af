"""Cases of cutouts, stairs and one-way colliders. Each makes the fault, or else a near miss."""

from tangency import InlineMesh, Mesh, Ramp, Stairs, Visual, player_slots
from tests.runtime.blockout.building import cutout, door, turn, wall
from tests.scenes import ball, body, box, cube_mesh, floor, scene, slot, sphere, thing

OPEN = Mesh(InlineMesh(cube_mesh().vertices, cube_mesh().triangles[1:]))
CLOSED = Mesh(cube_mesh())

WITHOUT_FIX = {
    "cutout-cuts-nothing: beside": lambda bad: scene(wall(), door(x=3.6 if bad else 3.5)),
    "cutout-cuts-nothing: no parent": lambda bad: scene(wall(), door(parent=None, active=bad)),
    "cutout-cuts-nothing: trigger": lambda bad: scene(
        thing("wall", type="Trigger" if bad else "Static"), cutout("hole", (0, 0, 0), box(0.5))
    ),
    "cutout-cuts-nothing: group": lambda bad: scene(
        slot("wall", (0, 0, 0), Visual(shape=None if bad else box(3))), door()
    ),
    "cutout-cuts-nothing: turned": lambda bad: scene(
        slot("wall", (0, 0, 0), Visual(shape=box(6, 1, 1), rotation=turn(y=90 * bad))),
        cutout("hole", (2, 0, 0), box(1, 2, 2)),
    ),
    "cutout-cuts-nothing: open": lambda bad: scene(
        wall(), cutout("hole", (0, 0, 0), OPEN if bad else CLOSED)
    ),
    "cutout-open-mesh": lambda bad: scene(
        thing("wall", shape=OPEN if bad else CLOSED), cutout("hole", (0, 0, 0), box(0.5, 0.5, 2))
    ),
    "cut-away": lambda bad: scene(wall(), cutout("hole", (0, 0, 0), box(6 if bad else 5.9))),
}
CASES = WITHOUT_FIX | {
    "built-as-hull: cut": lambda bad: scene(wall(body("dynamic" if bad else "kinematic")), door()),
    "built-as-hull: stairs": lambda bad: scene(
        thing("a", (0, 0, 0), Stairs() if bad else Ramp(), body())
    ),
    "flag-without-effect: one-way": lambda bad: scene(
        thing("a", one_way=True, type="Trigger" if bad else "Static")
    ),
    "starts-inside: doorway": lambda bad: scene(wall(), door(), ball("b", (2 * bad, 1, 0))),
    "starts-inside: one-way": lambda bad: scene(wall(one_way=not bad), ball("b", (0, 1, 0))),
    "buried-trigger: doorway": lambda bad: scene(
        floor(),
        wall(),
        door(),
        thing("coin", (2 * bad, 1, 0), sphere(0.1), type="Trigger"),
        *player_slots("player", (0, 0, 5)),
    ),
    "collider-misfit: moved": lambda bad: scene(
        thing("a", (0, 0, 0), box(1), Visual(shape=box(1), offset=(0, 0, 2 * bad)))
    ),
    "collider-misfit: turned": lambda bad: scene(
        thing(
            "a", (0, 0, 0), box(1, 1, 4), Visual(shape=box(4, 1, 1), rotation=turn(y=90 - 90 * bad))
        )
    ),
    "collider-misfit: scaled": lambda bad: scene(
        thing("a", (0, 0, 0), CLOSED, Visual(mesh=CLOSED.mesh, scale=(1 + 2 * bad,) * 3))
    ),
    "collider-misfit: stairs": lambda bad: scene(
        thing("a", (0, 0, 0), Ramp(2, 1, 4 if bad else 2), Visual(shape=Stairs()))
    ),
}
