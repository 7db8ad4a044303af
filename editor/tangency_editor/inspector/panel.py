"""The inspector: the selection's fields, or the scene's when nothing is selected."""

from collections import Counter
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tangency.scene.components import BaseComponent, Behaviour, Collider, Joint, Visual
from tangency.scene.fields import kind_of
from tangency.scene.slot import Slot
from tangency_editor.document.document import Document
from tangency_editor.fields.binding import MOST_READ
from tangency_editor.inspector.collider_section import ColliderSection
from tangency_editor.inspector.joint_section import JointSection
from tangency_editor.inspector.prefab_section import PrefabSection
from tangency_editor.inspector.sections import (
    BehaviourSection,
    ComponentSection,
    Section,
    SlotSection,
    VisualSection,
    scene_sections,
)
from tangency_editor.operations.components import (
    COMPONENT_KINDS,
    add_component,
    slots_that_can_take,
)
from tangency_editor.operations.prefabs import instance_around
from tangency_editor.widgets import style
from tangency_editor.widgets.component_icons import COMPONENT_ICONS
from tangency_editor.widgets.inputs import TextBox
from tangency_editor.widgets.labels import set_text_or_hide, styled_label
from tangency_editor.widgets.layouts import column, in_reading_order, row, scroll_area
from tangency_editor.widgets.plain_text import tooltip

_PLAY_REFRESH_MILLISECONDS = 150
"""Frames come 60 times a second, but the fields need only be readable."""
_Key = tuple[type[BaseComponent], int]


class Inspector(QWidget):
    """Owns the sections, and shows those that all the selected slots have in common."""

    contact_handler_wanted = Signal(str)
    graph_wanted = Signal(str, str)
    """A graph, and the slot whose instance of it to follow."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._scene_sections = scene_sections(document)
        self._slot_section = SlotSection(document)
        self.prefab_section = PrefabSection(document)
        # Sections read whatever is selected, so they are made once and then reused.
        self._component_sections: dict[_Key, ComponentSection] = {}
        self.sections: list[Section] = []
        self._shown_slot: str | None = None
        self._stack = column(spacing=4)
        self._hint = styled_label()
        self.add_button = QPushButton(style.icon("plus"), "Add Component")
        self.add_menu = QMenu(self.add_button, toolTipsVisible=True)
        self.add_menu.aboutToShow.connect(self._fill_add_menu)
        self.add_button.setMenu(self.add_menu)
        content = QWidget()
        column(self._stack, self._hint, None, on=content, margin=4, spacing=6)
        self.scroller = scroll_area(content)
        column(self.scroller, row(self.add_button, margin=4), on=self, spacing=0)
        self.setMinimumWidth(330)

        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        document.edited.connect(self._refresh_soon)
        document.frame_shown.connect(self._refresh_soon)
        document.edited_live.connect(self._refresh_next)
        document.replaced.connect(self._reset)
        document.selection.changed.connect(self._reset)
        self.refresh()

    def refresh(self) -> None:
        self._timer.stop()
        selection = self._document.selection
        slots = [self._document.scene.slot(each) for each in islice(selection, MOST_READ)]
        keys = _shared_components(slots)
        sections = list(self._scene_sections)
        if slots:
            is_linked = all(instance_around(self._document.scene, each.id) for each in slots)
            linked = [self.prefab_section] if is_linked else []
            sections = [self._slot_section, *linked, *map(self._section, keys)]
        if sections != self.sections:
            for section in self.sections:
                self._stack.removeWidget(section)
                section.setVisible(section in sections)
            for section in sections:
                self._stack.addWidget(section)
                section.show()
            self.sections = sections
            if selection.primary != self._shown_slot:
                self.scroller.verticalScrollBar().setValue(0)
        self._shown_slot = selection.primary
        for section in sections:
            section.refresh()
        self.add_button.setVisible(bool(slots))
        set_text_or_hide(self._hint, self._selection_hint(slots, len(keys)))

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab goes in reading order. Qt's own order is that in which the rows were made."""
        stops = in_reading_order(filter(_takes_tab, self.scroller.findChildren(QWidget)))
        focused = self.focusWidget()
        if focused is None or focused not in stops:
            return super().focusNextPrevChild(forward)
        stop = stops[(stops.index(focused) + (1 if forward else -1)) % len(stops)]
        stop.setFocus(Qt.FocusReason.TabFocusReason)
        self.scroller.ensureWidgetVisible(stop)
        return True

    def _section(self, key: _Key) -> ComponentSection:
        if key not in self._component_sections:
            section = self._component_sections[key] = self._make_section(*key)
            section.link_toggled.connect(self._refresh_next)
        return self._component_sections[key]

    def _make_section(self, kind: type[BaseComponent], nth: int) -> ComponentSection:
        if kind is Collider:
            return ColliderSection(self._document, nth, self.contact_handler_wanted.emit)
        if kind is Visual:
            return VisualSection(self._document, kind, nth)
        if kind is Joint:
            return JointSection(self._document, nth)
        if kind is Behaviour:
            return BehaviourSection(self._document, nth, self.graph_wanted.emit)
        return ComponentSection(self._document, kind, nth)

    def _selection_hint(self, slots: list[Slot], shared: int) -> str:
        if not slots:
            return "Select a slot to see its components."
        if len(self._document.selection) > len(slots):
            return f"These are the values of the first {len(slots):,}. A change goes to all."
        if any(len(slot.components) > shared for slot in slots):
            return "Components that only some of these slots have are not shown."
        return ""

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_PLAY_REFRESH_MILLISECONDS if self._document.playing else 0)

    def _refresh_next(self) -> None:
        self._timer.start(0)

    def _reset(self) -> None:
        """Drops half-typed text, which was meant for the slots that were selected before."""
        if isinstance(box := self.focusWidget(), TextBox):
            box.revert()
        for section in (self._slot_section, *self._component_sections.values()):
            section.fold_unset_rows()
        self._document.links_partners = True
        self._refresh_next()

    def _fill_add_menu(self) -> None:
        self.add_menu.clear()
        for kind in COMPONENT_KINDS:
            action = self.add_menu.addAction(style.icon(COMPONENT_ICONS[kind]), str(kind_of(kind)))
            action.setToolTip(tooltip(kind.__doc__ or ""))
            action.setEnabled(bool(slots_that_can_take(self._document, kind)))
            action.triggered.connect(partial(self._add, kind))

    def _add(self, kind: type[BaseComponent]) -> None:
        before = self.sections
        add_component(self._document, kind)
        self.refresh()
        for section in set(self.sections) - set(before):
            QTimer.singleShot(50, section, partial(self._scroll_to, section))

    def _scroll_to(self, section: Section) -> None:
        self.scroller.verticalScrollBar().setValue(section.y())


def _takes_tab(widget: QWidget) -> bool:
    accepts = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return accepts and widget.isVisible() and widget.isEnabled()


def _shared_components(slots: list[Slot]) -> list[_Key]:
    """The components that all of the slots have, each as its kind and its number in that kind."""

    def keys(slot: Slot) -> list[_Key]:
        seen: Counter[type[BaseComponent]] = Counter()
        found: list[_Key] = []
        for component in slot.components:
            found.append((type(component), seen[type(component)]))
            seen[type(component)] += 1
        return found

    if not slots:
        return []
    shared = set(keys(slots[0])).intersection(*map(keys, slots[1:]))
    return [key for key in keys(slots[0]) if key in shared]
