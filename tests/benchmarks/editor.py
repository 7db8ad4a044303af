"""The whole window, with all its panels, on 100,000 slots."""

import gc
import json
from functools import partial
from itertools import count, product
from statistics import median

from OpenGL import GL

import tangency
from tangency.scene.components import Collider
from tangency.scene.edits import AddSlots, SetField
from tangency.scene.prefabs.unpacking import unpack_all
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box
from tangency.scene.slot import Slot
from tangency_editor.render.camera import Camera
from tests.benchmarks.drawing import MIXED, draw_calls_skipped, field, paint
from tests.benchmarks.table import against, seconds, typical
from tests.benchmarks.windows import editor
from tests.editor.gui import click, press, settle, wait_for, write
from tests.editor.viewport.driver import ViewportDriver
from tests.prefabs import COLOR, RED, coin, link
from tests.prefabs import write as write_scene

SMALL, LARGE = 1_000, 100_000
REPEATS = 21
BLOCK = [{"kind": "Collider", "character_collider": True}, {"kind": "Visual", "color": [1, 1, 0]}]


def afresh(ui, work):
    ui.document.open(Scene())
    settle()
    gc.collect()
    return seconds(work)


def time_to_open(ui, file):
    """From the file to a finished picture of all of it. In software, drawing is counted too."""
    canvas = ui.workspace.viewport.canvas

    def open_it():
        ui.window.file_commands.open(file)
        drawn = canvas.frames_drawn
        wait_for(lambda: canvas.frames_drawn > drawn, 120)
        canvas.makeCurrent()
        GL.glFinish()

    return afresh(ui, open_it)


def opening():
    with editor() as (ui, folder):
        file = folder / "large.scene.json"
        tangency.save(field(LARGE), file)
        text = file.read_text(encoding="utf-8")
        rounds = [(afresh(ui, lambda: json.loads(text)), time_to_open(ui, file)) for _ in range(5)]
        assert len(ui.scene.slots) == LARGE
    theirs, ours = map(median, zip(*rounds, strict=True))
    yield against("Opening 100,000 slots, to the first frame", ours, theirs, 10.0, "json.loads")


def opening_prefabs():
    """Each instance has a graph and a place of its own, and every fifth has an override."""
    with editor() as (ui, folder):
        coin(folder)
        parts = ({"id": f"part{n}", "position": [0, n, 0], "components": BLOCK} for n in range(7))
        write_scene(folder / "tower.scene.json", *parts, link("coin", position=[0, 8, 0]))
        places = enumerate(product(range(0, 300, 3), repeat=2))
        linked, plain = folder / "linked.scene.json", folder / "plain.scene.json"
        towers = [
            Slot(f"t{n}", position=(x, 0, z), prefab="tower.scene.json") for n, (x, z) in places
        ]
        scene = Scene(towers, folder=folder)
        scene.apply(*(SetField(f"{each.id}/coin/body", COLOR, RED) for each in towers[::5]))
        tangency.save(scene, linked)
        unpack_all(scene)
        tangency.save(scene, plain)
        del scene
        loads = typical(*(partial(tangency.load, each) for each in (linked, plain)))
        rounds = [[time_to_open(ui, each) for each in (linked, plain)] for _ in range(3)]
        assert len(ui.scene.slots) == 110_000
    work = "Opening 10,000 instances of ten slots"
    yield against(work, *map(median, zip(*rounds, strict=True)), 1.5, "the same slots unlinked")
    yield against("  tangency.load alone", *loads, 1.5, "the same slots unlinked")


class Work:
    """Real clicks and keys on slots near the origin. They are sunk in a floor, so they touch."""

    def __init__(self, ui, folder, slots):
        self.file = folder / "field.scene.json"
        self.ui, self.document = ui, ui.document
        self.view, self.turns = ViewportDriver(ui.workspace.viewport), count(1)
        scene = field(slots, MIXED)
        self.near = sorted(scene.slots.values(), key=lambda slot: sum(x * x for x in slot.position))
        self.document.open(scene)
        floor = Slot("floor", components=(Collider(shape=Box((1000, 0.4, 1000))),))
        self.document.apply("Add", AddSlots((floor,)))
        self.view.panel.presenter.set_camera(Camera(pitch=-60, distance=15))

    def select(self):
        slot = self.near[next(self.turns) % 4]
        yield
        self.view.click(slot.position)
        assert self.view.selected == (slot.id,)

    def edit_a_field(self):
        friction = next(self.turns) / 1000
        click(self.ui.field("Collider", "friction").boxes[0])
        press("Ctrl+A")
        write(str(friction))
        yield
        press("Return")
        assert self.ui.scene.slot(self.view.selected[0]).colliders[0].friction == friction

    def drag(self):
        before = self.ui.position(self.view.selected[0])
        start = self.view.pixel(before)
        self.view.press(start)
        self.view.move(start + (12, 0))
        end = start + (40 if next(self.turns) % 2 else -40, 0)  # Over a step of the grid.
        yield
        self.view.move(end)
        settle()
        yield
        self.view.release(end)
        assert self.ui.position(self.view.selected[0]) != before

    def undo(self):
        steps = len(self.document.history.done)
        yield
        press("Ctrl+Z")
        assert len(self.document.history.done) == steps - 1

    def first_edit_after_saving(self):
        """Autosave starts its journal, with a copy of the whole scene."""
        self.document.save(self.file)
        yield from self.edit_a_field()

    def cost(self, action):
        """The time of what follows the action's first `yield`, with its picture and autosave."""

        def finish():
            settle()
            paint(self.view.panel.canvas)
            self.ui.window.file_commands.autosave.flush()

        parts = action()
        next(parts)
        finish()
        taken = seconds(lambda: (next(parts, None), finish()))
        next(parts, None)
        return taken


def editing():
    """Qt's own painting and the draw calls are left out, since they would hide Python's share."""
    costs, firsts = {}, []
    with editor() as (ui, folder), draw_calls_skipped():
        ui.window.setUpdatesEnabled(False)
        for slots in (SMALL, LARGE):
            work = Work(ui, folder, slots)
            for action in (work.select, work.edit_a_field, work.drag, work.undo):
                name = action.__name__.replace("_", " ").capitalize()
                costs.setdefault(name, []).append(median(work.cost(action) for _ in range(REPEATS)))
            firsts.append(median(work.cost(work.first_edit_after_saving) for _ in range(3)))
    for name, (small, large) in costs.items():
        yield against(f"{name}, with 100,000 slots", large, small, 2.0, "1,000 slots")
    work = "  the first edit after saving, autosave's thread included"
    yield against(work, firsts[1], firsts[0], None, "1,000 slots")


BENCHMARKS = [opening, opening_prefabs, editing]
