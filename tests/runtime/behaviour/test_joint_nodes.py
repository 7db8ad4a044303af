from msgspec.structs import replace
from pytest import approx

from tangency import Behaviour
from tests.joints import door
from tests.runtime.behaviour.building import keeping, node
from tests.scenes import world


def test_a_graph_reads_a_joint():
    graph = keeping(node("JointState"), "angle", after=node("OnStep"))
    motored = door(motor_speed=60, motor_force=1e5)
    watched = replace(motored, components=(*motored.components, Behaviour("g")))
    with world(watched, graphs={"g": graph}) as running:
        running.step(31)
        assert running.variables["angle"] == approx(30, abs=1.01)
