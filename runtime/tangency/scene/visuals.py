"""What a slot's Visuals draw."""

from tangency.scene.components import Visual
from tangency.scene.shapes import Mesh, Shape
from tangency.scene.slot import Slot


def shape_of(visual: Visual) -> Shape | None:
    """A Visual that only gives a colour has none."""
    return Mesh(visual.mesh) if visual.mesh else visual.shape


def drawn_visuals(slot: Slot) -> list[Visual]:
    """Those that are enabled, and have a model or a shape."""
    return [x for x in slot.components if type(x) is Visual and x.enabled and (x.mesh or x.shape)]
