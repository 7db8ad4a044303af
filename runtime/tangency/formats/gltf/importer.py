"""A glTF file as a scene: a slot for each node."""

from math import inf

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf import extras, unsupported
from tangency.formats.gltf.cladding import clear_clad_colliders
from tangency.formats.gltf.mass import body_volumes
from tangency.formats.gltf.meshes import has_surface
from tangency.formats.gltf.nodes import PlacedNode, walk
from tangency.formats.gltf.physics_in import NodeReading, PhysicsReader
from tangency.formats.gltf.poses_in import posed
from tangency.formats.gltf.references import References
from tangency.formats.imported import Imported
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.scene.bulk import collector_paused
from tangency.scene.components import Body, CharacterController, Collider, Component, Visual
from tangency.scene.edits import SetField, apply_edits
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST
from tangency.scene.paths import file_references
from tangency.scene.scene import Scene, unique_name
from tangency.scene.slot import Slot

_DENSITY = 1000.0
"""In kg/m³: water, which is also the default in Babylon.js."""


def import_gltf(name: str, meshes: MeshLibrary) -> Imported:
    """Reads the file of that name in the library's folder. The scene refers to its meshes."""
    with collector_paused(), np.errstate(all="ignore"):
        return _Importer(name, meshes).run()


class _Importer:
    def __init__(self, name: str, meshes: MeshLibrary) -> None:
        self._meshes, self._notes = meshes, Notes()
        self._file = meshes.gltf(meshes.folder / name)
        self._document = document = self._file.document
        unsupported.refuse_what_cannot_be_read(document)
        self._references = References(name, self._file, meshes)
        self._settings, self._scripts = extras.read_scene_extras(document, meshes.folder)
        self._physics = PhysicsReader(
            document, self._references, self._notes, self._settings.profiles
        )
        self._bringers: dict[str, int] = {}
        """For each id of ours, the first node that brings it. A later one is a copy."""
        for number, node in enumerate(document.nodes):
            if isinstance(brought := extras.ours(node).get("id"), str):
                self._bringers.setdefault(brought, number)
        self._ids: dict[int | None, str | None] = {None: None}
        self._slots: dict[int, list[Slot]] = {}
        self._massless: set[str] = set()
        self._as_others_see: dict[tuple[int, str], Collider] = {}
        """Our colliders as the extensions give them, by their slot's node and their id."""

    def run(self) -> Imported:
        for placed in walk(self._document):
            try:
                self._take(placed)
            except SceneError as error:
                raise error.under(f"nodes[{placed.number}]") from None
        numbers = sorted(self._slots, key=self._place_in_order)
        slots = [self._finished(slot, each) for each in numbers for slot in self._slots[each]]
        if not slots and self._document.meshes:
            slots = [Slot("node0", components=(Visual(mesh=self._references.whole_file()),))]
        used = {collider.profile for slot in slots for collider in slot.colliders}
        profiles = self._settings.profiles | self._physics.filters.profiles(used)
        scene = Scene(slots, replace(self._settings, profiles=profiles), self._meshes.folder)
        self._find_meshes(scene)
        self._compute_masses(scene)
        self._physics.materials.note_missing_modes()
        clear_clad_colliders(scene, self._bringers)
        unsupported.note_file(self._file, self._notes)
        is_ours = self._bringers or any(map(extras.ours, self._document.scenes))
        is_plain = not (self._physics.found_any or is_ours)
        return Imported(scene, self._meshes, self._notes, is_plain, self._scripts)

    def _take(self, placed: PlacedNode) -> None:
        number, node, own = placed.number, placed.node, extras.ours(placed.node)
        slot = Slot(unique_name(f"node{number}", self._bringers), node.name)
        reading = self._physics.read(placed, slot.label) or NodeReading()
        body, colliders = reading.body, [each.collider for each in reading.colliders]
        is_part = str(own.get(extras.PART_OF)) in self._bringers
        if colliders and extras.COLLIDER in own and (is_part or "id" in own):
            holder = self._whole_of(placed, str(own[extras.PART_OF])) if is_part else number
            self._as_others_see[holder, str(own[extras.COLLIDER])] = colliders.pop(0)
        if is_part and not node.children:
            return
        above, slot = posed(slot, node, self._notes)
        is_drawn = node.mesh is not None and has_surface(self._document, node.mesh)
        if "id" in own:
            slot = self._restored(extras.restored_slot(own, slot), slot.id, number, body, colliders)
        elif not is_part:
            visual = is_drawn and Visual(mesh=self._references.mesh(node.mesh or 0))
            parts: list[Component] = [each for each in (visual, body, *colliders) if each]
            slot = replace(slot, components=tuple(parts))
        unsupported.note_node(self._document, node, slot.label, self._notes)
        self._ids[number], parent = slot.id, self._ids[placed.parent]
        self._slots[number] = []
        if reading.needs_mass:
            self._massless.add(slot.id)
        if above:
            shear_id = unique_name(f"node{number}_shear", self._bringers)
            self._slots[number].append(replace(above, id=shear_id, parent=parent))
            parent = shear_id
        self._slots[number].append(replace(slot, parent=parent))

    def _restored(
        self, slot: Slot, spare_id: str, number: int, body: Body | None, added: list[Collider]
    ) -> Slot:
        components = list(slot.components)
        if body and not slot.enabled(CharacterController):
            components = [extras.reconciled(each, body) for each in components]
            components += [body] * (slot.index_of(Body) is None)
        own_id = slot.id if self._bringers[slot.id] == number else spare_id
        return replace(slot, id=own_id, components=(*components, *added))

    def _place_in_order(self, number: int) -> tuple[float, int]:
        order = extras.ours(self._document.nodes[number]).get(extras.ORDER)
        return order if isinstance(order, int) else inf, number

    def _whole_of(self, part: PlacedNode, slot_id: str) -> int:
        """The node of the slot that a part belongs to. A copied part is below its own copy."""
        above = part.parent
        if above is not None and extras.ours(self._document.nodes[above]).get("id") == slot_id:
            return above
        return self._bringers[slot_id]

    def _finished(self, slot: Slot, number: int) -> Slot:
        """Colliders take what other programs changed, and those of a copy give up their ids."""
        if "id" not in extras.ours(self._document.nodes[number]):
            return slot
        components = list(slot.components)
        for index, each in enumerate(components):
            if isinstance(each, Collider):
                seen = extras.reconciled(each, self._as_others_see.get((number, each.id)))
                components[index] = seen if slot.id in self._bringers else replace(seen, id="")
        return replace(slot, components=tuple(components))

    def _compute_masses(self, scene: Scene) -> None:
        for slot_id, (volume, _) in body_volumes(scene, self._massless, self._meshes).items():
            slot = scene.slots[slot_id]
            if (index := slot.index_of(Body)) is not None:
                mass = min(float(f"{volume * _DENSITY:.6g}"), LARGEST)
                apply_edits(scene, [SetField(slot_id, ("components", index, "mass"), mass)])
                self._notes.add(f"Bodies with no mass weigh {_DENSITY:g} kg/m³", slot.label)

    def _find_meshes(self, scene: Scene) -> None:
        sources = extras.mesh_sources(self._document, self._references)
        edits = [
            SetField(slot, field, sources[path])
            for slot, field, path in file_references(scene)
            if field[-1] == "mesh" and sources.get(path, path) != path
        ]
        apply_edits(scene, edits)
