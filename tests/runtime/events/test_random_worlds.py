"""Random scenes under random edits, against a plain all-pairs distance check."""

import itertools
import random

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

import tangency
from tangency import ConvexHull, InlineMesh, SetField
from tests.scenes import body, box, collider, floor, listen, scene, slot, sphere, upright

TYPES = [
    "Static",
    "Active",
    "Active",
    "Trigger",
    "StaticTrigger",
    "StaticTriggerAuto",
    "NoCollision",
]
PROFILES = ["Engine.WorldStatic"] * 4 + ["Engine.OverlapAll", "Engine.IgnoreAll"]
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def random_shape(rng):
    size = lambda: rng.uniform(0.3, 1.4)  # noqa: E731
    hull = InlineMesh(
        [[rng.uniform(-0.2, 0.2) + part for part in corner] for corner in CORNERS.tolist()]
    )
    return rng.choice(
        [
            box(size(), size(), size()),
            sphere(size() / 2),
            upright("Capsule", 1 + size(), size() / 3),
            ConvexHull(hull),
        ]
    )


def random_place(rng):
    return [rng.uniform(-2, 2), rng.uniform(0.5, 3), rng.uniform(-2, 2)]


def random_turn(rng):
    return [rng.gauss(0, 1) for _ in range(4)]


def random_scene(rng, count=10):
    slots = [floor(size=30)]
    for i in range(count):
        parts = [
            collider(
                random_shape(rng),
                type=rng.choice(TYPES),
                profile=rng.choice(PROFILES),
                offset=[rng.uniform(-0.4, 0.4), 0, 0],
                restitution=rng.choice([0, 0, 0.6]),
            )
            for _ in range(rng.choice([1, 1, 2]))
        ]
        if motion := rng.choice([None, None, "kinematic", "dynamic", "dynamic"]):
            parts.append(
                body(
                    motion,
                    velocity=[rng.uniform(-1, 1), 0, 0],
                    angular_velocity=[0, 0, rng.uniform(-2, 2)],
                )
            )
        slots.append(slot(f"s{i}", random_place(rng), *parts, rotation=random_turn(rng)))
    return scene(*slots)


def random_edit(w, rng):
    names = [name for name in w.scene.slots if name != "floor"]
    if not names:
        return
    chosen = w.slot(rng.choice(names))
    shape = w.collider(rng.choice(chosen.colliders))
    outside = [name for name in names if name not in w.scene.subtree(chosen.id)]
    rng.choice(
        [
            lambda: setattr(chosen, "position", random_place(rng)),
            lambda: setattr(chosen, "rotation", random_turn(rng)),
            lambda: chosen.move_to(
                np.add(chosen.position, [rng.uniform(-0.3, 0.3) for _ in range(3)])
            ),
            lambda: setattr(chosen, "active", rng.random() < 0.7),
            lambda: setattr(chosen, "parent", rng.choice([None, *outside])),
            lambda: setattr(shape, "shape", random_shape(rng)),
            lambda: setattr(shape, "type", rng.choice(TYPES)),
            lambda: setattr(shape, "profile", rng.choice(PROFILES)),
            lambda: setattr(shape, "enabled", rng.random() < 0.6),
            lambda: len(names) < 14 and w.spawn(chosen.id, random_place(rng)),
            lambda: len(names) > 6 and chosen.destroy(),
            lambda: w.apply(SetField(None, ("physics", "ground"), rng.random() < 0.5)),
        ]
    )()


def core_of(w, collider_id):
    """The points whose hull, grown by a radius, is the collider."""
    record, holder = w.scene.collider(collider_id), w.slot(w.collider(collider_id).slot)
    shape, radius = record.shape, getattr(record.shape, "radius", 0)
    if isinstance(shape, tangency.Box):
        points = CORNERS * shape.size
    elif isinstance(shape, tangency.ConvexHull):
        points = np.array(shape.mesh.vertices)
    else:
        half = max(getattr(shape, "height", 0) / 2 - radius, 0)
        points = np.array([[0, half, 0], [0, -half, 0]])
    return Rotation.from_quat(holder.rotation).apply(
        points + record.offset
    ) + holder.position, radius


