"""Random gestures, edits and play, in any order, must raise nothing and undo completely."""

import os
import random

import pytest
from PySide6.QtWidgets import QMenu

from tangency.scene.components import Body, Mover
from tangency.scene.edits import AddSlots, RemoveSlots, SetField
from tangency.scene.presets import player_slots
from tangency.scene.shapes import Box, Capsule, Cone, Mesh
from tangency.world.world import World
from tangency_editor.viewport.tools import BLOCKOUT_TOOLS, Tool
from tests.editor.render.builders import NOTCH, TRIGGER, collider_slot
from tests.editor.viewport.driver import LEFT, NO_MODIFIER, Button, Key, Modifier

SEED = int(os.environ.get("TANGENCY_MONKEY_SEED", 2))
ACTIONS = int(os.environ.get("TANGENCY_MONKEY_ACTIONS", 60))
KEYS = [
    getattr(Key, f"Key_{name}") for name in [*"WWERCCPJTYUFVMG1357", "Return", "PageDown", "Escape"]
]
SLOTS = (
    collider_slot("floor", (0, -0.5, 0), Box((8, 1, 8))),
    collider_slot("body", (1, 2, 0), Capsule(), Body()),
    collider_slot("child", (0, 1, 1), Cone(), parent="body", scale=(-1, 2, 0.5)),
    collider_slot(
        "zone", (-1, 1, 0), Mesh(NOTCH), Mover(waypoints=((0, 2, 0),)), collider={"type": TRIGGER}
    ),
    *player_slots("hero", (0, 0, 3)),
)


class Monkey:
    def __init__(self, view, seed):
        self.view, self.document, self.rng = view, view.document, random.Random(seed)
        self.world = None

    def pixel(self):
        return self.rng.randint(1, 630), self.rng.randint(1, 370)

    def some_slots(self):
        ids = list(self.document.scene.slots)
        return self.rng.sample(ids, min(self.rng.randint(0, 2), len(ids)))

    def drag(self):
        button = self.rng.choice((LEFT, LEFT, Button.MiddleButton, Button.RightButton))
        self.view.drag(
            self.pixel(),
            self.pixel(),
            button,
            self.rng.choice((NO_MODIFIER, Modifier.ShiftModifier)),
        )

    def drag_handle(self):
        self.document.selection.set(self.some_slots())
        if handles := self.view.panel.toolbox.handles():
            start = self.view.pixel(self.rng.choice(handles).shape.origin).clip(1, 340)
            end = self.pixel()
            self.view.drag(start + self.rng.choice((0, 0, 25)), end, release=False)
            self.rng.choice((self.tap, self.change, self.view.settle, self.view.settle))()
            self.view.release(end)

    def draw(self):
        if self.view.panel.control.enabled:
            return
        self.view.panel.commands.tools[self.rng.choice((*BLOCKOUT_TOOLS, Tool.RULER))].trigger()
        self.view.drag(self.rng.choice((self.pixel(), (320, 220))), end := self.pixel())
        self.view.move(self.pixel())
        self.rng.choice((self.tap, self.change, self.undo, *[self.view.settle] * 3))()
        self.view.click(end)
        self.view.panel.commands.tools[self.rng.choice((Tool.MOVE, Tool.SHAPE))].trigger()

    def arrange(self):
        self.document.selection.set([*self.some_slots(), *self.some_slots()])
        menu = self.view.panel.commands.arrange_menu
        while menu:
            action = self.rng.choice([each for each in menu.actions() if not each.isSeparator()])
            menu = QMenu.menuInAction(action)
        action.trigger()
        if self.view.panel.toolbox.tool is Tool.ARRAY:
            self.view.panel.hud.array_bar.pattern.setCurrentIndex(self.rng.randrange(3))
            self.view.settle()
            self.view.tap(Key.Key_Return if len(self.document.scene.slots) < 60 else Key.Key_Escape)

    def tap(self):
        self.view.tap(self.rng.choice(KEYS))

    def change(self):
        for slot in self.some_slots()[:1]:
            off = SetField(slot, ("active",), self.rng.random() < 0.7)
            adopt = SetField(slot, ("parent",), next(iter(self.some_slots()), None))
            if not self.world:
                self.document.attempt(
                    "Change", self.rng.choice((off, adopt, off, RemoveSlots((slot,))))
                )

    def restyle(self):
        self.rng.choice(list(self.view.panel.commands.overlays.values())).trigger()
        self.rng.choice((self.document.hidden, self.document.locked)).set(self.some_slots()[1:])

    def undo(self):
        self.document.undo()

    def play_or_stop(self):
        if self.world:
            self.stop()
        else:
            self.document.begin_play()
            self.view.panel.take_control(self.rng.random() < 0.5)
            self.world = World(self.document.scene, watch=True)

    def stop(self):
        if self.world:
            self.world.close()
        self.world = None
        self.document.end_play()

    def act(self):
        usual = (
            self.drag,
            self.drag_handle,
            self.drag_handle,
            self.tap,
            self.tap,
            self.change,
            self.draw,
            self.draw,
            self.arrange,
            self.restyle,
            self.undo,
        )
        self.rng.choice((*usual, *usual, self.play_or_stop, *[self.stop] * 2))()
        if self.world:
            self.world.step(3)
            self.document.show_frame(self.world.frame())
        self.view.settle()


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_monkey_breaks_nothing(open_on):
    view = open_on(*SLOTS)
    authored, monkey = view.document.scene.copy(), Monkey(view, SEED)
    batches = []
    view.document.edited.connect(batches.append)
    for _ in range(ACTIONS):
        monkey.act()
    monkey.stop()
    assert len(batches) > 10
    assert any(isinstance(edit, AddSlots) for batch in batches for edit in batch)
    while view.document.history.done:
        view.document.undo()
    assert view.document.scene == authored
