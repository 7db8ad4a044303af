"""The inspector's section for an instance: its prefab, and each way in which it differs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from tangency.scene.fields import REQUIRED, Role, fields_of
from tangency.scene.override import Override, OverrideAction
from tangency.scene.references import references
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.fields.binding import Binding, title_of
from tangency_editor.fields.factory import editor_for
from tangency_editor.fields.field_editor import FieldRow
from tangency_editor.inspector.sections import Section
from tangency_editor.operations import prefabs
from tangency_editor.operations.prefab_files import apply_to_prefab
from tangency_editor.operations.prefabs import Changes
from tangency_editor.widgets.buttons import icon_button, text_button
from tangency_editor.widgets.component_icons import PREFAB_ICON
from tangency_editor.widgets.labels import set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import clear_layout, column, row
from tangency_editor.widgets.plain_text import counted, tooltip

_MOST_LISTED = 12


class PrefabSection(Section):
    """An instance lists all of its changes, and a member only its own."""

    edit_wanted = Signal()
    open_wanted = Signal()

    def __init__(self, document: Document) -> None:
        self._document = document
        instances = Binding(
            document, lambda: ((x, ()) for x in prefabs.selected_instances(document))
        )
        path = instances.child(replace(fields_of(Slot)["prefab"], default=REQUIRED))
        help = "A scene file that this one places. Every instance follows it."
        super().__init__(PREFAB_ICON, "Prefab", help, [FieldRow(editor_for(path), "File")])
        self.edit = text_button(
            "pencil-outline", "Edit in Place", "Change the prefab here.", self.edit_wanted.emit
        )
        self.open = text_button("open-in-app", "Open", "Open its file.", self.open_wanted.emit)
        unpack = text_button("link-off", "Unpack", "Make its slots the scene's own.", self._unpack)
        self.summary = styled_label(wrap=False)
        self._all = QWidget()
        self._shown: list[tuple[str, Changes]] = []
        self._changes = Changes("")
        self._list = column(spacing=0)
        revert = text_button(
            "restore", "Revert All", "Follow the prefab again.", lambda: self._revert(self._changes)
        )
        apply = text_button(
            "upload", "Apply All", "Save these in the prefab.", lambda: self._apply(self._changes)
        )
        row(self.summary, None, revert, apply, on=self._all)
        self._rest = styled_label()
        self.column.addLayout(row(self.edit, self.open, unpack, None))
        self.column.addWidget(self._all)
        self.column.addLayout(self._list)
        self.column.addWidget(self._rest)

    def refresh(self) -> None:
        super().refresh()
        scene, selection = self._document.scene, self._document.selection
        slot = scene.slot(str(selection.primary))
        member, is_one = scene.member(slot.id), len(selection) == 1
        self.badge.setText(
            f"part of {scene.slot(member.instance).label} " if member and is_one else ""
        )
        self.form.setVisible(member is None)
        self.edit.setEnabled(is_one and scene.slot(member.instance if member else slot.id).expanded)
        self.open.setEnabled(self.edit.isEnabled())
        self._changes = _changes_at(scene, slot) if is_one else Changes("")
        count = sum(map(len, self._changes[1:]))
        self.summary.setText(counted(count, "override"))
        self._all.setVisible(bool(count))
        set_text_or_hide(self._rest, f"and {count - _MOST_LISTED:,} more" * (count > _MOST_LISTED))
        listed = list(islice(_one_by_one(scene, self._changes, not member), _MOST_LISTED))
        if repr(listed) != repr(self._shown):
            self._shown = listed
            clear_layout(self._list)
            for text, change in listed:
                self._list.addWidget(self._line(text, change))

    def _line(self, text: str, change: Changes) -> QWidget:
        line, label = QWidget(), styled_label(text, "override", wrap=False)
        line.setObjectName(text)
        label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        label.setToolTip(tooltip(text))
        revert = icon_button("restore", "Revert", partial(self._revert, change))
        apply = icon_button("upload", "Apply to the prefab", partial(self._apply, change))
        row(label, revert, apply, on=line, spacing=2).setStretch(0, 1)
        return line

    def _revert(self, changes: Changes) -> None:
        with self._document.reporting("Revert"):
            prefabs.revert(self._document, changes)

    def _apply(self, changes: Changes) -> None:
        with self._document.reporting("Apply"):
            apply_to_prefab(self._document, changes)

    def _unpack(self) -> None:
        with self._document.reporting("Unpack"):
            prefabs.unpack(self._document, prefabs.selected_instances(self._document))


def _changes_at(scene: Scene, slot: Slot) -> Changes:
    if (member := scene.member(slot.id)) is None:
        return prefabs.changes_of(scene, slot.id)
    run = {each.name for each in references(slot, Role.GRAPH)}
    graphs = tuple(
        x for x in prefabs.changed_graphs(scene, member.instance, member.prefab) if x in run
    )
    return Changes(member.instance, tuple(member.overrides(slot)), graphs=graphs)


def _one_by_one(scene: Scene, changes: Changes, with_slots: bool) -> Iterator[tuple[str, Changes]]:
    instance = changes.instance
    for each in changes.overrides:
        prefab = scene.prefab_of(scene.slot(instance))
        label = prefab.slots[each.slot].label if prefab else each.slot
        text = f"{label}: {_in_words(each)}" if with_slots else _in_words(each)
        yield text if each.path else f"Removed {label}", Changes(instance, (each,))
    for added in changes.added:
        yield f"Added {scene.slot(added).label}", Changes(instance, added=(added,))
    for graph in changes.graphs:
        yield f"Graph {graph}", Changes(instance, graphs=(graph,))


def _in_words(override: Override) -> str:
    if override.action is OverrideAction.Order:
        return "Order of components"
    if override.path[:1] != ("components",):
        return " ".join(map(title_of, override.path))
    key, *fields = override.path[1:]
    if not fields:
        return f"{'Added' if override.action is OverrideAction.Add else 'Removed'} {key}"
    is_entry = fields[0] == "variables"
    return f"{key} {fields[-1] if is_entry else title_of(fields[-1])}"
