"""What a spawned copy takes from its template."""

import pytest

import tangency
from tangency import Mover
from tests.runtime.behaviour.building import graph, node, runs
from tests.scenes import scene, slot, thing


def shown(*wires, **nodes):
    """A graph that logs the variable "label", and uses the variable "target" as given."""
    return graph(
        "start log",
        "label.value log.text",
        *wires,
        variables={"label": "", "target": ""},
        start=node("OnStart"),
        log=node("Log"),
        label=node("GetVariable", variable="label"),
        target=node("GetVariable", variable="target"),
        **nodes,
    )


USES = {
    "a slot port": shown("target.value it.slot", it=node("SlotInfo")),
    "a collider port": shown("target.value it.collider", it=node("SlotOfCollider")),
    "a comparison with a slot": shown(
        "target.value same.a",
        "on.other_slot same.b",
        on=node("OnContactStart"),
        same=node("Compare"),
    ),
    "a Select": shown(
        "target.value pick.if_true", "pick.result it.slot", pick=node("Select"), it=node("SlotInfo")
    ),
    "another variable": shown(
        "target.value set.value",
        "get.value it.slot",
        set=node("SetVariable", variable="next"),
        get=node("GetVariable", variable="next"),
        it=node("SlotInfo"),
    ),
}


@pytest.mark.parametrize("use", USES)
def test_a_variable_follows_the_copy_only_if_it_is_used_as_a_reference(use):
    own = runs(variables={"label": "coin", "target": "coin"})
    level = scene(thing("coin", (0, 0, 0), None, own, active=False), graphs={"main": USES[use]})
    with tangency.World(level) as world:
        copy = world.spawn("coin")
        world.step()
        assert copy.component("Behaviour").variables == {"label": "coin", "target": "coin#1"}
        assert [line.text for line in world.logs] == ["coin"]


def test_a_graphs_own_default_follows_and_so_does_a_copy_of_a_copy():
    main = graph(
        "start a b",
        "target.value a.slot",
        variables={"target": "lamp"},
        start=node("OnStart"),
        target=node("GetVariable", variable="target"),
        a=node("SetTag", tag="by variable"),
        b=node("SetTag", tag="by name", slot="lamp"),
    )
    slots = slot("post", (0, 0, 0), runs(), active=False), slot("lamp", parent="post")
    with tangency.World(scene(*slots, graphs={"main": main})) as world:
        world.spawn(world.spawn("post").id)
        world.step()
        assert world.slot("lamp").tags == ()
        assert world.slot("lamp#1#2").tags == ("by variable", "by name")


@pytest.mark.parametrize("placed", [None, (10, 2, 0)])
def test_a_child_that_was_parented_in_play_is_copied_where_it_stands(placed):
    level = scene(slot("cart", (10, 0, 0), scale=[2, 2, 2]), thing("crate", (10, 1, 0)))
    with tangency.World(level) as world:
        world.slot("crate").parent = "cart"
        if placed:
            world.slot("crate").position = placed
        world.spawn("cart", (0, 0, 5))
        assert world.slot("crate#1").position == pytest.approx((0, 2 if placed else 1, 5))


def test_a_child_with_a_mover_is_copied_at_the_start_of_its_path():
    mover = Mover(waypoints=[[0, 4, 0]])
    with tangency.World(scene(slot("shaft"), slot("lift", (1, 0, 0), mover, parent="shaft"))) as w:
        w.step(60)
        w.spawn("shaft", (0, 0, 5))
        assert w.slot("lift#1").position == pytest.approx((1, 0, 5))
