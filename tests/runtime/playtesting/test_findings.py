"""Each finding has a level that trips it, and one that only just does not."""

import pytest

import tangency
from tangency import Box, Grabbable, Joint, Mover, Objective, Visual
from tangency.testing.running import run_test
from tests.runtime.playtesting.levels import (
    TOO_HIGH,
    TOUCH,
    TURNS,
    chain,
    codes,
    floor_round,
    level,
    pickup,
    room,
    runs,
    solid,
    unturned,
    walls,
    zone,
)
from tests.scenes import body, cube_mesh, slot

turned = pytest.mark.parametrize("turn", TURNS)
X, Z = (-2, 8), (-2, 2)
BACK_TO_START = chain(
    TOUCH, ("SetPosition", {"position": (0, 0, 0)}), wires=[("n0.other_slot", "n1.slot")]
)


@pytest.fixture
def passes(tmp_path):
    def run(scene, witness):
        tangency.save(scene, tmp_path / "level.scene.json")
        witness.save(tmp_path / "witness.test.json", tmp_path / "level.scene.json")
        return run_test(tmp_path / "witness.test.json").passed

    return run


@turned
def test_a_coin_above_the_top_of_a_jump_is_not_reached(turn, passes):
    reach = 6**2 / (2 * 9.81) + 1.8 + 0.3
    coins = pickup("low", (3, reach - 0.1, 0)), pickup("high", (6, reach + 0.5, 0))
    scene = level(*room(), *coins, turn=turn)
    report = tangency.playtest(scene)
    assert codes(report) == [("target-not-reached", "high")]
    assert report.targets["low"].status == "proved"
    assert passes(scene, report.targets["low"].witness)
    assert report.targets["high"].status == "not-found"
    assert report.targets["high"].closest == pytest.approx(0.5, abs=0.06)
    (finding,) = report.findings
    assert "0.5 m grid" in finding.message
    assert "impossible" not in finding.message
    assert max(y for _, y, _ in finding.miss.arc) == pytest.approx(1.83, abs=0.06)


@turned
@pytest.mark.parametrize("height", [1.7, TOO_HIGH])
def test_two_coins_on_one_ledge_are_one_finding(turn, height):
    coins = [pickup(f"coin{n}", (7, height + 1.6, n * 2 - 1)) for n in range(2)]
    report = tangency.playtest(
        level(*room(top=9), solid("ledge", (4, 8), (0, height), Z), *coins, turn=turn)
    )
    named = [{each.slot, *each.others} for each in report.findings]
    assert named == ([{"coin0", "coin1"}] if height == TOO_HIGH else [])


def test_coins_in_two_sealed_rooms_are_two_findings():
    parts = solid("a", (2, 2.2), (0, 6), Z), solid("b", (5, 5.2), (0, 6), Z)
    report = tangency.playtest(
        level(*room(), *parts, pickup("x", (4, 1, 0)), pickup("y", (6, 1, 0)))
    )
    assert codes(report) == [("target-not-reached", "x"), ("target-not-reached", "y")]


@turned
@pytest.mark.parametrize(("width", "is_found"), [(0.8, True), (0.6, False)])
def test_a_hole_wider_than_the_user_is_a_fall_out(turn, width, is_found, passes):
    floors = floor_round((3.1, 3.1 + width), (0.07, 0.07 + width))
    scene = level(*floors, *walls(X, Z), turn=turn)
    report = tangency.playtest(scene)
    assert [each.code for each in report.findings] == ["fall-out"] * is_found
    for finding in report.findings:
        assert finding.status == "proved"
        assert unturned(finding.position, turn) == pytest.approx((3.5, 0, 0.47), abs=1)
        assert passes(scene, finding.witness)


@turned
def test_open_edges_are_one_finding_unless_a_kill_zone_catches_the_fall(turn):
    floors = solid("floor", (-2, 2), (-1, 0), Z), solid("island", (6, 8), (-1, 0), (-1, 1))
    assert codes(tangency.playtest(level(*floors, turn=turn))) == [("fall-out", "floor")]
    lava = zone("lava", (-20, 30), (-6, -4), (-20, 20), runs("back"))
    caught = level(*floors, lava, turn=turn, graphs={"back": BACK_TO_START})
    assert codes(tangency.playtest(caught)) == []


def pit(depth):
    bottom = solid("pit", (3, 6), (-depth - 1, -depth), Z)
    return [*floor_round((3, 6), Z, depth=5), bottom, *walls(X, Z)]


@turned
@pytest.mark.parametrize("finish", [[], [pickup("end", (7, 1, 0), role="Finish")]])
def test_a_pit_too_deep_to_jump_out_of_is_a_soft_lock(turn, finish, passes):
    assert codes(tangency.playtest(level(*pit(1.7), *finish, turn=turn))) == []
    scene = level(*pit(TOO_HIGH), *finish, turn=turn)
    report = tangency.playtest(scene)
    assert codes(report) == [("soft-lock", "pit")]
    assert passes(scene, report.findings[0].witness)
    for cell in report.cells:
        assert (cell.paint.name == "NO_WAY_BACK") == (cell.position[1] < -2)


def test_a_pit_with_a_respawn_or_the_finish_in_it_is_no_soft_lock():
    pad = zone("pad", (4, 5), (-3, -2.5), (1, 2), runs("back"))
    assert codes(tangency.playtest(level(*pit(3), pad, graphs={"back": BACK_TO_START}))) == []
    assert codes(tangency.playtest(level(*pit(3), pickup("end", (4, -2, 0), role="Finish")))) == []


