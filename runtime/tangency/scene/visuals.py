"""What a slot's Visuals draw, and where in the slot."""

from typing import NamedTuple

from tangency.scene.components import Visual
from tangency.scene.fields import NO_ROTATION, ONE, ZERO, Quat, Vec3
from tangency.scene.shapes import Mesh, Shape
from tangency.scene.slot import Slot
from tangency.scene.tree import SceneTree


class PlacedShape(NamedTuple):
    """A shape within its slot. A collider's has only an offset."""

    shape: Shape
    offset: Vec3 = ZERO
    rotation: Quat = NO_ROTATION
    scale: Vec3 = ONE

    @property
    def is_turned_or_scaled(self) -> bool:
        return self.rotation != NO_ROTATION or self.scale != ONE


def placed_shape(visual: Visual) -> PlacedShape | None:
    """A Visual that only gives a colour has none."""
    shape = Mesh(visual.mesh) if visual.mesh else visual.shape
    return PlacedShape(shape, visual.offset, visual.rotation, visual.scale) if shape else None


def drawn_shapes(slot: Slot) -> tuple[PlacedShape, ...]:
    """Those of its enabled Visuals."""
    visuals = (each for each in slot.components if type(each) is Visual and each.enabled)
    return tuple(filter(None, map(placed_shape, visuals)))


def drawn_files(scene: SceneTree) -> list[str]:
    """Each model that a Visual names, once."""
    visuals = (x for slot in scene.slots.values() for x in slot.components if type(x) is Visual)
    return list(
        dict.fromkeys(each.mesh for each in visuals if each.mesh and type(each.mesh) is str)
    )
