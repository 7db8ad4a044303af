"""Joining, drawing and dragging joints, with the real mouse and keys."""

import numpy as np
import pytest

from tangency import Joint, Scene, World
from tangency.geometry.transforms import from_euler
from tangency.scene.joint_fields import world_axis
from tangency_editor.document.document import Document
from tangency_editor.operations.arrays import along_line, make_array
from tangency_editor.render.joint_drawing import ROPE_COLOR, draw_ropes, placed_joints
from tangency_editor.viewport import arranging
from tests.editor.viewport.driver import Key, Modifier
from tests.scenes import body, box, sphere, thing, upright

CTRL, SHIFT = Modifier.ControlModifier, Modifier.ShiftModifier
POST = thing("post", (-0.1, 1, 0), box(0.2, 2.4, 0.2))
ON_ITS_SIDE = tuple(from_euler((0, 0, 90)).tolist())


def door(*joints, **fields):
    return thing("door", (1, 1, 0), box(2, 2, 0.1), body(), *joints, **fields)


def joint_of(driver, slot_id="door"):
    return driver.document.scene.slot(slot_id).enabled(Joint)


def editing(open_on, **fields):
    driver = open_on(POST, door(Joint(other="post", anchor=(-1, 0, 0), **fields)))
    driver.document.selection.set(["door"])
    driver.tap(Key.Key_J, SHIFT)
    return driver


@pytest.mark.parametrize(
    ("fixed", "moving", "point", "axis"),
    [
        (POST, door(), (0, 1, 0), (0, 1, 0)),
        (
            thing("post", (0, 0.25, 0), box(0.2, 0.5, 1)),
            thing("door", (0.5, 0.55, 0), box(1), body(), scale=(4, 0.1, 0.6)),
            (0, 0.5, 0),
            (0, 0, 1),
        ),
        (
            thing("post", (0, 1, 0), box(2)),
            thing(
                "door", (1.1, 1, 0.5), upright("Cylinder", 0.2, 0.3), body(), rotation=ON_ITS_SIDE
            ),
            (1, 1, 0.5),
            (1, 0, 0),
        ),
        (
            thing("post", (0, 3, 0), box(4, 0.2, 1)),
            thing("door", (1, 2, 0), sphere(0.5), body()),
            (1, 2.7, 0),
            (1, 0, 0),
        ),
    ],
    ids=["door", "seesaw", "wheel", "apart"],
)
def test_join_puts_a_hinge_at_the_contact(open_on, fixed, moving, point, axis):
    driver = open_on(fixed, moving)
    driver.document.selection.set(["door", "post"])
    driver.tap(Key.Key_J, CTRL)
    joint, matrix = joint_of(driver), driver.document.world_matrix("door")
    assert (joint.type, joint.other, driver.selected) == ("Hinge", "post", ("door",))
    assert (matrix @ (*joint.anchor, 1))[:3] == pytest.approx(point, abs=0.005)
    assert abs(world_axis(joint, matrix) @ axis) == pytest.approx(1, abs=1e-4)
    driver.document.undo()
    assert joint_of(driver) is None


def test_join_says_why_it_cannot(open_on):
    driver, said = open_on(POST, thing("wall", (3, 1, 0)), door()), []
    driver.document.notice.connect(said.append)
    for selection in (["door"], ["post", "wall"]):
        driver.document.selection.set(selection)
        driver.tap(Key.Key_J, CTRL)
    assert "select two slots" in said[0]
    assert "add a Body" in said[1]
    assert not driver.document.history.done


def test_a_hinges_limit_is_dragged_by_the_doors_edge_and_stops_at_the_pose(open_on):
    driver = editing(open_on, limits=(-45, 45))

    def edge(degrees):
        return 2 * np.cos(np.radians(degrees)), 1, -2 * np.sin(np.radians(degrees))

    driver.drag(edge(-45), edge(-92))
    assert joint_of(driver).limits == (-90, 45)
    driver.drag(edge(45), edge(-30))
    assert joint_of(driver).limits == (-90, 0)
    driver.drag(edge(-90), edge(-60), modifiers=SHIFT)
    assert joint_of(driver).limits == (-60, 60)
    assert len(driver.document.history.done) == 3


def test_the_anchor_the_axis_and_a_sliders_limit_are_dragged(open_on):
    driver = editing(open_on, type="Slider", limits=(-2, 2))
    driver.drag((0, 3, 0), (0, 3.5, 0))
    assert joint_of(driver).limits == (-2, 2.5)
    driver.drag((0.5, 1, 0), (1.5, 1, 0))
    assert joint_of(driver).anchor == (0, 0, 0)
    reach = driver.panel.presenter.view.pixel_size((1, 1, 0)) * 90 / 2**0.5
    driver.drag((1 + reach, 1 + reach, 0), (1 - reach, 1 + reach, 0))
    assert joint_of(driver).axis == (-1, 0, 0)


def test_a_rope_is_lengthened_and_then_sags_by_its_slack(open_on):
    driver = editing(open_on, type="Rope", rope_end=(-4, 0, 0))
    driver.drag((0, 1, 0), (1, 1, 0))
    assert joint_of(driver).limits == (0, 4)
    presenter = driver.panel.presenter
    (lines,) = draw_ropes(presenter.render_scene, presenter.view).line_rows
    length = np.linalg.norm(lines[:, 3:6] - lines[:, :3], axis=1).sum()
    assert length == pytest.approx(4, rel=0.05)
    driver.panel.commands.joints.trigger()
    assert driver.color_at(lines[8, :3])[:3] / 255 == pytest.approx(ROPE_COLOR, abs=0.2)


def test_joints_follow_both_bodies_in_play(open_on):
    cart = thing("cart", (0, 3, 0), box(), body("kinematic", velocity=(1, 0, 0)))
    bob = thing("bob", (0, 1, 0), sphere(), body(), Joint("Rope", "cart", rope_end=(0, 1.5, 0)))
    driver = open_on(cart, bob)
    driver.document.begin_play()
    with World(driver.document.scene.copy(), watch=True) as world:
        world.step(60)
        driver.document.show_frame(world.frame())
        (placed,) = placed_joints(driver.panel.presenter.render_scene, ["bob"])
        assert placed.far_end == pytest.approx((1, 2.5, 0), abs=1e-3)
        assert placed.anchor == pytest.approx(world.slot("bob").position, abs=1e-3)


def test_a_mirrored_door_opens_the_mirrored_way(open_on):
    driver = open_on(door(Joint(anchor=(-1, 0, 0), limits=(0, 90), motor_speed=90, motor_force=50)))
    driver.document.selection.set(["door"])
    arranging.mirror(driver.panel.presenter, 0)
    with World(driver.document.scene) as world:
        world.step(90)
        assert world.slot("door").position == pytest.approx((2, 1, -1), abs=0.05)


@pytest.mark.parametrize(
    ("step", "others"),
    [((1, 0, 0), ["link", "link2", "link3"]), ((0, 0, 2), ["first"] * 3)],
)
def test_an_array_continues_a_chain_or_else_keeps_the_other_body(step, others):
    link = thing("link", (1, 0, 0), box(), body(), Joint(other="first"))
    document = Document(Scene([thing("first"), link]))
    make_array(document, ["link"], along_line(4, step))
    assert [document.scene.slot(f"link{n}").enabled(Joint).other for n in (2, 3, 4)] == others
