import pickle
import re
from pathlib import Path

import pytest

from tangency import ABSENT, Graph, Node, SetField
from tangency.behaviour.activity import Change, Debugging, Pause
from tangency.behaviour.generate_docs import node_reference
from tangency.behaviour.instance import BUDGET
from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.tracing import MAX_RUNS
from tests.runtime.behaviour.building import at_start, ball, box, empty, graph, logged, node, runs
from tests.samples import ROOT

TICK, ADD = node("OnStep"), node("Increment")


def edit_graph(world, main):
    world.apply(SetField(None, ("graphs", "main"), main))


def test_the_reference_page_is_current():
    assert (ROOT / "docs" / "nodes.md").read_text(encoding="utf-8") == node_reference()


def test_every_node_has_help_and_is_run_by_a_test_of_nodes():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*_nodes.py"))
    assert NODE_TYPES.keys() - set(re.findall(r'(?:node|order)\("(\w+)"', tests)) == set()
    assert all(each.summary for each in NODE_TYPES.values())


def test_each_instance_has_its_own_variables_and_can_reach_anothers(play):
    main = graph("tick add", variables={"count": 10}, tick=TICK, add=ADD)
    thief = graph("tick add", tick=TICK, add=node("Increment", slot="b", amount=100))
    slots = [
        empty("a", runs()),
        empty("b", runs(variables={"count": 50})),
        empty("c", runs("thief")),
    ]
    world = play(main, *slots, graphs={"thief": thief}, variables={"count": 0}, steps=2)
    counts = [world.behaviours.variables(each, "main")["count"] for each in "ab"]
    assert (counts, world.variables) == ([12, 252], {"count": 0})


def test_instances_run_by_update_order_and_then_scene_order(play):
    main = graph(
        "tick say", "me.slot say.text", tick=TICK, say=node("Log"), me=node("SlotReference")
    )
    slots = [empty("c", runs(update_order=1)), empty("b", runs()), empty("a", runs())]
    slots += [empty("off", runs(enabled=False)), empty("asleep", runs(), active=False)]
    assert logged(play(main, *slots)) == ["b", "a", "c"]


def test_on_start_waits_for_the_slot_to_be_active_and_comes_once(play):
    world = play(at_start(ADD), empty("host", runs(), active=False), variables={"count": 0})
    for active, count in ((False, 0), (True, 1), (False, 1), (True, 1)):
        world.slot("host").active = active
        world.step(2)
        assert world.variables["count"] == count


def test_a_fault_is_reported_once_and_ends_only_its_own_branch(play):
    nodes = {"bad": node("Increment", variable="word"), "never": node("Log"), "add": ADD}
    main = graph("tick bad never", "tick add", tick=TICK, **nodes)
    world = play(main, variables={"word": "x"}, steps=5, faulty=True)
    (fault,) = world.faults
    assert (fault.step, fault.slot, fault.graph, fault.node) == (1, "host", "main", "bad")
    assert fault.message == 'variable "word": expected a number, but found "x"'
    assert (world.variables["count"], logged(world)) == (5, [])


def test_a_value_of_the_wrong_kind_is_caught_at_the_input(play):
    get = node("GetVariable", variable="word")
    main = graph("tick put", "get.value put.position", tick=TICK, get=get, put=node("SetPosition"))
    (fault,) = play(main, variables={"word": "x"}, faulty=True).faults
    assert (fault.node, fault.message[:27]) == ("put", "position: expected a vector")


def test_a_broken_node_is_reported_and_the_rest_runs(play):
    main = graph("tick odd", "tick add", tick=TICK, odd=node("Incremnt"), add=ADD)
    world = play(main, steps=3, faulty=True)
    assert [(fault.node, "Increment" in fault.message) for fault in world.faults] == [("odd", True)]
    assert world.variables["count"] == 3


def test_users_text_is_never_code(play):
    evil = "'\"); raise SystemExit #\n{0.__class__}"
    nodes = [Node("go", "OnStart"), Node(evil, "Log", {"text": evil})]
    main = Graph(nodes=nodes, wires=[["go.next", f"{evil}.run"]])
    assert logged(play(None, empty(evil, runs(evil)), graphs={evil: main})) == [evil]


def test_long_chains_and_shared_values_need_no_recursion_and_no_repeats(play):
    nodes = {f"v{i}": node("Maximum", a=1) for i in range(1500)}
    wires = [f"v{i}.result v{i + 1}.{port}" for i in range(1499) for port in "ab"]
    main = graph("tick add", "v1499.result add.amount", *wires, tick=TICK, add=ADD, **nodes)
    assert play(main).variables["count"] == 1


