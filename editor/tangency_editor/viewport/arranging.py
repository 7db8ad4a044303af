"""Grouping, aligning, distributing and mirroring the selection, by its bounds. No widgets.

Each is one undo step, and raises SceneError if it is refused.
"""

from collections.abc import Sequence

import numpy as np

from tangency.geometry.transforms import Floats, affine, as_vector, floats
from tangency.scene.edits import AddSlots, RemoveSlots
from tangency.scene.errors import SceneError
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.operations.hierarchy import reparent_edits
from tangency_editor.operations.transforming import transform_edits
from tangency_editor.viewport.extents import bounds_of
from tangency_editor.viewport.handles import snapped
from tangency_editor.viewport.presenter import Presenter


def group(presenter: Presenter, step: float) -> None:
    """Puts the selection below a new slot, which is under its middle and on the grid."""
    document, roots = presenter.document, _roots(presenter, 1)
    scene = document.scene
    low, high = bounds_of(presenter.render_scene, roots)
    base = snapped((low + high) / 2 * (1, 0, 1) + low * (0, 1, 0), step)
    parent = _common_parent(scene, roots)
    position = np.linalg.solve(document.world_matrix(parent), np.append(base, 1))[:3]
    new = unique_name("group", scene.slots, scene.collider_slots)
    name = f"Group {new.removeprefix('group')}".strip()
    with document.transaction("Group"):
        document.apply("", AddSlots((Slot(new, name, parent, as_vector(position.round(9) + 0.0)),)))
        document.apply("", *(it for root in roots for it in reparent_edits(document, root, new)))
    document.selection.set([new])


def ungroup(presenter: Presenter) -> None:
    """Replaces each selected slot that holds nothing but children with those children."""
    document = presenter.document
    scene = document.scene
    slots = map(scene.slot, presenter.movable_roots)
    groups = [slot for slot in slots if scene.children(slot.id) and not slot.components]
    if not groups:
        raise SceneError("select a slot that has children and no components")
    parents = {child: slot.parent for slot in groups for child in scene.children(slot.id)}
    edits = [it for each in parents.items() for it in reparent_edits(document, *each)]
    document.apply("Ungroup", *edits, RemoveSlots(tuple(slot.id for slot in groups)))
    document.selection.set(parents)


def align(presenter: Presenter, axis: int, share: float) -> None:
    """`share` is 0 to line up the low sides, 0.5 for the middles and 1 for the high sides."""
    roots = _roots(presenter, 2)
    lows, highs = _ends(presenter, roots, axis)
    line = lows.min() + (highs.max() - lows.min()) * share
    _shift(presenter, "Align", roots, axis, line - (lows + (highs - lows) * share))


def distribute(presenter: Presenter, axis: int) -> None:
    """Makes the gaps equal. The first and the last stay."""
    roots = _roots(presenter, 3)
    lows, highs = _ends(presenter, roots, axis)
    order = np.argsort(lows + highs, kind="stable")
    lows, highs = lows[order], highs[order]
    gap = (lows[1:] - highs[:-1]).mean()
    strides = highs - lows + gap
    starts = lows[0] + np.cumsum(strides) - strides
    _shift(presenter, "Distribute", [roots[each] for each in order], axis, starts - lows)


def mirror(presenter: Presenter, axis: int) -> None:
    """Reflects the selection about its middle."""
    document, roots = presenter.document, _roots(presenter, 1)
    normal = np.eye(3)[axis]
    across = normal * bounds_of(presenter.render_scene, roots).sum(axis=0)
    matrix = affine(np.diag(1 - 2 * normal), across)
    edits = [edit for root in roots for edit in transform_edits(document, root, matrix)]
    document.apply("Mirror", *edits)


def _roots(presenter: Presenter, least: int) -> list[str]:
    if len(roots := presenter.movable_roots) < least:
        wanted = "a slot that is" if least == 1 else f"at least {least} slots that are"
        raise SceneError(f"select {wanted} not locked")
    return roots


def _common_parent(scene: Scene, roots: Sequence[str]) -> str | None:
    above = [[each.id for each in scene.lineage(scene.slot(root).parent)] for root in roots]
    return next((each for each in above[0] if all(each in other for other in above)), None)


def _ends(presenter: Presenter, roots: Sequence[str], axis: int) -> Floats:
    """Two rows: where each slot starts along an axis, and where it ends."""
    return floats([bounds_of(presenter.render_scene, [each])[:, axis] for each in roots]).T


def _shift(presenter: Presenter, label: str, roots: Sequence[str], axis: int, by: Floats) -> None:
    document = presenter.document
    matrices = (affine(np.eye(3), np.eye(3)[axis] * each) for each in by)
    moves = zip(roots, matrices, strict=True)
    document.apply(label, *(edit for move in moves for edit in transform_edits(document, *move)))
