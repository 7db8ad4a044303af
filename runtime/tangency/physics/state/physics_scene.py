"""Keeps the transforms, colliders and bodies in step with a scene."""

from typing import Final, final

from tangency.formats.mesh_library import MeshLibrary
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import (
    Pose,
    Vec,
    add,
    identity,
    is_zero,
    length,
    same_rotation,
    sub,
    transform,
    unit,
    unit_quat,
    up,
    zero,
)
from tangency.physics.state import transforms
from tangency.physics.state.contact_points import describe_contacts
from tangency.physics.state.joints import Joints
from tangency.physics.state.mass import weigh
from tangency.physics.state.objects import Body, Collider, Transform
from tangency.physics.state.poses import Poses
from tangency.physics.state.shape_cache import ShapeCache
from tangency.rules.filter_classes import FilterClasses, is_solid, seeks
from tangency.rules.traits import (
    ROOT,
    Absence,
    SlotContext,
    context_below,
    is_built_as_hull,
    traits_of,
)
from tangency.scene import components
from tangency.scene.choices import MOVED_TYPES, Motion
from tangency.scene.cutouts import Cut, Cuts, can_be_cut, cutout_of, cutouts_below
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency.scene.validation import place_of

MOST_PARTS: Final = 127
"""Bullet silently drops the links of a compound after this many."""
_GROUND_WIDTH: Final = 2e5
_GROUND_DEPTH: Final = 2e3
_LEAST_BODY_RADIUS: Final = 0.1


