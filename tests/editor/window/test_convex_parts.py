"""Make Convex Parts, from the menu, from Problems and in an import."""

from PySide6.QtWidgets import QComboBox, QSpinBox

from tangency import ConvexHull, Mesh, Stairs
from tests.buckets import bucket_mesh, write_obj
from tests.editor.gui import (
    answering,
    button,
    choose,
    click,
    enter,
    press,
    settle,
    typing,
    wait_for,
)
from tests.scenes import body, scene, thing


def shapes(ui, slot_id):
    return [type(each.shape) for each in ui.scene.slot(slot_id).colliders]


def accept_when_ready(dialog):
    wait_for(button(dialog, "Make Parts").isEnabled)
    click(button(dialog, "Make Parts"))


def test_the_command_previews_within_a_budget_and_is_one_undo_step(ui):
    ui.document.open(scene(thing("bucket", (0, 0, 0), Mesh(bucket_mesh()), body())))
    ui.select("bucket")
    with answering("Cancel"):
        ui.menu("Edit", "Make Convex Parts")
    assert not ui.document.modified

    def six_parts(dialog):
        enter(dialog.budget, "6")
        wait_for(lambda: dialog.status.text().startswith("6 convex parts"))
        picture = dialog.preview.grabFramebuffer()
        grid = (picture.pixelColor(x, y) for x in range(0, 440, 8) for y in range(0, 300, 8))
        assert len({each.hue() // 20 for each in grid if each.saturation() > 100}) >= 3
        accept_when_ready(dialog)

    with answering(six_parts):
        ui.menu("Edit", "Make Convex Parts")
    assert shapes(ui, "bucket") == [ConvexHull] * 6
    ui.menu("Edit", "Make Convex Parts")
    assert "select a slot whose collider is a Mesh" in ui.notice
    press("Ctrl+Z")
    assert shapes(ui, "bucket") == [Mesh] and not ui.document.modified


def test_problems_offers_it(ui):
    ui.document.open(scene(thing("steps", (0, 0, 0), Stairs(2, 1, 2, 0.5), body())))
    problems = ui.workspace.problems
    ui.workspace.show_panel(problems)
    wait_for(lambda: problems.current and not problems.is_stale)
    settle()
    with answering(accept_when_ready):
        click(button(problems, "Make convex parts"))
    assert shapes(ui, "steps") == [ConvexHull] * 2
    wait_for(lambda: not problems.problems)


def test_an_import_makes_parts_and_can_be_cancelled(ui, tmp_path):
    file = write_obj(tmp_path / "bucket.obj", bucket_mesh())

    def five_parts(dialog):
        budget = dialog.findChild(QSpinBox)
        assert not budget.isVisible()
        choose(dialog.findChild(QComboBox, "Colliders"), "Convex parts: for a hollow dynamic body")
        budget.setValue(5)
        click(button(dialog, "Import"))

    with answering(typing(file), five_parts, "Cancel"):
        press("Ctrl+I")
    assert not ui.scene.slots
    with answering(typing(file), five_parts):
        press("Ctrl+I")
    assert shapes(ui, "bucket") == [ConvexHull] * 5
