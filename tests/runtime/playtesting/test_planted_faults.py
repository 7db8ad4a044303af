"""Seeded levels, each with one fault of known answer or with none."""

import os
import random

import pytest
from msgspec.structs import replace

import tangency
from tangency import Box, Objective, Visual
from tangency.testing.running import run_test
from tests.runtime.playtesting.levels import floor_round, level, pickup, solid, walls, zone
from tests.scenes import slot

COUNT = int(os.environ.get("TANGENCY_PLANTS", "2"))
"""Levels for each kind of fault."""
X, Z, TOP = (-3, 13), (-3, 3), 9
FLOOR = solid("floor", X, (-1, 0), Z)


def span(chance, within, width):
    low = chance.uniform(within[0], within[1] - width)
    return low, low + width


def nothing(chance):
    x = span(chance, (5, 9), chance.uniform(1, 3))
    depth = chance.uniform(0.5, 1.6)
    return [*floor_round(x, Z, X, Z, 5), solid("pit", x, (-5, -depth), Z)], None


def ledge(chance):
    x, z, height = span(chance, (6, 10), 2), span(chance, Z, 2), chance.uniform(3.6, 5)
    coin = pickup("plant", (x[0] + 1, height + 1.5, z[0] + 1))
    return [FLOOR, solid("ledge", x, (0, height), z), coin], "target-not-reached"


def sunk_plate(chance):
    top = -chance.uniform(0.05, 0.4)
    plate = zone(
        "plant", span(chance, (5, 10), 1), (top - 0.2, top), span(chance, Z, 1), Objective()
    )
    return [FLOOR, plate], "target-not-reached"


def floor_hole(chance):
    hole = span(chance, (5, 10), 0.8), span(chance, Z, chance.choice([0.8, 0.8, 3]))
    return floor_round(*hole, X, Z, chance.choice([0.1, 1])), "fall-out"


def wall_gap(chance):
    gap = span(chance, (5, 10), 0.8)
    sides = [
        solid(f"n{n}", x, (-6, TOP), (-3.5, -3))
        for n, x in enumerate([(X[0], gap[0]), (gap[1], X[1])])
    ]
    return [FLOOR, *sides], "fall-out"


def window(chance):
    """It is 10 cm wider and taller than the user."""
    gap, sill, z = span(chance, (5, 10), 0.8), chance.uniform(0, 1.2), (-3.5, -3)
    parts = [
        ((X[0], gap[0]), (-6, TOP)),
        ((gap[1], X[1]), (-6, TOP)),
        (gap, (-6, sill)),
        (gap, (sill + 1.9, TOP)),
    ]
    return [FLOOR, *(solid(f"n{n}", x, y, z) for n, (x, y) in enumerate(parts))], "fall-out"


def deep_pit(chance):
    x, z = span(chance, (5, 10), chance.uniform(0.8, 3)), span(chance, Z, chance.uniform(0.8, 3))
    return [
        *floor_round(x, z, X, Z, 6),
        solid("plant", x, (-6, -chance.uniform(2.6, 5)), z),
    ], "soft-lock"


def short_gate(chance):
    z = chance.choice([(-3, 3 - chance.uniform(0.8, 1.5)), (-3 + chance.uniform(0.8, 1.5), 3)])
    gate = zone("plant", span(chance, (5, 9), 0.5), (0, TOP), z, Objective(role="Required"))
    return [FLOOR, gate], "objective-skipped"


def low_gate(chance):
    y = 0, chance.uniform(0.2, 1.4)
    gate = zone("plant", span(chance, (6, 9), 0.3), y, Z, Objective(role="Required"))
    return [FLOOR, gate], "objective-skipped"


def climbable_roof(chance):
    x, z, height = span(chance, (7, 10), 2), span(chance, Z, 2), chance.uniform(2.6, 3.3)
    step = solid("step", (x[0] - chance.uniform(1.5, 3), x[0] - 1), (0, height / 2), z)
    roof = zone(
        "plant",
        (x[0] + 0.7, x[1] - 0.7),
        (height + 1.2, height + 1.5),
        (z[0] + 0.7, z[1] - 0.7),
        Objective(role="Forbidden"),
    )
    return [FLOOR, solid("house", x, (0, height), z), step, roof], "forbidden-reached"


def hidden_block(chance):
    x, z = (
        span(chance, (5, 10), chance.uniform(0.3, 2)),
        span(chance, (-2, 2), chance.uniform(0.3, 2)),
    )
    block = solid("plant", x, (0, chance.uniform(1, 4)), z, Visual(color=(1, 1, 1, 0)))
    return [FLOOR, block], "invisible-wall"


def painted_floor(chance):
    width = chance.uniform(1.2, 3)
    x, z = span(chance, (5, 10), width), span(chance, Z, width)
    cover = slot("plant", (sum(x) / 2, -0.05, sum(z) / 2), Visual(shape=Box((width, 0.1, width))))
    return [*floor_round(x, z, X, Z, 3), solid("pit", x, (-3, -1.2), z), cover], "false-floor"


PLANTS = [
    *(nothing, ledge, sunk_plate, floor_hole, wall_gap, window, deep_pit, short_gate, low_gate),
    *(climbable_roof, hidden_block, painted_floor),
]


def generated(plant, seed):
    chance = random.Random(f"{plant.__name__} {seed}")
    parts, code = plant(chance)
    sides = [x for x in walls(X, Z, TOP) if x.id != "wall_n" or plant not in (wall_gap, window)]
    clutter = [
        solid(f"box{n}", span(chance, (1, 3), 1), (0, chance.uniform(0.2, 0.9)), span(chance, Z, 1))
        for n in range(3)
    ]
    goals = (
        pickup("coin", (-2, chance.uniform(0.5, 3.5), 2)),
        pickup("end", (12.5, 1, 0), role="Finish"),
    )
    slots = [replace(x, name=x.id) for x in (*parts, *sides, *clutter, *goals)]
    return level(*slots, turn=chance.uniform(0, 360)), code


@pytest.mark.parametrize("seed", range(COUNT))
@pytest.mark.parametrize("plant", PLANTS)
def test_the_plant_and_nothing_else_is_found_and_each_witness_passes(plant, seed, tmp_path):
    scene, code = generated(plant, seed)
    report = tangency.playtest(scene)
    assert [each.code for each in report.findings] == ([code] if code else [])
    assert all(each.slot == "plant" for each in report.findings if code != "fall-out")
    assert report.targets["coin"].status == report.targets["end"].status == "proved"
    tangency.save(scene, tmp_path / "level.scene.json")
    for result in (*report.targets.values(), *report.findings):
        if result.status == "proved":
            result.witness.save(tmp_path / "witness.test.json", tmp_path / "level.scene.json")
            assert run_test(tmp_path / "witness.test.json").passed
