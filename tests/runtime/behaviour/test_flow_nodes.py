import pytest

from tests.runtime.behaviour.building import at_start, empty, graph, logged, node, runs


def log_nodes(*words):
    return {word: node("Log", text=word) for word in words}


def steps_logged(world):
    return [line.step for line in world.logs]


@pytest.mark.parametrize(("condition", "said"), [(True, "yes"), (False, "no")])
def test_if_takes_one_exit(play, condition, said):
    nodes = {"go": node("OnStart"), "test": node("If", condition=condition)} | log_nodes(
        "yes", "no"
    )
    assert logged(play(graph("go test", "test.then yes", "test.else no", **nodes))) == [said]


def test_sequence_finishes_each_exit_before_the_next_but_does_not_wait(play):
    wires = ["go order", "order.first a b", "order.second wait late", "order.fourth c"]
    nodes = {"go": node("OnStart"), "order": node("Sequence"), "wait": node("Delay", seconds=0.5)}
    world = play(graph(*wires, **nodes, **log_nodes("a", "b", "c", "late")), steps=60)
    assert logged(world) == ["a", "b", "c", "late"]
    assert steps_logged(world) == [1, 1, 1, 30]


def test_wires_from_one_exit_run_in_their_order(play):
    main = graph("go a b", "go c", go=node("OnStart"), **log_nodes("c", "b", "a"))
    assert logged(play(main)) == ["a", "b", "c"]


def test_once_passes_one_impulse_until_it_is_reset(play):
    nodes = {"tick": node("OnStep"), "only": node("Once"), "timer": node("OnTimer", seconds=0.5)}
    world = play(graph("tick only a", "timer only.reset", **nodes, **log_nodes("a")), steps=45)
    assert steps_logged(world) == [1, 31]


def test_gate_opens_closes_and_toggles(play):
    orders = {word: node("OnEvent", name=word) for word in ("open", "close", "toggle")}
    wires = ["tick gate a", *(f"{word} gate.{word}" for word in orders)]
    gate = node("Gate", starts_open=False)
    world = play(graph(*wires, tick=node("OnStep"), gate=gate, **orders, **log_nodes("a")))
    for word in ("open", "close", "toggle", "toggle", "close"):
        world.send_event(word)
        world.step()
    assert steps_logged(world) == [2, 4]


def test_cooldown_turns_impulses_away_for_its_time(play):
    nodes = {"tick": node("OnStep"), "rest": node("Cooldown", seconds=0.5), "no": node("Increment")}
    world = play(graph("tick rest a", "rest.blocked no", **nodes, **log_nodes("a")), steps=61)
    assert (steps_logged(world), world.variables["count"]) == ([1, 31, 61], 58)


@pytest.mark.parametrize(
    ("loop", "output", "said"),
    [
        (node("ForEach", items=[7, 8]), "item", ["7", "8"]),
        (node("ForEach", items=[7, 8]), "index", ["0", "1"]),
        (node("ForEach"), "item", []),
        (node("Repeat", times=3), "index", ["0", "1", "2"]),
    ],
)
def test_loops_run_their_body_and_then_finish(play, loop, output, said):
    wires = ["go loop", "loop.each say", f"loop.{output} say.text", "loop.done end"]
    main = graph(*wires, go=node("OnStart"), loop=loop, **log_nodes("say", "end"))
    assert logged(play(main)) == [*said, "end"]


def test_each_delayed_impulse_keeps_the_values_that_it_saw(play):
    nodes = {"hear": node("OnEvent", name="n"), "wait": node("Delay", seconds=0.1)}
    world = play(graph("hear wait say", "hear.value say.text", **nodes, **log_nodes("say")))
    for value in ("first", "second"):
        world.send_event("n", value=value)
        world.step()
    world.step(10)
    assert (logged(world), steps_logged(world)) == (["first", "second"], [7, 8])


def test_a_wait_outlasts_being_inactive_but_not_being_destroyed(play):
    wait = node("Delay", seconds=0.1)
    world = play(at_start(node("SetActive", active=False), wait, node("SetActive")))
    assert not world.slot("host").active
    world.step(6)
    assert world.slot("host").active

    doomed = at_start(node("DestroySlot"), node("Log", text="now"), wait, node("Log", text="late"))
    assert logged(play(doomed, steps=20)) == ["now"]


def test_a_timer_does_not_drift_and_may_ring_once(play):
    def rings(**inputs):
        main = graph("timer a", timer=node("OnTimer", **inputs), **log_nodes("a"))
        return steps_logged(play(main, steps=60))

    assert rings(seconds=0.5) == [30, 60]
    assert rings(seconds=0.5, repeat=False) == [30]
    assert len(rings(seconds=0.04)) == 25
    assert len(rings(seconds=0)) == 60


def test_events_go_to_one_slot_or_to_the_space(play):
    def listener(audience):
        hear = node("OnEvent", name="ping", sent_to=audience)
        text = node("FormatText", template=f"{audience} {{a}}")
        wires = ["hear say", "hear.value text.a", "text.text say.text"]
        return graph(*wires, hear=hear, text=text, **log_nodes("say"))

    main = at_start(
        node("SendEvent", name="ping", slot="near", value=1),
        node("Broadcast", name="ping", value=2),
    )
    graphs = {audience: listener(audience) for audience in ("Slot", "Space", "Both")}
    near, far = empty("near", *map(runs, graphs)), empty("far", runs("Slot"))
    world = play(main, empty("host", runs()), near, far, graphs=graphs)
    assert logged(world) == ["Slot 1", "Both 1", "Space 2", "Both 2"]


@pytest.mark.parametrize("own", [True, False])
def test_a_change_of_a_variable_is_heard_once_with_both_values(play, own):
    wires = ["hear add", "watch say", "watch.previous text.a", "text.text say.text"]
    main = graph(
        *wires,
        variables={"count": 5} if own else {},
        hear=node("OnEvent", name="add"),
        add=node("Increment"),
        watch=node("OnVariableChanged", variable="count"),
        text=node("FormatText", template="{a} to {count}"),
        **log_nodes("say"),
    )
    world = play(main, variables={"count": 0})
    world.send_event("add")
    world.step(3)
    world.variables["count"] = 9
    world.step(3)
    assert logged(world) == (["5 to 6"] if own else ["0 to 1", "1 to 9"])
