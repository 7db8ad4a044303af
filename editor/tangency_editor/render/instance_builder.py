"""Turns a slot into draw instances: its colliders, its Visuals with geometry, then its Cutout."""

from enum import Enum, auto
from typing import NamedTuple

from tangency.formats.cut_meshes import cut_art, cut_mesh, cut_placed
from tangency.formats.render_mesh import RenderMesh
from tangency.geometry.mesh import TriangleMesh
from tangency.rules.traits import ROOT, SlotContext, Traits, is_built_as_hull, traits_of
from tangency.scene.components import Collider, Cutout, Visual
from tangency.scene.cutouts import Cuts, can_be_cut
from tangency.scene.errors import SceneError
from tangency.scene.fields import NO_ROTATION, ONE, ZERO
from tangency.scene.shapes import (
    Box,
    Capsule,
    Cone,
    ConvexHull,
    Cylinder,
    Mesh,
    Ramp,
    Shape,
    Sphere,
    Stairs,
)
from tangency.scene.slot import Slot
from tangency.scene.visuals import placed_shape
from tangency_editor.render.models import BOX, CAPSULE, CONE, CYLINDER, Form, ModelLibrary

NO_COLOR = (-1.0, -1.0, -1.0, 1.0)
"""A negative red tells the shader to use the model's own colours."""
MODEL, SIZE, STRETCH, OFFSET, ROTATION = 0, slice(1, 4), 4, slice(5, 8), slice(8, 12)
COLOR, MATERIAL = slice(12, 16), 16
VALUES_PER_INSTANCE = 17
"""An instance is this many floats, laid out as above."""

Geometry = tuple[float, float, float, float, float]
"""The model's number, its scale along each axis, and a capsule's stretch."""
TRANSLUCENT = 0.5
"""Stands for any alpha below 1 in a MaterialKey, so that keys stay few."""
_NOTHING = (BOX, *ZERO, 0, *ZERO, *NO_ROTATION, *NO_COLOR, 0)


class InstanceKind(Enum):
    NOTHING = auto()
    COLLIDER = auto()
    VISUAL = auto()
    CUTOUT = auto()
    MISSING_MESH = auto()


class MaterialKey(NamedTuple):
    """All that decides an instance's material. A scene has few distinct keys, however large."""

    kind: InstanceKind
    traits: Traits | None = None
    active: bool = True
    has_both: bool = False
    """The slot has both colliders and a Visual with geometry."""
    opacity: float | None = None
    """The Visual's colour: None if there is none, 1 if it is opaque, or else TRANSLUCENT."""
    mesh_error: str = ""


