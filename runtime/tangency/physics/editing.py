"""Applies edits to a running scene, and keeps its tables in step."""

from collections.abc import Sequence

import numpy as np

from tangency.geometry.transforms import Floats, floats, normalised
from tangency.physics.state.columns import rows_of
from tangency.physics.system import PhysicsSystem
from tangency.scene.components import Body, BodyPart, CharacterController, Collider, User
from tangency.scene.edits import (
    AddComponent,
    AddSlots,
    Edit,
    FieldEdit,
    MoveComponent,
    RemoveComponent,
    RemoveSlots,
    SetField,
    apply_edit,
)
from tangency.scene.errors import SceneError
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot

_PHYSICAL = (Collider, Body, CharacterController, User, BodyPart)


class Follower:
    """Told of each change, once the tables have it. This one only teleports."""

    def __init__(self, engine: PhysicsSystem) -> None:
        self._stage = engine.stage

    def teleport(self, row: int, position: Floats | None, rotation: Floats | None) -> None:
        slots = self._stage.slots
        position = slots.position[row].copy() if position is None else position
        self._stage.teleport(
            row, position, slots.rotation[row].copy() if rotation is None else rotation
        )

    def added(self, slot_ids: Sequence[str]) -> None: ...

    def removing(self, slots: Sequence[Slot]) -> None: ...

    def removed(self, slot_ids: Sequence[str]) -> None: ...

    def changed(self, edit: FieldEdit, old: Slot, new: Slot) -> None: ...

    def settings_changed(self, edit: SetField, old: Settings) -> None: ...


class Editing:
    def __init__(self, engine: PhysicsSystem, follower: Follower) -> None:
        self._engine = engine
        self._stage = engine.stage
        self._scene = engine.stage.scene
        self._follower = follower

    def apply(self, edit: Edit) -> None:
        """Raises SceneError, and changes nothing, if the edit cannot be made or cannot be run."""
        match edit:
            case AddSlots():
                self._add(edit)
            case RemoveSlots():
                self._remove(edit.ids)
            case SetField(slot=None):
                self._set_setting(edit)
            case SetField() | AddComponent() | RemoveComponent() | MoveComponent():
                self._set_field(edit)
            case _:
                apply_edit(self._scene, edit)  # It says what is wrong.

    def _add(self, edit: AddSlots) -> None:
        apply_edit(self._scene, edit)
        ids = [slot.id for slot in edit.slots]
        try:
            self._stage.add(ids)
        except SceneError:
            self._stage.remove(slot.id for slot in self._scene.remove(ids))
            raise
        self._follower.added(ids)

    def _remove(self, ids: Sequence[str]) -> None:
        removed = self._scene.remove(ids)
        self._follower.removing(removed)
        self._stage.remove(slot.id for slot in removed)
        self._follower.removed([slot.id for slot in removed])

    def _set_setting(self, edit: SetField) -> None:
        stage, old = self._stage, self._scene.settings
        apply_edit(self._scene, edit)
        new = self._scene.settings
        if _rules(new) != _rules(old):
            stage.classes.set_rules(new)
            stage.colliders.mark_changed(np.flatnonzero(stage.colliders.in_use))
        if new.physics.ground != old.physics.ground:
            stage.update_ground()
        if (dynamics := self._engine.dynamics) and (
            new.physics != old.physics or _rules(new) != _rules(old)
        ):
            dynamics.start_over()
        self._follower.settings_changed(edit, old)

    def _set_field(self, edit: FieldEdit) -> None:
        assert edit.slot is not None
        old = self._scene.slot(edit.slot)
        inverse = apply_edit(self._scene, edit)
        new = self._scene.slots[edit.slot]
        try:
            self._follow(edit, old, new)
        except SceneError:
            apply_edit(self._scene, inverse)
            self._follow(edit, new, old)
            raise
        self._follower.changed(edit, old, new)

    def _follow(self, edit: FieldEdit, old: Slot, new: Slot) -> None:
        field = edit.path[0]
        if field in ("position", "rotation"):
            row = self._stage.slots.rows[new.id]
            local = floats([new.position]), normalised([new.rotation])
            position, rotation = (
                part[0] for part in self._stage.slots.world_pose(rows_of([row]), *local)
            )
            self._follower.teleport(
                row, *((position, None) if field == "position" else (None, rotation))
            )
        elif field in ("scale", "parent"):
            self._stage.restretch(new.id)
        elif old.active != new.active or _physical(old) != _physical(new):
            self._stage.refresh(new.id)


def _physical(slot: Slot) -> list[object]:
    return [each for each in slot.components if isinstance(each, _PHYSICAL)]


def _rules(settings: Settings) -> object:
    return settings.profiles, settings.collision_tables, settings.physics.collision_table
