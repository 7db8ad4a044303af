import random

import pytest

import tangency
from tests.scenes import UNIT_SHAPES, box, scene, thing, world

ALONG = (0, 0, 0), (1, 0, 0)


def wall(**fields):
    return thing("wall", (5, 0, 0), box(2), **fields)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"enabled": False}, "wall is disabled"),
        ({"ignore_raycasts": True}, "IgnoreRaycasts on"),
        (
            {"type": "Trigger"},
            "wall is a Trigger, which gives Overlap, and the ray has include_over",
        ),
        ({"profile": "Engine.IgnoreAll"}, "give Ignore"),
    ],
)
def test_a_miss_that_the_collider_causes_has_a_fix(fields, words):
    with world(wall(**fields)) as w:
        why = w.explain_ray("wall", *ALONG)
        assert (why.summary, w.raycast(*ALONG)) == ("The ray misses wall.", None)
        assert words in why.deciding.text
        w.apply(*why.fixes[0].edits)
        assert w.raycast(*ALONG).collider == "wall"
        assert w.explain_ray("wall", *ALONG).deciding.text == "The ray reaches wall after 4.00 m."


@pytest.mark.parametrize(
    ("ray", "options", "words"),
    [
        (((0, 0, 0), (1, 0, 0), 3), {}, "wall is 4.00 m away, and the ray ends after 3.00 m."),
        (((0, 3, 0), (1, 0, 0)), {}, "passes beside wall"),
        (((9, 0, 0), (1, 0, 0)), {}, "behind the start"),
        (((5, 0, 0), (1, 0, 0)), {}, "starts inside wall"),
        (((-9, 0, 0), (1, 0, 0)), {}, "post is in the way, after 5.50 m."),
        (ALONG, {"exclude": ["wall"]}, "told to exclude wall"),
        (ALONG, {"include_blocks": False}, "include_blocks off"),
    ],
)
def test_a_miss_that_the_ray_causes(ray, options, words):
    with world(wall(), thing("post", (-3, 0, 0))) as w:
        assert words in w.explain_ray("wall", *ray, **options).deciding.text


def test_with_physics_off_no_ray_hits():
    with tangency.World(scene(wall()), physics=False) as w:
        assert "Physics is off" in w.explain_ray("wall", *ALONG).deciding.text


def test_it_says_hit_exactly_when_the_ray_hits():
    rng, hits = random.Random(7), 0
    types = ["Static", "Static", "Active", "Trigger", "HapticTrigger", "NoCollision"]
    slots = [
        thing(
            f"c{i}",
            (1.5 * i, 0, 0),
            shape,
            type=rng.choice(types),
            ignore_raycasts=rng.random() < 0.15,
        )
        for i, shape in enumerate([*UNIT_SHAPES.values()] * 2)
    ]
    with world(*slots) as w:
        for _ in range(40):
            start = (rng.uniform(-1, 20), rng.uniform(-0.5, 0.5), rng.uniform(-0.4, 0.4))
            ray = start, (rng.choice([-1, 1]), 0, 0), rng.uniform(1, 9)
            options = {"include_overlaps": rng.random() < 0.5}
            hit = w.raycast(*ray, **options)
            told = [
                each.id
                for each in slots
                if "hits" in w.explain_ray(each.id, *ray, **options).summary
            ]
            assert told == ([hit.collider] if hit else [])
            hits += bool(hit)
    assert 10 < hits < 40
