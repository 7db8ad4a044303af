"""What a scene draws, as shapes that can be measured."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec.structs import replace

from tangency.formats.cut_meshes import cut_placed
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import inline
from tangency.kernel.box_tree import BoxTree
from tangency.kernel.distance import distance
from tangency.kernel.shapes import BakedShape, bounds_of, sphere
from tangency.kernel.vectors import Pose, Vec, around, identity, zero
from tangency.scene.choices import SOLID_TYPES, ColliderType
from tangency.scene.components import Collider, Cutout, Visual
from tangency.scene.cutouts import cuts_of
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.shapes import Mesh
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape, placed_shape
from tangency.world.query_world import QueryWorld

_DRAWN_SOLID = *SOLID_TYPES, ColliderType.NoCollision
_CLEAR = 0.02
"""An alpha below this cannot be seen."""


class Look(NamedTuple):
    placed: PlacedShape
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
        Look(placed, _alpha(each.color or tint))
        for each in visuals
        if (placed := placed_shape(each))
    ]
    solids = (each for each in slot.colliders if each.enabled and each.type in _DRAWN_SOLID)
    found = found or [Look(PlacedShape(x.shape, x.offset), _alpha(tint)) for x in solids]
    return [each for each in found if each.alpha >= _CLEAR]


def is_drawn_as_is(slot: Slot, collider: Collider) -> bool:
    return any(x.placed == PlacedShape(collider.shape, collider.offset) for x in looks_of(slot))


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


def _as_child(
    scene: Scene, slot: Slot, id: str, placed: PlacedShape, meshes: MeshLibrary
) -> Iterator[Slot]:
    """A collider cannot turn or scale, but a slot can. The cutouts would not reach it there."""
    with suppress(SceneError):
        left = cut_placed(placed, cuts_of(scene, slot.id), meshes)
        if left is None or len(left.triangles):
            collider = Collider(id=id, shape=Mesh(inline(left)) if left else placed.shape)
            yield Slot(f"{id}#slot", "", slot.id, *placed[1:], components=(collider,))


def _placed(scene: Scene) -> Iterator[Drawn]:
    looks: dict[str, tuple[str, Look]] = {}
    slots, meshes = [], MeshLibrary(scene.folder)
    for slot in scene.slots.values():
        own = {f"{slot.id}#drawn{n}": x for n, x in enumerate(looks_of(slot))}
        posed = {id: x.placed for id, x in own.items() if x.placed.is_turned_or_scaled}
        colliders = (
            Collider(id=id, shape=x.placed.shape, offset=x.placed.offset)
            for id, x in own.items()
            if id not in posed
        )
        cutouts = (each for each in slot.components if type(each) is Cutout)
        slots.append(replace(slot, components=(*colliders, *cutouts)))
        for id, placed in posed.items():
            slots += _as_child(scene, slot, id, placed, meshes)
        looks |= {id: (slot.id, x) for id, x in own.items()}
    with closing(QueryWorld(Scene(slots, folder=scene.folder))) as world:
        queries = world.physics.queries
        for name, (slot_id, look) in looks.items():
            if scene.is_active(slot_id) and queries.has(name) and not queries.is_cut_away(name):
                shape, position, rotation = queries.placed(name)
                yield Drawn(slot_id, look, shape, (position, rotation))
