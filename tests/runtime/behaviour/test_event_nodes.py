import pytest

import tangency
from tangency import CollisionTable, Filter, FilterBlock, Physics
from tangency.player.user_input import UserInput
from tests.runtime.behaviour.building import ball, box, graph, keeping, logged, node, runs

COUNT = node("Increment")


def counting(event):
    return graph("event add", event=event, add=COUNT)


def crossing(id="ball", start=-1.0, **fields):
    """At 3 m/s along X, so it is 30 steps in a trigger of side 1."""
    return ball(id, position=[start, 0, fields.pop("z", 0)], velocity=[3, 0, 0], **fields)


def table(*blocks, mode="Resolve"):
    filters = [Filter("Hot", "Default", mode=mode, blocks=blocks)]
    physics = Physics(gravity=[0, 0, 0], collision_table="rules")
    return {"collision_tables": {"rules": CollisionTable(filters)}, "physics": physics}


def test_the_pickup_of_the_manual_counts_once_and_goes(tmp_path):
    path = tmp_path / "coin.scene.json"
    path.write_text("""{"format": "tangency.scene", "version": 1, "variables": {"score": 0},
      "graphs": {"pickup": {
        "nodes": [{"id": "touch", "type": "OnContactStart", "inputs": {"other_tag": "player"}},
                  {"id": "count", "type": "Increment", "inputs": {"variable": "score"}},
                  {"id": "gone", "type": "DestroySlot"}],
        "wires": [["touch.next", "count.run"], ["count.next", "gone.run"]]}},
      "slots": [
        {"id": "coin", "components": [{"kind": "Collider", "type": "Trigger"},
                                      {"kind": "Behaviour", "graph": "pickup"}]},
        {"id": "a", "position": [-0.55, 2, 0], "tags": ["player"],
         "components": [{"kind": "Body"}, {"kind": "Collider"}]},
        {"id": "b", "position": [0.55, 2, 0], "tags": ["player"],
         "components": [{"kind": "Body"}, {"kind": "Collider"}]}]}""")
    with tangency.World(tangency.load(path)) as world:
        world.step(60)
        assert (world.variables, world.has_slot("coin")) == ({"score": 1}, False)


def test_contact_start_gives_the_contact(play):
    outputs = ("other_slot", "other", "collider", "response", "point", "normal", "impulse")
    bouncy = crossing(start=-1.02, collider={"restitution": 1})
    world = play(keeping(node("OnContactStart"), *outputs), box("wall", runs()), bouncy, steps=20)
    got = [world.variables[name] for name in outputs]
    assert got[:4] == ["ball", "ball.shape", "wall.shape", "Block"]
    assert got[4:6] == [pytest.approx((-0.5, 0, 0), abs=0.06), pytest.approx((1, 0, 0), abs=1e-3)]
    assert got[6] == pytest.approx(2 * 6, rel=0.1)


def test_stay_comes_each_step_and_end_gives_its_reason(play):
    zone = box("zone", runs(), type="Trigger")
    stays = play(counting(node("OnContactStay")), zone, crossing(), steps=60).variables["count"]
    assert stays == pytest.approx(30, abs=1)

    ending = keeping(node("OnContactEnd"), "reason", "other_slot")
    assert play(ending, zone, crossing(), steps=60).variables["reason"] == "separated"
    world = play(ending, zone, crossing(), steps=20)
    world.slot("ball").destroy()
    world.step()
    assert world.variables == {"reason": "destroyed", "other_slot": "ball"}


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({}, 2),
        ({"other_tag": "player"}, 1),
        ({"response": "Block"}, 0),
        ({"response": "Overlap"}, 2),
        ({"collider": "zone.shape"}, 3),
        ({"collider": ".shape"}, 3),
    ],
)
def test_contact_nodes_filter_and_merge(play, filters, count):
    pair = [crossing("pair", z=0.3, tags=["player"]), box("half", parent="pair", size=[0.1] * 3)]
    slots = [box("zone", runs(), type="Trigger"), crossing(z=-0.3), *pair]
    world = play(counting(node("OnContactStart", **filters)), *slots, steps=60)
    assert world.variables.get("count", 0) == count


def test_a_plate_goes_down_for_the_first_and_up_after_the_last(play):
    nodes = {
        "down": node("OnFirstEnter"),
        "up": node("OnLastExit"),
        "a": node("Log"),
        "b": node("Log"),
    }
    main = graph("down a", "up b", "down.other_slot a.text", "up.other_slot b.text", **nodes)
    slots = [box("plate", runs(), type="Trigger"), crossing("early"), crossing("late", -1.8)]
    assert logged(play(main, *slots, steps=70)) == ["early", "late"]


def test_a_slot_that_is_turned_off_still_hears_the_end_that_it_is_owed(play):
    nodes = {"end": node("OnContactEnd"), "say": node("Log"), "tick": node("OnStep"), "add": COUNT}
    main = graph("end say", "end.reason say.text", "tick add", **nodes)
    world = play(main, box("zone", runs(), type="Trigger"), ball("ball"), steps=2)
    world.slot("zone").active = False
    world.step(5)
    assert (logged(world), world.variables["count"]) == (["disabled"], 2)


def test_touching_lists_and_counts(play):
    slots = [box("zone", runs(), size=[4, 1, 1], type="Trigger"), ball("far", position=[9, 0, 0])]
    slots += [ball("a", position=[-1, 0, 0], tags=["player"]), ball("b", position=[1, 0, 0])]

    def touching(**filters):
        main = keeping(node("Touching", **filters), "slots", "count", "any", after=node("OnStep"))
        found = play(main, *slots, steps=2).variables
        return sorted(found["slots"]), found["count"], found["any"]

    assert touching() == (["a", "b"], 2, True)
    assert touching(collider=".shape", other_tag="player") == (["a"], 1, True)
    assert touching(response="Block") == ([], 0, False)


def test_a_tables_events_reach_graphs_under_either_name(play):
    slots = [box("lava", runs(), collider={"group": "Hot"}), crossing()]
    blocks = [FilterBlock("Start"), FilterBlock("End", event_override="Cooled")]
    rules = table(*blocks, mode="SkipResolution")
    for event in (node("OnGroupCollision"), node("OnEvent", name="Cooled")):
        world = play(keeping(event, "other_slot"), *slots, steps=60, **rules)
        assert world.variables == {"other_slot": "ball"}


@pytest.mark.parametrize(
    ("answer", "speed"),
    [(node("SkipContact"), 3), (node("SetContactMaterial", restitution=1), -3), (node("Log"), 0)],
)
def test_pre_solve_changes_the_contact(play, answer, speed):
    main = graph("before answer", before=node("OnPreSolve"), answer=answer)
    slots = [box("wall", runs(), collider={"group": "Hot"}), crossing()]
    world = play(main, *slots, steps=60, **table(FilterBlock("PreSolve")))
    assert world.slot("ball").velocity[0] == pytest.approx(speed, abs=0.2)


def test_keys_are_heard_going_down_and_up_and_can_be_asked_about(play):
    nodes = {
        "down": node("OnKey", key="f"),
        "up": node("OnKey", when="Released"),
        "held": node("IsKeyDown", key="G"),
        "a": node("Log"),
        "b": node("Log"),
    }
    world = play(graph("down a", "held.down a.text", "up b", "up.key b.text", **nodes))
    for keys in (("G",), ("G", "F"), ("F",), (), ("F",)):
        world.set_input(UserInput(keys=keys))
        world.step(2)
    assert logged(world) == ["true", "G", "F", "false"]
