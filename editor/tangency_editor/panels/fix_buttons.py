"""Buttons that apply fixes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QToolButton

from tangency.checks.parts_fix import DeferredParts
from tangency.explaining.explanation import Fix
from tangency.scene.edits import FieldEdit
from tangency.scene.scene import Scene
from tangency_editor.document.document import Document
from tangency_editor.panels.parts_dialog import make_parts
from tangency_editor.widgets.buttons import text_button
from tangency_editor.widgets.plain_text import menu_text, shortened

_LONGEST_LABEL = 48


def fix_button(fix: Fix, apply: Callable[[Fix], object]) -> QToolButton:
    label = shortened(fix.label, _LONGEST_LABEL)
    help = f"{fix.label}. Undo takes it back."
    return text_button("auto-fix", menu_text(label), help, partial(apply, fix))


def apply_fix(document: Document, fix: Fix) -> None:
    """Applies a fix. One found at a recorded step goes to the live or authored scene instead."""
    seen = document.scene
    document.end_review()
    if isinstance(fix.edits, DeferredParts):
        make_parts(document, fix.edits.colliders)
    elif _fits(fix, seen, document.scene):
        if document.attempt(fix.label, *fix.edits):
            where = " in the running scene. Stop offers to keep it" if document.playing else ""
            document.notice.emit(f"Done{where}: {fix.label}")
    else:
        document.notice.emit(f"{fix.label}: the scene is no longer as it was in the recording")


def _fits(fix: Fix, seen: Scene, scene: Scene) -> bool:
    """Whether the components and filters that the fix addresses by index are still in place."""

    def layout(of: Scene, slot_id: str | None) -> object:
        if slot_id is None:
            return of.settings.collision_tables, of.settings.graphs
        slot = of.slots.get(slot_id)
        return slot and [getattr(each, "id", type(each)) for each in slot.components]

    changed = (edit.slot for edit in fix.edits if isinstance(edit, FieldEdit))
    return all(layout(seen, each) == layout(scene, each) for each in changed)
