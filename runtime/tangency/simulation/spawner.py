"""Copies of slots and of prefabs, made while a scene runs."""

from functools import partial
from itertools import count

from msgspec.structs import replace

from tangency.geometry.transforms import Quaternion, Vector
from tangency.kernel.vectors import compose, unit_quat
from tangency.scene.contents import Contents
from tangency.scene.copying import fresh_ids
from tangency.scene.differences import settings_edits
from tangency.scene.edits import AddSlots, Edit
from tangency.scene.errors import SceneError
from tangency.scene.fields import NO_ROTATION, ZERO, Role
from tangency.scene.prefabs.expanding import expanded
from tangency.scene.prefabs.prefab import inner_id, member_id
from tangency.scene.prefabs.unpacking import unlinked
from tangency.scene.references import Names, is_prefab_path
from tangency.scene.slot import Slot
from tangency.simulation.handles import SlotHandle
from tangency.simulation.simulation import Simulation


class Spawner:
    """Numbers the copies: "ball#1", and "coin#2/body" for a prefab."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._numbers = count(1)

    def spawn(self, template: str, place: Vector | None, turn: Quaternion | None) -> str:
        """Gives the id of the copy's top slot."""
        simulation, scene = self._simulation, self._simulation.scene
        if is_prefab_path(template) and template not in scene.slots:
            return self._spawn_prefab(template, place or ZERO, turn or NO_ROTATION)
        first, *others = (scene.slots[each] for each in scene.subtree(scene.slot(template).id))
        slots = [first, *map(simulation.physics.slots.as_it_stands, others)]
        names = fresh_ids(scene, slots, f"#{next(self._numbers)}")
        here = SlotHandle(simulation, template)
        return self._add(slots, names, place or here.position, turn or here.rotation)

    def _spawn_prefab(self, path: str, place: Vector, turn: Quaternion) -> str:
        """Its graphs come once, and name the slots of an instance 0, which each copy stands for."""
        scene = self._simulation.scene
        if (prefab := scene.find_prefab(path)) is None:
            raise SceneError(str(scene.why_missing(path)))
        original, copy = f"{prefab.label}#0", f"{prefab.label}#{next(self._numbers)}"
        instance = Slot(original, prefab.label, active=False, prefab=path)
        settings, slots = expanded(Contents(scene.settings, [instance]), scene.find_prefab, {})
        slots = [unlinked(each) if each.expanded else each for each in slots]
        edits: list[Edit] = settings_edits(scene.settings, settings)
        if prefab.copied_graphs and original not in scene.slots:
            edits.append(AddSlots(tuple(slots)))  # Or those graphs would name what is not there.
        for edit in edits:
            self._simulation.change(partial(self._simulation.apply, edit))
        names = {
            role: {member_id(original, each): member_id(copy, each) for each in ids}
            for role, ids in (
                (Role.SLOT, prefab.slots),
                (Role.COLLIDER, prefab.source.collider_slots),
            )
        }
        if len(roots := prefab.source.children(None)) != 1:
            names[Role.SLOT][original] = copy
            return self._add(slots, names, place, turn)
        # With no slot above the root, a graph can push the copy, and destroy it whole.
        root = next(each for each in slots if inner_id(original, each.id) == roots[0])
        below = [each for each in slots[1:] if each is not root]
        pose = compose((place, turn), (root.position, unit_quat(root.rotation)))
        return self._add([replace(root, parent=None), *below], names, *pose)

    def _add(self, slots: list[Slot], names: Names, place: Vector, turn: Quaternion) -> str:
        simulation = self._simulation

        def add() -> None:
            top, *below = simulation.behaviours.copies(slots, names)
            simulation.behaviours.spawned(names)
            simulation.apply(AddSlots((replace(top, active=True, name=slots[0].label), *below)))
            simulation.physics.slots.place(top.id, place, turn)
            if character := simulation.characters.by_id.get(top.id):
                character.home = place, turn

        simulation.change(add)
        return names[Role.SLOT][slots[0].id]
