import pytest

from tangency import (
    Anchor,
    Body,
    Grabbable,
    HapticPointSampler,
    HapticVolume,
    Physics,
    player_slots,
)
from tangency.player.user_input import UserInput
from tests.runtime.behaviour.building import at_start, box, empty, keeping, node, runs

SETTLE = node("Delay", seconds=0.25)


@pytest.fixture
def hero(play):
    """Plays a graph beside a user who stands on a wide floor at y = 0."""

    def hero(main, *others, height=0, **options):
        floor = box("floor", size=[40, 1, 40], position=[0, -0.5, 0])
        slots = [floor, *player_slots("hero", (0, height, 0)), *others, empty("host", runs())]
        return play(main, *slots, physics=Physics(), **options)

    return hero


def hero_node(type, **inputs):
    return node(type, slot="hero", **inputs)


def test_a_character_walks_until_a_wall_and_says_so(hero):
    state = keeping(hero_node("CharacterState"), "on_ground", "on_wall", after=node("OnStep"))
    wall = box("wall", runs("state"), size=[1, 6, 6], position=[4, 0, 0])
    main = at_start(hero_node("MoveCharacter", direction=[1, 0, 0]))
    world = hero(main, wall, graphs={"state": state}, steps=30)
    assert world.slot("hero").position[0] == pytest.approx(2, abs=0.3)
    assert world.variables == {"on_ground": True, "on_wall": False}
    world.step(45)
    assert world.variables == {"on_ground": True, "on_wall": True}


def test_a_character_jumps_as_high_as_its_speed_allows(hero):
    world = hero(at_start(SETTLE, hero_node("Jump")), steps=15 + 37)
    assert world.slot("hero").position[1] == pytest.approx(6**2 / (2 * 9.81), abs=0.1)


@pytest.mark.parametrize(("cleared", "height"), [(False, 2), (True, 0)])
def test_a_launch_response_is_set_and_cleared(hero, cleared, height):
    orders = [hero_node("SetLaunchResponse", surface="floor", response=2)]
    orders += [hero_node("ClearLaunchResponse", surface="floor")] * cleared
    world = hero(at_start(*orders), height=2, steps=77)
    assert world.slot("hero").position[1] == pytest.approx(height, abs=0.15)


@pytest.mark.parametrize(("cleared", "speed"), [(False, 0), (True, 4)])
def test_a_slope_response_is_set_and_cleared(hero, cleared, speed):
    orders = [hero_node("SetSlopeResponse", surface="floor", friction=0), SETTLE]
    orders += [hero_node("ClearSlopeResponse", surface="floor")] * cleared
    world = hero(at_start(*orders, hero_node("MoveCharacter", direction=[1, 0, 0])), steps=20)
    assert world.character("hero").velocity[0] == pytest.approx(speed, abs=0.5)


def test_a_user_who_flies_does_not_fall(hero):
    world = hero(at_start(hero_node("SetLocomotion", locomotion="Fly")), height=3, steps=30)
    assert world.slot("hero").position[1] == pytest.approx(3)


def test_a_user_is_seated_and_released(hero):
    main = at_start(hero_node("AnchorUser", anchor="seat"), SETTLE, hero_node("ReleaseUser"))
    world = hero(main, empty("seat", Anchor(), position=[5, 2, 0]), steps=10)
    assert world.slot("hero").position == pytest.approx((5, 2, 0))
    world.step(60)
    assert world.slot("hero").position == pytest.approx((5, 0, 0), abs=0.05)


def test_the_laser_presses_what_it_points_at(hero):
    pressed = keeping(node("OnLaserPress"), "user", "normal")
    button = box("button", runs("pressed"), size=[6, 6, 1], position=[0, 1, -4])
    world = hero(at_start(), button, graphs={"pressed": pressed}, steps=5)
    assert world.variables == {}
    world.set_input(UserInput(yaw=0, press=True))
    world.step(2)
    assert world.variables == {"user": "hero", "normal": pytest.approx((0, 0, 1), abs=1e-3)}


def test_haptics_are_read(play):
    volume = HapticVolume(sensation="Vibration", intensity=0.7)
    hand = box("hand", HapticPointSampler(), runs(), type="HapticSampler")
    main = keeping(node("ReadHaptics"), "vibration", "pain", after=node("OnStep"))
    world = play(main, hand, box("buzz", volume, type="HapticTrigger"), steps=3)
    assert world.variables == {"vibration": pytest.approx(0.7), "pain": 0}


def test_graphs_hear_a_grab_and_a_release_and_can_drop_the_body(hero):
    graphs = {
        "grab": keeping(node("OnGrab"), "user"),
        "release": keeping(node("OnRelease"), "thrown", "body"),
        "state": keeping(hero_node("CarriedBody"), "is_carrying", after=node("OnStep")),
    }
    parts = Body(gravity_scale=0), Grabbable(), *map(runs, graphs)
    crate = box("crate", *parts, type="Active", position=[0, 1.6, -2])
    main = at_start(node("Delay", seconds=0.5), hero_node("DropCarried"))
    world = hero(main, crate, graphs=graphs, steps=1)
    world.set_input(UserInput(grab=True))
    world.step(2)
    assert world.variables == {"user": "hero", "is_carrying": True}
    world.step(35)
    assert world.variables == {
        "user": "hero",
        "is_carrying": False,
        "thrown": False,
        "body": "crate",
    }
    for controls in (UserInput(), UserInput(grab=True), UserInput(throw=True)):
        world.set_input(controls)
        world.step(2)
    assert world.variables["thrown"] is True
