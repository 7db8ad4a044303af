"""Reparenting and reordering slots."""

from collections.abc import Sequence

from tangency.scene.edits import AddSlots, Edit, RemoveSlots, SetField
from tangency.scene.placement import local_pose_edits
from tangency_editor.document.document import Document


def reparent_edits(document: Document, slot_id: str, parent: str | None) -> list[Edit]:
    """The edits that put a slot below `parent`, and keep its current, simulated, world pose."""
    slot = document.scene.slot(slot_id)
    if slot.parent == parent:
        return []
    local = document.matrix_within(slot_id, parent)
    return [SetField(slot_id, ("parent",), parent), *local_pose_edits(slot, local)]


def move_slots(
    document: Document, roots: Sequence[str], parent: str | None, before: str | None = None
) -> None:
    """Puts slots below `parent`, ahead of its child `before` or else last. Raises SceneError."""
    with document.transaction("Move in the outliner"):
        for root in roots:
            document.apply("", *reparent_edits(document, root, parent))
        # A new place in scene order takes a removal, which would destroy a running slot.
        if not document.playing and before not in roots:
            document.apply("", *_reorder_edits(document, roots, parent, before))
    document.selection.set(roots)


def _reorder_edits(
    document: Document, roots: Sequence[str], parent: str | None, before: str | None
) -> list[Edit]:
    scene = document.scene
    moved = dict.fromkeys(each for root in roots for each in scene.subtree(root))
    wanted = [each for each in scene.children(parent) if each not in moved]
    place = wanted.index(before) if before else len(wanted)
    if [*wanted[:place], *roots, *wanted[place:]] == list(scene.children(parent)):
        return []
    others = [each for each in scene.slots if each not in moved]
    start = others.index(before) if before else len(others)
    places = tuple(range(start, start + len(moved)))
    return [RemoveSlots(tuple(roots)), AddSlots(tuple(map(scene.slot, moved)), places)]
