"""What graphs cost beside Python handlers.

The worlds of one comparison take turns, and each is judged by its median step.
"""

from statistics import median
from time import perf_counter

import tangency
from tests.benchmarks.table import Row, against
from tests.runtime.behaviour.building import ball, box, graph, node, runs, scene_of

STEPS = 300
ZONES = 1_000
IDLE = 10_000

FIVE_NODES = graph(
    "stay test",
    "stay.impulse soft.a",
    "soft.result test.condition",
    "test.then count",
    "worth.value count.amount",
    stay=node("OnContactStay"),
    soft=node("Compare", op="<", b=1),
    test=node("If"),
    worth=node("GetVariable", variable="worth"),
    count=node("Increment", variable="score"),
)
WAITING = graph(
    "touch count",
    "hear count",
    "timer count",
    "changed count",
    touch=node("OnContactStart"),
    hear=node("OnEvent", name="never"),
    timer=node("OnTimer", seconds=3600),
    changed=node("OnVariableChanged", variable="worth"),
    count=node("Increment", variable="score"),
)


def median_steps(*worlds):
    times = [[] for _ in worlds]
    for _ in range(STEPS):
        for world, taken in zip(worlds, times, strict=True):
            start = perf_counter()
            world.step()
            taken.append(perf_counter() - start)
    return [median(taken) for taken in times]


def start(main, slots, **settings):
    scene = scene_of(main, *slots, variables={"score": 0, "worth": 2}, **settings)
    return tangency.World(scene)


def grid(count):
    return [(f"{i}", [3 * (i % 100), 0, 3 * (i // 100)]) for i in range(count)]


def graph_against_handler():
    """A ball rests in each trigger. Only the time that listening adds to a step is compared."""

    def field(*components):
        zones = [box(f"z{i}", *components, type="Trigger", position=at) for i, at in grid(ZONES)]
        balls = [ball(f"b{i}", position=at) for i, at in grid(ZONES)]
        return start(FIVE_NODES, zones + balls)

    silent, handled, wired = field(), field(), field(runs())
    variables = handled.variables

    def handler(event):
        if event.impulse < 1:
            variables["score"] += variables["worth"]

    for name, _ in grid(ZONES):
        handled.on_object_contact(handler, slot=f"z{name}", phases=("Stay",))
    bare, by_handler, by_graph = median_steps(silent, handled, wired)
    assert handled.variables["score"] == wired.variables["score"] == 2 * ZONES * (STEPS - 1)
    costs = [(each - bare) / ZONES * 1e6 for each in (by_graph, by_handler)]
    detail = f"{costs[0]:.1f} us against {costs[1]:.1f} us for a Python handler"
    yield Row("An event in a graph of five nodes", costs[0] / costs[1], 3.0, detail)


def idle_graphs():
    """100 balls roll on a floor, beside triggers that nothing touches."""

    def level(*components):
        zones = [box(f"z{i}", *components, type="Trigger", position=at) for i, at in grid(IDLE)]
        balls = [
            ball(f"b{i}", position=[x, -9.75, z], velocity=[0, 0, 3]) for i, (x, _, z) in grid(100)
        ]
        floor = box("floor", size=[900, 1, 900], position=[0, -10.5, 0])
        return start(WAITING, [floor, *zones, *balls], physics={})

    without, with_graphs = median_steps(level(), level(runs()))
    yield against("A step beside 10,000 idle graphs", with_graphs, without, 1.05, "no graphs")


BENCHMARKS = [graph_against_handler, idle_graphs]
