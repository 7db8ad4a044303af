"""Drives a viewport with mouse and key events, sent through its window."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from tests.editor.gui import settle, wait_for, window_of
from tests.editor.render.builders import pixels_of

Key, Button, Modifier = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
LEFT, NO_MODIFIER = Button.LeftButton, Modifier.NoModifier


class ViewportDriver:
    """A place is a point in the world (three numbers) or a pixel of the canvas (two)."""

    settle, until = staticmethod(settle), staticmethod(wait_for)

    def __init__(self, panel):
        self.panel, self.document = panel, panel.document
        self.window = window_of(panel)

    @property
    def camera(self):
        return self.panel.presenter.view.camera

    @property
    def selected(self):
        return self.document.selection.ids

    def pixel(self, place):
        return np.array(place) if len(place) == 2 else self.panel.presenter.view.project(place)

    def _spot(self, place):
        x, y = self.pixel(place).round().astype(int).tolist()
        return self.panel.canvas.mapTo(self.panel.window(), QPoint(x, y))

    def press(self, place, button=LEFT, modifiers=NO_MODIFIER):
        QTest.mousePress(self.window, button, modifiers, self._spot(place))

    def move(self, place, modifiers=NO_MODIFIER):
        action = QTest.MouseAction.MouseMove
        QTest.mouseEvent(action, self.window, Button.NoButton, modifiers, self._spot(place))

    def release(self, place, button=LEFT, modifiers=NO_MODIFIER):
        QTest.mouseRelease(self.window, button, modifiers, self._spot(place))
        settle()

    def click(self, place, modifiers=NO_MODIFIER):
        self.drag(place, place, modifiers=modifiers)

    def click_on(self, widget, point=None, modifiers=NO_MODIFIER):
        settle()
        inside = widget.mapTo(self.panel.window(), point or widget.rect().center())
        QTest.mouseClick(self.window, LEFT, modifiers, inside)
        settle()

    def drag(self, start, end, button=LEFT, modifiers=NO_MODIFIER, release=True):
        start, end = self.pixel(start), self.pixel(end)
        self.press(start, button, modifiers)
        for share in (0.3, 0.6, 1) if (start != end).any() else ():
            self.move(start + (end - start) * share, modifiers)
        if release:
            self.release(end, button, modifiers)
        settle()

    def draw_out(self, start, end, height):
        """Drags a rectangle, moves by the vector `height` from its corner, and clicks."""
        self.drag(start, end)
        self.move(top := np.add(end, height))
        self.click(top)

    def scroll(self, place, notches):
        QTest.wheelEvent(self.window, QPointF(self._spot(place)), QPoint(0, 120 * notches))
        settle()

    def tap(self, key, modifiers=NO_MODIFIER):
        QTest.keyClick(self.window, key, modifiers)
        settle()

    def hold(self, key):
        QTest.keyPress(self.window, key)

    def release_key(self, key):
        QTest.keyRelease(self.window, key)

    def picture(self):
        settle()
        return pixels_of(self.panel.canvas.grabFramebuffer())

    def color_at(self, place):
        x, y = (self.pixel(place) * self.panel.devicePixelRatioF()).astype(int)
        return self.picture()[y, x]
