"""The row of buttons above the picture."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFormLayout,
    QMenu,
    QToolBar,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from tangency_editor.viewport.commands import ViewportCommands
from tangency_editor.viewport.tools import BLOCKOUT_TOOLS, Tool, Toolbox
from tangency_editor.widgets.style import icon

_EDITING_TOOLS = Tool.SELECT, Tool.MOVE, Tool.ROTATE, Tool.SCALE, Tool.SHAPE, Tool.JOINT
_MEASURING_TOOLS = Tool.RULER, Tool.PROBE, Tool.JUMP
_STEPS = {
    "metres": ("Grid", " m", 1000),
    "degrees": ("Rotate", "°", 180),
    "factor": ("Scale", "", 1),
}


class ToolStrip(QToolBar):
    def __init__(self, commands: ViewportCommands, toolbox: Toolbox) -> None:
        super().__init__("Viewport tools")
        self.setIconSize(QSize(18, 18))
        self.setStyleSheet("QToolBar { spacing: 0; }")
        self._toolbox = toolbox
        for group in (_EDITING_TOOLS, BLOCKOUT_TOOLS, _MEASURING_TOOLS):
            self.addActions([commands.tools[tool] for tool in group])
            self.addSeparator()
        self.addActions([commands.local, *commands.snaps])
        self._add_menu(self._snap_menu(), "grid")
        self.addAction(commands.drop)
        self._add_menu(commands.arrange_menu, "align-horizontal-left")
        self.addSeparator()
        self.addAction(commands.control)
        self._add_menu(commands.camera_menu, "video-outline")
        self._add_menu(commands.show_menu, "eye-outline")
        self._add_menu(commands.overlay_menu, "palette-outline")

    def _add_menu(self, menu: QMenu, icon_name: str) -> None:
        """As an action, not a widget, so that a narrow strip can offer it in its overflow menu."""
        menu.setIcon(icon(icon_name))
        self.addAction(menu.menuAction())
        button = self.widgetForAction(menu.menuAction())
        assert isinstance(button, QToolButton)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def _snap_menu(self) -> QMenu:
        menu, form = QMenu("Snap steps", self), QWidget()
        layout = QFormLayout(form)
        for field, (label, unit, most) in _STEPS.items():
            box = QDoubleSpinBox(decimals=3, minimum=0.001, maximum=most, suffix=unit)
            box.setObjectName(field)
            box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
            menu.aboutToShow.connect(partial(self._show_step, field, box))
            box.valueChanged.connect(partial(self._set_step, field))
            layout.addRow(f"{label} step", box)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(form)
        menu.addAction(holder)
        return menu

    def _show_step(self, field: str, box: QDoubleSpinBox) -> None:
        with QSignalBlocker(box):  # The box would round a step such as 1/16.
            box.setValue(getattr(self._toolbox.snap_steps, field))

    def _set_step(self, field: str, value: float) -> None:
        self._toolbox.snap_steps = self._toolbox.snap_steps._replace(**{field: value})
