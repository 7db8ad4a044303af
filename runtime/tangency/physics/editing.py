"""Applies edits to a running scene, and keeps its tables in step."""

from collections.abc import Iterable, Sequence

import numpy as np

from tangency.geometry.transforms import floats, normalised
from tangency.physics.dynamics.contact_state import ContactState
from tangency.physics.dynamics.slot_motion import ANGULAR, LINEAR, SlotMotion
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.columns import rows_of
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.scene.components import Body, BodyPart, CharacterController, Collider, Mover, User
from tangency.scene.edits import AddSlots, Edit, FieldEdit, RemoveSlots, apply_edit
from tangency.scene.errors import SceneError
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot

_PHYSICAL = (Collider, Body, CharacterController, User, BodyPart)


class Editing:
    def __init__(
        self,
        state: PhysicsScene,
        dynamics: Dynamics | None,
        motion: SlotMotion,
        contacts: ContactState,
    ) -> None:
        self._state, self._scene = state, state.scene
        self._dynamics, self._motion, self._contacts = dynamics, motion, contacts
        self._start_movers(state.scene.slots.values())

    def apply(self, edit: Edit) -> None:
        if isinstance(edit, AddSlots):
            self._add(edit)
        elif isinstance(edit, RemoveSlots):
            self._remove(edit.ids)
        elif isinstance(edit, FieldEdit) and edit.slot is not None:
            self._change_slot(edit.slot, edit)
        else:
            self._change_settings(edit)

    def _add(self, edit: AddSlots) -> None:
        apply_edit(self._scene, edit)
        ids = [slot.id for slot in edit.slots]
        try:
            self._state.add(ids)
        except SceneError:
            self._state.remove(slot.id for slot in self._scene.remove(ids))
            raise
        self._start_movers(map(self._scene.slot, ids))

    def _remove(self, ids: Sequence[str]) -> None:
        removed = [slot.id for slot in self._scene.remove(ids)]
        for each in removed:
            self._motion.kinematic.forget(self._state.slots.rows[each])
        self._state.anchored_users.difference_update(removed)
        self._state.remove(removed)

    def _change_settings(self, edit: Edit) -> None:
        state, old = self._state, self._scene.settings
        apply_edit(self._scene, edit)
        new = self._scene.settings
        if _rules(new) != _rules(old):
            state.classes.set_rules(new)
            state.colliders.mark_changed(np.flatnonzero(state.colliders.in_use))
        if new.physics.ground != old.physics.ground:
            state.update_ground()
        if self._dynamics and (new.physics != old.physics or _rules(new) != _rules(old)):
            self._dynamics.start_over()

    def _change_slot(self, slot_id: str, edit: FieldEdit) -> None:
        old, field = self._scene.slot(slot_id), edit.path[0] if edit.path else ""
        inverse = apply_edit(self._scene, edit)
        new = self._scene.slots[slot_id]
        try:
            self._follow(field, old, new)
        except SceneError:
            apply_edit(self._scene, inverse)
            self._follow(field, new, old)
            raise
        if field in ("active", "parent", "tags"):
            below = rows_of(self._state.slots.rows[each] for each in self._scene.subtree(slot_id))
            self._contacts.forget_infos(self._state.colliders.of_slots(below).tolist())
        elif field == "components":
            self._set_mover(new)
            self._follow_velocity(edit, old, new)

    def _follow(self, field: str | int, old: Slot, new: Slot) -> None:
        if field in ("position", "rotation"):
            rows = rows_of([self._state.slots.rows[new.id]])
            local = floats([new.position]), normalised([new.rotation])
            position, rotation = (part[0] for part in self._state.slots.world_pose(rows, *local))
            pose = (position, None) if field == "position" else (None, rotation)
            self._motion.teleport(new.id, *pose)
        elif field in ("scale", "parent"):
            self._state.restretch(new.id)
        elif old.active != new.active or _physical(old) != _physical(new):
            self._state.refresh(new.id)

    def _start_movers(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            if slot.index_of(Mover) is not None:
                self._set_mover(slot)

    def _set_mover(self, slot: Slot) -> None:
        mover = next((each for each in slot.components if isinstance(each, Mover)), None)
        self._motion.kinematic.set_mover(self._state.slots.rows[slot.id], mover)

    def _follow_velocity(self, edit: FieldEdit, old: Slot, new: Slot) -> None:
        before, body = old.enabled(Body), new.enabled(Body)
        if before and body and self._state.slots.rows[new.id] in self._state.bodies.rows:
            for part, name in ((LINEAR, "velocity"), (ANGULAR, "angular_velocity")):
                if name in edit.path or getattr(before, name) != getattr(body, name):
                    self._motion.set_velocity(new.id, part, floats(getattr(body, name)))


def _physical(slot: Slot) -> list[object]:
    return [each for each in slot.components if isinstance(each, _PHYSICAL)]


def _rules(settings: Settings) -> object:
    return settings.profiles, settings.collision_tables, settings.physics.collision_table
