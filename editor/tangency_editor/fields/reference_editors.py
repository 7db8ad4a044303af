"""Editors for fields that name something else: a slot, a profile, a graph or a file."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QPushButton, QSizePolicy, QWidget

from tangency.formats.mesh_files import MESH_SUFFIXES
from tangency.scene.components import DEFAULT_PROFILE
from tangency.scene.edits import SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.graphs import Graph
from tangency.scene.names import unique_name
from tangency.scene.paths import relative_path, resolve_path
from tangency.scene.references import is_prefab_path
from tangency.scene.scene_format import SUFFIX
from tangency.scene.settings import BUILT_IN_PROFILES
from tangency.scene.shapes import InlineMesh
from tangency_editor.document.document import Document
from tangency_editor.fields.basic_editors import ChoiceEditor, TextEditor
from tangency_editor.fields.binding import Binding
from tangency_editor.fields.field_editor import FieldEditor
from tangency_editor.operations.asset_drag import AssetTarget
from tangency_editor.operations.project import is_model_file, is_scene_file
from tangency_editor.operations.renaming import declared_groups, groups_in_use
from tangency_editor.operations.slot_drag import dragged_slots
from tangency_editor.widgets.buttons import icon_button
from tangency_editor.widgets.dialogs import ask_name
from tangency_editor.widgets.inputs import MIXED
from tangency_editor.widgets.labels import set_text_or_hide, styled_label
from tangency_editor.widgets.picker import Option, Picker
from tangency_editor.widgets.plain_text import counted, menu_text

_FILE_KINDS = {
    Role.MESH: f"Meshes ({' '.join(f'*{suffix}' for suffix in MESH_SUFFIXES)})",
    Role.SCRIPT: "Python scripts (*.py)",
    Role.PREFAB: f"Scenes (*{SUFFIX})",
}
_ASSET_KINDS: dict[Role | None, Callable[[Path], bool]] = {
    Role.MESH: is_model_file,
    Role.PREFAB: is_scene_file,
}
_NEW = object()


def choose_file(parent: QWidget, document: Document, role: Role) -> str | None:
    """Asks for a mesh, a script or a prefab, and returns its path from the scene's folder."""
    folder = document.scene.folder
    file, _ = QFileDialog.getOpenFileName(
        parent, f"Choose a {role}", str(folder), _FILE_KINDS[role]
    )
    return relative_path(folder, Path(file)) if file else None


def _take_assets(editor: FieldEditor, fits: Callable[[Path], bool]) -> None:
    """Lets a file that is dragged from the Assets panel set the field."""

    def take(file: Path, at: QPoint) -> None:
        editor.binding.set(relative_path(editor.binding.document.scene.folder, file))

    AssetTarget(editor, lambda file, at: fits(file), take)


class SlotButton(QPushButton):
    """Picks a slot from a list, or takes one that is dragged from the outliner."""

    def __init__(self, document: Document, pick: Callable[[str], None], text: str = "") -> None:
        super().__init__(text)
        self._document, self._pick = document, pick
        self.setAcceptDrops(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._open)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self._dragged(event) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if slot_id := self._dragged(event):
            event.accept()
            self._pick(slot_id)

    def _dragged(self, event: QDropEvent) -> str | None:
        known = self._document.scene.slots
        return next((each for each in dragged_slots(event.mimeData()) if each in known), None)

    def _options(self) -> Iterator[Option]:
        for slot in self._document.scene.slots.values():
            yield Option(slot.label, slot.id, partial(self._pick, slot.id))

    def _open(self) -> None:
        corner = self.mapToGlobal(self.rect().bottomLeft())
        Picker(self, self._options).pop_up(corner, "Find a slot")


def slot_label(document: Document, slot_id: str) -> str:
    slot = document.scene.slots.get(slot_id)
    return slot.label if slot else f"{slot_id} (missing)"


