"""What every field editor has in common, and the labelled row that holds one."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from tangency.scene.fields import REQUIRED
from tangency_editor.fields.binding import Binding
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.labels import plain_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.plain_text import tooltip

LABEL_WIDTH = 116
INDENT = 10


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
    """A label, an editor, and a button that resets the field unless another is given."""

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
        if self._resets:
            self.button.setVisible(self.changed)

    def _reset(self) -> None:
        self.editor.binding.set(self.editor.binding.field.default)
