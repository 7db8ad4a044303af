import pytest

from tests.runtime.behaviour.building import ball, box, empty, graph, keeping, node, runs

HALF = 0.5**0.5
LEFT_TURN = (0, HALF, 0, HALF)

RESULTS = [
    (node("Compare", a=2, op=">", b=1), True),
    (node("Compare", a=2, op="<=", b=1), False),
    (node("Compare", a="x", op="!=", b=1), True),
    (node("And", a=True, b=False), False),
    (node("Or", a=True, b=False), True),
    (node("Not", a=False), True),
    (node("Select", condition=False, if_true=1, if_false="no"), "no"),
    (node("Add", a=2, b=3), 5),
    (node("Subtract", a=2, b=3), -1),
    (node("Multiply", a=2, b=3.5), 7),
    (node("Divide", a=7, b=2), 3.5),
    (node("Modulo", a=-1, b=3), 2),
    (node("Power", base=9, exponent=0.5), 3),
    (node("Absolute", number=-4), 4),
    (node("Round", number=2.5), 3),
    (node("Round", number=-2.1, toward="down"), -3),
    (node("Minimum", a=2, b=3), 2),
    (node("Maximum", a=2, b=3), 3),
    (node("Clamp", number=7, low=1, high=5), 5),
    (node("Mix", a=10, b=20, share=0.25), 12.5),
    (node("Sine", degrees=30), 0.5),
    (node("Cosine", degrees=60), 0.5),
    (node("ListLength", items=[4, 5, 6]), 3),
    (node("AddVectors", a=[1, 2, 3], b=[1, 1, 1]), (2, 3, 4)),
    (node("SubtractVectors", a=[1, 2, 3], b=[1, 1, 1]), (0, 1, 2)),
    (node("ScaleVector", vector=[1, 2, 3], by=2), (2, 4, 6)),
    (node("MixVectors", a=[0, 0, 4], b=[4, 0, 0], share=0.25), (1, 0, 3)),
    (node("VectorLength", vector=[3, 0, 4]), 5),
    (node("Distance", a=[1, 1, 1], b=[4, 5, 1]), 5),
    (node("Normalize", vector=[0, 3, 4]), (0, 0.6, 0.8)),
    (node("Normalize"), (0, 0, 0)),
    (node("Dot", a=[1, 2, 3], b=[4, 5, 6]), 32),
    (node("Cross", a=[1, 0, 0], b=[0, 1, 0]), (0, 0, 1)),
    (node("RotateVector", rotation=[0, 90, 0]), (-1, 0, 0)),
    (node("TextContains", text="pinball", part="ball"), True),
    (node("HasTag", slot="cart", tag="heavy"), True),
    (node("HasTag", tag="heavy"), False),
]
OUTPUTS = [
    *((source, {"result": result}) for source, result in RESULTS),
    (node("ListItem", items=[4, 5, 6], index=-1), {"item": 6}),
    (node("MakeVector", x=1, y=2, z=3), {"vector": (1, 2, 3)}),
    (node("SplitVector", vector=[1, 2, 3]), {"x": 1, "y": 2, "z": 3}),
    (node("MakeRotation", degrees=[0, 90, 0]), {"rotation": LEFT_TURN}),
    (node("SplitRotation", rotation=LEFT_TURN), {"degrees": (0, 90, 0)}),
    (node("AxisAngle", axis=[0, 5, 0], degrees=90), {"rotation": LEFT_TURN}),
    (node("LookRotation", direction=[-2, 0, 0]), {"rotation": LEFT_TURN}),
    (
        node("CombineRotations", first=[90, 0, 0], second=[0, 90, 0]),
        {"rotation": (0.5, 0.5, -0.5, 0.5)},
    ),
    (node("MixRotations", a=[0, 60, 0], b=[0, 180, 0], share=0.25), {"rotation": LEFT_TURN}),
    (node("MakeColor", red=2, green=0.5, blue=-1), {"color": (1, 0.5, 0)}),
    (node("JoinText", a="x", b=1.5), {"text": "x1.5"}),
    (
        node("FormatText", template="{a}/{lives} {b} {c} {a.real}", a=1 / 3, b="{lives}"),
        {"text": "0.3333/3 {lives} {c} {a.real}"},
    ),
    (node("GetVariable", variable="lives"), {"value": 3}),
    (node("Time"), {"seconds": 0, "step": 1, "dt": 1 / 60}),
    (node("SlotReference"), {"slot": "host"}),
    (node("SlotOfCollider", collider="wheel.shape"), {"slot": "wheel"}),
    (node("Find", tag="heavy"), {"slot": "cart", "found": True, "slots": ("cart",)}),
    (node("Find", name="Nobody"), {"slot": None, "found": False}),
    (
        node("SlotInfo", slot="cart"),
        {"exists": True, "name": "Cart", "active": True, "parent": None, "children": ("wheel",)},
    ),
    (node("GetPose", slot="wheel"), {"position": (5, 2, 0), "scale": (1, 1, 1)}),
    (node("GetVelocity", slot="cart"), {"velocity": (0, 0, 3), "angular_velocity": (0, 0, 0)}),
    (node("GetField", slot="cart", component="Body", field="mass"), {"value": 2}),
    (node("GetField", slot="cart", field="shape.radius"), {"value": 0.25}),
    (node("GetField", slot="wheel", field="type"), {"value": "Static"}),
    (node("GetField", slot="wheel", field="is_trigger"), {"value": False}),
]
SLOTS = (
    empty("host", runs()),
    ball("cart", name="Cart", tags=["heavy"], position=[5, 0, 0], velocity=[0, 0, 3]),
    box("wheel", parent="cart", position=[0, 2, 0]),
)


