import pytest

from tangency import Script
from tangency.behaviour.contact_listeners import ContactListener, ListenerIndex
from tangency.behaviour.problems import behaviour_problems
from tangency.behaviour.references import GraphRoles
from tangency.scene.fields import Role
from tangency.scene.references import references
from tests.runtime.behaviour.building import box, empty, graph, node, runs, scene_of

START, ADD = node("OnStart"), node("Add")


def problems(main):
    return behaviour_problems(scene_of(main, box("door", runs()), variables={"score": 0}))


@pytest.mark.parametrize(
    ("main", "code", "words"),
    [
        (graph(x=node("OnContactStrat")), "unknown-node", 'Did you mean "OnContactStart"?'),
        (graph(x=node("Log", txt="a")), "unknown-port", 'Did you mean "text"?'),
        (graph("x.nxt b", x=START, b=node("Log")), "unknown-port", 'no output "nxt"'),
        (graph("a x.amount", a=START, x=node("Log")), "unknown-port", "It has: run, text"),
        (graph("a x.a", a=START, x=ADD), "bad-wire", "takes a number"),
        (graph("a.result x", a=ADD, x=node("Log")), "bad-wire", "takes an impulse"),
        (graph("a.result x.a", "b.result x.a", a=ADD, b=ADD, x=ADD), "bad-wire", "only one wire"),
        (graph("x.result x.a", x=ADD), "value-cycle", "depends on itself"),
        (graph("x.result a.a", "a.result x.a", a=ADD, x=ADD), "value-cycle", "depends on itself"),
        (graph(x=node("Add", a="two")), "bad-value", 'a: expected a number, but found "two"'),
        (graph(x=node("OnContactEnd", response="Blok")), "bad-value", 'Did you mean "Block"?'),
        (graph(x=node("DestroySlot", slot="dor")), "missing-slot", 'Did you mean "door"?'),
        (graph(x=node("Spawn")), "missing-slot", "needs a template"),
        (graph(x=node("OnContactEnd", collider="zone")), "missing-collider", '"zone"'),
        (graph(x=node("OnContactEnd", collider=".zone")), "missing-collider", '"door.zone"'),
        (graph(x=node("Raycast", profile="Pawn")), "unknown-profile", '"Pawn"'),
        (graph(x=node("SetField", field="frction")), "unknown-field", 'Did you mean "friction"?'),
        (graph(x=node("Increment", variable="scor")), "unknown-variable", 'Did you mean "score"?'),
        (graph(x=node("GetVariable", variable="lives")), "unknown-variable", '"lives"'),
    ],
)
def test_a_problem_names_its_node_and_cause(main, code, words):
    (problem,) = problems(main)
    assert (problem.code, problem.graph, problem.node) == (code, "main", "x")
    assert words in problem.message


def test_near_misses_are_no_problem():
    nodes = {
        "touch": node("OnContactEnd", collider=".shape", response="block"),
        "add": node("Increment", variable="made_here"),
        "get": node("GetVariable", variable="made_here"),
        "gone": node("DestroySlot", slot="door"),
    }
    assert problems(graph("touch add gone add", "add.value add.amount", **nodes)) == []


def test_components_that_name_nothing_are_problems(tmp_path):
    slot = empty("door", runs("mane"), Script("gone.py"))
    assert list(map(str, behaviour_problems(scene_of(graph(), slot, folder=tmp_path)))) == [
        'slot "door": there is no graph "mane". Did you mean "main"?',
        'slot "door": gone.py: there is no such file',
    ]


def test_listeners_and_references_are_read_from_the_graph():
    nodes = {
        "a": node("OnContactStart", collider=".shape", other_tag="player", response="Overlap"),
        "b": node("OnLastExit"),
        "tag": node("GetVariable", variable="wanted"),
        "gone": node("DestroySlot", slot="door"),
    }
    main = graph("a gone", "tag.value b.other_tag", **nodes)
    scene = scene_of(main, box("door", runs(), runs(enabled=False)))
    assert ListenerIndex(scene).of_slot(scene.slot("door")) == [
        ContactListener("door", "Start", "door.shape", "player", "Overlap", "main", "a"),
        ContactListener("door", "End", graph="main", node="b", wired=False, certain=False),
    ]
    graphs = scene.settings.graphs
    named = references(graphs["main"], Role.VARIABLE, Role.SLOT, entries=GraphRoles(graphs))
    assert [(each.path, each.role) for each in named] == [
        (("nodes", 2, "inputs", "variable"), Role.VARIABLE),
        (("nodes", 3, "inputs", "slot"), Role.SLOT),
    ]