class InstanceBuilder:
    """Turns slots into rows of floats, and owns the list of material keys that those index."""

    def __init__(self, models: ModelLibrary) -> None:
        self._models = models
        self.material_keys = [MaterialKey(InstanceKind.NOTHING)]
        self.one_way: set[str] = set()
        """The slots built so far that have a one-way collider."""
        self._material_numbers = {self.material_keys[0]: 0}
        self._plain_materials: dict[tuple[object, ...], int] = {}

    def build(self, slot: Slot, context: SlotContext, cuts: Cuts, values: list[float]) -> int:
        """Appends a slot's instances and returns their count. An empty slot gets one, undrawn."""
        colliders, visuals, tint, cutout = _parts(slot)
        for collider in colliders:
            shape = collider.shape
            if collider.one_way:
                self.one_way.add(slot.id)
            try:
                as_hull = type(shape) is Mesh and is_built_as_hull(collider, context)
                form, left = Form.HULL if as_hull else Form.FLAT, None
                if cuts and can_be_cut(collider):
                    left = cut_mesh(shape, collider.offset, cuts, self._models.meshes)
                geometry = self._cut_geometry(left, form) if left else self._geometry(shape, form)
                material = self._collider_material(collider, slot, context, bool(visuals), tint)
            except SceneError as error:
                geometry, material = self._placeholder(context, error)
            values += (*geometry, *collider.offset, *NO_ROTATION, *(tint or NO_COLOR), material)
        for visual in visuals:
            color = _rgba(visual) or tint
            key = MaterialKey(
                InstanceKind.VISUAL, None, context.active, bool(colliders), _opacity(color)
            )
            try:
                geometry, material = self._visual_geometry(visual, cuts, color), self._number(key)
            except SceneError as error:
                geometry, material = self._placeholder(context, error)
            values += (*geometry, *visual.offset, *visual.rotation, *(color or NO_COLOR), material)
        if cutout:
            key = MaterialKey(InstanceKind.CUTOUT, None, context.active and cutout.enabled)
            try:
                geometry, material = self._geometry(cutout.shape), self._number(key)
            except SceneError as error:
                geometry, material = self._placeholder(context, error)
            values += (*geometry, *ZERO, *NO_ROTATION, *NO_COLOR, material)
        if is_stand_in := bool(slot.prefab) and not slot.expanded:
            missing = SceneError("the prefab cannot be read", file=slot.prefab)
            geometry, material = self._placeholder(context, missing)
            values += (*geometry, 0, 0.5, 0, *NO_ROTATION, *NO_COLOR, material)
        count = len(colliders) + len(visuals) + (cutout is not None) + is_stand_in
        if not count:
            values += _NOTHING
        return count or 1

    def _collider_material(
        self,
        collider: Collider,
        slot: Slot,
        context: SlotContext,
        has_both: bool,
        tint: tuple[float, ...] | None,
    ) -> int:
        plain = context is ROOT and is_lone_collider(slot)
        key = (
            collider.type,
            collider.profile,
            collider.group,
            collider.character_collider,
            collider.enabled,
            type(collider.shape),
        )
        if plain and (known := self._plain_materials.get(key)):
            return known
        traits = traits_of(collider, slot, context)
        number = self._number(
            MaterialKey(InstanceKind.COLLIDER, traits, context.active, has_both, _opacity(tint))
        )
        if plain:
            self._plain_materials[key] = number
        return number

    def _placeholder(self, context: SlotContext, error: SceneError) -> tuple[Geometry, int]:
        key = MaterialKey(InstanceKind.MISSING_MESH, active=context.active, mesh_error=str(error))
        return (BOX, 0.5, 0.5, 0.5, 0), self._number(key)

    def _number(self, key: MaterialKey) -> int:
        number = self._material_numbers.setdefault(key, len(self.material_keys))
        if number == len(self.material_keys):
            self.material_keys.append(key)
        return number

    def _visual_geometry(
        self, visual: Visual, cuts: Cuts, color: tuple[float, ...] | None
    ) -> Geometry:
        form = Form.SMOOTH if color else Form.ART
        placed, cut = placed_shape(visual), cut_art if visual.mesh else cut_placed
        assert placed is not None
        if left := cut(placed, cuts, self._models.meshes):
            geometry = self._cut_geometry(left, form)
        else:
            geometry = self._geometry(placed.shape, form)
        (model, x, y, z, stretch), scale = geometry, visual.scale
        return model, x * scale[0], y * scale[1], z * scale[2], stretch

    def _cut_geometry(self, left: TriangleMesh | RenderMesh, form: Form) -> Geometry:
        if not len(left.primitives if isinstance(left, RenderMesh) else left.triangles):
            return BOX, *ZERO, 0
        return self._models.number_of_cut(left, form), *ONE, 0

    def _geometry(self, shape: Shape, form: Form = Form.FLAT) -> Geometry:
        """Raises SceneError if a mesh cannot be read."""
        if type(shape) is Box:
            x, y, z = shape.size
            return BOX, x / 2, y / 2, z / 2, 0
        if isinstance(shape, Sphere | Capsule):
            radius = shape.radius
            stretch = max(shape.height / 2 / radius - 1, 0) if type(shape) is Capsule else 0
            return CAPSULE, radius, radius, radius, stretch
        if isinstance(shape, Cylinder | Cone):
            model = CONE if type(shape) is Cone else CYLINDER
            return model, shape.radius, shape.height / 2, shape.radius, 0
        if isinstance(shape, Ramp | Stairs):
            number = self._models.number_of_slope(shape.steps if isinstance(shape, Stairs) else 0)
            return (
                number,
                shape.width,
                shape.rise,
                shape.run,
                0,
            )
        assert isinstance(shape, Mesh | ConvexHull)
        number = self._models.number_of(
            shape.mesh, Form.HULL if type(shape) is ConvexHull else form
        )
        return number, *ONE, 0


def is_lone_collider(slot: Slot) -> bool:
    """Whether a collider is the slot's only component: the common case, which has a fast path."""
    return len(slot.components) == 1 and type(slot.components[0]) is Collider


def _parts(
    slot: Slot,
) -> tuple[list[Collider], list[Visual], tuple[float, ...] | None, Cutout | None]:
    """The colliders, the Visuals with geometry, the colour from one without, and the Cutout."""
    colliders, visuals, tint, cutout = [], [], None, None
    for each in slot.components:
        if type(each) is Collider:
            colliders.append(each)
        elif type(each) is Visual and each.enabled:
            if each.mesh is None and each.shape is None:
                tint = tint or _rgba(each)
            else:
                visuals.append(each)
        elif type(each) is Cutout:
            cutout = each
    return colliders, visuals, tint, cutout


def _rgba(visual: Visual) -> tuple[float, ...] | None:
    return visual.color and (*visual.color, 1.0)[:4]


def _opacity(color: tuple[float, ...] | None) -> float | None:
    return None if color is None else 1.0 if color[3] == 1 else TRANSLUCENT
