"""Reparenting and reordering slots."""

from collections.abc import Sequence

from tangency.scene.edits import AddSlots, Edit, RemoveSlots, SetField
from tangency.scene.errors import SceneError
from tangency.scene.placement import local_pose_edits
from tangency_editor.document.document import Document


def reparent_edits(document: Document, slot_id: str, parent: str | None) -> list[Edit]:
    """The edits that put a slot below `parent`, and keep its current, simulated, world pose."""
    slot = document.scene.slot(slot_id)
    if slot.parent == parent:
        return []
    member = document.scene.member(slot_id)
    if member and member.instance not in (each.id for each in document.scene.lineage(parent)):
        instance = document.scene.slot(member.instance)
        raise SceneError(
            f'"{slot.label}" is part of "{instance.label}": unpack that to move it out'
        )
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
    # Members keep their prefab's order, straight after the instance.
    roots = [each for each in roots if not scene.member(each)]
    before = None if before and scene.member(before) else before
    order = {each: place for place, each in enumerate(scene.slots)}
    moved = dict.fromkeys(
        x for root in roots for x in sorted(scene.subtree(root), key=order.__getitem__)
    )
    wanted = [each for each in scene.children(parent) if each not in moved]
    place = wanted.index(before) if before else len(wanted)
    if [*wanted[:place], *roots, *wanted[place:]] == list(scene.children(parent)):
        return []
    others = [each for each in scene.slots if each not in moved]
    start = others.index(before) if before else len(others)
    places = tuple(range(start, start + len(moved)))
    return [RemoveSlots(tuple(roots)), AddSlots(tuple(map(scene.slot, moved)), places)]
