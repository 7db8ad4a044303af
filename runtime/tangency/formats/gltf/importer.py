"""A glTF file as a scene: a slot for each node."""

from collections.abc import Iterator
from math import inf

import numpy as np
from msgspec.structs import replace

from tangency.formats.gltf import extras, unsupported
from tangency.formats.gltf.covered_colliders import hide_covered_colliders
from tangency.formats.gltf.joints_in import JointReader
from tangency.formats.gltf.mass import body_volumes
from tangency.formats.gltf.mesh_references import MeshReferences
from tangency.formats.gltf.physics_in import ImportedPhysics, PhysicsReader
from tangency.formats.gltf.poses_in import posed
from tangency.formats.gltf.reimport.animations import mover_animations
from tangency.formats.gltf.reimport.filters import FilteredCollider, FilterMerger
from tangency.formats.gltf.reimport.joints import merge_joints
from tangency.formats.gltf.reimport.merge import Reimport, SlotContents
from tangency.formats.gltf.reimport.pieces import without_pieces
from tangency.formats.gltf.reimport.report import ChangeReport
from tangency.formats.gltf_core.instances import is_instanced, read_instances
from tangency.formats.gltf_core.meshes import has_surface
from tangency.formats.gltf_core.nodes import PlacedNode, walk
from tangency.formats.gltf_core.schema import Node
from tangency.formats.imported import Imported
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.scene.components import Body, Component, Visual
from tangency.scene.edits import AddComponent, SetField
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST, Role
from tangency.scene.gc_pause import gc_paused
from tangency.scene.names import unique_name
from tangency.scene.references import names_used, rename_edits
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot

_DENSITY = 1000.0
"""In kg/m³: water, which is also the default in Babylon.js."""


def import_gltf(name: str, meshes: MeshLibrary) -> Imported:
    """Reads the file of that name in the library's folder. The scene refers to its meshes."""
    with gc_paused(), np.errstate(all="ignore"):
        return _Importer(name, meshes).run()


def _is_end_of_joint(placed: PlacedNode) -> bool:
    """Whether an export made the node only to place a joint."""
    node = placed.node
    return extras.joint_key(node) is not None and not node.children and node.mesh is None


