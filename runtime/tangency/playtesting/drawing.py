"""What a scene draws, as shapes that can be measured."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from msgspec.structs import replace

from tangency.kernel.box_tree import BoxTree
from tangency.kernel.distance import distance
from tangency.kernel.shapes import BakedShape, bounds_of, sphere
from tangency.kernel.vectors import Pose, Vec, around, identity, zero
from tangency.scene.choices import SOLID_TYPES, ColliderType
from tangency.scene.components import Collider, Cutout, Visual
from tangency.scene.fields import ZERO
from tangency.scene.scene import Scene
from tangency.scene.shapes import Mesh, Shape
from tangency.scene.slot import Slot
from tangency.world.query_world import QueryWorld

_DRAWN_SOLID = *SOLID_TYPES, ColliderType.NoCollision
_CLEAR = 0.02
"""An alpha below this cannot be seen."""


class Look(NamedTuple):
    shape: Shape
    offset: Vec
    alpha: float


class Drawn(NamedTuple):
    slot: str
    look: Look
    shape: BakedShape
    pose: Pose


def looks_of(slot: Slot) -> list[Look]:
    """Its Visuals that have geometry, or else its solid colliders, which are then drawn."""
    visuals = [each for each in slot.components if type(each) is Visual and each.enabled]
    tint = next((x.color for x in visuals if x.color and not (x.mesh or x.shape)), None)
    found = [
        Look(shape, ZERO, _alpha(each.color or tint))
        for each in visuals
        if (shape := Mesh(each.mesh) if each.mesh else each.shape)
    ]
    solids = (each for each in slot.colliders if each.enabled and each.type in _DRAWN_SOLID)
    found = found or [Look(each.shape, each.offset, _alpha(tint)) for each in solids]
    return [each for each in found if each.alpha >= _CLEAR]


def is_drawn_as_is(slot: Slot, collider: Collider) -> bool:
    return any(each[:2] == (collider.shape, collider.offset) for each in looks_of(slot))


class Drawing:
    """The scene as authored."""

    def __init__(self, scene: Scene) -> None:
        self.items = list(_placed(scene))
        self._tree = BoxTree()
        for index, each in enumerate(self.items):
            self._tree.insert(bounds_of(each.shape, each.pose, 0.0), index)

    def is_near(self, point: Vec, reach: float) -> bool:
        ball, pose = sphere(reach), (point, identity())
        near = (self.items[x] for x in self._tree.overlapping(around(point, (reach, reach, reach))))
        return any(distance(ball, pose, x.shape, x.pose, 0.01, False, zero())[0] <= 0 for x in near)


def _alpha(color: tuple[float, ...] | None) -> float:
    return color[3] if color and len(color) > 3 else 1.0


def _placed(scene: Scene) -> Iterator[Drawn]:
    looks: dict[str, tuple[str, Look]] = {}
    slots = []
    for slot in scene.slots.values():
        own = {f"{slot.id}#drawn{n}": (slot.id, x) for n, x in enumerate(looks_of(slot))}
        colliders = (Collider(id=id, shape=x.shape, offset=x.offset) for id, (_, x) in own.items())
        cutouts = (each for each in slot.components if type(each) is Cutout)
        slots.append(replace(slot, components=(*colliders, *cutouts)))
        looks |= own
    with closing(QueryWorld(Scene(slots, folder=scene.folder))) as world:
        queries = world.physics.queries
        for name, (slot_id, look) in looks.items():
            if scene.is_active(slot_id) and queries.has(name) and not queries.is_cut_away(name):
                shape, position, rotation = queries.placed(name)
                yield Drawn(slot_id, look, shape, (position, rotation))
