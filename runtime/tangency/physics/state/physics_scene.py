"""Keeps the tables of slots, colliders and bodies in step with a scene."""

from collections.abc import Iterable

import numpy as np

from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry import solid
from tangency.geometry.solid import BakedShape
from tangency.geometry.transforms import Floats, Ints
from tangency.physics.state.bodies import BodyTable
from tangency.physics.state.colliders import ColliderTable, Description
from tangency.physics.state.columns import NONE, boxed, rows_of
from tangency.physics.state.shape_cache import ShapeCache, Stretch
from tangency.physics.state.transforms import TransformTable
from tangency.rules.filter_classes import GROUND, FilterClasses
from tangency.rules.traits import ROOT, SlotContext, context_below, is_built_as_hull, traits_of
from tangency.scene.choices import Motion
from tangency.scene.components import Body, CharacterController, Collider
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

GROUND_ROW = 0
_GROUND = solid.box(2e5, 2e3, 2e5)
_NO_STRETCH: Stretch = (1, 0, 0, 0, 1, 0, 0, 0, 1)


class PhysicsScene:
    """With `lenient`, a collider whose mesh cannot be read is left out, and is no error."""

    def __init__(self, scene: Scene, *, solving: bool, lenient: bool = False) -> None:
        self.scene = scene
        self.classes = FilterClasses(scene.settings, solving=solving)
        self.slots = TransformTable()
        self.colliders = ColliderTable(self.slots, self.classes)
        self.bodies = BodyTable(self.slots, self.colliders)
        self.anchored_users: set[str] = set()
        self._solving = solving
        self._lenient = lenient
        self._solids = ShapeCache(MeshLibrary(scene.folder, textured=False))
        self.colliders.allocate(1)
        self.update_ground()
        self.add(list(scene.slots))

    def update_ground(self) -> None:
        colliders, rows = self.colliders, rows_of([GROUND_ROW])
        colliders.describe(
            rows, [Description(Collider(), NONE, NONE, GROUND, _GROUND, _NO_STRETCH, 2**62)]
        )
        colliders.id[rows] = None
        colliders.present[rows] = self._solving and self.scene.settings.physics.ground
        colliders.position[rows], colliders.rotation[rows] = (
            (0, -_GROUND.half_extents[1], 0),
            (0, 0, 0, 1),
        )
        colliders.settle(rows)

    def add(self, slot_ids: list[str]) -> None:
        if slot_ids:
            self._describe(self.slots.add([self.scene.slots[each] for each in slot_ids]))

    def remove(self, slot_ids: Iterable[str]) -> None:
        """Takes whole subtrees."""
        rows = rows_of(self.slots.rows[each] for each in slot_ids)
        gone = self.colliders.of_slots(rows)
        owners = set(self.colliders.owner[gone].tolist())
        self.colliders.remove(gone)
        for row in rows.tolist():
            self.bodies.remove(row)
        self.slots.remove(rows)
        self._gather(owners)

    def refresh(self, slot_id: str) -> None:
        """Catches up with a change to a slot's components or its being active."""
        row = self.slots.rows[slot_id]
        below = context_below(self._setting_above(row), self.scene.slots[slot_id])
        rows = rows_of([row])
        inherited = below != self.slots.setting[row] or below.user == slot_id
        self._describe(np.concatenate(self.slots.levels(rows)) if inherited else rows)

    def restretch(self, slot_id: str) -> None:
        """Catches up with a change to a slot's parent or scale. It keeps its world pose."""
        slot, row = self.scene.slots[slot_id], self.slots.rows[slot_id]
        self.slots.reparent(row, NONE if slot.parent is None else self.slots.rows[slot.parent])
        self.slots.scale[row] = slot.scale
        rows = self.slots.restretch(row)
        self.slots.has_moved[rows] = True
        self._describe(rows)
        self._jump(rows)

    def teleport(self, row: int, position: Floats, rotation: Floats) -> Ints:
        """Returns the slots that jumped."""
        slots, rows = self.slots, rows_of([row])
        moved = slots.move(rows, position[None], rotation[None], teleport=True)
        slots.has_moved[moved] = True
        self._jump(moved)
        parent = slots.parent[row]
        if parent != NONE and not _is_even(slots.stretch[parent]):
            # Turning within an unevenly scaled parent changes the shapes themselves.
            self._describe(slots.restretch(row))
        return moved

    def travel(
        self, rows: Ints, position: Floats, rotation: Floats, own: Ints | None = None
    ) -> Ints:
        """Moves slots within this step, and returns the colliders that moved.

        `own` may give the colliders that the slots own, which saves looking them up.
        """
        moved = self.slots.move(rows, position, rotation, teleport=False)
        self.slots.has_moved[moved] = True
        colliders = own if own is not None and moved is rows else self.colliders.of_slots(moved)
        self.colliders.travel(colliders)
        return colliders

    def settle(self) -> None:
        """Forgets what was changed, once all that depends on it has caught up."""
        colliders, bodies = self.colliders, self.bodies
        for noted in (colliders.changed, colliders.jumped, bodies.changed, bodies.jumped):
            noted.clear()
        colliders.release_removed()
        bodies.release_removed()

    def reshape_bodies(self, moved_slots: Ints, moved_colliders: Ints) -> None:
        """Rebuilds the dynamic bodies some of whose solid colliders moved without them."""
        colliders = self.colliders
        parts = moved_colliders[colliders.is_solid[moved_colliders]]
        owners = colliders.owner[parts[colliders.body[parts] != NONE]]
        if len(owners):
            self._gather(set(owners.tolist()) - set(moved_slots.tolist()))

    def _jump(self, moved: Ints) -> None:
        colliders = self.colliders.of_slots(moved)
        self.colliders.jump(colliders)
        self.bodies.jumped |= {
            self.bodies.rows[row] for row in moved.tolist() if row in self.bodies.rows
        }
        self.reshape_bodies(moved, colliders)

    def _setting_above(self, row: int) -> SlotContext:
        parent = self.slots.parent[row]
        return ROOT if parent == NONE else self.slots.setting[parent]

    def _describe(self, rows: Ints) -> None:
        """Describes the slots afresh, parents first. What is as it was is left alone."""
        slots, colliders = self.slots, self.colliders
        stretches = map(tuple, slots.stretch[rows].reshape(-1, 9).tolist())
        described: list[Description] = []
        ranks = (slots.rank[rows] << 16).tolist()
        for row, slot_id, stretch, first in zip(
            rows.tolist(), slots.id[rows], stretches, ranks, strict=True
        ):
            slot = self.scene.slots[slot_id]
            above = ROOT if slot.parent is None else self._setting_above(row)
            setting = slots.setting[row] = context_below(above, slot)
            if setting.owner == slot_id or slots.free[row] or row in self.bodies.rows:
                self._describe_owner(row, slot, setting)
            owner = row if setting.owner is None else slots.rows[setting.owner]
            anchored = setting.user in self.anchored_users
            for rank, record in enumerate(slot.colliders, first):
                if made := self._solid(record, slot, setting, stretch):
                    number = self.classes.number(traits_of(record, slot, setting, anchored))
                    described.append(Description(record, row, owner, number, made, stretch, rank))
        before = colliders.of_slots(rows)
        owners = self._store(rows, described, dict(zip(colliders.id[before], before, strict=True)))
        self._gather(owners | {row for row in rows.tolist() if self._is_changed_body(row)})

    def _is_changed_body(self, row: int) -> bool:
        return self.bodies.rows.get(row) in self.bodies.changed

    def _describe_owner(self, row: int, slot: Slot, setting: SlotContext) -> None:
        is_character = slot.enabled(CharacterController) is not None
        body = None if is_character else slot.enabled(Body)
        if body is None or body.effective_motion is Motion.static:
            self.bodies.remove(row)
        else:
            self.bodies.describe(row, body, setting.active)
        self.slots.free[row] = is_character or (
            body is not None and setting.motion is Motion.dynamic
        )
        self.slots.hold(rows_of([row]))

    def _solid(
        self, record: Collider, slot: Slot, setting: SlotContext, stretch: Stretch
    ) -> BakedShape | None:
        try:
            return self._solids.solid(record.shape, stretch, is_built_as_hull(record, setting))
        except SceneError as error:
            if self._lenient:
                return None
            raise SceneError(str(error), f'{place_of(slot.id)}, collider "{record.id}"') from None

    def _store(self, slots: Ints, described: list[Description], before: dict[str, int]) -> set[int]:
        """Writes the descriptions that differ, and returns the owners that this affects."""
        colliders = self.colliders
        fresh = iter(
            colliders.allocate(sum(each.record.id not in before for each in described)).tolist()
        )
        owners: set[int] = set()
        written: dict[int, Description] = {}
        by_slot: dict[int, list[int]] = {}
        for each in described:
            row = before.pop(each.record.id, None)
            if row is None:
                row = colliders.rows[each.record.id] = next(fresh)
                written[row] = each
            elif colliders.description[row] != each:
                owners.add(int(colliders.owner[row]))
                written[int(row)] = each
            by_slot.setdefault(each.slot, []).append(int(row))
        gone = rows_of(before.values())
        colliders.remove(gone)
        self.slots.colliders[slots] = boxed(by_slot.get(row, ()) for row in slots.tolist())
        if written:
            rows = rows_of(written)
            colliders.describe(rows, list(written.values()))
            colliders.follow(rows)
            colliders.settle(rows)
            owners.update(colliders.owner[rows].tolist())
        return owners | set(colliders.owner[gone].tolist())

    def _gather(self, owners: set[int]) -> None:
        for owner in sorted(owners & self.bodies.rows.keys()):
            self.bodies.changed.add(self.bodies.rows[owner])
            self.bodies.gather(self.bodies.rows[owner])


def _is_even(stretch: Floats) -> bool:
    return bool(np.allclose(np.abs(stretch), abs(stretch[0, 0]) * np.eye(3)))
