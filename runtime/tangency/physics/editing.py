"""Applies edits to a running scene, and keeps physics in step."""

from collections.abc import Iterable, Sequence

from tangency.kernel.vectors import unit_quat
from tangency.physics.bullet.client import Progress
from tangency.physics.collision.pair_cache import PairCache
from tangency.physics.dynamics.slot_motion import ANGULAR, LINEAR, SlotMotion
from tangency.physics.dynamics.step import Dynamics
from tangency.physics.state.physics_scene import PhysicsScene
from tangency.physics.state.transforms import world_pose
from tangency.scene.components import (
    Body,
    BodyPart,
    CharacterController,
    Collider,
    Cutout,
    Joint,
    Mover,
    User,
)
from tangency.scene.edits import AddSlots, Edit, FieldEdit, RemoveSlots, apply_edit
from tangency.scene.errors import SceneError
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot

_PHYSICAL = (Collider, Body, CharacterController, User, BodyPart, Cutout)


class Editing:
    def __init__(
        self,
        state: PhysicsScene,
        pairs: PairCache,
        dynamics: Dynamics | None,
        motion: SlotMotion,
    ) -> None:
        self._state, self._scene = state, state.scene
        self._dynamics, self._motion, self._pairs = dynamics, motion, pairs

    def load(self, progress: Progress | None) -> None:
        self._state.add(list(self._scene.slots))
        self._start_components(self._scene.slots.values())
        if self._dynamics:
            self._dynamics.solver.prepare_meshes(list(self._state.colliders.values()), progress)

    def apply(self, edit: Edit) -> None:
        if isinstance(edit, AddSlots):
            self._add(edit)
        elif isinstance(edit, RemoveSlots):
            self._remove(edit.ids)
        elif isinstance(edit, FieldEdit) and edit.slot is not None:
            self._change_slot(edit.slot, edit)
        else:
            self._change_settings(edit)
        self._state.recut()

    def _add(self, edit: AddSlots) -> None:
        apply_edit(self._scene, edit)
        ids = [slot.id for slot in edit.slots]
        try:
            self._state.add(ids)
        except SceneError:
            self._state.remove([slot.id for slot in self._scene.remove(ids)])
            raise
        self._start_components(map(self._scene.slot, ids))

    def _remove(self, ids: Sequence[str]) -> None:
        removed = [slot.id for slot in self._scene.remove(ids)]
        self._motion.forget(removed)
        self._state.anchored_users.difference_update(removed)
        self._state.remove(removed)

    def _change_settings(self, edit: Edit) -> None:
        state, old = self._state, self._scene.settings
        apply_edit(self._scene, edit)
        new = self._scene.settings
        if _rules(new) != _rules(old):
            state.classes.set_rules(new)
            self._pairs.forget_rules()
            for collider in state.colliders.values():
                state.mark_changed(collider)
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
            for collider in self._state.colliders_below(slot_id):
                collider.info = None
        elif field == "components":
            self._set_mover(new)
            if new.id in self._state.joints.by_slot or new.index_of(Joint) is not None:
                self._state.joints.follow(new)
                self._state.joints.tie()
            self._follow_velocity(edit, old, new)

    def _follow(self, field: str | int, old: Slot, new: Slot) -> None:
        if field in ("position", "rotation"):
            local = new.position, unit_quat(new.rotation)
            position, rotation = world_pose(self._state.slots[new.id], local)
            place, turn = (position, None) if field == "position" else (None, rotation)
            self._motion.teleport(new.id, place, turn, is_authored=True)
        elif field in ("scale", "parent"):
            self._motion.kinematic.reorder()
            self._state.restretch(new.id)
        elif old.active != new.active or _physical(old) != _physical(new):
            self._state.refresh(new.id)

    def _start_components(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            kinds = set(map(type, slot.components))
            if Mover in kinds:
                self._set_mover(slot)
            if Joint in kinds:
                self._state.joints.follow(slot)
        self._state.joints.tie()

    def _set_mover(self, slot: Slot) -> None:
        mover = next((each for each in slot.components if isinstance(each, Mover)), None)
        self._motion.kinematic.set_mover(self._state.slots[slot.id], mover)

    def _follow_velocity(self, edit: FieldEdit, old: Slot, new: Slot) -> None:
        before, body = old.enabled(Body), new.enabled(Body)
        if before and body and self._state.slots[new.id].body:
            for part, name in ((LINEAR, "velocity"), (ANGULAR, "angular_velocity")):
                if name in edit.path or getattr(before, name) != getattr(body, name):
                    self._motion.set_velocity(new.id, part, getattr(body, name))


def _physical(slot: Slot) -> list[object]:
    return [each for each in slot.components if isinstance(each, _PHYSICAL)]


def _rules(settings: Settings) -> object:
    return settings.profiles, settings.collision_tables, settings.physics.collision_table