@final
class PhysicsScene:
    """Owns every transform, collider and body, and the lists of those that edits have changed.

    With `lenient`, a collider whose mesh cannot be read is left out, and is no error.
    """

    def __init__(self, scene: Scene, solving: bool, lenient: bool) -> None:
        self.scene = scene
        self.solving = solving
        self.classes = FilterClasses(scene.settings, solving=solving)
        self.poses = Poses(solving)
        self.slots: dict[str, Transform] = {}
        self.joints = Joints(self.slots)
        self.colliders: dict[str, Collider] = {}
        self.dynamic_bodies: dict[Body, None] = {}
        self.kinematic_bodies: dict[Body, None] = {}
        self.anchored_users: set[str] = set()
        self.changed: dict[Collider, None] = {}
        self.changed_bodies: dict[Body, None] = {}
        """What was described anew or removed since the last step."""
        self.edit_count = 0
        self.step_count = 0
        self._joints_read_at = -1
        self._lenient = lenient
        self._shapes = ShapeCache(MeshLibrary(scene.folder))
        self._slots_made = 0
        self._colliders_made = 0
        floor = Transform("", 0, (1.0, 1.0, 1.0))
        floor.pose = (0.0, -_GROUND_DEPTH / 2.0, 0.0), identity()
        slab = shapes.box(_GROUND_WIDTH, _GROUND_DEPTH, _GROUND_WIDTH)
        self.ground = Collider(0, components.Collider(), floor, slab)
        self.ground.rank, self.ground.is_solid = 2**61, True
        self.update_ground()

    def update_ground(self) -> None:
        self.ground.present = self.solving and self.scene.settings.physics.ground
        self.poses.place(self.ground)
        self.changed[self.ground] = None

    def add(self, slot_ids: list[str]) -> None:
        """Takes slots in scene order."""
        added: dict[Transform, None] = {}
        for slot_id in slot_ids:
            self._slots_made += 1
            made = Transform(slot_id, self._slots_made, self.scene.slots[slot_id].scale)
            self.slots[slot_id], added[made] = made, None
        for slot in added:
            parent = self.scene.slots[slot.id].parent
            transforms.set_parent(slot, None if parent is None else self.slots[parent])
        roots = [slot for slot in added if slot.parent not in added]
        ordered = [slot for root in roots for slot in transforms.subtree(root)]
        for slot in ordered:
            record = self.scene.slots[slot.id]
            transforms.set_local_pose(slot, (record.position, unit_quat(record.rotation)))
        self._describe(ordered)

    def remove(self, slot_ids: list[str]) -> None:
        """Takes whole subtrees."""
        self.joints.forget(slot_ids)
        gone = [self.slots.pop(each) for each in slot_ids]
        owners: dict[Transform, None] = {}
        for slot in gone:
            for collider in slot.colliders:
                self._remove_collider(collider, owners)
            self._remove_body(slot)
            if slot.parent is not None and slot.parent.id in self.slots:
                self.poses.note_cutout(slot)
                transforms.set_parent(slot, None)
        self._gather(owners)

    def refresh(self, slot_id: str) -> None:
        """Catches up with a change to a slot's components or its being active."""
        slot = self.slots[slot_id]
        context = context_below(_context_above(slot), self.scene.slots[slot_id])
        inherited = context != slot.context or context.user == slot_id
        self._describe(transforms.subtree(slot) if inherited else [slot])

    def restretch(self, slot_id: str) -> None:
        """Catches up with a change to a slot's parent or scale. It keeps its world pose."""
        record, slot = self.scene.slots[slot_id], self.slots[slot_id]
        self.poses.note_cutout(slot)
        transforms.set_parent(slot, None if record.parent is None else self.slots[record.parent])
        slot.scale = record.scale
        below = transforms.restretch(slot)
        self._describe(below)
        self.poses.jump(below)
        self.rebuild_strained()

    def teleport(self, slot: Transform, pose: Pose) -> list[Transform]:
        """Returns the slots that jumped."""
        turns, parent = not same_rotation(pose[1], slot.pose[1]), slot.parent
        moved = self.poses.teleport(slot, pose)
        self.rebuild_strained()
        # Turning within an unevenly scaled parent changes the shapes themselves.
        if turns and not (slot.free or parent is None or transforms.is_evenly_stretched(parent)):
            self._describe(transforms.restretch(slot))
        self.recut()
        return moved

    def recut(self) -> None:
        """Catches up with the cutouts that have moved or changed."""
        if self.poses.to_recut:
            slots, self.poses.to_recut = self.poses.to_recut, {}
            self._describe([slot for slot in slots if self.slots.get(slot.id) is slot])

    def rebuild_strained(self) -> None:
        if self.poses.strained:
            self._gather(self.poses.strained)
            self.poses.strained = {}

    def mark_changed(self, collider: Collider) -> None:
        self.edit_count += 1
        self.changed[collider] = self.poses.misplaced[collider] = collider.info = None

    def refresh_joints(self) -> None:
        """Marks as changed the bodies and colliders that are now joined in another way."""
        if self._joints_read_at == self.edit_count:
            return
        for owner in self.joints.refresh():
            if owner.body is not None:
                self.changed_bodies[owner.body] = None
            for collider in (
                self.colliders_below(owner.id) if self.slots.get(owner.id) is owner else []
            ):
                if collider.owner is owner:
                    self.mark_changed(collider)
        self._joints_read_at = self.edit_count

    def forget_changes(self) -> None:
        """For when all that depends on them has caught up."""
        self.joints.disturbed, self.joints.tuned = {}, {}
        self.changed, self.changed_bodies = {}, {}
        self.poses.jumped, self.poses.jumped_bodies = {}, {}

    def colliders_below(self, slot_id: str) -> list[Collider]:
        below = transforms.subtree(self.slots[slot_id])
        return [collider for slot in below for collider in slot.colliders]

    def _describe(self, slots: list[Transform]) -> None:
        """Describes the slots afresh, parents first. What is as it was is left alone."""
        owners: dict[Transform, None] = {}
        for slot in slots:
            record = self.scene.slots[slot.id]
            slot.context = context_below(_context_above(slot), record)
            if slot.context.owner == slot.id or slot.free or slot.body is not None:
                self._describe_owner(slot, record, owners)
            cuts = self._cuts_of(slot) if slot.children and record.colliders else ()
            before, slot.colliders = slot.colliders, []
            try:
                for each in record.colliders:
                    self._describe_collider(slot, record, each, cuts, before, owners)
            except SceneError:
                slot.colliders += before
                raise
            for collider in before:
                self._remove_collider(collider, owners)
            if slot.is_cutout or len(record.components) > len(slot.colliders):
                self._describe_cutout(slot, record)
        if self.poses.to_recut:
            for slot in slots:
                self.poses.to_recut.pop(slot, None)
        self._gather(owners)

    def _describe_cutout(self, slot: Transform, record: Slot) -> None:
        self.poses.note_cutout(slot)
        slot.is_cutout = cutout_of(record) is not None
        self.poses.note_cutout(slot)

    def _cuts_of(self, slot: Transform) -> Cuts:
        cuts: list[Cut] = []
        for child, cutout in cutouts_below(self.scene, slot.id):
            position, rotation = transforms.steady_local_pose(self.slots[child.id])
            cuts.append(Cut(cutout.shape, position, rotation, child.scale))
        return tuple(cuts)

    def _describe_owner(self, slot: Transform, record: Slot, owners: dict[Transform, None]) -> None:
        is_character = record.enabled(components.CharacterController) is not None
        given = None if is_character else record.enabled(components.Body)
        slot.free = is_character or (given is not None and slot.context.motion is Motion.dynamic)
        transforms.hold(slot)
        body = slot.body
        if given is None or given.effective_motion is Motion.static:
            self._remove_body(slot)
            return
        if body is None:
            body = slot.body = Body(slot, given)
            body.velocity, body.spin = given.velocity, given.angular_velocity
        elif body.record == given and body.active == slot.context.active:
            return
        self._unlist(body)
        body.record, body.active = given, slot.context.active
        body.dynamic = given.effective_motion is Motion.dynamic
        body.mass, body.gravity_scale = given.mass, given.gravity_scale
        body.is_damped = given.linear_damping > 0
        body.free_position = _free(given.lock_position)
        body.free_rotation = _free(given.lock_rotation)
        body.locked = any(given.lock_position) or any(given.lock_rotation)
        if body.active:
            (self.dynamic_bodies if body.dynamic else self.kinematic_bodies)[body] = None
        owners[slot] = None

    def _remove_body(self, slot: Transform) -> None:
        body, slot.body = slot.body, None
        if body is not None:
            self._unlist(body)
            body.active = body.dynamic = False
            for collider in body.colliders:
                collider.body = None

    def _unlist(self, body: Body) -> None:
        self.dynamic_bodies.pop(body, None)
        self.kinematic_bodies.pop(body, None)
        self.changed_bodies[body] = None

    def _describe_collider(
        self,
        slot: Transform,
        holder: Slot,
        record: components.Collider,
        cuts: Cuts,
        before: list[Collider],
        owners: dict[Transform, None],
    ) -> None:
        """Moves the collider from `before` to the slot, or makes it."""
        context, (shape, is_cut_away) = slot.context, self._bake(record, slot, cuts)
        if shape is None:
            return
        traits = traits_of(record, holder, context, context.user in self.anchored_users)
        if is_cut_away and not traits.absence:
            traits = traits._replace(absence=Absence.CUT_AWAY)
        filter_class = self.classes.number(traits)
        owner = slot if context.owner is None else self.slots[context.owner]
        offset = add(transform(slot.stretch, record.offset), shape.centre)
        rank = (slot.rank << 16) + len(slot.colliders)
        collider = self.colliders.get(record.id)
        if collider is not None and collider in before:
            before.remove(collider)
            slot.colliders.append(collider)
            was = collider.record, collider.owner, collider.filter_class, collider.true_shape
            is_in_place = (collider.offset, collider.rank) == (offset, rank)
            if is_in_place and was == (record, owner, filter_class, shape):
                return
            describe_contacts(collider)
            owners[collider.owner] = None
        else:
            self._colliders_made += 1
            collider = Collider(self._colliders_made, record, slot, shape)
            self.colliders[record.id] = collider
            slot.colliders.append(collider)
        collider.record, collider.owner, collider.filter_class = record, owner, filter_class
        collider.shape = collider.true_shape = shape
        collider.offset, collider.rank, collider.body = offset, rank, None
        collider.present, collider.is_solid = not traits.absence, is_solid(traits)
        collider.seeks, collider.walks = seeks(traits), traits.is_character
        collider.promotable = traits.type in MOVED_TYPES
        collider.ignores_rays, collider.is_bouncy = record.ignore_raycasts, record.restitution > 0
        collider.chooses_friction = record.friction_combine is not None
        is_one_way = record.one_way and not traits.is_character
        collider.solid_side = unit(transform(slot.stretch, up())) if is_one_way else zero()
        self.poses.place(collider)
        self.mark_changed(collider)
        if owner.body is not None:
            owners[owner] = None

    def _bake(
        self, record: components.Collider, slot: Transform, cuts: Cuts
    ) -> tuple[BakedShape | None, bool]:
        """Its shape, and whether all of that is cut away."""
        as_hull = is_built_as_hull(record, slot.context)
        try:
            is_cut = len(cuts) > 0 and can_be_cut(record)
            if is_cut:
                left = self._shapes.cut(record.shape, record.offset, cuts, slot.stretch, as_hull)
                if left is not None:
                    return left, False
            return self._shapes.baked(record.shape, slot.stretch, as_hull), is_cut
        except SceneError as error:
            if self._lenient:
                return None, False
            raise SceneError(str(error), f'{place_of(slot.id)}, collider "{record.id}"') from None

    def _remove_collider(self, collider: Collider, owners: dict[Transform, None]) -> None:
        """It stays readable, so that its contacts can end."""
        describe_contacts(collider)
        if self.colliders.get(collider.id) is collider:
            del self.colliders[collider.id]
        collider.present = collider.is_solid = collider.seeks = False
        collider.removed, owners[collider.owner] = True, None
        self.mark_changed(collider)

    def _gather(self, owners: dict[Transform, None]) -> None:
        """Finds each body's colliders, and works out how its mass lies."""
        for slot in owners:
            body = slot.body
            if body is None:
                continue
            self.changed_bodies[body] = None
            body.colliders = [each for each in self.colliders_below(slot.id) if each.owner is slot]
            body.parts = [each for each in body.colliders if each.is_solid]
            for collider in body.colliders:
                collider.body = body if body.dynamic else None
            if body.dynamic:
                _set_mass(body)


def _set_mass(body: Body) -> None:
    count = len(body.parts)
    if count > MOST_PARTS:
        cause = f"a dynamic body can have {MOST_PARTS} solid colliders, but has {count}"
        raise SceneError(cause, place_of(body.slot.id))
    body.frame, body.inertia = weigh(body)
    body.is_centred = is_zero(body.frame[0]) and body.frame[1][3] == 1.0
    centre, body.radius = body.pose()[0], _LEAST_BODY_RADIUS
    for each in body.colliders:
        size = each.shape.bounding_radius + each.shape.convex_radius
        body.radius = max(body.radius, length(sub(each.pose[0], centre)) + size)


def _context_above(slot: Transform) -> SlotContext:
    return ROOT if slot.parent is None else slot.parent.context


def _free(locks: tuple[bool, bool, bool]) -> Vec:
    return float(not locks[0]), float(not locks[1]), float(not locks[2])
