"""The choices of an import, and the report of an export."""

from itertools import product
from pathlib import Path

import numpy as np
from PySide6.QtGui import QTextCursor, QTextListFormat
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QTextEdit,
    QWidget,
)

from tangency.formats.imported import Imported
from tangency.formats.plain_models import METRES, ModelOptions
from tangency.geometry.transforms import Floats, floats, transform_points
from tangency.scene.components import Visual
from tangency.scene.placement import world_matrices
from tangency_editor.document.document import Document
from tangency_editor.operations.merge_scene import conflicting_settings
from tangency_editor.panels.parts_dialog import budget_box
from tangency_editor.widgets.item_views import set_items
from tangency_editor.widgets.labels import styled_label
from tangency_editor.widgets.layouts import column
from tangency_editor.widgets.plain_text import counted, shortened

_Button = QDialogButtonBox.StandardButton
_WIDTH = 480
_LONGEST_NAME = 40
_OPTIONS = {
    "Colliders": {
        "mesh": "Mesh: the triangles themselves",
        "hull": "Hull: a convex wrap of each mesh",
        "parts": "Convex parts: for a hollow dynamic body",
        "box": "Fitted box",
        "sphere": "Fitted sphere",
        "capsule": "Fitted capsule",
        "cylinder": "Fitted cylinder",
        "none": "None: only drawn",
    },
    "Unit": {"m": "Metres", "cm": "Centimetres", "mm": "Millimetres", "in": "Inches", "ft": "Feet"},
    "Up axis": {"y": "Y, as in glTF", "z": "Z, as in most CAD"},
}


class ImportDialog(QDialog):
    """With no `document`, a new scene is the only place on offer."""

    def __init__(
        self, parent: QWidget, path: Path, imported: Imported, document: Document | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name}")
        self.setMinimumWidth(_WIDTH)
        self._imported, self._document = imported, document
        self._form = form = QFormLayout()
        self._budget = budget_box()
        self._place = self._places()
        form.addRow("Import", self._place)
        self._choices = [_combo(title, options) for title, options in _OPTIONS.items()]
        self._size, self._extent = styled_label(), _extent(imported) if imported.is_plain else None
        if imported.is_plain:
            for title, choice in zip(_OPTIONS, self._choices, strict=True):
                form.addRow(title, choice)
                choice.currentIndexChanged.connect(self._refresh)
            form.insertRow(2, "Most parts", self._budget)
            form.addRow("Size", self._size)
        self._heading, self._notes = styled_label("Good to know", "warning"), _text_list()
        self._notes.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        buttons.button(_Button.Ok).setText("Import")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = styled_label(_contents(imported)), form, self._heading, self._notes, buttons
        column(*parts, on=self, margin=12, spacing=8)
        self._place.currentIndexChanged.connect(self._refresh)
        self._refresh()

    @property
    def is_needed(self) -> bool:
        """Whether there is anything to choose or to read."""
        return self._imported.is_plain or self._place.count() > 1 or not self._notes.isHidden()

    @property
    def options(self) -> ModelOptions:
        colliders, unit, up = (choice.currentData() for choice in self._choices)
        return ModelOptions(colliders, unit, up, self._budget.value())

    @property
    def as_new_scene(self) -> bool:
        return self._place.currentIndex() == self._place.count() - 1

    @property
    def parent_slot(self) -> str | None:
        return self._place.currentData() or None

    def _places(self) -> QComboBox:
        """The destinations on offer. A new scene is always the last."""
        places = _combo("Import", {})
        document = self._document
        # Scripts go beside the scene's file, so a scene that has none cannot take them.
        if document and (document.path or not self._imported.scripts):
            if selected := document.selection.primary:
                short = shortened(document.scene.slot(selected).label, _LONGEST_NAME)
                places.addItem(f'Under "{short}"', selected)
            places.addItem("Into this scene")
        places.addItem("As a new scene")
        if document and not document.scene.slots and not document.path:
            places.setCurrentIndex(places.count() - 1)
        return places

    def _refresh(self) -> None:
        imported, options = self._imported, self.options
        if self._extent is not None:
            self._form.setRowVisible(self._budget, options.colliders == "parts")
            x, y, z = self._extent * METRES[options.unit]
            tall, deep = (y, z) if options.up == "y" else (z, y)
            self._size.setText(f"{x:.4g} m wide, {tall:.4g} m tall, {deep:.4g} m deep")
        lines, folder = imported.notes.lines(), imported.scene.folder
        if self._document and not self.as_new_scene:
            folder = self._document.scene.folder
            if kept := conflicting_settings(imported.scene, self._document.scene.settings):
                lines.append(f"This scene keeps its own {', '.join(kept)}")
        if imported.scripts:
            lines.append(f"Its scripts will be put in {folder}: {', '.join(imported.scripts)}")
        _set_bullets(self._notes, lines)
        for part in (self._heading, self._notes):
            part.setVisible(bool(lines))
        self.adjustSize()


def show_report(parent: QWidget, title: str, summary: str, lines: list[str]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumSize(_WIDTH + 160, 360)
    report, buttons = _text_list(), QDialogButtonBox(_Button.Ok)
    _set_bullets(report, lines)
    buttons.accepted.connect(dialog.accept)
    column(styled_label(summary, "text"), report, buttons, on=dialog, margin=12, spacing=8)
    buttons.button(_Button.Ok).setFocus()
    dialog.exec()
    dialog.deleteLater()


def _combo(name: str, options: dict[str, str]) -> QComboBox:
    combo = QComboBox()
    combo.setObjectName(name)
    set_items(combo, [(text, key) for key, text in options.items()])
    return combo


def _text_list() -> QTextEdit:
    return QTextEdit(readOnly=True, tabChangesFocus=True)


def _set_bullets(box: QTextEdit, lines: list[str]) -> None:
    """A real list, in which a line that wraps stays indented."""
    box.clear()
    box.setPlainText("\n".join(lines))
    box.document().setIndentWidth(16)
    cursor = QTextCursor(box.document())
    cursor.select(QTextCursor.SelectionType.Document)
    cursor.createList(QTextListFormat.Style.ListDisc)


def _contents(imported: Imported) -> str:
    scene = imported.scene
    slots = counted(len(scene.slots), "slot")
    if imported.is_plain:
        return f"A model with no physics, in {slots}."
    return f"{slots}, with {counted(len(scene.collider_slots), 'collider')}."


def _extent(model: Imported) -> Floats:
    """The size of the box round all that is drawn, in the file's own units and axes."""
    corners = [
        transform_points(
            matrix, list(product(*np.transpose(model.meshes.mesh(visual.mesh).bounds)))
        )
        for slot, matrix in zip(
            model.scene.slots.values(), world_matrices(model.scene), strict=True
        )
        if (visual := slot.enabled(Visual)) and visual.mesh
    ]
    return floats(np.ptp(np.concatenate(corners or [np.zeros((1, 3))]), axis=0))
