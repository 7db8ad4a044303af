"""A Collider and the Visual that matches it change together."""

import pytest

from tangency.scene.components import Collider, Visual
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, ConvexHull, Mesh, Sphere
from tangency.scene.slot import Slot
from tangency_editor.inspector.panel import Inspector
from tests.editor.gui import choose, click, enter, field, mouse_held, settle


@pytest.fixture
def inspect(document, show, tmp_path):
    for name, size in (("small", 1), ("large", 4)):
        corners = f"v 0 0 0\nv {size} 0 0\nv 0 {size} 0\nv 0 0 {size}\n"
        (tmp_path / f"{name}.obj").write_text(corners + "f 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n")

    def inspect(*components):
        document.open(Scene([Slot("a", components=components)], folder=tmp_path))
        document.selection.set(["a"])
        return show(Inspector(document), 340, 900)

    return inspect


def held(document):
    return document.scene.slot("a").components


@pytest.mark.parametrize("section", ["Collider", "Visual"])
@pytest.mark.parametrize("kind", [Mesh, ConvexHull])
def test_a_mesh_is_swapped_in_both_as_one_step(document, inspect, section, kind):
    inspector = inspect(Collider(shape=kind("small.obj")), Visual(mesh="small.obj"))
    enter(field(inspector, section, "mesh").box, "large.obj")
    collider, visual = held(document)
    assert (collider.shape, visual.mesh) == (kind("large.obj"), "large.obj")
    assert len(document.history.done) == 1


def test_a_fitted_collider_is_fitted_to_the_new_mesh_and_another_is_left(document, inspect):
    fitted, tuned = Collider(offset=(0.5, 0.5, 0.5)), Collider(shape=Sphere(3))
    inspector = inspect(fitted, tuned, Visual(mesh="small.obj"))
    enter(field(inspector, "Visual", "mesh").box, "large.obj")
    fitted, tuned, _ = held(document)
    assert (fitted.shape, fitted.offset, tuned.shape) == (Box((4, 4, 4)), (2, 2, 2), Sphere(3))


@pytest.mark.parametrize("section", ["Collider", "Visual"])
def test_a_primitive_is_resized_and_switched_in_both(document, inspect, section):
    inspector = inspect(Collider(), Visual(shape=Box()))
    enter(field(inspector, section, "size").boxes[1], "3")
    assert [each.shape for each in held(document)] == [Box((1, 3, 1))] * 2
    choose(field(inspector, section, "shape").box, "Sphere")
    assert [each.shape for each in held(document)] == [Sphere(1.5)] * 2


def test_a_model_stays_when_its_collider_becomes_a_box(document, inspect):
    inspector = inspect(Collider(shape=Mesh("large.obj")), Visual(mesh="large.obj"))
    choose(field(inspector, "Collider", "shape").box, "Box")
    assert held(document)[1] == Visual(mesh="large.obj")


def test_the_link_button_lets_one_change_alone(document, inspect):
    inspector = inspect(Collider(shape=Sphere(1)), Visual(shape=Sphere(1)))
    click(inspector.sections[1].link)
    enter(field(inspector, "Collider", "radius").boxes[0], "2")
    settle()
    assert [each.shape.radius for each in held(document)] == [2, 1]
    assert not inspector.sections[1].link.isVisible()


def test_scrubbing_past_the_visuals_size_does_not_take_it_along(document, inspect):
    inspector = inspect(Collider(shape=Sphere(0.9)), Visual(shape=Sphere(1)))
    with mouse_held(field(inspector, "Collider", "radius").boxes[0]) as move:
        move(10)
        assert held(document)[0].shape == Sphere(1)
        move(10)
    assert [each.shape.radius for each in held(document)] == [1.1, 1]


def test_a_collider_is_fitted_to_where_the_model_is_drawn(document, inspect):
    inspector = inspect(Collider(), Collider(shape=ConvexHull("small.obj")), Visual("large.obj"))
    enter(field(inspector, "Visual", "offset").boxes[1], "1")
    click(inspector.sections[2].fit_button)
    assert (held(document)[1].shape, held(document)[1].offset) == (
        ConvexHull("large.obj"),
        (0, 1, 0),
    )
    enter(field(inspector, "Visual", "scale").boxes[0], "0.5")
    enter(field(inspector, "Visual", "rotation").boxes[1], "90")
    for section in inspector.sections[1:3]:
        click(section.fit_button)
    box, hull, _ = held(document)
    assert (box.shape, box.offset) == (Box((4, 4, 2)), (2, 3, -1))
    assert set(hull.shape.mesh.vertices) == {(0, 0, 0), (0, 0, -2), (0, 4, 0), (4, 0, 0)}


def test_a_pair_with_the_same_offset_is_resized_together(document, inspect):
    inspector = inspect(Collider(offset=(0, 1, 0)), Visual(shape=Box(), offset=(0, 1, 0)))
    enter(field(inspector, "Collider", "size").boxes[1], "3")
    assert [(x.shape, x.offset) for x in held(document)] == [(Box((1, 3, 1)), (0, 1, 0))] * 2
    assert document.scene.slot("a").position == (0, 0, 0)
