"""Keys, doors, lifts and teleports count, through the scene's own graphs."""

import pytest
from msgspec.structs import replace

import tangency
from tangency import Mover, Node, Objective, SceneError, Surface
from tangency.playtesting.session import Playtest
from tests.runtime.playtesting.levels import (
    TOUCH,
    chain,
    codes,
    level,
    opening,
    pickup,
    room,
    runs,
    solid,
    walls,
    zone,
)
from tests.scenes import body, floor, scene

Z = -2, 2
END = pickup("end", (7, 1, 0), role="Finish")
DOOR = solid("door", (4, 4.4), (0, 6), Z, Mover(((0, -6.1, 0),), "OpenClose", speed=12))
PLATE = zone("plate", (-2, -1), (0, 0.2), (-2, -1), runs("plate"))


def statuses(report):
    assert report.complete
    return {name: each.status for name, each in report.targets.items()}


def key_level(key_position):
    graphs = {
        "key": chain(
            TOUCH, ("SetVariable", {"variable": "has_key", "value": True}), ("DestroySlot", {})
        ),
        "lock": chain(
            *(TOUCH, ("If", {}), opening("door")),
            values=[Node("has", "GetVariable", {"variable": "has_key"})],
            wires=[("has.value", "n1.condition")],
        ),
    }
    key, lock = (
        pickup("key", key_position, runs("key")),
        zone("lock", (3, 4), (0, 2), Z, runs("lock")),
    )
    return level(*room(), DOOR, END, key, lock, graphs=graphs, variables={"has_key": False})


def test_a_key_opens_a_door():
    report = tangency.playtest(key_level((-1.5, 1, 1.5)))
    assert statuses(report) == dict.fromkeys(["end", "key", "lock"], "proved")
    assert codes(report) == []


def test_a_key_behind_its_own_door_is_one_finding_with_all_that_is_there():
    (finding,) = tangency.playtest(key_level((6, 1, 1.5))).findings
    assert {finding.slot, *finding.others} == {"key", "end"}


@pytest.mark.parametrize(("seconds", "status"), [(1.6, "proved"), (0.6, "not-found")])
def test_a_door_that_shuts_again_is_a_race(seconds, status):
    """From the plate to the door is 4.3 m, or 1.1 s."""
    gone, back = (("SetActive", {"slot": "door", "active": each}) for each in (False, True))
    graph = chain(TOUCH, gone, ("Delay", {"seconds": seconds}), back)
    report = tangency.playtest(level(*room(), DOOR, END, PLATE, graphs={"plate": graph}))
    assert statuses(report)["end"] == status
    assert len(report.findings) == (status != "proved")


def test_a_door_that_shuts_for_good_behind_the_user_is_a_soft_lock():
    door = solid("door", (4, 4.4), (-6.1, -0.1), Z, Mover(((0, 6.1, 0),), "OpenClose", speed=60))
    trap = zone("trap", (7, 8), (0, 3), Z, runs("shut"))
    end = pickup("end", (-1.5, 1, 1.5), role="Finish")
    graphs = {"shut": chain(TOUCH, opening("door"))}
    (finding,) = tangency.playtest(level(*room(), door, trap, end, graphs=graphs)).findings
    assert finding.code == "soft-lock"
    assert finding.position[0] > 4.4
    assert finding.message.startswith("After touching trap")


def test_a_laser_button_opens_a_door_only_if_it_can_be_seen():
    graphs = {"press": chain(("OnLaserPress", {}), opening("door"))}
    for x, status in ((2, "proved"), (6, "not-found")):
        button = solid("button", (x, x + 0.4), (4, 4.4), (1.8, 2), runs("press"))
        report = tangency.playtest(level(*room(), DOOR, END, button, graphs=graphs))
        assert statuses(report) == {"end": status}


def test_a_teleport_leads_to_another_room():
    far = solid("far", (30, 34), (-1, 0), Z), *walls((30, 34), Z, name="far")
    graph = chain(
        TOUCH, ("SetPosition", {"position": (31, 0, 0)}), wires=[("n0.other_slot", "n1.slot")]
    )
    end = pickup("end", (33, 1, 1), role="Finish")
    report = tangency.playtest(level(*room(), *far, PLATE, end, graphs={"plate": graph}))
    assert statuses(report) == {"plate": "proved", "end": "proved"}
    assert codes(report) == []


@pytest.mark.parametrize(
    "way_up",
    [
        solid("lift", (2, 4), (-0.3, 0.05), (-1, 1), Mover(((0, 4, 0),), speed=2, wait=1)),
        solid("pad", (2, 3), (0, 0.1), (-0.5, 0.5), Surface(launch="Bounce", launch_speed=10)),
        solid("sticky", (3.95, 4), (0, 4), (-1, 1), Surface(launch="Stop")),
    ],
)
def test_a_cliff_is_climbed_with_help(way_up):
    parts = (
        *room(top=12),
        solid("cliff", (4, 8), (0, 4), Z),
        pickup("end", (7.5, 5, 0), role="Finish"),
    )
    report = tangency.playtest(level(*parts, way_up, turn=17))
    assert statuses(report) == {"end": "proved"}
    assert codes(report) == []


def test_a_lift_is_a_way_out_of_a_pit():
    lift = solid("lift", (4, 6), (-0.3, 0), (-1, 1), Mover(((0, -3.6, 0),), speed=2, wait=1))
    floors = solid("top", (-2, 3), (-5, 0), Z), solid("pit", (3, 8), (-5, -4), Z)
    assert codes(tangency.playtest(level(*floors, *walls((-2, 8), Z), lift))) == []


def test_ice_is_no_soft_lock():
    ice = solid("ice", (2, 8), (0, 0.05), Z, Surface(friction=0.05))
    assert codes(tangency.playtest(level(*room(), ice, turn=17))) == []


