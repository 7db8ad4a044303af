"""Mouse and keyboard input. Events go to the window, so focus, shortcuts and hit tests are real."""

import time
from contextlib import contextmanager

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLineEdit,
    QMenu,
    QScrollArea,
    QStyle,
    QStyleOptionButton,
)

from tangency_editor.fields.field_editor import FieldRow

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NONE, CTRL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


def settle():
    """Lets timers of no delay, and the layouts that they change, run."""
    for _ in range(4):
        QApplication.processEvents()


def wait_for(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        QApplication.processEvents()
        time.sleep(0.002)
    return found


def window_of(widget):
    # PySide wrongly takes what `windowHandle()` gives to be deleted along with a passing wrapper.
    identity = widget.window().winId()
    return next(
        w for w in QApplication.topLevelWindows() if w.isVisible() and w.winId() == identity
    )


def _locate(widget, point):
    settle()
    assert widget.isVisible()
    parent = widget.parentWidget()
    while parent is not None:
        if isinstance(parent, QScrollArea):
            parent.ensureWidgetVisible(widget)
        parent = parent.parentWidget()
    if point is None and widget.inherits("QCheckBox"):
        box = QStyle.SubElement.SE_CheckBoxIndicator
        widget.initStyleOption(option := QStyleOptionButton())
        point = widget.style().subElementRect(box, option, widget).center()
    point = widget.rect().center() if point is None else point
    return window_of(widget), widget.mapTo(widget.window(), point)


def click(widget, point=None, modifiers=NONE, button=LEFT):
    window, at = _locate(widget, point)
    QTest.mouseMove(window, at)
    QTest.mouseClick(window, button, modifiers, at)
    settle()


def double_click(widget, point=None):
    window, at = _locate(widget, point)
    QTest.mouseDClick(window, LEFT, NONE, at)
    settle()


@contextmanager
def mouse_held(widget, point=None):
    """Holds the left button down. It gives a function that moves the mouse by some pixels."""
    window, at = _locate(widget, point)

    def move(dx, dy=0):
        nonlocal at
        at += QPoint(dx, dy)
        QTest.mouseMove(window, at)

    QTest.mousePress(window, LEFT, NONE, at)
    yield move
    QTest.mouseRelease(window, LEFT, NONE, at)
    settle()


def drag_and_drop(source, start, aim):
    """`aim` gives the widget and point to drop on. It is asked once the drag is under way."""
    window, at = _locate(source, start)

    def carry():
        settle()
        _, end = _locate(*aim())
        for offset in (QPoint(2, 0), QPoint(1, 0), QPoint()):
            QTest.mouseMove(window, end + offset)
            settle()
        QTest.mouseRelease(window, LEFT, NONE, end)

    QTest.mousePress(window, LEFT, NONE, at)
    QTest.mouseMove(window, at + QPoint(1, 0))
    timer = QTimer(singleShot=True)
    timer.timeout.connect(carry)
    timer.start(0)
    QTest.mouseMove(window, at + QPoint(40, 0))  # Qt's own loop runs the drag inside this call.
    settle()


def keyboard():
    """The window that keys go to."""
    application = QApplication.instance()
    top = application.activePopupWidget() or application.activeModalWidget()
    return window_of(top or wait_for(application.activeWindow))


def press(*shortcuts):
    for each in shortcuts:
        QTest.keySequence(keyboard(), QKeySequence(each))
        settle()


def write(text):
    for letter in text:
        QTest.keyClick(keyboard(), letter)


def enter(box, text):
    click(box)
    press("Ctrl+A")
    write(text)
    press("Return")


def choose(combo, text):
    click(combo)
    index = combo.findText(text)
    assert index >= 0, f"no {text} among {[combo.itemText(i) for i in range(combo.count())]}"
    press("Home", *["Down"] * index, "Return")


def choose_in_menu(*texts):
    """Clicks down through the menu that is open."""
    for text in texts:
        menu = wait_for(QApplication.activePopupWidget)
        action = next(each for each in menu.actions() if each.iconText().rstrip("…") == text)
        submenu = QMenu.menuInAction(action)
        click(menu, menu.actionGeometry(action).center())
        if submenu:
            wait_for(submenu.isVisible)


def button(parent, text):
    buttons = parent.findChildren(QAbstractButton)
    return next(each for each in buttons if each.isVisible() and each.text().strip("& ") == text)


def row(inspector, section, name):
    settle()
    holder = next(each for each in inspector.sections if each.objectName() == section)
    if not any(each.isVisible() for each in holder.findChildren(FieldRow, name)):
        click(holder.more)
    return next(each for each in holder.findChildren(FieldRow, name) if each.isVisible())


def field(inspector, section, name):
    return row(inspector, section, name).editor


def typing(text):
    """An answer that types into a dialog's text box and presses Enter."""

    def answer(dialog):
        box = dialog.findChild(QLineEdit, "fileNameEdit") or dialog.findChild(QLineEdit)
        box.setFocus()
        box.selectAll()
        box.insert(str(text))  # As if pasted: a file dialog searches the disk after each key.
        if QApplication.activePopupWidget():
            QApplication.activePopupWidget().hide()
        QTest.keyClick(window_of(dialog), Qt.Key.Key_Return)

    return answer


@contextmanager
def answering(*answers):
    """Answers each modal dialog in turn, with a button's text or a function of the dialog.

    It gives a list that collects what the message boxes said.
    """
    waiting, said, answered, errors = list(answers), [], [], []
    window = QApplication.activeWindow()

    def poll():
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog in answered or not window_of(dialog).isExposed():
            return
        if dialog.inherits("QProgressDialog") and not (waiting and waiting[0] == "Cancel"):
            return
        answered.append(dialog)
        if dialog.inherits("QMessageBox"):
            said.append(dialog.text())
        try:
            answer = waiting.pop(0)
            answer(dialog) if callable(answer) else click(button(dialog, answer))
        except Exception as error:
            errors.append(f"{dialog.windowTitle()}: {error!r} {said}")
            dialog.reject()

    timer = QTimer()
    timer.timeout.connect(lambda: QTimer.singleShot(0, poll))
    timer.start(10)
    try:
        yield said
        wait_for(lambda: errors or not waiting)
    finally:
        timer.stop()
    assert not errors, errors
    if window and window.isVisible():  # With no window manager, nothing gives the focus back.
        window.activateWindow()
        wait_for(window.isActiveWindow)
    settle()
