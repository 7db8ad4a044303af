"""Works a viewport through its window, as the window system would."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

Key, Button, Held = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
LEFT, NOTHING = Button.LeftButton, Held.NoModifier


class Driver:
    """A place is a point in the world (three numbers) or a pixel of the canvas (two)."""

    def __init__(self, panel, qtbot):
        self.panel, self.document, self._qtbot = panel, panel.document, qtbot
        self.window = panel.window().windowHandle()

    @property
    def camera(self):
        return self.panel.presenter.view.camera

    @property
    def selected(self):
        return self.document.selection.ids

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        for _ in range(3):
            QApplication.processEvents()

    def pixel(self, place):
        return np.array(place) if len(place) == 2 else self.panel.presenter.view.project(place)

    def _spot(self, place):
        x, y = self.pixel(place).round().astype(int).tolist()
        return self.panel.canvas.mapTo(self.panel.window(), QPoint(x, y))

    def press(self, place, button=LEFT, held=NOTHING):
        QTest.mousePress(self.window, button, held, self._spot(place))

    def move(self, place, held=NOTHING):
        action = QTest.MouseAction.MouseMove
        QTest.mouseEvent(action, self.window, Button.NoButton, held, self._spot(place))

    def release(self, place, button=LEFT, held=NOTHING):
        QTest.mouseRelease(self.window, button, held, self._spot(place))
        self.settle()

    def click(self, place, held=NOTHING):
        self.drag(place, place, held=held)

    def click_on(self, widget, point=None, held=NOTHING):
        self.settle()
        inside = widget.mapTo(self.panel.window(), point or widget.rect().center())
        QTest.mouseClick(self.window, LEFT, held, inside)
        self.settle()

    def drag(self, start, end, button=LEFT, held=NOTHING, let_go=True):
        start, end = self.pixel(start), self.pixel(end)
        self.press(start, button, held)
        for share in (0.3, 0.6, 1) if (start != end).any() else ():
            self.move(start + (end - start) * share, held)
        if let_go:
            self.release(end, button, held)
        self.settle()

    def scroll(self, place, notches):
        QTest.wheelEvent(self.window, QPointF(self._spot(place)), QPoint(0, 120 * notches))
        self.settle()

    def tap(self, key, held=NOTHING):
        QTest.keyClick(self.window, key, held)
        self.settle()

    def hold(self, key):
        QTest.keyPress(self.window, key)

    def lift(self, key):
        QTest.keyRelease(self.window, key)

    def picture(self):
        self.settle()
        image = self.panel.canvas.grabFramebuffer().convertToFormat(QImage.Format.Format_RGBA8888)
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[:, :, :3].astype(int)

    def color_at(self, place):
        x, y = (self.pixel(place) * self.panel.devicePixelRatioF()).astype(int)
        return self.picture()[y, x]
