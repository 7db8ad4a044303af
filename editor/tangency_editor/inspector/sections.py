"""The inspector's folding sections: one for the slot, each component and the scene."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from tangency.scene.component_keys import key_of, keyed_components
from tangency.scene.components import BaseComponent, Behaviour
from tangency.scene.edits import Edit, FieldPath, MoveComponent, RemoveComponent
from tangency.scene.fields import REQUIRED, Field, fields_of, kind_of
from tangency.scene.settings import Physics, Settings
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.fields.binding import Binding
from tangency_editor.fields.container_editors import Form, record_rows
from tangency_editor.fields.factory import editor_for
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.fields.variables_editor import VariablesEditor
from tangency_editor.operations.hierarchy import reparent_edits
from tangency_editor.operations.partners import partners_of
from tangency_editor.widgets import style
from tangency_editor.widgets.buttons import icon_button, text_button
from tangency_editor.widgets.component_icons import COMPONENT_ICONS
from tangency_editor.widgets.labels import set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import column, row
from tangency_editor.widgets.plain_text import tooltip

_SLOT_FIELDS = ("name", "position", "rotation", "scale", "parent", "tags", "active")
_VARIABLES_HELP = "Shared by every graph and script. Type 3, 1.5, true, [0, 1, 0] or text."
_LINK_HELP = """The Collider and the Visual match
A change of size or mesh goes to both. Click to change one alone."""


class Section(QWidget):
    def __init__(self, icon: str, title: str, help: str, rows: list[FieldRow]) -> None:
        super().__init__()
        self.setObjectName(title)
        self.title = text_button(icon, title, help, self._fold)
        self.title.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.title.setStyleSheet(
            "QToolButton { font-weight: bold; border: none; background: none; padding: 0 }"
        )
        self.badge = styled_label(wrap=False)
        self.badge.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.badge.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        header = QFrame()
        header.setObjectName("section_header")
        header.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._arrow = icon_button("menu-down", "Fold or unfold", self._fold)
        self.header = row(self._arrow, self.title, self.badge, on=header, margin=2, spacing=0)
        self.header.setStretch(2, 1)
        self.more = QToolButton(autoRaise=True)
        self.more.setCheckable(True)
        self.more.setObjectName("more_fields")
        self.more.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.more.clicked.connect(self._toggle_advanced)
        self.header.addWidget(self.more)
        self._advanced = [each for each in rows if each.editor.binding.field.advanced]
        self._revealed: set[FieldRow] = set()
        self.form = Form()
        self.form.fill([*(each for each in rows if each not in self._advanced), *self._advanced])
        self.body = QWidget()
        self.column = column(self.form, on=self.body)
        self.column.setContentsMargins(6, 2, 0, 4)
        column(header, self.body, on=self)

    def refresh(self) -> None:
        self.form.refresh()
        # A row that is back at its default stays, or it would vanish from under the mouse.
        self._revealed.update(x for x in self._advanced if self.is_set(x) or x.overrides)
        folded = [each for each in self._advanced if each not in self._revealed]
        unfolded = self.more.isChecked()
        for each in self._advanced:
            each.setVisible(unfolded or each not in folded)
        self.more.setVisible(bool(folded))
        self.more.setText("Fewer" if unfolded else f"{len(folded)} more")
        names = ", ".join(each.editor.binding.label for each in folded)
        self.more.setToolTip(tooltip(f"Rarely used fields\n{names}"))

    def is_set(self, advanced: FieldRow) -> bool:
        """Whether an advanced row holds something that must not be folded away."""
        return advanced.changed

    def fold_unset_rows(self) -> None:
        """Takes effect at the next refresh."""
        self._revealed.clear()

    def _toggle_advanced(self) -> None:
        if self.body.isHidden():
            self._fold()
        self.fold_unset_rows()
        self.refresh()

    def _fold(self) -> None:
        self.body.setVisible(self.body.isHidden())
        arrow = "menu-right" if self.body.isHidden() else "menu-down"
        self._arrow.setIcon(style.icon(arrow, style.MUTED))


class SlotSection(Section):
    def __init__(self, document: Document) -> None:
        self._document = document
        slots, fields = Binding.of_selection(document), fields_of(Slot)
        bindings = {name: slots.child(fields[name]) for name in _SLOT_FIELDS}
        bindings["parent"] = replace(bindings["parent"], writer=self._reparent)
        bindings["name"] = slots.child(replace(fields["name"], default=REQUIRED))
        rows = [FieldRow(editor_for(each)) for each in bindings.values()]
        super().__init__("axis-arrow", "Slot", "A node of the scene tree.", rows)
        self.badge.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.badge.setToolTip(tooltip(f"Id\n{fields['id'].help}"))

    def refresh(self) -> None:
        super().refresh()
        selection = self._document.selection
        self.badge.setText(
            f"{len(selection):,} selected " if len(selection) > 1 else f"{selection.primary} "
        )

    def _reparent(self, slot: str | None, path: FieldPath, parent: Any) -> list[Edit]:
        assert slot is not None
        return reparent_edits(self._document, slot, parent)


class ComponentSection(Section):
    link_toggled = Signal()

    def __init__(self, document: Document, kind: type[BaseComponent], nth: int) -> None:
        self.binding = Binding.of_component(document, kind, nth)
        self.fields = {name: each for name, each in fields_of(kind).items() if name != "key"}
        self._kind = str(kind_of(kind))
        title = self._kind + (f" {nth + 1}" if nth else "")
        super().__init__(COMPONENT_ICONS[kind], title, kind.__doc__ or "", self.make_rows())
        self.up = icon_button("arrow-up-thin", "Move up", lambda: self._move(-1))
        self.down = icon_button("arrow-down-thin", "Move down", lambda: self._move(1))
        self.remove = icon_button("close", f"Remove the {self._kind}", self._remove)
        self.link = icon_button("link-variant", _LINK_HELP, self._toggle_link)
        self.header.insertWidget(self.header.indexOf(self.more), self.link)
        for button in (self.up, self.down, self.remove):
            self.header.addWidget(button)
        self.badge.setProperty("role", "warning")
        self.warning = styled_label(role="warning")
        self.warning.hide()  # Or a new section is measured with room for it.
        self.column.insertWidget(0, self.warning)

    def make_rows(self) -> list[FieldRow]:
        return [FieldRow(editor_for(self.binding.child(each))) for each in self.fields.values()]

    def warning_for(self, components: list[Any]) -> str:
        return ""

    def refresh(self) -> None:
        super().refresh()
        components = self.binding.values()
        marks = {
            "disabled": not all(each.enabled for each in components),
            "not saved": not all(each.persistent for each in components),
        }
        self.badge.setText(", ".join(mark for mark, applies in marks.items() if applies) + " ")
        set_text_or_hide(self.warning, self.warning_for(components))
        slot_id, (_, index) = next(self.binding.targets())
        document = self.binding.document
        slot = document.scene.slot(str(slot_id))
        self.link.setVisible(bool(partners_of(document, slot, int(index))))
        chain = ("link-variant", style.ACCENT) if document.links_partners else ("link-variant-off",)
        self.link.setIcon(style.icon(*chain))
        count = len(slot.components)
        self.up.setEnabled(index != 0)
        self.down.setEnabled(index != count - 1)

    def _toggle_link(self) -> None:
        document = self.binding.document
        document.links_partners = not document.links_partners
        self.link_toggled.emit()

    def _move(self, by: int) -> None:
        document, edits = self.binding.document, list[Edit]()
        for slot_id, (_, index) in self.binding.targets():
            keys = list(keyed_components(document.scene.slot(str(slot_id))))
            key, place = keys.pop(int(index)), max(int(index) + by, 0)
            before = keys[place] if place < len(keys) else None
            edits.append(MoveComponent(str(slot_id), key, before))
        document.attempt(f"Move {self._kind}", *edits)

    def _remove(self) -> None:
        document, edits = self.binding.document, list[Edit]()
        for slot_id, (_, index) in self.binding.targets():
            slot = document.scene.slot(str(slot_id))
            edits.append(RemoveComponent(slot.id, key_of(slot, int(index))))
        document.attempt(f"Remove {self._kind}", *edits)


class VisualSection(ComponentSection):
    def refresh(self) -> None:
        """A Visual that only gives a colour has nothing to move."""
        super().refresh()
        has_form = any(each.mesh or each.shape for each in self.binding.values())
        for each in self.form.rows:
            if each.objectName() in ("offset", "rotation", "scale"):
                each.setEnabled(has_form)


class BehaviourSection(ComponentSection):
    def __init__(
        self, document: Document, nth: int, edit: Callable[[str, str | None], None]
    ) -> None:
        super().__init__(document, Behaviour, nth)
        self.edit_button = text_button(
            "graph-outline",
            "Edit Graph",
            "Show it in the Graph panel.",
            lambda: edit(self.binding.values()[0].graph, document.selection.primary),
        )
        self.column.addLayout(row(self.edit_button, None))

    def make_rows(self) -> list[FieldRow]:
        bindings = {name: self.binding.child(field) for name, field in self.fields.items()}
        variables = VariablesEditor(self.binding, bindings.pop("variables"), editor_for)
        return [*(FieldRow(editor_for(each)) for each in bindings.values()), FieldRow(variables)]

    def refresh(self) -> None:
        super().refresh()
        graphs = self.binding.document.scene.settings.graphs
        self.edit_button.setEnabled(self.binding.values()[0].graph in graphs)


def scene_sections(document: Document) -> list[Section]:
    physics = record_rows(Binding.of_settings(document, "physics"), Physics, editor_for)
    field: Field = replace(fields_of(Settings)["variables"], help=_VARIABLES_HELP)
    variables = editor_for(Binding.of_settings(document).child(field))
    return [
        Section("earth", "Physics", "Settings for the whole scene.", physics),
        Section("variable", "Scene Variables", _VARIABLES_HELP, [FieldRow(variables)]),
    ]
