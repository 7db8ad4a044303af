"""Replaces a concave collider with convex ones, which keep their hollows on a dynamic body."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from tangency.formats.cut_meshes import cut_mesh, solid_mesh
from tangency.formats.decomposition_process import Report, decompose
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.shape_meshes import inline, mesh_of
from tangency.geometry.mesh import TriangleMesh, convex_hull
from tangency.geometry.transforms import Floats, floats
from tangency.scene.choices import SOLID_TYPES, TRIGGER_TYPES
from tangency.scene.component_keys import key_of
from tangency.scene.components import Collider, Visual
from tangency.scene.cutouts import can_be_cut, cuts_of
from tangency.scene.edits import AddComponent, Edit, SetField
from tangency.scene.errors import SceneError
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency.scene.shapes import ConvexHull, InlineMesh, Mesh, Stairs
from tangency.scene.slot import Slot
from tangency.scene.visuals import drawn_shapes

USUAL_BUDGET, MOST_PARTS = 16, 128
Parts = Mapping[str, Sequence[ConvexHull]]
"""By the id of the collider that they replace, in its shape's space."""


def is_part(slot: Slot, collider: Collider) -> bool:
    """Whether it is one of several hulls that are written out as bare corners."""

    def is_bare(each: Collider) -> bool:
        mesh = each.shape.mesh if isinstance(each.shape, ConvexHull) else None
        return isinstance(mesh, InlineMesh) and not mesh.triangles

    return is_bare(collider) and sum(map(is_bare, slot.colliders)) > 1


def concave_mesh(scene: Scene, collider_id: str, meshes: MeshLibrary) -> TriangleMesh | None:
    """The triangles to make parts of, or None if the collider cannot have any."""
    slot, collider = scene.locate(collider_id)[0], scene.collider(collider_id)
    if collider.type not in SOLID_TYPES | TRIGGER_TYPES or is_part(slot, collider):
        return None
    cuts = cuts_of(scene, slot.id) if can_be_cut(collider) else ()
    mesh = cut_mesh(collider.shape, collider.offset, cuts, meshes)
    if mesh is None and isinstance(collider.shape, Mesh | ConvexHull | Stairs):
        mesh = mesh_of(collider.shape, meshes)
    return mesh if mesh is not None and len(mesh.triangles) else None


def hulls_of(
    meshes: Sequence[TriangleMesh], budget: int, report: Report | None = None
) -> list[list[ConvexHull]]:
    """At most `budget` for each mesh."""
    if not 1 <= budget <= MOST_PARTS:
        raise SceneError(f"the number of parts must be from 1 to {MOST_PARTS}, not {budget}")
    return [list(map(_hull, each)) for each in decompose(meshes, budget, report)]


def find_parts(
    scene: Scene,
    collider_ids: Sequence[str],
    meshes: MeshLibrary,
    budget: int = USUAL_BUDGET,
    report: Report | None = None,
) -> Parts:
    """It leaves out the colliders that cannot have parts."""
    exact: dict[str, list[ConvexHull]] = {}
    concave: dict[str, TriangleMesh] = {}
    for each in collider_ids:
        shape, is_cut = scene.collider(each).shape, cuts_of(scene, scene.collider_slots[each])
        if (mesh := concave_mesh(scene, each, meshes)) is None:
            continue
        if isinstance(shape, Stairs) and shape.steps <= budget and not is_cut:
            exact[each] = list(map(_hull, _steps(shape)))
        else:
            concave[each] = mesh
    return exact | dict(zip(concave, hulls_of(list(concave.values()), budget, report), strict=True))


def collider_edits(scene: Scene, parts: Parts, meshes: MeshLibrary) -> list[Edit]:
    """Each collider becomes its first part, and keeps its id. The others are copies of it."""
    edits: list[Edit] = []
    taken: set[str] = set()
    solids = (each for each in parts if scene.collider(each).type in SOLID_TYPES)
    for slot_id in dict.fromkeys(scene.collider_slots[each] for each in solids):
        edits += (AddComponent(slot_id, each) for each in _looks(scene.slot(slot_id), meshes))
    for collider_id, (first, *others) in parts.items():
        (slot, index), old = scene.locate(collider_id), scene.collider(collider_id)
        edits.append(SetField(slot.id, ("components", key_of(slot, index), "shape"), first))
        for number, shape in enumerate(others, 2):
            new_id = unique_name(f"{old.id}_{number}", scene.collider_slots, scene.slots, taken)
            taken.add(new_id)
            edits.append(AddComponent(slot.id, replace(old, id=new_id, key="", shape=shape)))
    return edits


def _looks(slot: Slot, meshes: MeshLibrary) -> Iterator[Visual]:
    """Visuals for a slot that is drawn by its colliders. One Visual hides them all."""
    if drawn_shapes(slot):
        return
    for collider in slot.colliders:
        shape = collider.shape
        if collider.type not in SOLID_TYPES or not collider.enabled:
            continue
        if isinstance(shape, ConvexHull):
            yield Visual(mesh=inline(solid_mesh(shape, meshes)), offset=collider.offset)
        elif isinstance(shape, Mesh):
            yield Visual(mesh=shape.mesh, offset=collider.offset)
        else:
            yield Visual(shape=shape, offset=collider.offset)


def _steps(stairs: Stairs) -> Iterator[Floats]:
    """A box for each step, from its tread to the back."""
    rise, run, back = stairs.rise / stairs.steps, stairs.run / stairs.steps, -stairs.run / 2
    for step in range(stairs.steps):
        across, up = (-stairs.width / 2, stairs.width / 2), (step * rise, (step + 1) * rise)
        yield floats(list(product(across, up, (back, -back - step * run))))


def _hull(corners: Floats) -> ConvexHull:
    """A flat part is given a thickness."""
    vertices = (convex_hull(corners.round(6)).vertices.round(6) + 0.0).tolist()
    return ConvexHull(InlineMesh(tuple(map(tuple, vertices))))
