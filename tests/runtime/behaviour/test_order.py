"""Which behaviour runs when, and how often."""

import pytest

from tangency import Physics
from tests.runtime.behaviour.building import ball, box, empty, graph, logged, node, runs


def logging_graph(**events):
    """Each event logs its own name."""
    logs = {f"say_{name}": node("Log", text=name) for name in events}
    return graph(*(f"{name} say_{name}" for name in events), **events, **logs)


@pytest.mark.parametrize("when", ["OnStart", "OnStep", "OnContactStart"])
@pytest.mark.parametrize("how", [node("Spawn", template="new"), node("SetActive", slot="new")])
def test_on_start_comes_before_all_else_in_what_is_brought_into_play(play, when, how):
    newcomer = logging_graph(
        start=node("OnStart"),
        step=node("OnStep"),
        touch=node("OnContactStart"),
        hear=node("OnEvent", name="Hello"),
    )
    nodes = {"when": node(when), "once": node("Once"), "how": how}
    world = play(
        graph("when once how call", call=node("Broadcast", name="Hello"), **nodes),
        ball("ball", runs()),
        box("zone", type="Trigger"),
        box("new", runs("newcomer"), type="Trigger", active=False),
        graphs={"newcomer": newcomer},
        steps=3,
    )
    assert logged(world)[0] == "start"
    assert (logged(world).count("start"), set(logged(world))) == (
        1,
        {"start", "step", "touch", "hear"},
    )


@pytest.mark.parametrize(
    "event", [node("OnEvent", name="Hello"), node("OnContactStart", collider="zone.shape")]
)
def test_a_slot_keeps_its_turn_when_it_is_switched_off_and_on(play, event):
    slots = empty("a", runs("a")), empty("b", runs("b")), box("zone", type="Trigger"), ball("ball")
    world = play(
        None, *slots, graphs={"a": logging_graph(a=event), "b": logging_graph(b=event)}, steps=0
    )
    world.slot("a").active = False
    world.slot("a").active = True
    world.send_event("Hello")
    world.step()
    assert logged(world) == ["a", "b"]


def test_an_event_for_the_slot_and_the_space_is_heard_once_and_names_its_slot(play):
    tell = graph(
        "fell say", "fell.slot say.text", fell=node("OnEvent", name="FellOut"), say=node("Log")
    )
    world = play(tell, ball("ball", runs()), physics=Physics(kill_y=-1), steps=60)
    assert logged(world) == ["ball"]