@pytest.mark.parametrize(("source", "expected"), OUTPUTS, ids=[each[0].type for each in OUTPUTS])
def test_a_value_node_gives_its_outputs(play, source, expected):
    world = play(keeping(source, *expected, after=node("OnStart")), *SLOTS, variables={"lives": 3})
    for name, value in expected.items():
        assert world.variables[name] == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        (node("Divide", b=0), "result", "cannot divide by zero"),
        (node("Power", base=-1, exponent=0.5), "result", "no usable number"),
        (node("Multiply", a=1e200, b=1e200), "result", "too large"),
        (node("Compare", a="x", op="<", b=1), "result", "x and 1 have no order"),
        (node("ListItem", items=[1], index=1), "item", "out of range"),
        (node("GetVariable", variable="live"), "value", 'Did you mean "lives"?'),
        (node("GetField", slot="cart", field="__class__"), "value", 'no field "__class__"'),
        (node("GetField", slot="cart", field="shape.__doc__"), "value", 'no "shape.__doc__"'),
    ],
)
def test_a_value_that_cannot_be_had_is_a_fault_on_its_own_node(play, source, output, message):
    main = keeping(source, output, after=node("OnStart"))
    world = play(main, *SLOTS, variables={"lives": 3}, faulty=True)
    (fault,) = world.faults
    assert (fault.graph, fault.node, fault.slot) == ("main", "source", "host")
    assert message in fault.message
    assert output not in world.variables


def draws(play, source, slot="host"):
    main = graph(
        "tick log", "dice.result log.text", tick=node("OnStep"), dice=source, log=node("Log")
    )
    return [float(line.text) for line in play(main, empty(slot, runs()), steps=60).logs]


def test_chance_stays_in_range_and_repeats_only_for_the_same_seed_and_slot(play):
    source = node("RandomNumber", low=2, high=3)
    first = draws(play, source)
    assert 2 <= min(first) < 2.2 and 2.8 < max(first) <= 3
    assert first == draws(play, source)
    assert first != draws(play, source, slot="other")
    assert first != draws(play, node("RandomNumber", low=2, high=3, seed=1))
    assert set(draws(play, node("RandomInteger", low=1, high=3))) == {1, 2, 3}
