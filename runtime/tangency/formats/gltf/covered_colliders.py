"""Hides colliders whose mesh is on another node, as is common in glTF.

A slot with no Visual is drawn as its colliders, which would cover that mesh.
"""

from collections.abc import Container

from msgspec.structs import replace

from tangency.scene.components import Body, Visual
from tangency.scene.scene import Scene

CLEAR = Visual(color=(1.0, 1.0, 1.0, 0.0))


def hide_covered_colliders(scene: Scene, skipped: Container[str]) -> None:
    """Makes a solid collider clear if a mesh below it, above it or on its body shows it."""
    drawn = {slot.id for slot in scene.slots.values() if slot.index_of(Visual) is not None}
    above_drawn: set[str | None] = {None}
    for slot_id in drawn:
        for slot in scene.lineage(slot_id):
            if slot.id in above_drawn:
                break
            above_drawn.add(slot.id)
    for slot in [s for s in scene.slots.values() if s.id not in drawn and s.id not in skipped]:
        parent = scene.slots.get(slot.parent or "")
        beside = (
            parent and parent.id in above_drawn and (parent.id in drawn or parent.enabled(Body))
        )
        if (beside or slot.id in above_drawn) and not all(c.is_trigger for c in slot.colliders):
            scene.set_slot(replace(slot, components=(*slot.components, CLEAR)))
