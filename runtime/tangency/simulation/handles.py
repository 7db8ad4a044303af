"""Handles through which a program reads and changes a running world."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tangency.geometry.transforms import Quaternion, Vector
from tangency.physics.system import ANGULAR, LINEAR, SlotMotion
from tangency.scene.choices import SOLID_TYPES, TRIGGER_TYPES, ColliderType, JointType
from tangency.scene.component_keys import key_of
from tangency.scene.components import Collider, Component, Joint, Visual
from tangency.scene.conform import conform, field_named
from tangency.scene.edits import AddComponent, FieldPath, SetField
from tangency.scene.errors import SceneError, UnknownIdError, suggestion
from tangency.scene.fields import ZERO, fields_of, kind_of
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of
from tangency.simulation import arguments
from tangency.simulation.arguments import Numbers
from tangency.simulation.simulation import Simulation


class _Handle:
    __slots__ = ("_simulation", "_slot_id")
    _simulation: Simulation
    _slot_id: str

    def __init__(self, simulation: Simulation, slot_id: str) -> None:
        object.__setattr__(self, "_simulation", simulation)
        object.__setattr__(self, "_slot_id", slot_id)

    def _record(self) -> Slot:
        slot = self._simulation.scene.slots.get(self._slot_id)
        if slot is None:
            raise UnknownIdError("it has been destroyed", place_of(self._slot_id))
        return slot

    @property
    def _motion(self) -> SlotMotion:
        return self._simulation.physics.slots

    def _change(self, action: Callable[[str], object]) -> None:
        self._record()
        self._simulation.change(lambda: action(self._record().id))

    def _set(self, path: FieldPath, value: Any) -> None:
        self._change(lambda _: self._simulation.apply(SetField(self._slot_id, path, value)))


class ComponentHandle(_Handle):
    """Each field of the component is an attribute, to read or to set."""

    __slots__ = ("_find",)
    _find: Callable[[Slot], int]

    def __init__(self, simulation: Simulation, slot_id: str, find: Callable[[Slot], int]) -> None:
        super().__init__(simulation, slot_id)
        object.__setattr__(self, "_find", find)

    def _component(self) -> Component:
        slot = self._record()
        return slot.components[self._find(slot)]

    def __getattr__(self, name: str) -> Any:
        fields = {} if name.startswith("_") else fields_of(type(self._component()))
        if name not in fields:
            raise AttributeError(f'there is no field "{name}"{suggestion(name, fields)}')
        return getattr(self._component(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        field_named(type(self._component()), name, place_of(self._slot_id))
        self._set(("components", self._find(self._record()), name), value)


class ColliderHandle(ComponentHandle):
    __slots__ = ()
    type: ColliderType

    def __init__(self, simulation: Simulation, collider_id: str) -> None:
        slot_id = simulation.scene.locate(collider_id)[0].id
        super().__init__(simulation, slot_id, lambda _: simulation.scene.locate(collider_id)[1])

    @property
    def slot(self) -> str:
        """The slot that holds the collider."""
        return self._slot_id

    @property
    def is_trigger(self) -> bool:
        """A view of `type`. Turning it off brings back the solid Type that it had, or Static."""
        return self.type in TRIGGER_TYPES

    def __setattr__(self, name: str, value: Any) -> None:
        solid_types, now = self._simulation.solid_types, self.type
        if now in SOLID_TYPES:
            solid_types[self.id] = now
        if name != "is_trigger":
            super().__setattr__(name, value)
        elif now not in SOLID_TYPES | TRIGGER_TYPES | {ColliderType.NoCollision}:
            raise SceneError(
                f"a collider of Type {now} has no Trigger switch", place_of(self._slot_id)
            )
        elif bool(value) != self.is_trigger:
            self.type = (
                ColliderType.Trigger if value else solid_types.get(self.id, ColliderType.Static)
            )


class JointHandle(ComponentHandle):
    __slots__ = ()

    @property
    def angle(self) -> float:
        """Degrees from the authored pose, for a Hinge. For a Ball, the tilt of its axis."""
        return self._read()[0] if self.type in (JointType.Hinge, JointType.Ball) else 0.0

    @property
    def travel(self) -> float:
        """Metres from the authored pose, for a Slider or a Rope."""
        return self._read()[0] if self.type in (JointType.Slider, JointType.Rope) else 0.0

    @property
    def speed(self) -> float:
        """Degrees or metres a second."""
        return self._read()[1]

    def _read(self) -> tuple[float, float]:
        slot = self._record()
        return self._motion.joint_motion(slot.id, key_of(slot, self._find(slot)))


class SlotHandle(_Handle):
    """`position` and `rotation` are in world space, and setting either is a teleport."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"SlotHandle({self._slot_id!r})"

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, SlotHandle) and other._simulation is self._simulation
        return same and self._slot_id == getattr(other, "id", None)

    def __hash__(self) -> int:
        return hash(self._slot_id)

    @property
    def id(self) -> str:
        return self._slot_id

    @property
    def exists(self) -> bool:
        return self._slot_id in self._simulation.scene.slots

    @property
    def name(self) -> str:
        return self._last_record().label

    @name.setter
    def name(self, name: str) -> None:
        self._set(("name",), name)

    @property
    def tags(self) -> tuple[str, ...]:
        return self._last_record().tags

    @tags.setter
    def tags(self, tags: Sequence[str]) -> None:
        self._set(("tags",), tags)

    @property
    def active(self) -> bool:
        return self._record().active

    @active.setter
    def active(self, active: bool) -> None:
        self._set(("active",), active)

    @property
    def scale(self) -> Vector:
        """Within the parent."""
        return self._record().scale

    @scale.setter
    def scale(self, scale: Numbers) -> None:
        self._set(("scale",), scale)

    @property
    def parent(self) -> str | None:
        """Setting it keeps the world pose."""
        return self._record().parent

    @parent.setter
    def parent(self, parent: "str | SlotHandle | None") -> None:
        self._change(
            lambda slot: self._reparent(
                slot, parent.id if isinstance(parent, SlotHandle) else parent
            )
        )

    @property
    def position(self) -> Vector:
        return self._motion.position(self._record().id)

    @position.setter
    def position(self, position: Numbers) -> None:
        checked = arguments.vector(position, "position")
        self._change(lambda slot: self._motion.teleport(slot, checked, None))

    @property
    def rotation(self) -> Quaternion:
        return self._motion.rotation(self._record().id)

    @rotation.setter
    def rotation(self, rotation: Numbers) -> None:
        checked = arguments.quaternion(rotation, "rotation")
        self._change(lambda slot: self._motion.teleport(slot, None, checked))

    @property
    def velocity(self) -> Vector:
        return self._motion.velocity(self._record().id, LINEAR)

    @velocity.setter
    def velocity(self, velocity: Numbers) -> None:
        checked = arguments.vector(velocity, "velocity")
        self._change(lambda slot: self._motion.set_velocity(slot, LINEAR, checked))

    @property
    def angular_velocity(self) -> Vector:
        return self._motion.velocity(self._record().id, ANGULAR)

    @angular_velocity.setter
    def angular_velocity(self, spin: Numbers) -> None:
        checked = arguments.vector(spin, "angular_velocity")
        self._change(lambda slot: self._motion.set_velocity(slot, ANGULAR, checked))

    @property
    def color(self) -> tuple[float, ...] | None:
        """The colour of the slot's Visual. Setting it adds one if there is none."""
        visual = self._record().enabled(Visual)
        return visual.color if visual else None

    @color.setter
    def color(self, color: Numbers | str | None) -> None:
        slot = self._record()
        if (index := slot.index_of(Visual)) is None:
            added = AddComponent(slot.id, conform({"kind": "Visual", "color": color}, Visual))
            self._change(lambda _: self._simulation.apply(added))
        else:
            self._set(("components", index, "color"), color)

    @property
    def colliders(self) -> list[str]:
        return [collider.id for collider in self._record().colliders]

    def component(self, kind: str, index: int = 0) -> ComponentHandle:
        """The slot's first component of a kind such as "Mover", or a later one by `index`."""

        def find(slot: Slot) -> int:
            kinds = [str(kind_of(each)) for each in slot.components]
            places = [place for place, each in enumerate(kinds) if each == kind]
            if index not in range(len(places)):
                which = f"{kind} number {index}" if index else kind
                raise UnknownIdError(
                    f"it has no {which}{suggestion(kind, kinds) * (not index)}", place_of(slot.id)
                )
            return places[index]

        found = self._record().components[find(self._record())]
        if isinstance(found, Collider):
            return ColliderHandle(self._simulation, found.id)
        handle = JointHandle if isinstance(found, Joint) else ComponentHandle
        return handle(self._simulation, self._slot_id, find)

    def move_to(self, position: Numbers | None = None, rotation: Numbers | None = None) -> None:
        """Travels there during the next step: it sweeps, pushes and carries."""
        place = None if position is None else arguments.vector(position, "position")
        turn = None if rotation is None else arguments.quaternion(rotation, "rotation")
        self._change(lambda slot: self._motion.move_to(slot, place, turn))

    def move_by(self, offset: Numbers | None = None, rotation: Numbers | None = None) -> None:
        """Travels by this much, in the world's axes, on top of all else that moves it next step."""
        shift = None if offset is None else arguments.vector(offset, "offset")
        turn = None if rotation is None else arguments.quaternion(rotation, "rotation")
        self._change(lambda slot: self._motion.move_by(slot, shift, turn))

    def apply_impulse(self, impulse: Numbers, point: Numbers | None = None) -> None:
        """In newton-seconds, at a point in the world or else at the centre of mass."""
        checked, at = arguments.vector(impulse, "impulse"), _point(point)
        self._change(lambda slot: self._motion.apply_impulse(slot, checked, at))

    def apply_force(self, force: Numbers, point: Numbers | None = None) -> None:
        """In newtons, throughout the next step."""
        self._push(arguments.vector(force, "force"), _point(point), ZERO)

    def apply_torque(self, torque: Numbers) -> None:
        """In newton-metres, throughout the next step."""
        self._push(ZERO, None, arguments.vector(torque, "torque"))

    def destroy(self) -> None:
        """Removes the slot and all below it. Doing so twice is harmless."""
        self._simulation.change(lambda: self._simulation.destroy(self.id))

    def _push(self, force: Vector, point: Vector | None, torque: Vector) -> None:
        self._change(lambda slot: self._motion.apply_force(slot, force, point, torque))

    def _last_record(self) -> Slot:
        now, before = self._simulation.destroyed
        slot_id = self._slot_id
        return (
            self._simulation.scene.slots.get(slot_id)
            or now.get(slot_id)
            or before.get(slot_id)
            or self._record()
        )

    def _reparent(self, slot: str, parent: str | None) -> None:
        before = np.array(self._motion.scale(slot))
        self._simulation.apply(SetField(self._slot_id, ("parent",), parent))
        change = before / np.array(self._motion.scale(slot))
        if not np.allclose(change, 1, rtol=0, atol=1e-9):
            self._simulation.apply(SetField(self._slot_id, ("scale",), change * self.scale))


def _point(point: Numbers | None) -> Vector | None:
    return None if point is None else arguments.vector(point, "point")
