import json
import pickle
import random

import pytest

from tangency.behaviour.declaration import Style
from tangency.behaviour.kinds import mismatch
from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.problems import behaviour_problems
from tests.runtime.behaviour.building import ball, box, graph, node, runs

VALUES = [0, -1, 2.5, 1e9, 1e299, True, "", "a", "b", "b.shape", "mass", [0, 0, 0], [1, 2, 3], [1]]


def fits(port, value):
    try:
        port.kind.convert(value)
    except ValueError:
        return False
    return True


def random_graph(rng):
    """Nodes of any type with odd values, each wired from those before it."""
    nodes, wires, outputs = {}, [], []
    types = [NODE_TYPES["OnStep"], *rng.sample(list(NODE_TYPES.values()), 25)]
    for index, each in enumerate(types):
        inputs = {}
        for name, port in each.ports_in.items():
            sources = [end for end, kind in outputs if not mismatch(kind, port.kind)]
            values = [value for value in VALUES if fits(port, value)]
            if sources and (name in each.entries or rng.random() < 0.3):
                wires.append(f"{rng.choice(sources[:4] + sources)} n{index}.{name}")
            elif values and rng.random() < 0.6:
                inputs[name] = rng.choice(values)
        nodes[f"n{index}"] = node(each.name, **inputs)
        if each.style is not Style.EVENT or not index:
            outputs += [(f"n{index}.{name}", port.kind) for name, port in each.ports_out.items()]
    return graph(*wires, **nodes)


@pytest.mark.parametrize("seed", range(40))
def test_any_graph_ends_in_results_or_in_faults_of_its_own_nodes(play, seed):
    slots = [box("a", runs(), type="Trigger"), ball("b", runs())]
    world = play(random_graph(random.Random(seed)), *slots, steps=3, faulty=True, watch=True)
    behaviour_problems(world.scene)
    json.dumps(world.variables, allow_nan=False)
    assert pickle.loads(pickle.dumps(world.frame())).step == 3
    unclear = [each for each in world.faults if not each.node or "Error" in each.message]
    assert unclear == []
