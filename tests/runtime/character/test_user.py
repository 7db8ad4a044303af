import pytest

import tangency
from tangency import Anchor, HapticVolume, UserInput, player_slots
from tests.scenes import body, box, floor, listen, scene, slot, sphere, thing

EYE = 1.65


def playing(*slots):
    w = tangency.World(scene(floor(), *player_slots("me"), *slots), watch=True)
    w.step(3)
    return w


def hold(w, steps, **controls):
    w.set_input(UserInput(**controls))
    w.step(steps)
    return w.slot("me").position


def test_the_user_walks_where_it_looks():
    assert hold(playing(), 60, move=(0, 0, 1), yaw=90, pitch=40) == pytest.approx(
        (-4, 0, 0), abs=0.01
    )


def test_a_tap_between_two_steps_still_counts():
    w, keys = playing(), []
    for name in ("KeyPressed", "KeyReleased"):
        w.on_event(name, keys.append)
    w.set_input(UserInput(jump=True, keys=("Space",)))
    assert hold(w, 10)[1] > 0.5
    assert [(e.name, e.value) for e in keys] == [("KeyPressed", "Space"), ("KeyReleased", "Space")]


@pytest.mark.parametrize(
    ("locomotion", "z", "heard"),
    [("Walk", -1.15, True), ("Fly", -1.15, True), ("NoClip", -4, False)],
)
def test_locomotion(locomotion, z, heard):
    w = playing(thing("wall", (0, 5, -2), box(9, 10, 1), character_collider=True, type="Active"))
    events = listen(w, collider="wall")
    w.slot("me").position = (0, 3, 0)
    assert hold(w, 60, move=(0, 0, 1), locomotion=locomotion) == pytest.approx(
        (0, 0 if locomotion == "Walk" else 3, z), abs=0.01
    )
    assert bool(events) == heard


@pytest.mark.parametrize(
    ("kind", "head", "legs"),
    [("Static", False, False), ("Trigger", False, True), ("Active", True, True)],
)
def test_the_rows_of_the_type_table_for_body_parts_and_locomotion(kind, head, legs):
    w = playing(thing("it", (0, EYE, 0), sphere(0.1), type=kind))
    assert {(e.other, e.response) for e in w.contacts(slot="it")} == {
        (name, "Overlap") for name, meets in (("me_head.shape", head), ("me.shape", legs)) if meets
    }


def test_an_anchored_user_rides_its_seat_and_meets_only_active_colliders():
    seat = slot(
        "seat",
        (5, 0.5, 0),
        Anchor(exit_offset=[0, 0, 2]),
        body("kinematic", velocity=[0.1, 0, 0]),
    )
    around = [
        thing(kind, (5, 1, 0), box(1), type=kind, character_collider=True)
        for kind in ("Static", "Trigger", "Active")
    ]
    w = playing(seat, *around)
    w.character("me").anchor("seat")
    assert hold(w, 60, move=(0, 0, 1), jump=True) == pytest.approx(w.slot("seat").position)
    assert {(e.other, e.response) for e in w.contacts(slot="me")} == {("Active", "Overlap")}
    w.character("me").release()
    assert hold(w, 60) == pytest.approx((5.105, 0, 2), abs=0.01)


def test_a_user_whose_seat_is_destroyed_is_released():
    w = playing(slot("seat", (5, 2, 0), Anchor()))
    w.character("me").anchor("seat")
    w.slot("seat").destroy()
    assert hold(w, 60) == pytest.approx((5, 0, 0), abs=0.01)


def test_the_laser_passes_the_user_triggers_and_glass_and_presses_what_it_hits():
    w = playing(
        thing("zone", (0, EYE, -2), type="Trigger"),
        thing("glass", (0, EYE, -4), ignore_raycasts=True),
        thing("button", (0, EYE, -6)),
    )
    pressed = []
    w.on_event("LaserPressed", pressed.append, slot="button")
    hold(w, 5, press=True)
    hit = w.frame().user.laser_hit
    assert (hit.collider, *hit.normal, hit.distance) == ("button", 0, 0, 1, pytest.approx(5.5))
    assert [(e.slot, e.other_slot) for e in pressed] == [("button", "me")]


def test_a_hand_reaches_along_the_laser_and_comes_back():
    w = playing(thing("button", (0, EYE, -1.3), box(0.2), type="Active"))
    events, rest = listen(w, collider="button"), w.slot("me_right_hand").position
    hold(w, 30, reach=True)
    hold(w, 30)
    assert [(e.phase, e.other) for e in events] == [
        ("Start", "me_right_hand.shape"),
        ("End", "me_right_hand.shape"),
    ]
    assert w.slot("me_right_hand").position == pytest.approx(rest)


def volume(id, position, sensation, intensity, kind="HapticTrigger", falloff=False):
    felt = HapticVolume(sensation=sensation, intensity=intensity, falloff=falloff)
    return thing(id, position, sphere(0.4), felt, type=kind)


@pytest.mark.parametrize(
    "kind", ["HapticTrigger", "HapticStaticTrigger", "HapticStaticTriggerAuto"]
)
def test_a_sampler_reads_the_strongest_volume_of_each_sensation(kind):
    w = playing(
        volume("hum", (0, EYE, 0), "Vibration", 0.3, kind),
        volume("buzz", (0, EYE, 0), "Vibration", 0.7, kind),
        volume("heat", (0, EYE + 0.3, 0), "Temperature", 0.8, kind, falloff=True),
        volume("far", (9, EYE, 0), "Pain", 1, kind),
    )
    assert w.haptics("me_head") == pytest.approx(
        {"Force": 0, "Temperature": 0.2, "Pain": 0, "Vibration": 0.7}, abs=0.01
    )
    assert w.frame().haptics["me_left_hand"] == {
        "Force": 0,
        "Temperature": 0,
        "Pain": 0,
        "Vibration": 0,
    }
    w.character("me").locomotion = "NoClip"
    w.step()
    assert not any(w.haptics("me_head").values())