def gap_between(first, second):
    """The distance from the origin to the Minkowski difference, by least squares."""
    differences = (first[0][:, None] - second[0][None]).reshape(-1, 3)
    weights = nnls(
        np.vstack([differences.T, np.ones(len(differences))]), [0, 0, 0, 1], maxiter=5000
    )[0]
    return np.linalg.norm(weights @ differences / weights.sum()) - first[1] - second[1]


def check_against_distances(w, touching, fresh):
    cores = {name: core_of(w, name) for name in w.scene.collider_slots}
    for a, b in itertools.combinations(cores, 2):
        gap, touches = gap_between(cores[a], cores[b]), (a, b) in touching
        if touches:
            assert w.explain(a, b).response == touching[a, b]
            # What met in passing touches for the one step in which it starts.
            assert gap <= 0.02 or (a, b) in fresh, (a, b, gap)
        elif gap < 1e-9:
            assert w.explain(a, b).response == "Ignore", (a, b, gap)


class Alternation:
    """Fails if Start and End do not take turns for a pair, or Stay comes outside them."""

    def __init__(self, key):
        self.open, self.mistakes, self.key, self.count = {}, [], key, 0

    def __call__(self, event):
        key, self.count = self.key(event), self.count + 1
        if (key in self.open) == (event.phase == "Start"):
            self.mistakes.append(event)
        self.open[key] = event.response
        if event.phase == "End":
            del self.open[key]


@pytest.mark.parametrize("seed", range(12))
def test_events_alternate_and_agree_with_distances(seed):
    rng = random.Random(seed)
    w = tangency.World(random_scene(rng))
    pairs, owners = (
        Alternation(lambda e: (e.collider, e.other)),
        Alternation(lambda e: (e.slot, e.other_slot)),
    )
    w.on_contact(pairs, phases=("Start", "Stay", "End"))
    w.on_object_contact(owners, phases=("Start", "Stay", "End"))
    starts = listen(w, phases=["Start"])
    for step in range(90):
        for _ in range(rng.choice([0, 0, 1, 3])):
            random_edit(w, rng)
        w.step()
        live = {
            key: response
            for key, response in pairs.open.items()
            if key[0] in w.scene.collider_slots
        }
        assert live == {(e.collider, e.other): e.response for e in w.contacts()}
        assert {key for key in owners.open if w.has_slot(key[0])} == {
            (e.slot, e.other_slot) for e in w.contacts()
        }
        if step % 3 == 0:
            check_against_distances(
                w, live, {(e.collider, e.other) for e in starts if e.step == w.step_count}
            )
    assert (pairs.mistakes, owners.mistakes, w.faults) == ([], [], [])
    assert pairs.count > 20


@pytest.mark.parametrize("seed", range(12))
def test_events_alternate_when_handlers_make_the_edits(seed):
    rng = random.Random(seed)
    w = tangency.World(random_scene(rng), watch=True)
    pairs, owners = (
        Alternation(lambda e: (e.collider, e.other)),
        Alternation(lambda e: (e.slot, e.other_slot)),
    )
    w.on_contact(
        lambda event: rng.random() < 0.1 and random_edit(w, rng), phases=("Start", "Stay", "End")
    )
    w.on_contact(pairs, phases=("Start", "Stay", "End"))
    w.on_object_contact(owners, phases=("Start", "Stay", "End"))
    for _ in range(90):
        w.step()
        w.frame()
    assert (pairs.mistakes, owners.mistakes, w.faults) == ([], [], [])


def test_twin_worlds_stay_identical_though_only_one_is_watched():
    level = random_scene(random.Random(1), count=7)
    twins = [(tangency.World(level, watch=watch), random.Random(2)) for watch in (False, True)]
    events = [listen(w) for w, _ in twins]
    for step in range(1000):
        for w, rng in twins:
            if step % 40 == 0:
                random_edit(w, rng)
            w.step()
        plain, watched = twins[0][0], twins[1][0]
        watched.frame()
        watched.raycast((0, 9, 0), (0, -1, 0))
        assert (
            plain.positions(plain.scene.slots).tobytes()
            == watched.positions(watched.scene.slots).tobytes()
        )
    assert events[0] == events[1]
    assert len(events[0]) > 50
