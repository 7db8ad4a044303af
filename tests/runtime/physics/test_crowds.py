"""A body behaves the same in a crowd as alone, and with no friction as with some."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tangency import (
    CollisionTable,
    ConvexHull,
    Filter,
    FilterBlock,
    InlineMesh,
    Physics,
    SceneError,
)
from tests.scenes import (
    ball,
    body,
    box,
    floor,
    heights,
    listen,
    phases,
    sphere,
    thing,
    upright,
    world,
)

GRAVITY, DT = 9.81, 1 / 60
OCTAHEDRON = np.vstack([np.eye(3), -np.eye(3)]) * 0.3
CUBE = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * 0.2
# Each shape, and the points and radius that it is made of.
TUMBLERS = [
    (box(0.4), CUBE, 0),
    (upright("Capsule", 0.7, 0.2), np.array([[0, 0.15, 0], [0, -0.15, 0]]), 0.2),
    (ConvexHull(InlineMesh(OCTAHEDRON.tolist())), OCTAHEDRON, 0),
]


def lowest(handle, points, radius):
    return (
        Rotation.from_quat(handle.rotation).apply(points)[:, 1].min() + handle.position[1] - radius
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_crowd_of_tumblers_lands_as_each_would_alone(seed):
    rng = np.random.default_rng(seed)
    kinds = TUMBLERS * 12
    tumblers = [
        thing(
            str(i),
            (2 * (i % 6), 0.6, 2 * (i // 6)),
            shape,
            body(angular_velocity=rng.uniform(-6, 6, 3).tolist()),
            rotation=Rotation.random(rng=rng).as_quat().tolist(),
        )
        for i, (shape, *_) in enumerate(kinds)
    ]

    def landings(*slots):
        w = world(floor(), *slots)
        events = listen(w, collider="floor")
        w.step(20)
        return {event.other: event for event in reversed(events)}, w

    together, w = landings(*tumblers)
    for each in tumblers:
        alone, crowded = landings(each)[0][each.id], together[each.id]
        assert crowded.step == alone.step
        assert crowded.point[::2] == pytest.approx(alone.point[::2], abs=0.005)
    w.step(200)
    bottoms = [lowest(w.slot(str(i)), *kind[1:]) for i, kind in enumerate(kinds)]
    assert bottoms == pytest.approx([0] * len(kinds), abs=0.005)


def test_a_slippery_hull_slides_on_any_of_its_faces_without_sinking():
    faces = np.sign(CUBE) / 3**0.5
    w = world(
        floor(),
        *(
            thing(
                str(i),
                (0, 0.3 / 3**0.5, i),
                TUMBLERS[2][0],
                body(velocity=[3, 0, 0]),
                rotation=Rotation.align_vectors([0, -1, 0], face)[0].as_quat().tolist(),
                friction=0,
            )
            for i, face in enumerate(faces)
        ),
    )
    w.step(120)
    expected = np.array([(6, 0.3 / 3**0.5, i) for i in range(8)])
    assert w.positions(map(str, range(8))) == pytest.approx(expected, abs=0.005)


def test_a_stack_stands_in_a_crowd():
    stack = [thing(f"box{i}", (0, 0.5 + i, 0), box(), body()) for i in range(6)]
    spinning = body(gravity_scale=0, angular_velocity=[0, 3, 0])
    crowd = [thing(f"top{i}", (i, 50, 0), sphere(0.25), spinning) for i in range(130)]
    w = world(floor(), *stack, *crowd)
    events = listen(w)
    w.step(240)
    assert w.slot("box5").position == pytest.approx((0, 5.5, 0), abs=0.02)
    assert set(phases(events)) == {"Start"}


@pytest.mark.parametrize("friction", [0, 0.5])
def test_the_contact_of_a_ball_goes_along_with_it_and_ends_at_the_edge(friction):
    w = world(floor(size=4), ball(position=(0, 0.25, 0), velocity=(3, 0, 0), friction=friction))
    places = []
    w.on_contact(
        lambda event: places.append((event.phase, event.point[0], *w.slot("ball").position)),
        collider="ball",
        phases=("Stay", "End"),
    )
    w.step(90)
    *stays, (last, _, x, y, _) = places
    assert [point for _, point, *_ in stays] == pytest.approx(
        [min(s[2], 2) for s in stays], abs=0.01
    )
    assert last == "End"
    assert 0.01 < np.hypot(x - 2, y) - 0.25 < 0.03


def test_a_ball_that_spins_on_the_spot_does_not_sleep():
    spinning = body(angular_velocity=[0, 5, 0], angular_damping=0)
    w = world(floor(), thing("ball", (0, 0.25, 0), sphere(0.25), spinning, friction=0))
    w.step(180)
    turned = Rotation.from_quat(w.slot("ball").rotation) * Rotation.from_rotvec([0, -15, 0])
    assert turned.magnitude() < 0.01


@pytest.mark.parametrize("cause", ["spin", "torque", "kick", "friction", "presolve"])
def test_a_frictionless_ball_turns_once_something_turns_it(cause):
    sliding = body(velocity=[7, 0, 0], angular_damping=0)
    asks = Filter("Asks", "Default", blocks=[FilterBlock("PreSolve")])
    w = world(
        floor(size=80),
        thing("ball", (0, 0.5, 0), sphere(), sliding, friction=0, group="Asks"),
        ball("other", (0, 0.25, 5), velocity=(1, 0, 0), friction=0),
        collision_tables={"main": CollisionTable([asks] * (cause == "presolve"))},
        physics=Physics(collision_table="main"),
    )
    it = w.slot("ball")
    w.step(10)
    assert it.rotation == pytest.approx((0, 0, 0, 1), abs=1e-6)
    # The inertia is 0.1, and a solid ball rolls at five sevenths of the speed that it slid at.
    {
        "spin": lambda: setattr(it, "angular_velocity", (0, 0, -10)),
        "torque": lambda: it.apply_torque((0, 0, -1 / DT)),
        "kick": lambda: it.apply_impulse((2, 0, 0), np.add(it.position, (0, 0.5, 0))),
        "friction": lambda: setattr(w.collider("ball"), "friction", 1),
        "presolve": lambda: w.on_event(
            "GroupCollisionPreSolve", lambda event: setattr(event, "friction", 1), slot="ball"
        ),
    }[cause]()
    w.step(40)
    before = Rotation.from_quat(it.rotation)
    w.step()
    turn = (Rotation.from_quat(it.rotation) * before.inv()).as_rotvec()
    assert turn / DT == pytest.approx((0, 0, -10), abs=0.1)
    assert w.slot("other").position == pytest.approx((51 * DT, 0.25, 5), abs=1e-3)


def test_a_frictionless_ball_falls_like_any_other():
    w = world(ball(position=(0, 100, 0), friction=0))
    falls = [100 - GRAVITY * DT**2 * n * (n + 1) / 2 for n in range(1, 31)]
    assert heights(w, "ball", 30) == pytest.approx(falls, abs=1e-9)


def test_positions_follow_slots_that_come_and_go():
    w = world(thing("a", (1, 0, 0)), thing("b", (2, 0, 0)), thing("spare", active=False))
    assert w.positions(["a", "b"])[:, 0].tolist() == [1, 2]
    w.slot("a").destroy()
    w.spawn("spare", (9, 0, 0))
    with pytest.raises(SceneError, match='"a"'):
        w.positions(["a", "b"])