def test_a_finding_says_what_it_depends_on():
    crate = solid("crate", (4, 5), (-3, -2.5), (0, 1), body(mass=10))
    far = solid("far", (50, 51), (0, 1), (0, 1), body(gravity_scale=0))
    report = tangency.playtest(level(*pit(3), crate, far))
    assert report.not_modelled.keys() == {"crate", "far"}
    (finding,) = report.findings
    assert finding.depends_on == ("crate",)
    assert "not modelled: crate" in finding.message


@turned
@pytest.mark.parametrize(
    ("top", "side", "is_found"), [(1.5, 2, True), (2.2, 2, False), (6, 1.1, True), (6, 1.4, False)]
)
def test_a_checkpoint_that_can_be_jumped_or_walked_past(turn, top, side, is_found, passes):
    gate = zone("gate", (3, 3.2), (0, top), (-2, side), Objective(role="Required"))
    scene = level(*room(), gate, pickup("end", (7, 1, 0), role="Finish"), turn=turn)
    report = tangency.playtest(scene)
    assert codes(report) == [("objective-skipped", "gate")] * is_found
    assert all(x.status == "proved" and passes(scene, x.witness) for x in report.findings)


@turned
@pytest.mark.parametrize(("height", "is_found"), [(1.7, True), (TOO_HIGH, False)])
def test_a_forbidden_roof_behind_a_wall(turn, height, is_found, passes):
    vault = zone("vault", (7, 8), (0, 1), Z, Objective(role="Forbidden"))
    scene = level(*room(), solid("fence", (4, 4.5), (0, height), Z), vault, turn=turn)
    report = tangency.playtest(scene)
    assert codes(report) == [("forbidden-reached", "vault")] * is_found
    assert all(x.status == "proved" and passes(scene, x.witness) for x in report.findings)


@turned
@pytest.mark.parametrize(
    ("visual", "is_found"),
    [
        (Visual(color=(1, 1, 1, 0)), True),
        (Visual(shape=Box((0.5, 6, 1))), True),
        (Visual(shape=Box((0.4, 5.8, 3.8))), False),
        (Visual(color=(1, 1, 1, 0.3)), False),
    ],
)
def test_a_wall_that_is_not_drawn(turn, visual, is_found, passes):
    scene = level(*room(), solid("pane", (4, 4.5), (0, 6), Z, visual), turn=turn)
    report = tangency.playtest(scene)
    assert codes(report) == [("invisible-wall", "pane")] * is_found
    assert all(x.status == "proved" and passes(scene, x.witness) for x in report.findings)


def test_a_hidden_collider_inside_another_slots_model_is_drawn():
    hidden = solid("pane", (4, 4.5), (0, 6), Z, Visual(color=(1, 1, 1, 0)))
    model = slot("model", (4.25, 3, 0), Visual(shape=Box((0.5, 6, 4))))
    assert codes(tangency.playtest(level(*room(), hidden, model))) == []


@turned
@pytest.mark.parametrize(
    ("cover", "is_found"),
    [
        (slot("cover", (4.5, -0.1, 0), Visual(shape=Box((3, 0.2, 4)))), True),
        (solid("cover", (3, 6), (-0.2, 0), Z, character_collider=False), True),
        (solid("cover", (3, 6), (-0.2, 0), Z), False),
        (slot("cover", (0, 0, 0), Visual(shape=Box((3, 0.2, 4)), offset=(4.5, -0.1, 0))), True),
        (
            slot("cover", (0, 0, 0), Visual(shape=Box(), offset=(4.5, -0.1, 0), scale=(3, 0.2, 4))),
            True,
        ),
        (slot("rug", (0, 0.02, 0), Visual(shape=Box((3, 0.04, 3)))), False),
        (slot("cloud", (4, 5, 0), Visual(shape=Box((3, 0.2, 3)))), False),
    ],
)
def test_a_floor_that_does_not_block(turn, cover, is_found, passes):
    scene = level(*pit(1.5), cover, turn=turn)
    report = tangency.playtest(scene)
    assert codes(report) == [("false-floor", "cover")] * is_found
    assert all(x.status == "proved" and passes(scene, x.witness) for x in report.findings)


def test_joints_and_carrying_are_listed_and_a_missed_target_names_them():
    lid = solid("lid", (4, 5), (0, 0.2), (-1, 0), body(), Joint("Fixed", "box"))
    box, crate = (
        solid("box", (4, 5), (0, 0.2), (0, 1), body()),
        solid("crate", (6, 7), (0, 0.2), (0, 1), body()),
    )
    handle = slot("handle", (0, 0, 0), Grabbable(), parent="crate")
    report = tangency.playtest(level(*room(), lid, box, crate, handle, pickup("gem", (3, 5, 0))))
    reasons = report.not_modelled
    assert ["joint" in reasons[each] for each in ("lid", "box", "crate")] == [True, True, False]
    assert "carried" in reasons["crate"]
    (finding,) = report.findings
    assert (finding.slot, finding.depends_on) == ("gem", ("lid", "box", "crate"))


def test_a_lift_with_a_model_is_no_invisible_wall_as_it_passes():
    model, rising = Visual(shape=Box((1.9, 0.3, 1.9))), Mover(((0, 4, 0),), speed=3)
    lift = solid("lift", (4, 6), (0, 0.4), (-1, 1), model, rising)
    assert codes(tangency.playtest(level(*room(top=9), lift))) == []


def test_a_one_way_ledge_with_a_model_is_no_false_floor():
    model = Visual(mesh=cube_mesh(), scale=(3.6, 0.8, 3.6))
    ledge = solid("ledge", (3, 6), (0.7, 1.5), (-1.5, 1.5), model, one_way=True)
    assert codes(tangency.playtest(level(*room(), ledge))) == []
