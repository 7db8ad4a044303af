"""A scene as it is drawn. It follows edits and frames, and touches only the slots they name."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress

import numpy as np

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.rules.traits import ROOT, SlotContext, context_below
from tangency.scene.components import Mover
from tangency.scene.edits import AddSlots, Edit, RemoveSlots
from tangency.scene.placement import apply_parents, local_matrices, parents_first
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.world.frame import Frame
from tangency_editor.render.models import ModelLibrary
from tangency_editor.render.piece_table import NO_ROWS, Mark, PieceTable, rows_of
from tangency_editor.render.pieces import NUMBERS, Describer, is_lone_collider

POSE_FIELDS = frozenset({"position", "rotation", "scale"})
_UNSEEN_FIELDS = frozenset({"name", "tags"})


class Stage:
    def __init__(self, scene: Scene, meshes: MeshLibrary) -> None:
        self.scene = scene
        self.models = ModelLibrary(meshes)
        self.table = PieceTable(self.models)
        self._describer = Describer(self.models)
        self.looks = self._describer.looks
        self.movers: set[str] = set()
        self._spans: dict[str, tuple[int, int]] = {}
        self._settings: dict[str | None, SlotContext] = {}
        # The scene has forgotten a removed slot's children by the time the edit arrives.
        self._parents: dict[str, str] = {}
        self._children: dict[str, set[str]] = {}
        self._marked: dict[Mark, set[str]] = {mark: set() for mark in Mark}
        self._moved: tuple[str, ...] = ()
        self._live: dict[str, int] = {}
        self._live_matrices = np.zeros((0, 4, 4), np.float32)
        self._build(self._with_descendants(scene.children(None)))

    def apply(self, edits: Iterable[Edit]) -> None:
        """Catches up with edits that the scene has already had."""
        posed: set[str] = set()
        restyled: set[str] = set()
        regrown: set[str] = set()
        for edit in edits:
            if isinstance(edit, AddSlots):
                regrown.update(slot.id for slot in edit.slots)
            elif isinstance(edit, RemoveSlots):
                regrown.update(edit.ids)
            elif edit.slot is not None and edit.path[0] not in _UNSEEN_FIELDS:
                field = edit.path[0]
                changes = regrown if field == "parent" else restyled
                (posed if field in POSE_FIELDS else changes).add(edit.slot)
        regrown.update(filter(self._passes_on_a_change, restyled))
        stale = self._as_last_seen(regrown) | restyled
        self._forget(stale)
        self._build(parents_first(self.scene, stale))
        self._place(self._with_descendants(parents_first(self.scene, posed)))

    def show(self, frame: Frame) -> None:
        """Takes the poses and the occupied triggers from a frame. Its edits go to `apply` first."""
        if frame.moved == self._moved:
            changed = (frame.matrices != self._live_matrices).any(axis=(1, 2))
        else:
            changed = np.ones(len(frame.moved), np.bool_)
            before, self._moved = self._live, frame.moved
            self._live = {slot_id: index for index, slot_id in enumerate(frame.moved)}
            self._live_matrices = frame.matrices
            self._place(parents_first(self.scene, before.keys() - self._live.keys()))
        self._live_matrices = frame.matrices
        spans = [self._spans.get(each, (0, 0)) for each in compress(frame.moved, changed.tolist())]
        self._put(spans, floats(frame.matrices[changed]))
        touches = frame.touches
        overlaps = (~touches.blocks).tolist()
        self.mark(
            Mark.OCCUPIED,
            chain(compress(touches.first, overlaps), compress(touches.second, overlaps)),
        )

    def mark(self, mark: Mark, ids: Iterable[str]) -> None:
        """Puts a mark on just these colliders (for OCCUPIED) or slots (for the others)."""
        before, after = self._marked[mark], set(ids)
        self._marked[mark] = after
        self.table.set_mark(self._rows_to_mark(mark, before - after), mark, False)
        self.table.set_mark(self._rows_to_mark(mark, after - before), mark, True)

    def rows(self, slot_ids: Iterable[str]) -> Ints:
        return rows_of([self._spans[each] for each in slot_ids if each in self._spans])

    def marked(self, mark: Mark) -> Ints:
        return self._rows_to_mark(mark, self._marked[mark])

    def family(self, slot_ids: Iterable[str]) -> list[str]:
        """The slots that still exist, and all below them."""
        return self._with_descendants([each for each in slot_ids if each in self.scene.slots])

    def world_matrix(self, slot_id: str | None) -> Floats:
        if slot_id is None:
            return np.eye(4)
        return floats(self.table.worlds[self._spans[slot_id][0]]).copy()

    def world_matrices(self, slot_ids: Iterable[str]) -> Floats:
        return self.table.worlds[[self._spans[each][0] for each in slot_ids]]

    def collider_at(self, row: int) -> str | None:
        slot = self.scene.slots[self.table.slot_ids[row]]
        index = row - self._spans[slot.id][0]
        return slot.colliders[index].id if index < len(slot.colliders) else None

    def unreadable_meshes(self) -> list[str]:
        """Why each mesh that is drawn as a stand-in could not be read."""
        uses = zip(self.looks, self.table.look_uses.tolist(), strict=False)
        return list(dict.fromkeys(look.fault for look, count in uses if look.fault and count))

    def _rows_to_mark(self, mark: Mark, ids: set[str]) -> Ints:
        if mark is not Mark.OCCUPIED:
            return self.rows(ids)
        rows = []
        for collider_id in ids:
            if (slot_id := self.scene.collider_slots.get(collider_id)) in self._spans:
                order = [each.id for each in self.scene.slots[slot_id].colliders]
                rows.append(self._spans[slot_id][0] + order.index(collider_id))
        return np.array(rows) if rows else NO_ROWS

    def _passes_on_a_change(self, slot_id: str) -> bool:
        slot = self.scene.slots.get(slot_id)
        if slot is None:
            return True
        setting = context_below(self._settings.get(slot.parent, ROOT), slot)
        return setting != self._settings.get(slot_id, ROOT)

    def _as_last_seen(self, slot_ids: set[str]) -> set[str]:
        found = list(slot_ids)
        for each in found:
            found.extend(self._children.get(each, set()) - slot_ids)
        return set(found)

    def _with_descendants(self, slot_ids: Sequence[str]) -> list[str]:
        found, given = list(slot_ids), set(slot_ids)
        for each in found:
            if children := self.scene.children(each):
                found.extend(child for child in children if child not in given)
        return found

    def _forget(self, slot_ids: set[str]) -> None:
        self.table.release([self._spans.pop(each) for each in slot_ids if each in self._spans])
        self.movers -= slot_ids
        for slot_id in slot_ids:
            self._settings.pop(slot_id, None)
            if (parent := self._parents.pop(slot_id, None)) is not None:
                self._children[parent].remove(slot_id)
                if not self._children[parent]:
                    del self._children[parent]

    def _build(self, slot_ids: list[str]) -> None:
        """Makes the pieces of slots that have none. Parents must come before their children."""
        if not slot_ids:
            return
        numbers: list[float] = []
        holders: list[str] = []
        slots, describe, claim = self.scene.slots, self._describer.describe, self.table.claim
        for slot_id in slot_ids:
            slot = slots[slot_id]
            setting = self._settings.get(slot.parent, ROOT)
            if not (slot.active and is_lone_collider(slot)):
                setting = context_below(setting, slot)
                if slot.enabled(Mover):
                    self.movers.add(slot_id)
            if setting is not ROOT:
                self._settings[slot_id] = setting
            if slot.parent is not None:
                self._parents[slot_id] = slot.parent
                self._children.setdefault(slot.parent, set()).add(slot_id)
            count = describe(slot, setting, numbers)
            self._spans[slot_id] = claim(count), count
            holders += [slot_id] * count
        self.table.fill(self.rows(slot_ids), floats(numbers).reshape(-1, NUMBERS), holders)
        self._place(slot_ids)
        for mark, marked in self._marked.items():
            ids: Iterable[str] = slot_ids
            if mark is Mark.OCCUPIED:
                ids = (each.id for slot_id in slot_ids for each in slots[slot_id].colliders)
            if marked:
                self.table.set_mark(self._rows_to_mark(mark, marked.intersection(ids)), mark, True)

    def _place(self, slot_ids: list[str]) -> None:
        if not slot_ids:
            return
        slots = [self.scene.slots[each] for each in slot_ids]
        worlds = local_matrices(slots)
        if self._parents or self._live:
            self._to_world(slots, worlds)
        self._put([self._spans[each] for each in slot_ids], worlds)

    def _to_world(self, slots: list[Slot], matrices: Floats) -> None:
        """Turns the slots' local matrices into world ones. A simulated pose takes precedence."""
        indices = {slot.id: index for index, slot in enumerate(slots)}
        parent_indices = np.full(len(slots), -1)
        below_unmoved: list[tuple[int, int]] = []
        for index, slot in enumerate(slots):
            if slot.id in self._live:
                matrices[index] = self._live_matrices[self._live[slot.id]]
            elif slot.parent in indices:
                parent_indices[index] = indices[slot.parent]
            elif slot.parent is not None:
                below_unmoved.append((index, self._spans[slot.parent][0]))
        if below_unmoved:
            children, parent_rows = np.array(below_unmoved).T
            matrices[children] = self.table.worlds[parent_rows] @ matrices[children]
        apply_parents(matrices, parent_indices)

    def _put(self, spans: list[tuple[int, int]], worlds: Floats) -> None:
        if spans:
            counts = [count for _, count in spans]
            self.table.place(rows_of(spans), np.repeat(worlds, counts, axis=0))
