"""What graphs cost beside Python handlers: `python tests/benchmarks/behaviour.py`.

The worlds of one comparison take turns, and each is judged by its median step.
"""

import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from time import perf_counter

sys.path.insert(0, str(Path(__file__).parents[2]))

import tangency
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


def start(stack, main, slots, **settings):
    scene = scene_of(main, *slots, variables={"score": 0, "worth": 2}, **settings)
    return stack.enter_context(tangency.World(scene))


def grid(count):
    return [(f"{i}", [3 * (i % 100), 0, 3 * (i // 100)]) for i in range(count)]


def graph_against_handler(stack):
    """A ball rests in each trigger. Only the time that listening adds to a step is compared."""

    def field(*components):
        zones = [box(f"z{i}", *components, type="Trigger", position=at) for i, at in grid(ZONES)]
        balls = [ball(f"b{i}", position=at) for i, at in grid(ZONES)]
        return start(stack, FIVE_NODES, zones + balls)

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
    print(f"An event costs {costs[0]:.1f} us in a five-node graph, {costs[1]:.1f} us in a handler")
    return costs[0] / costs[1]


def idle_instances(stack):
    """100 balls roll on a floor, beside triggers that nothing touches."""

    def level(*components):
        zones = [box(f"z{i}", *components, type="Trigger", position=at) for i, at in grid(IDLE)]
        balls = [
            ball(f"b{i}", position=[x, -9.75, z], velocity=[0, 0, 3]) for i, (x, _, z) in grid(100)
        ]
        floor = box("floor", size=[900, 1, 900], position=[0, -10.5, 0])
        return start(stack, WAITING, [floor, *zones, *balls], physics={})

    without, with_graphs = median_steps(level(), level(runs()))
    print(f"A step takes {without * 1e3:.3f} ms, and {with_graphs * 1e3:.3f} ms with idle graphs")
    return with_graphs / without


def main():
    missed = False
    for measure, target in ((graph_against_handler, 3.0), (idle_instances, 1.05)):
        with ExitStack() as stack:
            ratio = measure(stack)
        print(f"  ratio {ratio:.2f}, target {target:.2f}")
        missed |= ratio > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
