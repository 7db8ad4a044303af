"""What the checks say, against what then happens in play."""

import pytest

import tangency
from tangency import Collider
from tests.runtime.checks import behaviour_cases
from tests.runtime.checks.geometry_cases import drawn, plate
from tests.samples import ROOT
from tests.scenes import ball, box, floor, listen, scene


def is_set_off(level):
    with tangency.World(level) as world:
        events = listen(world, collider="plate")
        world.step(90)
    return bool(events)


def test_a_buried_plate_is_silent_until_it_is_raised_onto_the_floor():
    level = scene(floor(), plate(-0.3), ball(position=(0, 1, 0)))
    (problem,) = tangency.check(level)
    assert (problem.slot, problem.other, is_set_off(level)) == ("plate", "floor", False)
    assert problem.fixes[0].label == "Raise plate by 40.0 cm"
    problem.fixes[0].apply(level)
    assert level.slot("plate").position == pytest.approx((0, 0.1, 0))
    assert is_set_off(level)


@pytest.mark.parametrize(
    ("name", "parent"), [("obstacle_course", None), ("pinball", "table"), ("first_steps", None)]
)
def test_a_trigger_sunk_in_an_example_is_found_despite_its_graphs(name, parent):
    level = tangency.load(ROOT / "projects" / name / f"{name}.scene.json")
    trigger = Collider(shape=box(0.1), type="Trigger")
    sunk = tangency.Slot("sunk", parent=parent, position=(0, -0.15, 0), components=[trigger])
    level.apply(tangency.AddSlots((sunk,)))
    assert [(each.code, each.slot) for each in tangency.check(level)] == [
        ("buried-trigger", "sunk")
    ]


def test_a_refitted_collider_is_the_visuals_size():
    level = drawn(box(3, 2, 1), box(), offset=(1, 0, 0))
    (problem,) = tangency.check(level)
    assert "1 × 1 × 1 m against 3 × 2 × 1 m" in problem.message  # noqa: RUF001
    problem.fixes[0].apply(level)
    assert (level.collider("a").shape, level.collider("a").offset) == (box(3, 2, 1), (0, 0, 0))


@pytest.mark.parametrize(("declared", "mended"), [(0, False), (1, True), ("true", True)])
def test_a_condition_keeps_its_meaning_when_it_is_mended(declared, mended):
    level = behaviour_cases.feeding("If", "condition", v=declared)
    tangency.check(level)[0].fixes[0].apply(level)
    assert level.settings.variables["v"] is mended
