"""The edits that start a play with the user at the editor's camera."""

import numpy as np

from tangency.geometry.transforms import Vector, compose, decompose, floats, from_euler
from tangency.scene.choices import Part
from tangency.scene.components import BodyPart, CharacterController, User
from tangency.scene.copying import copies, fresh_ids
from tangency.scene.edits import AddSlots, Edit, apply_edits
from tangency.scene.fields import ONE
from tangency.scene.placement import local_pose_edits, world_matrix
from tangency.scene.presets import player_slots
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def edits_to_start_at(scene: Scene, eye: Vector, yaw: float) -> list[Edit]:
    """They move the scene's own user. A scene with none gets one."""
    added: list[Edit] = []
    if (user := _first_user(scene)) is None:
        slots = player_slots("visitor")
        user, *parts = copies(slots, fresh_ids(scene, slots))
        scene, added = scene.copy(), [AddSlots((user, *parts))]
        apply_edits(scene, added)
    now = world_matrix(scene, user.id)
    feet = floats(eye) - (0, _eye_height(scene, user) - now[1, 3], 0)
    wanted = compose(feet, from_euler((0, yaw, 0)), decompose(now, ONE)[2])
    within = np.linalg.inv(world_matrix(scene, user.parent)) @ wanted
    return [*added, *local_pose_edits(user, within)]


def _first_user(scene: Scene) -> Slot | None:
    """The one that the controls go to."""
    orders = {
        slot.id: controller.update_order
        for slot in scene.slots.values()
        if slot.enabled(User) and (controller := slot.enabled(CharacterController))
        if scene.is_active(slot.id)
    }
    return scene.slots[min(orders, key=orders.__getitem__)] if orders else None


def _eye_height(scene: Scene, user: Slot) -> float:
    """In the world: that of its head, or else of the middle of its shape."""
    for slot in map(scene.slot, scene.subtree(user.id)):
        if (part := slot.enabled(BodyPart)) and part.part is Part.Head:
            return float(world_matrix(scene, slot.id)[1, 3])
    offset = user.colliders[0].offset if user.colliders else (0.0, 0.0, 0.0)
    return float(world_matrix(scene, user.id)[1] @ (*offset, 1.0))
