"""The row of buttons above the picture."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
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
from tangency_editor.viewport.tools import Toolbox
from tangency_editor.widgets.style import icon

_STEPS = {
    "metres": ("Move", " m", 1000),
    "degrees": ("Rotate", "°", 180),
    "factor": ("Scale", "", 1),
}


class ToolStrip(QToolBar):
    def __init__(self, commands: ViewportCommands, toolbox: Toolbox) -> None:
        super().__init__("Viewport tools")
        self.setIconSize(QSize(18, 18))
        self._toolbox = toolbox
        self.addActions(list(commands.tools.values()))
        self.addSeparator()
        self.addActions([commands.local, commands.snap])
        self._add_menu(self._snap_menu(), "ruler")
        self.addAction(commands.drop)
        self.addSeparator()
        self._add_menu(commands.camera_menu, "video-outline")
        self._add_menu(commands.show_menu, "eye-outline")
        self._overlay_button = self._add_menu(commands.overlay_menu, "palette-outline")
        self._overlay_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for action in commands.overlays.values():
            action.triggered.connect(partial(self._name_overlay, action))
            if action.isChecked():
                self._name_overlay(action)
        self.addAction(commands.control)

    def _name_overlay(self, action: QAction) -> None:
        self._overlay_button.setText(action.text())

    def _add_menu(self, menu: QMenu, icon_name: str) -> QToolButton:
        button = QToolButton(self)
        button.setToolTip(menu.title())
        button.setIcon(icon(icon_name))
        button.setText(menu.title())
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.addWidget(button)
        return button

    def _snap_menu(self) -> QMenu:
        menu, form = QMenu("Snap steps", self), QWidget()
        layout = QFormLayout(form)
        for field, (label, unit, most) in _STEPS.items():
            box = QDoubleSpinBox(decimals=3, minimum=0.001, maximum=most, suffix=unit)
            box.setObjectName(field)
            box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
            box.setValue(getattr(self._toolbox.snap_steps, field))
            box.valueChanged.connect(partial(self._set_step, field))
            layout.addRow(f"{label} snaps to", box)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(form)
        menu.addAction(holder)
        return menu

    def _set_step(self, field: str, value: float) -> None:
        self._toolbox.snap_steps = self._toolbox.snap_steps._replace(**{field: value})
