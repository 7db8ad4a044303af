"""Clicks, drags, types and picks commands at random, anywhere in the whole window."""

import random
import shutil
import sys
import traceback
import warnings
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QMessageBox,
    QTabBar,
    QWidget,
)

import tangency
from tangency.scene.edits import RemoveSlots
from tangency.scene.scene_file import scene_text
from tangency_editor.locations import PROJECTS
from tangency_editor.operations.prefabs import instance_around
from tangency_editor.viewport.tools import BLOCKOUT_TOOLS, Tool
from tests.editor.gui import CTRL, LEFT, NONE, RIGHT, SHIFT, settle, wait_for, window_of
from tests.editor.viewport.driver import ViewportDriver

# These would end the run, or swap the scene for another.
EXCLUDED_COMMANDS = ("Quit", "New Scene", "Close Scene", "Open Recent")
TEXTS = (
    *("0", "1", "-1", "0.5", "2.5", "90", "1e9", "1e-9", "-0", "nan", "inf", "1/0", "2*3", "", " "),
    *(
        "ball",
        "player",
        "score",
        "Engine.Pawn",
        "On Contact",
        "set",
        "a.b",
        "<b>&x",
        "{",
        '"',
        "%s",
    ),
)
KEYS = (
    *("Return", "Escape", "Tab", "Space", "Del", "Backspace", "Up", "Down", "Left", "Right", "End"),
    *("F2", "F9", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+C", "Ctrl+V", "Ctrl+D", *"WERCFGJM137"),
    *("Ctrl+G", "Ctrl+Shift+G", "Shift+D", *"BKXUV[]"),
)
CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit, QTabBar
MOST_SLOTS = 150


class Monkey:
    """What is raised is printed and kept in `faults`: each kind once, with its action."""

    def __init__(self, ui, folder, example, seed):
        self.ui, self.window, self.document = ui, ui.window, ui.document
        self.seed, self.count, self.faults = seed, 0, {}
        self.rng = random.Random(seed)
        self.file = shutil.copytree(PROJECTS / example, folder / example) / f"{example}.scene.json"
        self.window.file_commands.open(self.file)
        self.edits = 0
        self.document.edited.connect(self._count_edits)
        ui.session.failed.connect(self._note_failure)
        ui.workspace.playtest_session.changed.connect(self._note_playtest_crash)

    def run(self, actions):
        weights = {
            self.command: 6,
            self.use_control: 10,
            self.point_in_panel: 8,
            self.type_in_field: 6,
            self.press_key: 4,
            self.select: 4,
            self.stop: 2,
            self.drag_handle: 3,
            self.block_out: 3,
            self.use_prefab: 4,
        }
        with self._watching():
            for _ in range(actions):
                self.count += 1
                # Timing can change what one action finds. That must not shift all later choices.
                self.rng = random.Random(f"{self.seed} {self.count}")
                self._activate()
                self.rng.choices(list(weights), list(weights.values()))[0]()
                settle()
                wait_for(lambda: not self._popup_or_dialog())
                self.ui.frames.clear()
                if len(self.document.scene.slots) > MOST_SLOTS:
                    self._delete_some_slots()
            self.stop()

    def reopens_unchanged(self):
        """Saves the scene, opens the file, and compares. Only what is persistent is saved."""
        before = scene_text(self.document.authored)
        self.file = self.document.path  # It may have opened a prefab, or another asset.
        self.document.save(self.file)
        slots = self.document.authored.slots.values()
        whole = all(component.persistent for slot in slots for component in slot.components)
        same = not whole or tangency.load(self.file) == self.document.authored
        self.window.file_commands.open(self.file)
        return same and not self.document.history.done and scene_text(self.document.scene) == before

    def command(self):
        menu = self.window.menus[self.rng.choice(["File", *["Edit", "Add", "View", "Play"] * 4])]
        while menu and (offered := _offered(menu)):
            action = self.rng.choice(offered)
            if not (menu := QMenu.menuInAction(action)):
                action.trigger()

    def use_control(self):
        if widgets := self._visible(self._panel(), CONTROLS):
            self._point_at(self.rng.choice(widgets), self.rng.choice(("click", "")))

    def point_in_panel(self):
        if (panel := self._panel()).isVisible():
            self._point_at(panel)

    def type_in_field(self):
        panel = self.rng.choice((self.ui.workspace.inspector, self._panel()))
        if boxes := self._visible(panel, QLineEdit):
            box = self.rng.choice(boxes)
            QTest.mouseClick(window_of(box), LEFT, NONE, self._spot(box))
            self._type()

    def drag_handle(self):
        view = ViewportDriver(self.ui.workspace.viewport)
        if view.panel.isVisible() and (handles := view.panel.toolbox.handles()):
            start = view.pixel(self.rng.choice(handles).shape.origin)
            end = start + (self.rng.randint(-90, 90), self.rng.randint(-90, 90))
            corner = np.array(view.panel.canvas.size().toTuple()) - 1
            view.drag(*np.nan_to_num([start, end]).clip(1, corner))

    def block_out(self):
        """Drags out a shape or the ruler. It may be left half done, for what comes next."""
        view = ViewportDriver(self.ui.workspace.viewport)
        if view.panel.isVisible():
            view.panel.commands.tools[self.rng.choice((*BLOCKOUT_TOOLS, Tool.RULER))].trigger()
            size = view.panel.canvas.size().toTuple()
            start, end, top = (
                [self.rng.uniform(0.2, 0.8) * side for side in size] for _ in range(3)
            )
            view.drag(start, end)
            view.move(top)
            if self.rng.random() < 0.8:
                view.click(top)

    def use_prefab(self):
        """Places a kit, selects part of an instance, or clicks in the Prefab section."""
        scene, space = self.document.scene, self.ui.workspace
        linked = [each for each in scene.slots if instance_around(scene, each)]
        shown = space.inspector.prefab_section, space.prefab_banner
        buttons = [x for each in shown for x in self._visible(each, QAbstractButton)]
        if buttons and self.rng.random() < 0.7:
            self._point_at(self.rng.choice(buttons), "click")
        elif linked and self.rng.random() < 0.8:
            self.document.selection.set([self.rng.choice(linked)])
            settle()
            self.type_in_field()
        else:
            kits = next(x for x in self.window.menus["Add"].actions() if x.iconText() == "Kits")
            self.rng.choice(QMenu.menuInAction(kits).actions()).trigger()

    def press_key(self):
        self._press(self.rng.choice(KEYS))

    def select(self):
        ids = list(self.document.scene.slots)
        count = min(self.rng.choice((0, 1, 1, 1, 2, 3)), len(ids))
        self.document.selection.set(self.rng.sample(ids, count))
        tabs = self.ui.workspace.tabs
        tabs.setCurrentIndex(self.rng.randrange(tabs.count()))
        if self.rng.random() < 0.3:  # Or the panels would be closed for half of the run.
            self.ui.workspace.reset_layout()
            self.ui.workspace.outliner.search.clear()

    def stop(self):
        self.window.play_commands.stop.trigger()

    def _delete_some_slots(self):
        while len(slots := self.document.scene.slots) > MOST_SLOTS // 2:
            self.document.apply("Delete", RemoveSlots((self.rng.choice(list(slots)),)))

    def _panel(self):
        space = self.ui.workspace
        panels = space.viewport, space.inspector, space.tabs, space.outliner, space.tools
        return self.rng.choices(panels, (4, 5, 5, 2, 0.5))[0]

    def _visible(self, panel, kinds):
        found = (each for each in panel.findChildren(QWidget) if isinstance(each, kinds))
        return [each for each in found if each.isVisible() and not each.visibleRegion().isEmpty()]

    def _spot(self, widget):
        area = widget.visibleRegion().boundingRect()
        inside = QPoint(*(int(self.rng.random() * side) for side in area.size().toTuple()))
        return widget.mapTo(widget.window(), area.topLeft() + inside)

    def _point_at(self, widget, how=""):
        window, start, end = window_of(widget), self._spot(widget), self._spot(widget)
        button = self.rng.choice((*[LEFT] * 6, RIGHT, Qt.MouseButton.MiddleButton))
        held = self.rng.choice((*[NONE] * 6, CTRL, SHIFT))
        match how or self.rng.choice(("click", "click", "double", "drag", "drag", "wheel")):
            case "click":
                QTest.mouseClick(window, button, held, start)
            case "double":
                QTest.mouseDClick(window, LEFT, NONE, start)
            case "wheel":
                QTest.wheelEvent(window, QPointF(start), QPoint(0, self.rng.choice((-240, 240))))
            case "drag":
                QTest.mousePress(window, button, held, start)
                for at in ((start + end) / 2, end):
                    QTest.mouseMove(window, at)
                    if self.rng.random() < 0.1:
                        self.press_key()
                QTest.mouseRelease(window, button, held, end)

    def _keyboard(self):
        candidates = self._popup_or_dialog(), QApplication.activeWindow(), self.window
        return window_of(next(each for each in candidates if each and each.isVisible()))

    def _press(self, key):
        QTest.keySequence(self._keyboard(), QKeySequence(key))

    def _type(self):
        if isinstance(box := QApplication.focusWidget(), QLineEdit):
            box.selectAll()
            self._press("Backspace")
            for letter in self.rng.choice(TEXTS):
                QTest.keyClick(self._keyboard(), letter)
        self._press(self.rng.choice(("Return", "Return", "Tab")))

    def _activate(self):
        active = QApplication.activeWindow()
        if not (active and active.isVisible()):  # With no window manager, nothing else will.
            self.window.activateWindow()
            settle()

    def _popup_or_dialog(self):
        return QApplication.activePopupWidget() or QApplication.activeModalWidget()

    def _answer_popup(self):
        """Answers a dialog or a popup, or lets go of a drag, all of which run their own loops."""
        popup = self._popup_or_dialog()
        if popup is None:
            if self._last_polled == self.count and QApplication.mouseButtons():
                QTest.mouseRelease(window_of(self.window), LEFT, NONE, self._spot(self._panel()))
            self._last_polled = self.count
        elif not popup.isVisible() or popup.inherits("QProgressDialog"):
            return
        elif isinstance(popup, QMessageBox):
            self.rng.choice(popup.buttons()).click()
        elif popup.inherits("QFileDialog") or self.rng.random() < 0.2:
            popup.close()
        elif isinstance(popup, QMenu):
            if offered := _offered(popup):
                spot = popup.actionGeometry(self.rng.choice(offered)).center()
                QTest.mouseClick(window_of(popup), LEFT, NONE, spot)
        else:
            self.rng.choice((self._type, lambda: self._point_at(popup, "click")))()

    @contextmanager
    def _watching(self):
        self._last_polled = 0
        timer = QTimer(interval=20)
        timer.timeout.connect(lambda: QTimer.singleShot(0, self._answer_popup))
        timer.start()
        with patch.object(sys, "excepthook", self._note_exception), warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            try:
                yield
            finally:
                timer.stop()
                settle()

    def _note_exception(self, kind, error, trace):
        place = "".join(traceback.format_tb(trace)[-1:]) + kind.__name__
        self._note(place, "".join(traceback.format_exception(error)))

    def _note_failure(self, text):
        if text.startswith("The simulation"):  # Anything else is a refusal, with its reason.
            self._note(text, text)

    def _note_playtest_crash(self):
        if (text := self.ui.workspace.playtest_session.failure).startswith("its process"):
            self._note(text, f"The playtest stopped: {text}")

    def _note(self, place, text):
        if place not in self.faults:
            self.faults[place] = f"Action {self.count} of seed {self.seed}: {text}"
            print(self.faults[place], file=sys.stderr)

    def _count_edits(self, edits):
        self.edits += not self.document.playing


def _offered(menu):
    usable = (each for each in menu.actions() if each.isEnabled() and each.isVisible())
    return [
        each
        for each in usable
        if not each.isSeparator() and each.iconText() not in EXCLUDED_COMMANDS
    ]