def test_coins_that_only_score_start_no_new_state():
    graph = chain(TOUCH, ("Increment", {"variable": "score"}), ("DestroySlot", {}))
    coins = [pickup(f"coin{n}", (1 + n % 7, 1, n // 7 - 1.5), runs("coin")) for n in range(28)]
    report = tangency.playtest(
        level(*room(), *coins, graphs={"coin": graph}, variables={"score": 0})
    )
    assert list(statuses(report).values()) == ["proved"] * 28
    assert "states" not in report.tried


def test_a_door_that_wants_every_coin():
    coin = chain(TOUCH, ("Increment", {"variable": "n"}), ("DestroySlot", {}))
    lock = chain(
        *(TOUCH, ("If", {}), opening("door")),
        values=[Node("n", "GetVariable", {"variable": "n"}), Node("is", "Compare", {"b": 4})],
        wires=[("n.value", "is.a"), ("is.result", "n1.condition")],
    )
    coins = [pickup(f"coin{n}", (n, 1, 1.6 * (-1) ** n), runs("coin")) for n in range(4)]
    parts = *room(), DOOR, END, *coins, zone("lock", (3.5, 4), (0, 2), (-1, 1), runs("lock"))
    report = tangency.playtest(
        level(*parts, graphs={"coin": coin, "lock": lock}, variables={"n": 0})
    )
    assert statuses(report)["end"] == "proved"
    assert codes(report) == []


def test_a_graph_that_raises_is_not_modelled():
    report = tangency.playtest(
        level(*room(), PLATE, graphs={"plate": chain(TOUCH, opening("gone"))})
    )
    assert "raises an error" in report.not_modelled["plate"]
    assert statuses(report) == {"plate": "predicted"}


def test_an_objective_that_the_rules_keep_from_the_user_says_why():
    ghost = solid("ghost", (3, 4), (0, 1), Z, Objective(), enabled=False)
    (finding,) = tangency.playtest(level(*room(), ghost)).findings
    assert (finding.code, finding.slot) == ("target-not-reached", "ghost")
    assert "disabled" in finding.message


def test_a_solid_objective_is_reached_by_standing_on_it():
    podium = solid("podium", (3, 5), (0, 1), Z, Objective(role="Finish"))
    assert statuses(tangency.playtest(level(*room(), podium))) == {"podium": "proved"}


def test_the_report_is_the_same_each_time_and_on_one_core(monkeypatch):
    crate = solid("crate", (1, 2), (0, 1), (0, 1), body(mass=5))
    built = key_level((-1.5, 4.5, 1.5))
    built.apply(tangency.AddSlots((replace(crate, parent="level"),)))
    first = tangency.playtest(built)
    monkeypatch.setattr("tangency.playtesting.parallel.cores", lambda: 1)
    assert tangency.playtest(built) == first


def test_a_search_that_runs_out_of_time_says_so_and_claims_no_soft_lock():
    report = tangency.playtest(level(*room(), END), seconds=1e-6)
    assert not report.complete
    assert [each.code for each in report.findings] == ["target-not-reached"]
    assert "time ran out" in report.findings[0].message


def test_progress_paints_each_cell_once_and_any_has_a_route():
    seen = []
    with Playtest(level(*room()), progress=seen.append) as session:
        report = session.run()
        witness = session.route_to((7, 0, 1))
    assert sorted(x.position for each in seen for x in each.cells) == sorted(
        x.position for x in report.cells
    )
    assert len(report.cells) == 10 * 4 / 0.5**2
    assert witness.path[-1] == pytest.approx((7, 0, 1), abs=0.5)


def test_a_scene_with_no_user_is_refused():
    with pytest.raises(SceneError, match="needs a user"):
        tangency.playtest(scene(floor()))


@pytest.mark.parametrize(("offer", "status"), [("Continue", "proved"), ("Restart", "not-found")])
def test_a_message_on_the_way_is_continued_unless_it_ends_the_game(offer, status):
    graph = chain(TOUCH, ("ShowMessage", {"title": "Halt", "offer": offer}))
    gate = zone("gate", (3, 4), (0, 6), Z, runs("gate"))
    report = tangency.playtest(level(*room(), END, gate, graphs={"gate": graph}))
    assert statuses(report)["end"] == status


def test_a_finish_that_loads_the_next_level_is_proved(tmp_path):
    tangency.save(scene(floor()), tmp_path / "two.scene.json")
    end = pickup("end", (7, 1, 0), Objective(role="Finish"), runs("end"))
    graph = chain(TOUCH, ("LoadScene", {"scene": "two.scene.json"}))
    first = level(*room(), end, graphs={"end": graph})
    first.folder = tmp_path
    report = tangency.playtest(first)
    assert statuses(report) == {"end": "proved"} and codes(report) == []


def test_a_guard_that_would_catch_a_user_who_stood_still_is_outrun():
    """It takes 3 s to sweep the yard, and the coin is under half a second from the way in."""
    charge = "Tween", {"slot": "guard", "position": (-3, 0, 0), "seconds": 3}
    back = chain(
        TOUCH, ("SetPosition", {"position": (0, 0, 0)}), wires=[("n0.other_slot", "n1.slot")]
    )
    yard = zone("yard", (2, 8), (0, 6), Z, runs("yard"))
    guard = zone("guard", (5, 5.5), (0, 6), Z, runs("guard"))
    coin = pickup("coin", (3.5, 1, 0))
    graphs = {"yard": chain(TOUCH, charge), "guard": back}
    report = tangency.playtest(level(*room(), yard, guard, coin, graphs=graphs))
    assert statuses(report)["coin"] == "proved"
