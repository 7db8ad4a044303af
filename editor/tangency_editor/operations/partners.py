"""Keeps a Collider and the Visual that matches it alike, when one of them is changed.

They match if they have the same mesh or the same primitive, or if the collider is as Fit to Mesh
would leave it. Nothing is stored, so a pair that is made to differ stays apart.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tangency.geometry.transforms import Floats, as_vector, floats
from tangency.scene.components import Collider, Visual
from tangency.scene.edits import Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import ZERO
from tangency.scene.scene import Scene
from tangency.scene.shapes import ConvexHull, Mesh
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape, drawn_shapes, placed_shape
from tangency_editor.document.document import Document
from tangency_editor.operations.shapes import fit_edits

_FOLLOWED = ("shape", "mesh")


def partners_of(document: Document, slot: Slot, index: int) -> list[int]:
    """The indices of the components that follow a change to the one at `index`."""
    own, found = slot.components[index], []
    for other, each in enumerate(slot.components):
        if isinstance(own, Collider) and isinstance(each, Visual):
            follows = _are_same(own, each)
        elif isinstance(own, Visual) and isinstance(each, Collider):
            is_drawn = bool(own.mesh or own.shape)
            follows = _are_same(each, own) or (is_drawn and _is_fitted(document, slot, other))
        else:
            follows = False
        if follows:
            found.append(other)
    return found


class Partners:
    """Serves one gesture. What matched at its start follows, and not what it passes on the way."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._partners: dict[tuple[str, int], list[int]] = {}
        self._shifts: dict[str, tuple[float, ...]] = {}
        """By slot: how far it has been moved so far, in its own axes."""

    def follow(self, edits: Iterable[Edit]) -> list[Edit]:
        """The edits, and those that make partners keep up. Components must be given by index."""
        result: list[Edit] = []
        by_component: dict[tuple[str, int], list[SetField]] = defaultdict(list)
        for edit in edits:
            match edit:
                case SetField(
                    str(slot), ("components", int(index), "shape" | "mesh" | "offset", *_)
                ):
                    by_component[slot, index].append(edit)
                case _:
                    result.append(edit)
        for (slot_id, index), own in by_component.items():
            result += self._with_partners(self._document.scene.slot(slot_id), index, own)
        return result

    def _with_partners(self, slot: Slot, index: int, edits: list[SetField]) -> list[SetField]:
        document = self._document
        if not document.links_partners or not any(each.path[2] in _FOLLOWED for each in edits):
            return edits
        if (slot.id, index) not in self._partners:
            self._partners[slot.id, index] = partners_of(document, slot, index)
        if partners := self._partners[slot.id, index]:
            with suppress(
                SceneError
            ):  # The document reports a bad value, and the field a bad mesh.
                trial = Scene([Slot(slot.id, components=slot.components)])
                trial.apply(*edits)
                after = trial.slot(slot.id)
                if isinstance(slot.components[index], Collider):
                    return self._lead_visuals(after, index, partners, edits)
                following = (self._lead_collider(slot, after, index, each) for each in partners)
                return [*edits, *(edit for each in following for edit in each)]
        return edits

    def _lead_collider(self, before: Slot, after: Slot, index: int, partner: int) -> list[SetField]:
        old, new, collider = (
            *(s.components[index] for s in (before, after)),
            before.components[partner],
        )
        assert isinstance(old, Visual) and isinstance(new, Visual)
        assert isinstance(collider, Collider)
        path = ("components", partner, "shape")
        if not (new.mesh or new.shape):
            return []
        if new.mesh and isinstance(collider.shape, Mesh | ConvexHull):
            return [SetField(after.id, (*path, "mesh"), new.mesh)]
        if not new.mesh and _are_same(collider, old):
            return [SetField(after.id, path, new.shape)]
        return fit_edits(self._document, after, partner)

    def _lead_visuals(
        self, after: Slot, index: int, partners: list[int], edits: list[SetField]
    ) -> list[SetField]:
        collider, visual = after.components[index], after.components[partners[0]]
        assert isinstance(collider, Collider) and isinstance(visual, Visual)
        shape = collider.shape
        if isinstance(shape, Mesh | ConvexHull) != bool(visual.mesh):
            return edits  # A model that is given a box to collide with is still to be drawn.
        field, value = (
            ("mesh", shape.mesh) if isinstance(shape, Mesh | ConvexHull) else ("shape", shape)
        )
        following = [SetField(after.id, ("components", each, field), value) for each in partners]
        if field == "mesh":
            return [*edits, *following]
        if visual.offset != ZERO or len(drawn_shapes(after)) > len(partners):
            paths = (("components", each, "offset") for each in partners)
            return [*edits, *following, *(SetField(after.id, x, collider.offset) for x in paths)]
        # The slot moves in place of both offsets, so that its origin stays in the middle.
        following += self._shift(after.id, index, collider.offset)
        return [*(each for each in edits if each.path[2] != "offset"), *following]

    def _shift(self, slot_id: str, index: int, offset: tuple[float, ...]) -> Iterator[SetField]:
        """Moves a slot to `offset` from where it began. Its children and other colliders stay."""
        document, scene = self._document, self._document.scene
        slot, step = scene.slot(slot_id), floats(offset) - self._shifts.get(slot_id, ZERO)
        self._shifts[slot_id] = offset
        if not step.any():
            return
        local = document.matrix_within(slot_id, slot.parent)
        yield SetField(slot_id, ("position",), _rounded(local[:3, 3] + local[:3, :3] @ step))
        for child in map(scene.slot, scene.children(slot_id)):
            yield SetField(child.id, ("position",), _rounded(child.position - step))
        for other, each in enumerate(slot.components):
            if isinstance(each, Collider) and other != index:
                path = ("components", other, "offset")
                yield SetField(slot_id, path, _rounded(each.offset - step))


def _are_same(collider: Collider, visual: Visual) -> bool:
    if isinstance(collider.shape, Mesh | ConvexHull):
        return collider.shape.mesh == visual.mesh
    return placed_shape(visual) == PlacedShape(collider.shape, collider.offset)


def _is_fitted(document: Document, slot: Slot, index: int) -> bool:
    collider = slot.components[index]
    assert isinstance(collider, Collider)
    if isinstance(collider.shape, Mesh | ConvexHull):
        return False
    try:
        shape, offset = fit_edits(document, slot, index)
    except SceneError:
        return False
    return bool((shape.value, offset.value) == (collider.shape, collider.offset))


def _rounded(vector: Floats) -> tuple[float, ...]:
    return as_vector(vector.round(6) + 0.0)
