"""A scene as a glTF file: a node for each slot, in scene order, then the nodes of their parts."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tangency.formats.gltf import extras, joints_out
from tangency.formats.gltf.animations_out import write_animations
from tangency.formats.gltf.driven_bodies import exported_contexts, is_written
from tangency.formats.gltf.export_report import ExportReport
from tangency.formats.gltf.mass import body_volumes
from tangency.formats.gltf.meshes_out import MeshExporter, PiecedModel, drawn
from tangency.formats.gltf.physics_out import PhysicsExporter
from tangency.formats.gltf.poses_out import ColliderPlacer, Pose, pose_in_slot, unit_rotation
from tangency.formats.gltf_core.json_lists import Json, without_empties
from tangency.formats.gltf_core.writer import GltfWriter
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.formats.script_copies import with_scripts_at
from tangency.rules.traits import SlotContext
from tangency.scene.choices import Motion
from tangency.scene.component_keys import key_of
from tangency.scene.components import Body, Collider
from tangency.scene.cutouts import Cuts, cuts_of
from tangency.scene.errors import SceneError
from tangency.scene.fields import Role
from tangency.scene.file_io import write_atomically
from tangency.scene.gc_pause import gc_paused
from tangency.scene.joint_fields import enabled_joints
from tangency.scene.paths import folder_of, resolve_path
from tangency.scene.prefabs.unpacking import unpack_all
from tangency.scene.references import names_used
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.scene.visuals import drawn_files


def export_gltf(
    scene: Scene, scripts: Mapping[str, bytes], path: Path, dialect: str, notes: Notes
) -> None:
    """Writes one file that holds everything. `notes` gets what other programs will not see."""
    report = ExportReport(scene, folder_of(path), dialect == "godot")
    scene = with_scripts_at(scene, scripts, folder_of(path))
    unpack_all(scene)
    sources = names_used(scene, Role.MESH)
    for file in {split_reference(source)[0] for source in sources if "\0" not in source}:
        if os.path.realpath(resolve_path(scene.folder, file)) == os.path.realpath(path):
            cause = "the scene reads its meshes from this file: export under another name"
            raise SceneError(cause, file=str(path))
    try:
        with gc_paused(), np.errstate(all="ignore"):
            exporter = _Exporter(scene, dialect == "godot", report)
            contents = exporter.contents(sorted(sources), scripts)
            data = exporter.writer.packed(contents, as_glb=path.suffix.lower() == ".glb")
    except SceneError as error:
        raise error.in_file(path) from None
    write_atomically(path, data)
    report.write(notes)


class _Exporter:
    """Owns the JSON of the nodes. Meshes and physics have exporters of their own."""

    def __init__(self, scene: Scene, for_godot: bool, report: ExportReport) -> None:
        self.writer = GltfWriter(report.art)
        self._scene, self._for_godot, self._report = scene, for_godot, report
        library = MeshLibrary(scene.folder)
        self._meshes = MeshExporter(self.writer, library, report)
        self._physics = PhysicsExporter(self._meshes, scene.settings, for_godot, report)
        self._numbers = {slot_id: number for number, slot_id in enumerate(scene.slots)}
        self._placer = ColliderPlacer(scene)
        bodies = {s.id for s in scene.slots.values() if _is_dynamic(s)} if for_godot else ()
        self._centroids = {id: v.centroid for id, v in body_volumes(scene, bodies, library).items()}
        self._in_world: list[int] = []
        """The nodes of joints' ends that the world holds."""
        self._nodes = list(map(self._slot_node, scene.slots.values()))

    def contents(self, mesh_files: list[str], scripts: Mapping[str, bytes]) -> Json:
        scene = self._scene
        contexts, driven = exported_contexts(scene)
        moving: dict[str | None, bool] = {None: False}
        for slot, context in contexts:
            self._report.note_slot(slot, context)
            moving[slot.id] = moving[slot.parent]
            if not context.active:
                continue
            if context.owner == slot.id:
                moving[slot.id] |= self._add_motion(slot, slot.id in driven)
                if slot.id not in driven:
                    is_scaled = self._placer.is_scaled(slot.id)
                    self._report.note_owner(slot, moving[slot.parent], is_scaled)
            self._add_colliders_and_meshes(slot, context)
            self._add_joints(slot)
        self._meshes.add_copies(mesh_files, set(drawn_files(scene)))
        active = ((self._numbers[slot.id], slot) for slot, context in contexts if context.active)
        write_animations(active, self.writer, self._report)
        root = {
            "nodes": [self._numbers[each] for each in scene.children(None)] + self._in_world,
            "extras": {extras.KEY: extras.scene_extras(scene, scripts)},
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
        rotation = unit_rotation(slot.rotation)
        own = extras.slot_extras(slot, rotation) | {extras.ORDER: self._numbers[slot.id]}
        node = _node(slot.label, Pose(slot.position, rotation, slot.scale), slot.parent, own)
        if children := self._scene.children(slot.id):
            node["children"] = [self._numbers[each] for each in children]
        return node

    def _add_motion(self, slot: Slot, is_driven: bool) -> bool:
        matrix = self._placer.world_matrix(slot.id)
        if motion := self._physics.motion(slot, is_driven, matrix, self._centroids.get(slot.id)):
            node = self._nodes[self._numbers[slot.id]]
            node["extensions"] = {self._physics.extension: {"motion": motion}}
            written = {"has_motion": True, "center_of_mass": motion.get("centerOfMass")}
            _record(node).update(without_empties(written | {"is_driven": is_driven or None}))
        return bool(motion)

    def _add_colliders_and_meshes(self, slot: Slot, context: SlotContext) -> None:
        own = self._nodes[self._numbers[slot.id]]
        solids: dict[int, Json] = {}
        cuts = cuts_of(self._scene, slot.id)
        for index, each in enumerate(slot.components):
            if isinstance(each, Collider) and (
                node := self._add_collider(slot, context, each, cuts)
            ):
                _record(own).setdefault("colliders", []).append(index)
                if not each.is_trigger:
                    solids[index] = node
        for index, shape, color in drawn(slot, solids):
            component = slot.components[index]
            cut, pose = self._meshes.cut_as_drawn(component, cuts), pose_in_slot(component)
            if cut is None and (model := self._meshes.in_pieces(shape, color)):
                node = self._add_pieces(slot, model, pose)
            elif (mesh := self._meshes.render(shape, color, cut)) is not None:
                # Blender fits a collider to its node's mesh. Godot makes a node a shape or a mesh.
                node, is_elsewhere = solids.get(index, own), index not in solids and pose != Pose()
                if self._for_godot or is_elsewhere or "mesh" in node or "baked" in _record(node):
                    node = self._part(slot, slot.id, "mesh", pose)
                node["mesh"] = mesh
            else:
                continue
            _record(node)["shows"] = index
            _record(own).setdefault("drawn", []).append(index)

    def _add_pieces(self, slot: Slot, model: PiecedModel, pose: Pose) -> Json:
        """The part that holds them."""
        holder = self._part(slot, slot.id, "model", pose)
        _record(holder)["model"] = model.record
        holder["children"] = list(range(len(self._nodes), len(self._nodes) + len(model.pieces)))
        self._nodes += [{"name": p.name, **_placed(p.pose), "mesh": m} for p, m in model.pieces]
        return holder

    def _add_collider(
        self, slot: Slot, context: SlotContext, collider: Collider, cuts: Cuts
    ) -> Json | None:
        """The node that it is on, or None if it is left out."""
        if not is_written(collider, slot, context):
            return None
        # Godot wants a body's shapes directly below it.
        parent = context.owner if self._for_godot and context.owner else slot.id
        pose, baked = self._placer.below(parent, slot.id, collider.offset)
        as_mesh = self._placer.distorts(slot.id, collider.shape)
        if not (geometry := self._physics.geometry(collider, context, as_mesh, baked, cuts)):
            return None
        node = self._nodes[self._numbers[slot.id]]
        is_taken = extras.COLLIDER in node["extras"][extras.KEY]
        if self._for_godot or baked or is_taken or pose != Pose():
            kind = "trigger" if collider.is_trigger else "collider"
            node = self._part(slot, parent, collider.name or kind, pose)
        volume, written = geometry
        self._physics.add_volume(node, _record(node), volume, collider, slot, context)
        node["extras"][extras.KEY][extras.COLLIDER] = collider.id
        _record(node).update(written)
        return node

    def _add_joints(self, slot: Slot) -> None:
        scene, place = self._scene, self._placer.world_matrix
        for index, joint in enabled_joints(slot):
            other, key = joint.other or None, key_of(slot, index)
            if other and (
                other == slot.id or other not in scene.slots or not scene.is_active(other)
            ):
                self._report.physics.add("Joints to slots that are missing or inactive", slot.label)
                continue
            matrix = place(slot.id)
            own, far = joints_out.end_poses(joint, matrix, place(other) if other else np.eye(4))
            description, connected = joints_out.description(joint, matrix), len(self._nodes)
            self._below(slot.id, _node(f"{slot.label} pivot", own, slot.id, {extras.JOINT: key}))
            node = self._below(other, _node(f"{slot.label} joint", far, other, {extras.JOINT: key}))
            node["extensions"] = self._physics.joint(description, connected, joint.collide)
            _record(self._nodes[self._numbers[slot.id]]).setdefault("joints", []).append(key)

    def _part(self, slot: Slot, parent: str, name: str, pose: Pose) -> Json:
        node = _node(f"{slot.label} {name}", pose, parent, {extras.PART_OF: slot.id})
        return self._below(parent, node)

    def _below(self, parent: str | None, node: Json) -> Json:
        above = None if parent is None else self._nodes[self._numbers[parent]]
        siblings = self._in_world if above is None else above.setdefault("children", [])
        siblings.append(len(self._nodes))
        self._nodes.append(node)
        return node


def _node(name: str, pose: Pose, parent: str | None, own: Json) -> Json:
    record: Json = {"pose": [float(each) for part in pose for each in part]}
    if parent is not None:
        record["parent"] = parent
    return {"name": name, **_placed(pose), "extras": {extras.KEY: own | {extras.EXPORTED: record}}}


def _placed(pose: Pose) -> Json:
    parts = zip(Pose._fields, pose, Pose(), strict=True)
    return {field: value for field, value, default in parts if value != default}


def _record(node: Json) -> Json:
    """The fields of its `extras.NodeRecord`."""
    record: Json = node["extras"][extras.KEY][extras.EXPORTED]
    return record


def _is_dynamic(slot: Slot) -> bool:
    body = slot.enabled(Body)
    return body is not None and body.effective_motion is Motion.dynamic
