"""The scene as the renderer sees it, updated incrementally from edits and frames."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress

import numpy as np

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.rules.traits import ROOT, SlotContext, context_below
from tangency.scene.choices import JointType
from tangency.scene.components import Behaviour, Mover
from tangency.scene.edits import AddSlots, Edit, RemoveSlots
from tangency.scene.joint_fields import enabled_joints
from tangency.scene.placement import apply_parents, local_matrices, parents_first
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.world.frame import Frame
from tangency_editor.render.cut_tracker import CutTracker
from tangency_editor.render.instance_builder import (
    VALUES_PER_INSTANCE,
    InstanceBuilder,
    is_lone_collider,
)
from tangency_editor.render.instance_table import NO_ROWS, InstanceFlag, InstanceTable, span_rows
from tangency_editor.render.models import ModelLibrary

POSE_FIELDS = frozenset({"position", "rotation", "scale"})
_UNDRAWN_FIELDS = frozenset({"name", "tags"})


class RenderScene:
    """Owns the instance table, the models, the material keys, and each slot's span of rows.

    An edit or a frame costs only as much as the slots that it names.
    """

    def __init__(self, scene: Scene, meshes: MeshLibrary) -> None:
        self.scene = scene
        self.models = ModelLibrary(meshes)
        self.table = InstanceTable(self.models)
        self._builder = InstanceBuilder(self.models)
        self.material_keys = self._builder.material_keys
        self.movers: set[str] = set()
        """The slots that have a Mover, whose paths are drawn."""
        self.one_way = self._builder.one_way
        """The slots that have a one-way collider, whose direction is drawn."""
        self._cuts = CutTracker(scene)
        self.behaviours: set[str] = set()
        """The slots that run a graph, whose links are drawn."""
        self.joints: set[str] = set()
        """The slots that have a Joint. `ropes` are those of them that have a Rope."""
        self.ropes: set[str] = set()
        self._spans: dict[str, tuple[int, int]] = {}
        self._contexts: dict[str | None, SlotContext] = {}
        # The scene has forgotten a removed slot's children by the time the edit arrives.
        self._parents: dict[str, str] = {}
        self._children: dict[str, set[str]] = {}
        self._flagged: dict[InstanceFlag, set[str]] = {flag: set() for flag in InstanceFlag}
        self._moved: tuple[str, ...] = ()
        self._live: dict[str, int] = {}
        """For each slot that the last frame moved, its index in `_live_matrices`."""
        self._live_matrices = np.zeros((0, 4, 4), np.float32)
        self._build(self._with_descendants(scene.children(None)))

    def apply(self, edits: Iterable[Edit]) -> None:
        """Catches up with edits that the scene has already had."""
        posed: set[str] = set()
        restyled: set[str] = set()
        restructured: set[str] = set()
        for edit in edits:
            if isinstance(edit, AddSlots):
                restructured.update(slot.id for slot in edit.slots)
            elif isinstance(edit, RemoveSlots):
                restructured.update(edit.ids)
            elif edit.slot is not None and edit.path[0] not in _UNDRAWN_FIELDS:
                field = edit.path[0]
                changes = restructured if field == "parent" else restyled
                (posed if field in POSE_FIELDS else changes).add(edit.slot)
        restructured.update(filter(self._context_changed, restyled))
        stale = self._with_former_descendants(restructured) | restyled
        self._rebuild(stale | self._cuts.stale_after(stale | posed))
        self._place(self._with_descendants(parents_first(self.scene, posed)))
        if self._live:
            self._follow_cutouts(stale | posed)

    def show(self, frame: Frame) -> None:
        """Takes the poses and the occupied triggers from a frame. Its edits go to `apply` first."""
        stopped: set[str] = set()
        if frame.moved == self._moved:
            changed = (frame.matrices != self._live_matrices).any(axis=(1, 2))
        else:
            changed = np.ones(len(frame.moved), np.bool_)
            before, self._moved = self._live, frame.moved
            self._live = {slot_id: index for index, slot_id in enumerate(frame.moved)}
            self._live_matrices = frame.matrices
            stopped = before.keys() - self._live.keys()
            self._place(parents_first(self.scene, stopped))
        self._live_matrices = frame.matrices
        spans = [self._spans.get(each, (0, 0)) for each in compress(frame.moved, changed.tolist())]
        self._set_world_matrices(spans, floats(frame.matrices[changed]))
        self._follow_cutouts(chain(compress(frame.moved, changed), stopped))
        touches = frame.touches
        overlaps = (~touches.blocks).tolist()
        self.set_flagged(
            InstanceFlag.OCCUPIED,
            chain(compress(touches.first, overlaps), compress(touches.second, overlaps)),
        )

    def set_flagged(self, flag: InstanceFlag, ids: Iterable[str]) -> None:
        """Sets a flag on just these colliders (for OCCUPIED) or slots (for the others)."""
        before, after = self._flagged[flag], set(ids)
        self._flagged[flag] = after
        self.table.set_flag(self._rows_to_flag(flag, before - after), flag, False)
        self.table.set_flag(self._rows_to_flag(flag, after - before), flag, True)

    def rows(self, slot_ids: Iterable[str]) -> Ints:
        return span_rows([self._spans[each] for each in slot_ids if each in self._spans])

    def first_row(self, slot_id: str) -> int:
        """A slot's colliders are its first rows."""
        return self._spans[slot_id][0]

    def flagged(self, flag: InstanceFlag) -> Ints:
        return self._rows_to_flag(flag, self._flagged[flag])

    def subtrees(self, slot_ids: Iterable[str]) -> list[str]:
        """The slots that still exist, and all below them."""
        return self._with_descendants([each for each in slot_ids if each in self.scene.slots])

    def world_matrix(self, slot_id: str | None) -> Floats:
        if slot_id is None:
            return np.eye(4)
        return floats(self.table.worlds[self._spans[slot_id][0]]).copy()

    def world_matrices(self, slot_ids: Iterable[str]) -> Floats:
        return self.table.worlds[[self._spans[each][0] for each in slot_ids]]

    def mesh(self, row: int) -> TriangleMesh:
        """An instance's triangles, in the world."""
        matrix = self.table.matrices(np.array([row]))[0]
        model = self.models.model(int(self.table.models[row]))
        mesh = model.stretched(float(self.table.records["stretch"][row]))
        return mesh.transformed(matrix[:, :3], matrix[:, 3])

    def collider_at(self, row: int) -> str | None:
        slot = self.scene.slots[self.table.slot_ids[row]]
        index = row - self._spans[slot.id][0]
        return slot.colliders[index].id if index < len(slot.colliders) else None

    def unreadable_meshes(self) -> list[str]:
        """Why each mesh that is drawn as a placeholder box could not be read."""
        uses = zip(self.material_keys, self.table.material_uses.tolist(), strict=False)
        return list(
            dict.fromkeys(key.mesh_error for key, count in uses if key.mesh_error and count)
        )

    def _rows_to_flag(self, flag: InstanceFlag, ids: set[str]) -> Ints:
        if flag is not InstanceFlag.OCCUPIED:
            return self.rows(ids)
        rows = []
        for collider_id in ids:
            if (slot_id := self.scene.collider_slots.get(collider_id)) in self._spans:
                order = [each.id for each in self.scene.slots[slot_id].colliders]
                rows.append(self._spans[slot_id][0] + order.index(collider_id))
        return np.array(rows) if rows else NO_ROWS

    def _context_changed(self, slot_id: str) -> bool:
        """Whether what a slot's descendants inherit from it has changed."""
        slot = self.scene.slots.get(slot_id)
        if slot is None:
            return True
        context = context_below(self._contexts.get(slot.parent, ROOT), slot)
        return context != self._contexts.get(slot_id, ROOT)

    def _with_former_descendants(self, slot_ids: set[str]) -> set[str]:
        """The slots, and all that were below them before the edits."""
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

    def _follow_cutouts(self, slot_ids: Iterable[str]) -> None:
        """Cuts afresh where any of these slots is a cutout that play has moved in its parent."""
        cuts, matrix = self._cuts, self.world_matrix
        if cuts.parents:
            known = [each for each in slot_ids if each in cuts.parents]
            moved = [x for x in known if cuts.follow(x, matrix(x), matrix(cuts.parents[x]))]
            self._rebuild(cuts.stale_after(moved))

    def _rebuild(self, slot_ids: set[str]) -> None:
        if slot_ids:
            self._remove(slot_ids)
            self._build(parents_first(self.scene, slot_ids))
            self.models.recycle(lambda: self.table.models[self.table.materials > 0])

    def _remove(self, slot_ids: set[str]) -> None:
        self.table.release([self._spans.pop(each) for each in slot_ids if each in self._spans])
        self.movers -= slot_ids
        self.one_way -= slot_ids
        self._cuts.forget(slot_ids)
        self.behaviours -= slot_ids
        self.joints -= slot_ids
        self.ropes -= slot_ids
        for slot_id in slot_ids:
            self._contexts.pop(slot_id, None)
            if (parent := self._parents.pop(slot_id, None)) is not None:
                self._children[parent].remove(slot_id)
                if not self._children[parent]:
                    del self._children[parent]

    def _build(self, slot_ids: list[str]) -> None:
        """Makes the instances of slots that have none. Parents must come before their children."""
        if not slot_ids:
            return
        values: list[float] = []
        row_slots: list[str] = []
        slots, build, claim = self.scene.slots, self._builder.build, self.table.claim
        children = self.scene.children
        for slot_id in slot_ids:
            slot = slots[slot_id]
            context = self._contexts.get(slot.parent, ROOT)
            if not (slot.active and is_lone_collider(slot)):
                context = context_below(context, slot)
                self._list_components(slot)
            if context is not ROOT:
                self._contexts[slot_id] = context
            if slot.parent is not None:
                self._parents[slot_id] = slot.parent
                self._children.setdefault(slot.parent, set()).add(slot_id)
            cuts = self._cuts.cuts_for(slot_id) if children(slot_id) else ()
            count = build(slot, context, cuts, values)
            self._spans[slot_id] = claim(count), count
            row_slots += [slot_id] * count
        self.table.fill(
            self.rows(slot_ids), floats(values).reshape(-1, VALUES_PER_INSTANCE), row_slots
        )
        self._place(slot_ids)
        for flag, flagged in self._flagged.items():
            ids: Iterable[str] = slot_ids
            if flag is InstanceFlag.OCCUPIED:
                ids = (each.id for slot_id in slot_ids for each in slots[slot_id].colliders)
            if flagged:
                self.table.set_flag(self._rows_to_flag(flag, flagged.intersection(ids)), flag, True)

    def _list_components(self, slot: Slot) -> None:
        if slot.enabled(Mover):
            self.movers.add(slot.id)
        if slot.enabled(Behaviour):
            self.behaviours.add(slot.id)
        for _, joint in enabled_joints(slot):
            self.joints.add(slot.id)
            if joint.type is JointType.Rope:
                self.ropes.add(slot.id)

    def _place(self, slot_ids: list[str]) -> None:
        if not slot_ids:
            return
        slots = [self.scene.slots[each] for each in slot_ids]
        worlds = local_matrices(slots)
        if self._parents or self._live:
            self._to_world(slots, worlds)
        self._set_world_matrices([self._spans[each] for each in slot_ids], worlds)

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

    def _set_world_matrices(self, spans: list[tuple[int, int]], worlds: Floats) -> None:
        if spans:
            counts = [count for _, count in spans]
            self.table.place(span_rows(spans), np.repeat(worlds, counts, axis=0))