class _Importer:
    """Owns the slots made so far. A node from one of our exports goes through `Reimport`."""

    def __init__(self, name: str, meshes: MeshLibrary) -> None:
        self._meshes, self._notes = meshes, Notes()
        self._file = meshes.gltf(meshes.folder / name)
        self._document = document = self._file.document
        unsupported.refuse_what_cannot_be_read(document)
        self._references = MeshReferences(name, self._file, meshes)
        self._extras = extras.read_scene_extras(document, meshes.folder)
        self._physics = PhysicsReader(
            document, self._references, self._notes, self._extras.settings.profiles
        )
        self._first_node_with_id: dict[str, int] = {}
        """By exported slot id. A later node with the same id is a copy."""
        for number, node in enumerate(document.nodes):
            if isinstance(slot_id := extras.own_extras(node).get("id"), str):
                self._first_node_with_id.setdefault(slot_id, number)
        has_own_scene = any(map(extras.own_extras, document.scenes))
        self._is_own_export = has_own_scene or bool(self._first_node_with_id)
        self._report = ChangeReport()
        self._ids: dict[int | None, str | None] = {None: None}
        self._slots: dict[int, list[Slot]] = {}
        self._models: dict[int, str] = {}
        """The path of each model that is in pieces, by the node that holds them."""
        self._unreadable: set[int] = set()
        self._massless: set[str] = set()
        self._filtered: list[FilteredCollider] = []

    def run(self) -> Imported:
        every_node = list(walk(self._document))
        nodes, holders = without_pieces([n for n in every_node if not _is_end_of_joint(n)])
        self._models = {n: path for n in sorted(holders) if (path := self._references.below(n))}
        physics = {each.number: self._read_physics(each) for each in nodes}
        reimport = Reimport(
            self._document,
            nodes,
            self._models,
            physics,
            self._unreadable,
            self._references,
            self._report,
        )
        for placed in nodes:
            try:
                self._add_node(placed, physics[placed.number] or ImportedPhysics(), reimport)
            except SceneError as error:
                raise error.under(f"nodes[{placed.number}]") from None
        scene = self._scene()
        self._use_embedded_copies(scene, reimport.meshes.copies)
        self._compute_masses(scene)
        self._add_joints(scene, every_node, reimport)
        hide_covered_colliders(scene, self._first_node_with_id)
        if self._is_own_export:
            self._merge_filters(scene, reimport.is_from_blender)
            for slot_id in self._extras.slot_ids:
                if slot_id not in scene.slots:
                    self._report.note("Removed slots", slot_id)
        else:
            self._physics.materials.note_missing_modes()
        of_movers = mover_animations(self._file, reimport.nodes, self._report)
        self._report.write(self._notes)
        unsupported.note_file(self._file, of_movers, self._notes)
        is_plain = not (self._physics.found_any or self._is_own_export)
        return Imported(scene, self._meshes, self._notes, is_plain, self._extras.scripts)

    def _read_physics(self, placed: PlacedNode) -> ImportedPhysics | None:
        label = placed.node.name or f"node{placed.number}"
        try:
            return self._physics.read(placed, label)
        except SceneError as error:
            if extras.own_extras(placed.node).keys().isdisjoint(("id", extras.PART_OF)):
                raise error.under(f"nodes[{placed.number}]") from None
            # Blender fits a shape of no size to a flat mesh. The extras still have the right one.
            self._report.refused("physics that cannot be read", f"{label} ({error})")
            self._unreadable.add(placed.number)
            return None

    def _add_node(self, placed: PlacedNode, physics: ImportedPhysics, reimport: Reimport) -> None:
        number, node, exported = placed.number, placed.node, reimport.nodes.get(placed.number)
        if exported and exported.slot_node and (number in self._models or not node.children):
            return
        new_id = unique_name(f"node{number}", self._first_node_with_id)
        pose = reimport.poses.in_slot_space(placed)
        shear, slot = posed(Slot(new_id, node.name), pose, self._notes)
        if exported is None:
            contents = self._plain_contents(placed, physics, reimport)
            if self._is_own_export:
                self._report.note("Added slots", slot.label)
        elif exported.slot_node:
            contents = SlotContents([], {}, [])
        else:
            is_copy = self._first_node_with_id.get(exported.authored.id) != number
            slot = reimport.restored(exported, slot, is_copy)
            slot = replace(slot, id=new_id) if is_copy else slot
            contents = reimport.contents(exported, is_copy)
        unsupported.note_node(self._document, node, slot.label, self._notes)
        self._ids[number] = slot.id
        slot = replace(slot, components=tuple(contents.components))
        self._slots[number] = self._parented(self._ids[placed.parent], shear, slot, new_id)
        for source, at, visual in contents.meshes:
            mesh_id = unique_name(f"node{source}_mesh", self._first_node_with_id)
            shown = Slot(mesh_id, f"{slot.label} mesh", components=(visual,))
            self._slots[number] += self._parented(slot.id, *posed(shown, at, self._notes), mesh_id)
        self._slots[number] += self._instance_slots(node, slot, new_id)
        self._filtered += [
            FilteredCollider(slot.id, i, each.filter) for i, each in contents.read.items()
        ]
        if physics.needs_mass:
            self._massless.add(slot.id)

    def _instance_slots(self, node: Node, parent: Slot, stem: str) -> Iterator[Slot]:
        if node.mesh is not None and is_instanced(node) and has_surface(self._document, node.mesh):
            visual = Visual(mesh=self._references.mesh(node.mesh))
            for number, pose in enumerate(read_instances(self._file, node), 1):
                id = unique_name(f"{stem}_instance{number}", self._first_node_with_id)
                shown = Slot(id, f"{parent.label} {number}", parent.id, components=(visual,))
                yield posed(shown, pose, self._notes)[1]

    def _plain_contents(
        self, placed: PlacedNode, physics: ImportedPhysics, reimport: Reimport
    ) -> SlotContents:
        mesh = placed.node.mesh
        components: list[Component] = []
        if placed.number in self._models:
            components.append(Visual(mesh=self._models[placed.number]))
        elif (
            mesh is not None and has_surface(self._document, mesh) and not is_instanced(placed.node)
        ):
            components.append(Visual(mesh=self._references.mesh(mesh)))
        if physics.body:
            components.append(physics.body)
        read = dict(enumerate(physics.colliders, len(components)))
        components += [reimport.colliders.new(each.collider) for each in physics.colliders]
        return SlotContents(components, read, [])

    def _parented(
        self, parent: str | None, shear: Slot | None, slot: Slot, stem: str
    ) -> list[Slot]:
        """The slot under `parent`, with its shear slot between them if it has one."""
        if shear is None:
            return [replace(slot, parent=parent)]
        shear_id = unique_name(f"{stem}_shear", self._first_node_with_id)
        return [replace(shear, id=shear_id, parent=parent), replace(slot, parent=shear_id)]

    def _scene(self) -> Scene:
        numbers = sorted(self._slots, key=self._scene_order)
        slots = [slot for each in numbers for slot in self._slots[each]]
        if not slots and self._document.meshes:
            slots = [Slot("node0", components=(Visual(mesh=self._references.whole_file()),))]
        used = {collider.profile for slot in slots for collider in slot.colliders}
        settings = self._extras.settings
        profiles = settings.profiles | self._physics.filters.profiles(used)
        return Scene(slots, replace(settings, profiles=profiles), self._meshes.folder)

    def _scene_order(self, number: int) -> tuple[float, int]:
        order = extras.own_extras(self._document.nodes[number]).get(extras.ORDER)
        return order if isinstance(order, int) else inf, number

    def _merge_filters(self, scene: Scene, is_from_blender: bool) -> None:
        """Merges the filters, and drops the imported profiles that this leaves unused."""
        made = scene.settings.profiles.keys() - self._extras.settings.profiles.keys()
        FilterMerger(scene, self._filtered, self._report).run(is_from_blender)
        if made:
            made -= {each.profile for slot in scene.slots.values() for each in slot.colliders}
            kept = {
                name: each for name, each in scene.settings.profiles.items() if name not in made
            }
            scene.set_settings(replace(scene.settings, profiles=kept))

    def _compute_masses(self, scene: Scene) -> None:
        for slot_id, (volume, _) in body_volumes(scene, self._massless, self._meshes).items():
            slot = scene.slots[slot_id]
            if (index := slot.index_of(Body)) is not None:
                mass = min(float(f"{volume * _DENSITY:.6g}"), LARGEST)
                scene.apply(SetField(slot_id, ("components", index, "mass"), mass))
                self._notes.add(f"Bodies with no mass weigh {_DENSITY:g} kg/m³", slot.label)

    def _add_joints(self, scene: Scene, nodes: list[PlacedNode], reimport: Reimport) -> None:
        reader = JointReader(self._document, nodes, self._ids, scene, self._meshes, self._notes)
        found = list(reader.read())
        if self._is_own_export:
            originals = (reimport.nodes.get(each) for each in self._first_node_with_id.values())
            written = {each.authored.id: each.record.joints for each in originals if each}
            merge_joints(scene, found, written, self._report)
        else:
            scene.apply(*(AddComponent(each.slot, each.joint) for each in found))

    def _use_embedded_copies(self, scene: Scene, copies: dict[str, str]) -> None:
        for path in names_used(scene, Role.MESH):
            if path in copies:
                self._report.replaced_file(path)
        scene.apply(*rename_edits(scene, {Role.MESH: copies}))
