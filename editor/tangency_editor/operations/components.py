"""Adding components to the selected slots."""

from typing import cast, get_args

from tangency.scene.components import REPEATABLE, BaseComponent, Collider, Component
from tangency.scene.edits import AddComponent
from tangency.scene.fields import kind_of
from tangency.scene.shapes import Box
from tangency_editor.document.document import Document
from tangency_editor.operations.templates import solid_collider

COMPONENT_KINDS: tuple[type[BaseComponent], ...] = get_args(Component)


def slots_that_can_take(document: Document, kind: type[BaseComponent]) -> list[str]:
    """The selected slots that can take one more component of a kind."""
    slots = map(document.scene.slot, document.selection)
    return [slot.id for slot in slots if kind in REPEATABLE or slot.index_of(kind) is None]


def add_component(document: Document, kind: type[BaseComponent]) -> None:
    new = solid_collider(Box()) if kind is Collider else kind()
    edits = [
        AddComponent(slot_id, cast(Component, new))
        for slot_id in slots_that_can_take(document, kind)
    ]
    document.attempt(f"Add {kind_of(kind)}", *edits)
