"""A scene as a glTF file: a node for each slot, in scene order, then the nodes of their parts."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import cast

import numpy as np

from tangency.formats.gltf import export_report, extras
from tangency.formats.gltf.filters_out import FilterExporter
from tangency.formats.gltf.meshes_out import Color, MeshExporter
from tangency.formats.gltf.physics_out import PhysicsExporter
from tangency.formats.gltf.writer import GltfWriter, Json, without_empties
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.formats.script_copies import with_scripts_at
from tangency.geometry.transforms import Floats, affine, compose, decompose, normalised
from tangency.rules.traits import ROOT, Setting, is_built_as_hull, setting_below, traits_of
from tangency.scene.bulk import collector_paused
from tangency.scene.choices import HAPTIC_TYPES
from tangency.scene.components import Collider, Visual
from tangency.scene.errors import SceneError
from tangency.scene.fields import NO_ROTATION, ONE, ZERO, Quat, Role, Vec3
from tangency.scene.file_io import write_atomically
from tangency.scene.paths import folder_of, resolve_path
from tangency.scene.placement import world_matrices
from tangency.scene.references import names_used
from tangency.scene.scene import Scene
from tangency.scene.shapes import Mesh, Shape
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of


def export_gltf(
    scene: Scene, scripts: Mapping[str, bytes], path: Path, dialect: str, notes: Notes
) -> None:
    """Writes one file that holds everything. `notes` gets what other programs will not see."""
    scene = with_scripts_at(scene, scripts, folder_of(path))
    sources = names_used(scene, Role.MESH)
    for file in {split_reference(source)[0] for source in sources if "\0" not in source}:
        if os.path.realpath(resolve_path(scene.folder, file)) == os.path.realpath(path):
            cause = "the scene reads its meshes from this file: export under another name"
            raise SceneError(cause, file=str(path))
    try:
        with collector_paused(), np.errstate(all="ignore"):
            exporter = _Exporter(scene, dialect == "godot", notes)
            contents = exporter.contents(sorted(sources), scripts)
            data = exporter.writer.packed(contents, as_glb=path.suffix.lower() == ".glb")
    except SceneError as error:
        raise error.in_file(path) from None
    write_atomically(path, data)


class _Exporter:
    def __init__(self, scene: Scene, for_godot: bool, notes: Notes) -> None:
        self.writer = GltfWriter()
        self._scene, self._for_godot, self._notes = scene, for_godot, notes
        self._meshes = MeshExporter(self.writer, MeshLibrary(scene.folder), notes)
        filters = FilterExporter(scene.settings, notes)
        self._physics = PhysicsExporter(self._meshes, filters, for_godot)
        self._numbers = {slot_id: number for number, slot_id in enumerate(scene.slots)}
        self._matrices = world_matrices(scene)
        self._nodes = list(map(self._slot_node, scene.slots.values()))

    def contents(self, mesh_files: list[str], scripts: Mapping[str, bytes]) -> Json:
        scene = self._scene
        export_report.note_settings(scene.settings, self._for_godot, self._notes)
        for source in mesh_files:  # Even one that no node shows must be there for the way back.
            self._meshes.index(Mesh(source))
        settings: dict[str | None, Setting] = {None: ROOT}
        for slot_id in (each for root in scene.children(None) for each in scene.subtree(root)):
            slot = scene.slots[slot_id]
            settings[slot_id] = setting = setting_below(settings[slot.parent], slot)
            export_report.note_slot(slot, setting.active, self._for_godot, self._notes)
            if setting.active:
                self._furnish(slot, setting)
        root = {
            "nodes": [self._numbers[each] for each in scene.children(None)],
            "extras": {extras.KEY: extras.scene_extras(scene.settings, scripts)},
        }
        extensions = self._physics.root_extensions()
        on_nodes = {name for node in self._nodes for name in node.get("extensions", ())}
        return {
            "extensionsUsed": sorted({*extensions, *on_nodes}),
            "extensions": extensions,
            "scenes": [without_empties(root)],
            "nodes": self._nodes,
        }

    def _slot_node(self, slot: Slot) -> Json:
        rotation = slot.rotation
        if abs(sum(each * each for each in rotation) - 1) > 1e-12 or max(map(abs, rotation)) > 1:
            rotation = tuple(normalised(rotation).clip(-1, 1).tolist())
        node = {"name": slot.label, **_pose(slot.position, rotation, slot.scale)}
        if children := self._scene.children(slot.id):
            node["children"] = [self._numbers[each] for each in children]
        own = extras.slot_extras(slot, rotation) | {extras.ORDER: self._numbers[slot.id]}
        return node | {"extras": {extras.KEY: own}}

    def _furnish(self, slot: Slot, setting: Setting) -> None:
        node = self._nodes[self._numbers[slot.id]]
        if setting.owner == slot.id and (
            motion := self._physics.motion(slot, self._world_matrix(slot.id))
        ):
            node["extensions"] = {self._physics.extension: {"motion": motion}}
        solids = []
        for collider in slot.colliders:
            traits = traits_of(collider, slot, setting)
            if not traits.absence and collider.type not in HAPTIC_TYPES:
                self._add_collider(
                    slot, setting, collider, collider.is_trigger or traits.is_body_part
                )
                solids += [collider] * (not collider.is_trigger)
        for shape, offset, color in _drawn(slot, solids):
            if (mesh := self._meshes.index(shape, color)) is not None:
                # Godot makes one thing of a node: a body, a shape or a mesh.
                shared = not self._for_godot and offset == ZERO and "mesh" not in node
                (node if shared else self._part(slot, slot.id, "mesh", _pose(offset)))["mesh"] = (
                    mesh
                )

    def _add_collider(
        self, slot: Slot, setting: Setting, collider: Collider, is_trigger: bool
    ) -> None:
        holder, pose, shear = slot.id, _pose(collider.offset), None
        if self._for_godot and setting.owner not in (None, slot.id):
            holder = str(setting.owner)  # Godot wants a body's shapes directly below it.
            within = np.linalg.pinv(self._world_matrix(holder)) @ self._world_matrix(slot.id)
            pose, shear = _pose_and_shear(within @ affine(np.eye(3), collider.offset))
        as_hull = is_built_as_hull(collider, setting)
        volume = self._physics.volume(collider, is_trigger, as_hull, shear)
        if volume is None:
            return
        node = self._nodes[self._numbers[slot.id]]
        if self._for_godot or pose or extras.COLLIDER in node["extras"][extras.KEY]:
            node = self._part(slot, holder, collider.name or next(iter(volume)), pose)
        node.setdefault("extensions", {}).setdefault(self._physics.extension, {}).update(volume)
        node["extras"][extras.KEY][extras.COLLIDER] = collider.id

    def _part(self, slot: Slot, parent: str, name: str, pose: Json) -> Json:
        self._nodes[self._numbers[parent]].setdefault("children", []).append(len(self._nodes))
        marked = {extras.KEY: {extras.PART_OF: slot.id}}
        self._nodes.append({"name": f"{slot.label} {name}", **pose, "extras": marked})
        return self._nodes[-1]

    def _world_matrix(self, slot_id: str) -> Floats:
        matrix: Floats = self._matrices[self._numbers[slot_id]]
        if not np.abs(matrix).max() < 1e30 or not np.abs(matrix[:3, :3]).max(axis=0).min() > 1e-30:
            raise SceneError("its scale in the world is too small or too large", place_of(slot_id))
        return matrix


def _pose(position: Vec3, rotation: Quat = NO_ROTATION, scale: Vec3 = ONE) -> Json:
    parts = (
        ("translation", position, ZERO),
        ("rotation", rotation, NO_ROTATION),
        ("scale", scale, ONE),
    )
    return {name: value for name, value, default in parts if value != default}


def _pose_and_shear(matrix: Floats) -> tuple[Json, Floats | None]:
    parts = [tuple(round(each, 12) + 0.0 for each in part) for part in decompose(matrix)]
    position, rotation, scale = cast(tuple[Vec3, Quat, Vec3], parts)
    if np.allclose(compose(position, rotation, scale), matrix, atol=1e-6):
        return _pose(position, rotation, scale), None
    return _pose(position), matrix[:3, :3]


def _drawn(slot: Slot, solids: list[Collider]) -> Iterator[tuple[Shape, Vec3, Color]]:
    """The slot's visuals, or else its solid colliders."""
    visuals = [each for each in slot.components if isinstance(each, Visual) and each.enabled]
    forms = [(Mesh(each.mesh) if each.mesh else each.shape, each.color) for each in visuals]
    tint = next((color for form, color in forms if form is None and color), None)
    yield from ((form, ZERO, color or tint) for form, color in forms if form)
    is_clear = tint is not None and tint[3:] == (0,)
    if not is_clear and not any(form for form, _ in forms):
        yield from ((each.shape, each.offset, tint) for each in solids)
