"""What other programs will not see of an exported scene, with the gravest losses first."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from tangency.formats.gltf.driven_bodies import is_written
from tangency.formats.gltf.mover_keyframes import tracks_of
from tangency.formats.images import UNUSABLE_TEXTURES
from tangency.formats.notes import Notes
from tangency.rules.traits import SlotContext
from tangency.scene.choices import HAPTIC_TYPES, SOLID_TYPES, ColliderType, JointType, Motion
from tangency.scene.components import (
    Behaviour,
    Body,
    BodyPart,
    CharacterController,
    Collider,
    Component,
    Cutout,
    HapticPointSampler,
    Joint,
    Mover,
    Objective,
    User,
    Visual,
)
from tangency.scene.fields import Role, kind_of
from tangency.scene.loaded_scenes import loaded_paths
from tangency.scene.paths import moved_path
from tangency.scene.references import entries_used, names_used
from tangency.scene.scene import Scene
from tangency.scene.settings import Physics
from tangency.scene.slot import Slot
from tangency.scene.spawned_prefabs import spawned_paths

_DEFAULT_BODY, _DEFAULT_COLLIDER = Body(), Collider()
_TOPICS: dict[type, str] = {
    CharacterController: "Characters become kinematic bodies",
    Cutout: "Cutouts are baked into their parents' meshes",
    User: "Users, with their controls, cameras, heads and hands",
}


class ExportReport:
    """Holds the losses by kind. Within a kind, one that concerns more things comes first."""

    def __init__(self, scene: Scene, folder: Path, for_godot: bool) -> None:
        """Give it the scene before its prefabs are unpacked. The export goes into `folder`."""
        self.missing = Notes()
        """Holes in the level itself."""
        self.gameplay, self.art, self.physics = Notes(), Notes(), Notes()
        self.slight = Notes()
        """What changes little or nothing in how it looks or plays."""
        self._for_godot = for_godot
        self._has_character = any(s.enabled(CharacterController) for s in scene.slots.values())
        self.as_in_scene = cache(partial(moved_path, folder, scene.folder))
        """A path from the export's folder, as the scene has it."""
        self._note_scene(scene)

    def write(self, notes: Notes) -> None:
        self.missing.add_each(UNUSABLE_TEXTURES, self.art.pop(UNUSABLE_TEXTURES))
        for kind in (self.missing, self.gameplay, self.art, self.physics, self.slight):
            notes.include(kind.most_named_first())

    def note_slot(self, slot: Slot, context: SlotContext) -> None:
        if not context.active:
            self.gameplay.add("Inactive slots are empty nodes", slot.label)
            return
        if slot.tags:
            self.slight.add("Tags", slot.label)
        for component in slot.components:
            for kind, topic in self._losses(component, slot, context):
                kind.add(topic, slot.label)

    def note_owner(self, slot: Slot, is_below_motion: bool, is_scaled: bool) -> None:
        """What the dialect makes of the slot's Body."""
        body, notes = slot.enabled(Body), self.physics
        if body is None or slot.enabled(CharacterController):
            return
        motion = body.effective_motion
        if not self._for_godot:
            if motion is Motion.static and is_below_motion:
                notes.add("Static bodies become part of the moving body above them", slot.label)
        elif motion is Motion.kinematic and any(body.velocity + body.angular_velocity):
            notes.add("Godot does not read the velocity of a kinematic body", slot.label)
        elif motion is Motion.dynamic:
            inertia, is_turned = body.inertia, any(body.inertia_rotation[:3])
            topics = {
                "Godot does not read gravity scale": body.gravity_scale != 1,
                "Godot resets the scale of a dynamic body": is_scaled,
                "Godot does not read the rotation of inertia": inertia is not None and is_turned,
                "Infinite inertia": inertia is not None and not all(inertia),
            }
            for topic in filter(topics.get, topics):
                notes.add(topic, slot.label)

    def _note_scene(self, scene: Scene) -> None:
        settings, physics = scene.settings, scene.settings.physics
        used = entries_used(settings, scene.slots.values())
        self.gameplay.add_each("Graphs", (n for n in settings.graphs if ("graphs", n) in used))
        self.gameplay.add_each("Variables", settings.variables)
        spawned = spawned_paths(scene)
        self.gameplay.add_each("Prefabs that graphs spawn stay in their own files", spawned)
        loaded = loaded_paths(scene)
        self.gameplay.add_each("Scenes that graphs load stay in their own files", loaded)
        if physics.ground:
            self.missing.add("The endless ground")
        fields = (n for n in physics.__struct_fields__ if n not in ("ground", "collision_table"))
        changed = (n for n in fields if getattr(physics, n) != getattr(Physics(), n))
        self.physics.add_each("Physics settings", changed)
        if (table := physics.collision_table) in settings.collision_tables:
            self.physics.add("The collision table becomes filters, with no events", table or "")
        profiles = (name for name in settings.profiles if ("profiles", name) in used)
        self.slight.add_each("Profiles become yes-or-no collision filters", profiles)
        self.slight.add_each("Prefabs are unpacked", names_used(scene, Role.PREFAB))

    def _losses(
        self, component: Component, slot: Slot, context: SlotContext
    ) -> Iterator[tuple[Notes, str]]:
        if not component.enabled:
            yield self.slight, "Disabled components"
        elif isinstance(component, Collider):
            yield from self._collider_losses(component, slot, context)
        elif isinstance(component, Body):
            unwritten = ("lock_position", "lock_rotation", "linear_damping", "angular_damping")
            if any(getattr(component, name) != getattr(_DEFAULT_BODY, name) for name in unwritten):
                yield self.physics, "Locked axes and damping"
        elif isinstance(component, Joint):
            yield from ((self.physics, topic) for topic in self._joint_losses(component))
        elif isinstance(component, Mover):
            if context.motion is Motion.dynamic and any(tracks_of(slot)):
                yield self.physics, "Movers on dynamic bodies are animations that physics ignores"
        elif not _is_listed_elsewhere(component, context):
            kind = self.slight if isinstance(component, Cutout | Objective) else self.gameplay
            yield kind, _TOPICS.get(type(component), f"{kind_of(component)} components")

    def _collider_losses(
        self, collider: Collider, slot: Slot, context: SlotContext
    ) -> Iterator[tuple[Notes, str]]:
        is_inert = collider.type in HAPTIC_TYPES or collider.type is ColliderType.NoCollision
        if is_inert and context.user is None:
            yield self.physics, "Haptic and NoCollision colliders"
        if not is_written(collider, slot, context):
            return
        if collider.ignore_raycasts:
            yield self.physics, "Rays hit colliders that ignore them here"
        if collider.type not in SOLID_TYPES:
            return
        if collider.one_way:
            yield self.gameplay, "One-way colliders block from every side"
        if self._has_character and not collider.character_collider and context.user is None:
            yield self.gameplay, "Solids that let characters through will stop them"
        material = ("friction", "restitution", "friction_combine", "restitution_combine")
        is_plain = all(getattr(collider, n) == getattr(_DEFAULT_COLLIDER, n) for n in material)
        if self._for_godot and (context.motion is Motion.dynamic or not is_plain):
            yield self.physics, "Godot does not read friction or restitution"

    def _joint_losses(self, joint: Joint) -> Iterator[str]:
        if self._for_godot:
            yield "Godot reads joints only with OMI's add-on"
        if joint.break_force is not None:
            yield "Joints do not break"
        if joint.type is JointType.Rope and (joint.stiffness or joint.damping):
            yield "Ropes have no springs"


def _is_listed_elsewhere(component: Component, context: SlotContext) -> bool:
    """A Visual as its art, a Behaviour as its graph, and a head or a hand as its User."""
    if isinstance(component, BodyPart | HapticPointSampler):
        return context.user is not None
    return isinstance(component, Visual | Behaviour)
