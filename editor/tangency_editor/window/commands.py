"""Menu commands, and the two ways to find one: the palette and the list of shortcuts."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QMainWindow,
    QMenu,
    QTreeWidgetItem,
    QWidget,
)

from tangency_editor.widgets import style
from tangency_editor.widgets.inputs import TextBox
from tangency_editor.widgets.item_views import plain_list
from tangency_editor.widgets.layouts import column
from tangency_editor.widgets.picker import Option, Picker
from tangency_editor.widgets.plain_text import tooltip

_PALETTE_WIDTH = 560
_GESTURES = {
    "Viewport": {
        "Orbit": "Middle drag, or Alt+left drag",
        "Pan": "Shift+middle drag",
        "Zoom": "Wheel",
        "Fly": "Right button with W A S D Q E",
        "Drag off the grid": "Hold Ctrl",
        "Cancel a drag": "Esc",
    },
    "Inspector": {
        "Scrub a number": "Drag it sideways",
        "Scrub finely": "Hold Shift",
        "Nudge a number": "Up, Down",
    },
    "Outliner": {"Frame a slot": "Double-click", "Reparent or reorder": "Drag"},
}


def command(
    menu: QMenu,
    text: str,
    run: Callable[[], object],
    keys: str = "",
    icon: str = "",
    help: str = "",
) -> QAction:
    """Adds a command. `keys` holds its shortcuts, with spaces between them."""
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(each) for each in keys.split()])
    if icon:
        action.setIcon(style.icon(icon))
    name = action.iconText() + (f" ({keys.split()[0]})" if keys else "")
    action.setToolTip(tooltip(f"{name}\n{help}".strip()))
    action.setStatusTip(help)
    action.triggered.connect(lambda: run())
    return action


def finish_typing() -> None:
    """Commits the focused field's half-typed text, so that Save or Play does not miss it."""
    if isinstance(box := QApplication.focusWidget(), TextBox):
        box.editingFinished.emit()


def all_commands(holder: QWidget, path: str = "") -> Iterator[tuple[str, QAction]]:
    """Every command below a menu bar, with the name of its top menu."""
    for action in holder.actions():
        if isinstance(menu := QMenu.menuInAction(action), QMenu):
            if action.isEnabled():
                yield from all_commands(menu, path or action.iconText())
        elif action.isVisible() and not action.isSeparator():
            yield path, action


def show_palette(window: QMainWindow) -> None:
    options = [
        Option(_name(action), f"{_keys(action)}     {path}", action.trigger, _icon(action))
        for path, action in all_commands(window.menuBar())
        if action.isEnabled()
    ]
    corner = window.mapToGlobal(QPoint((window.width() - _PALETTE_WIDTH) // 2, 70))
    Picker(window, lambda: options, _PALETTE_WIDTH).pop_up(corner, "Type a command")


def show_shortcuts(window: QMainWindow) -> None:
    groups: dict[str, dict[str, str]] = {}
    for path, action in all_commands(window.menuBar()):
        if keys := _keys(action):
            groups.setdefault(path, {})[_name(action)] = keys
    tree = plain_list("", "")
    for title, entries in (groups | _GESTURES).items():
        group = QTreeWidgetItem(tree, [title])
        group.setForeground(0, window.palette().link())
        group.addChildren([QTreeWidgetItem(list(entry)) for entry in entries.items()])
    tree.expandAll()
    tree.setColumnWidth(0, 260)
    dialog = QDialog(window)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Shortcuts")
    column(tree, on=dialog, margin=8)
    dialog.resize(540, 620)
    dialog.show()


def _name(action: QAction) -> str:
    return action.iconText().removesuffix("…")


def _icon(action: QAction) -> QIcon:
    return style.icon("circle-small", style.MUTED) if action.icon().isNull() else action.icon()


def _keys(action: QAction) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    return ", ".join(each.toString(native) for each in action.shortcuts())
