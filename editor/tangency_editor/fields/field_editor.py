"""What every field editor has in common, and the labelled row that holds one."""

from collections.abc import Callable
from itertools import islice

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from tangency.scene.fields import REQUIRED
from tangency_editor.fields.binding import Binding
from tangency_editor.operations.prefab_files import apply_to_prefab
from tangency_editor.operations.prefabs import Changes, changes_at, revert
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.labels import plain_label, set_role
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.menus import context_menu
from tangency_editor.widgets.plain_text import tooltip

LABEL_WIDTH = 116
INDENT = 10
_MOST_COMPARED = 50
"""Overrides are looked for in this many selected slots, to stay quick."""


class FieldEditor(QWidget):
    """The widget to the right of a field's label. `below` is an optional full-width part."""

    shows_unit = False

    def __init__(self, binding: Binding) -> None:
        super().__init__()
        self.binding = binding
        self.below: QWidget | None = None
        self.line = row(on=self)

    def refresh(self) -> None:
        """Shows the values that the document has now."""
        raise NotImplementedError


EditorFactory = Callable[[Binding], FieldEditor]


class FieldRow(QWidget):
    """A label, an editor, and a button that resets the field unless another is given.

    A field that comes from a prefab is marked while it is overridden, and resets to the prefab's.
    """

    def __init__(
        self, editor: FieldEditor, label: str | None = None, button: QToolButton | None = None
    ) -> None:
        super().__init__()
        self.editor = editor
        field = editor.binding.field
        name = editor.binding.label if label is None else label
        self.setObjectName(field.name if label is None else label)
        self.setToolTip(tooltip(f"{name}\n{field.help}".strip()))
        editor.setAccessibleName(name)
        unit = f" ({field.unit})" if field.unit and not editor.shows_unit else ""
        self.label = plain_label(wrap=True)
        self.label.setFixedWidth(LABEL_WIDTH)
        self.label.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.label.customContextMenuRequested.connect(self._show_menu)
        self.overrides: list[Changes] = []
        # A field's own name wraps. One that the user chose may be any length, so it is cut.
        cut = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, LABEL_WIDTH - INDENT)
        self.label.setText((name if label is None else cut) + unit)
        self._resets = button is None
        self.button = button or icon_button("restore", "Reset to the default", self._reset)
        policy = self.button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.button.setSizePolicy(policy)
        line = row(self.label, editor, self.button, spacing=2)
        line.setStretch(1, 1)
        column(line, *([editor.below] if editor.below else []), on=self)

    @property
    def changed(self) -> bool:
        """Whether the field has a default, and some value is not at it."""
        binding = self.editor.binding
        default = binding.field.default
        return default is not REQUIRED and any(value != default for value in binding.values())

    def refresh(self) -> None:
        self.editor.refresh()
        binding, was_marked = self.editor.binding, bool(self.overrides)
        targets = islice(binding.targets(), _MOST_COMPARED)
        found = [changes_at(binding.document.scene, slot, path) for slot, path in targets if slot]
        self.overrides = [each for each in found if each]
        if bool(self.overrides) != was_marked:
            set_role(self.label, "override" if self.overrides else "")
            help = "Revert to the prefab's" if self.overrides else "Reset to the default"
            if self._resets:
                self.button.setToolTip(tooltip(help))
        if self._resets:
            is_inherited = bool(found) and None not in found
            self.button.setVisible(bool(self.overrides) or (self.changed and not is_inherited))

    def _reset(self) -> None:
        binding = self.editor.binding
        if not self.overrides:
            binding.set(binding.field.default)
            return
        with binding.document.reporting("Revert"):
            revert(binding.document, *self.overrides)

    def _apply(self) -> None:
        document = self.editor.binding.document
        with document.reporting("Apply"):
            apply_to_prefab(document, self.overrides[0])

    def _show_menu(self, point: QPoint) -> None:
        if self.overrides:
            menu = context_menu(self)
            menu.addAction("Revert").triggered.connect(self._reset)
            apply = menu.addAction("Apply to Prefab")
            apply.triggered.connect(self._apply)
            apply.setEnabled(len(self.overrides) == 1)
            menu.popup(self.label.mapToGlobal(point))