RUNAWAYS = {
    "loop": graph("go bad bad", go=TICK, bad=node("Increment", variable="spin")),
    "repeat": graph("go bad", go=TICK, bad=node("Repeat", times=1e12)),
    "storm": graph(
        "start bad",
        "hear bad",
        "hear bad2",
        start=node("OnStart"),
        hear=node("OnEvent", name="echo"),
        bad=node("Broadcast", name="echo"),
        bad2=node("Broadcast", name="echo"),
    ),
    "waits": graph(
        "start bad bad2",
        "bad2.each bad",
        start=node("OnStart"),
        bad=node("Delay", seconds=0),
        bad2=node("Repeat", times=20_000),
    ),
    "watcher": graph(
        "start bad",
        "hear bad",
        start=node("OnStart"),
        hear=node("OnVariableChanged", variable="spin"),
        bad=node("Increment", variable="spin"),
    ),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_is_stopped_and_named_while_the_rest_goes_on(play, name):
    slots = [empty("wild", runs()), empty("calm", runs("calm"))]
    calm = graph("tick add", tick=TICK, add=ADD)
    world = play(RUNAWAYS[name], *slots, graphs={"calm": calm}, steps=30, faulty=True)
    (fault,) = world.faults
    assert (fault.slot, fault.node[:3], f"{BUDGET:,}" in fault.message) == ("wild", "bad", True)
    assert world.variables["count"] == 30
    assert world.variables.get("spin", 0) <= BUDGET


def test_an_edit_during_play_acts_at_once_and_keeps_what_is_under_way(play):
    def main(amount):
        nodes = {"timer": node("OnTimer"), "only": node("Once"), "wait": node("Delay")}
        nodes |= {"start": node("OnStart"), "a": node("Log", text=f"a{amount}"), "b": node("Log")}
        wires = ["tick add", "tick only b", "timer a", "start wait a"]
        add = node("Increment", amount=amount)
        return graph(*wires, variables={"count": 0}, tick=TICK, add=add, **nodes)

    world = play(main(1), steps=30)
    edit_graph(world, main(10))
    world.step(90)
    assert world.behaviours.variables("host", "main") == {"count": 930}
    said = [(line.step, line.text) for line in world.logs]
    assert said == [(1, ""), (60, "a10"), (60, "a10"), (120, "a10")]


def test_a_graph_may_come_and_go_during_play(play):
    world = play(None, empty("host", runs()), faulty=True)
    assert 'there is no graph "main"' in world.faults[0].message
    for main in (graph("tick add", tick=TICK, add=ADD), ABSENT):
        edit_graph(world, main)
        world.step(3)
        assert world.variables["count"] == 3


def test_a_watched_world_says_what_each_event_ran_and_changed(play):
    nodes = {"touch": node("OnContactStart", collider=".shape"), "gone": node("DestroySlot")}
    main = graph("touch add gone", add=ADD, **nodes)
    slots = [box("coin", runs(), type="Trigger"), ball("ball")]
    frame = play(main, *slots, variables={"count": 4}, watch=True).frame()
    (run,) = pickle.loads(pickle.dumps(frame.activity)).runs
    assert (run.step, run.slot, run.start, run.cause in frame.events) == (1, "coin", "touch", True)
    assert run.wires == [("touch.next", "add.run"), ("add.next", "gone.run")]
    assert [(each.node, each.inputs, each.change) for each in run.nodes] == [
        ("add", ("count", 1, "coin"), Change(None, "count", 4, 5)),
        ("gone", ("coin",), Change("coin", "exists", True, False)),
    ]
    assert play(main, *slots).behaviours.activity().runs == ()


def test_the_record_is_bounded_but_keeps_the_followed_instance_and_its_breakpoints(play):
    main = graph("tick add", variables={"count": 0}, tick=TICK, add=ADD)
    world = play(main, *(empty(f"s{i}", runs()) for i in range(MAX_RUNS)), steps=0, watch=True)
    last = f"s{MAX_RUNS - 1}"
    world.behaviours.debug(Debugging(graph="main", slot=last))
    world.step()
    activity = world.frame().activity
    assert (activity.runs[-1].slot, activity.variables) == (last, {"count": 1})
    assert 0 < activity.runs_left_out == MAX_RUNS - len(activity.runs)

    world.behaviours.debug(Debugging(frozenset({("main", "add")})))
    world.step()
    inputs = {"variable": "count", "amount": 1, "slot": "s0"}
    assert world.behaviours.paused_at == Pause("main", "add", "s0", inputs)
    assert world.frame().activity.paused_at.node == "add"
    assert world.behaviours.paused_at is None