class SlotEditor(FieldEditor):
    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.button = SlotButton(binding.document, binding.set)
        self.line.addWidget(self.button)
        if binding.path[:1] == ("variables",):  # It may be wired to a Spawn node's template.
            _take_assets(self, is_scene_file)

    def refresh(self) -> None:
        value = self.binding.value()
        text = "mixed" if value is MIXED else "None"
        if value and isinstance(value, str):
            text = value if is_prefab_path(value) else slot_label(self.binding.document, value)
        self.button.setText(menu_text(text))


class NameEditor(ChoiceEditor):
    """A profile, group, table or graph."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self._groups_in_use: set[str] = set()
        if binding.field.role is Role.GROUP:
            self.box.opening.connect(self._find_groups)

    def options(self) -> Iterator[tuple[Any, str, str]]:
        names, role = self._names(), self.binding.field.role
        if not self.binding.field.default:
            yield self.binding.field.default, "None", ""
        yield from ((name, name, "") for name in names)
        help = f"It acts as {DEFAULT_PROFILE}." if role is Role.PROFILE else ""
        for name in sorted({each for each in self.binding.values() if each} - {*names}):
            yield name, f"{name} (unknown)", help
        if role in (Role.GROUP, Role.GRAPH):
            yield _NEW, f"New {role}…", ""

    def choose(self, value: Any) -> None:
        if value is not _NEW:
            self.binding.set(value)
            return
        document, role = self.binding.document, self.binding.field.role
        settings = document.scene.settings
        taken = self._names()
        if name := ask_name(self, f"New {role}", unique_name(str(role).title(), taken), taken):
            declare = (
                SetField(None, ("graphs", name), Graph())
                if role is Role.GRAPH
                else SetField(None, ("groups",), (*settings.groups, name))
            )
            document.attempt(f"New {role}", declare, *self.binding.edits(lambda old: name))
        self.refresh()

    def _names(self) -> list[str]:
        settings = self.binding.document.scene.settings
        match self.binding.field.role:
            case Role.PROFILE:
                return [*sorted(settings.profiles), *BUILT_IN_PROFILES]
            case Role.GROUP:
                in_use = self._groups_in_use.union(self.binding.values())
                return sorted(declared_groups(settings) | in_use)
            case Role.TABLE:
                return sorted(settings.collision_tables)
        return sorted(settings.graphs)

    def _find_groups(self) -> None:
        """Scans the whole scene, so it runs only when the list is opened."""
        self._groups_in_use = groups_in_use(self.binding.document.scene)
        self.refresh()


class FileEditor(TextEditor):
    """A mesh, a script or a prefab, with what is wrong with it underneath."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(binding)
        self.line.addWidget(icon_button("folder-open-outline", "Choose a file", self._browse))
        self.below = self.problem = styled_label(role="error")
        if fits := _ASSET_KINDS.get(binding.field.role):
            _take_assets(self, fits)

    def to_text(self, value: Any) -> str:
        if isinstance(value, InlineMesh):
            return f"Inline, {counted(len(value.vertices), 'point')}"
        return value or ""

    def refresh(self) -> None:
        super().refresh()
        set_text_or_hide(self.problem, self._problem(self.binding.value()))

    def _problem(self, value: Any) -> str:
        document = self.binding.document
        if value is MIXED or not value:
            return ""
        if self.binding.field.role is Role.PREFAB:
            missing = document.scene.why_missing(value)
            return f"Not usable: {missing.cause}" if missing else ""
        if self.binding.field.role is Role.SCRIPT:
            exists = resolve_path(document.scene.folder, value).is_file()
            return "" if exists else "There is no such file."
        try:
            document.meshes.mesh(value)
        except SceneError as error:
            return f"Not usable: {error.cause}"
        return ""

    def _browse(self) -> None:
        assert self.binding.field.role
        if path := choose_file(self, self.binding.document, self.binding.field.role):
            self.binding.set(path)
