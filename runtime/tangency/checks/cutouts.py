"""Checks that each cutout makes a hole, and that stairs and holes are as solid as they look."""

from collections.abc import Iterator
from contextlib import suppress

from tangency.checks.parts_fix import parts_fix
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix
from tangency.formats.convex_parts import is_part
from tangency.formats.cut_meshes import cut_mesh, cut_placed, solid_mesh
from tangency.geometry.booleans import is_closed
from tangency.scene.choices import SOLID_TYPES, Motion
from tangency.scene.component_keys import key_of
from tangency.scene.components import Body
from tangency.scene.cutouts import Cut, authored_cut, can_be_cut, cutout_of, cuts_of
from tangency.scene.edits import SetField
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Mesh, Stairs
from tangency.scene.slot import Slot
from tangency.scene.visuals import PlacedShape, drawn_shapes


def idle_cutouts(scene_index: SceneIndex) -> Iterator[Problem]:
    for slot in scene_index.with_other_components:
        if cutout := cutout_of(slot):
            with suppress(SceneError):  # A mesh that cannot be read is reported anyway.
                yield from _idle(scene_index, slot, authored_cut(slot, cutout))


def colliders_cut_away(scene_index: SceneIndex) -> Iterator[Problem]:
    for wall in _walls(scene_index):
        if any(not count for count in _triangles_left(scene_index, wall)):
            text = f"The cutouts of {wall.label} leave nothing of a collider."
            yield Problem("cut-away", Severity.warning, text, wall.id)


def hollows_on_dynamic_bodies(scene_index: SceneIndex) -> Iterator[Problem]:
    for wall in _walls(scene_index):
        is_dynamic = scene_index.contexts[wall.id].motion is Motion.dynamic
        if is_dynamic and any(_triangles_left(scene_index, wall)):
            text = f"{wall.label} is drawn with its cutouts, but collides as a hull with no holes"
            yield _as_hull(scene_index, wall, text)
    for traits, members in scene_index.classes.items():
        if traits.motion is Motion.dynamic and traits.type in SOLID_TYPES:
            for member in members:
                if type(member.collider.shape) is Stairs:
                    text = f"{member.slot.label} is drawn with steps, but collides as a slope"
                    yield _as_hull(scene_index, member.slot, text)


def _idle(scene_index: SceneIndex, slot: Slot, cut: Cut) -> Iterator[Problem]:
    meshes = scene_index.meshes
    wall = None if slot.parent is None else scene_index.scene.slot(slot.parent)
    if wall is None:
        why = "it has no parent. Make it a child of the slot to cut"
    elif not (shapes := _shapes_to_cut(wall)):
        why = f"its parent, {wall.label}, has no solid collider and nothing drawn"
    elif isinstance(cut.shape, Mesh) and not is_closed(solid_mesh(cut.shape, meshes)):
        why = "its own mesh is not closed, and so has no inside"
    else:
        uncut = [each.shape for each in shapes if cut_placed(each, (cut,), meshes) is None]
        if any(isinstance(x, Mesh) and not is_closed(solid_mesh(x, meshes)) for x in uncut):
            text = (
                f"{slot.label} cannot cut a mesh of {wall.label}, which is left whole: it is not "
                "closed, with exactly two triangles at each edge."
            )
            yield Problem("cutout-open-mesh", Severity.warning, text, slot.id, other=wall.id)
            return
        if len(uncut) < len(shapes):
            return
        why = f"it does not reach into its parent, {wall.label}"
    text = f"{slot.label} cuts nothing: {why}."
    yield Problem("cutout-cuts-nothing", Severity.warning, text, slot.id, other=slot.parent)


def _shapes_to_cut(slot: Slot) -> list[PlacedShape]:
    solids = (PlacedShape(each.shape, each.offset) for each in slot.colliders if can_be_cut(each))
    return [*solids, *drawn_shapes(slot)]


def _walls(scene_index: SceneIndex) -> list[Slot]:
    """The slots that have cutouts."""
    parents = (slot.parent for slot in scene_index.with_other_components if cutout_of(slot))
    return [scene_index.scene.slot(each) for each in dict.fromkeys(parents) if each is not None]


def _triangles_left(scene_index: SceneIndex, wall: Slot) -> Iterator[int]:
    """Of each solid collider that is cut, but for convex parts, which were made round the cuts."""
    cuts = cuts_of(scene_index.scene, wall.id)
    for each in wall.colliders:
        with suppress(SceneError):
            is_solid = each.enabled and each.type in SOLID_TYPES and not is_part(wall, each)
            if is_solid and (left := cut_mesh(each.shape, each.offset, cuts, scene_index.meshes)):
                yield len(left.triangles)


def _as_hull(scene_index: SceneIndex, slot: Slot, text: str) -> Problem:
    owner = scene_index.scene.slot(scene_index.contexts[slot.id].owner or slot.id)
    key = key_of(owner, owner.index_of(Body) or 0)
    edit = SetField(owner.id, ("components", key, "motion"), Motion.kinematic)
    solids = [each.id for each in slot.colliders if each.type in SOLID_TYPES]
    parts = parts_fix(scene_index.scene, solids, scene_index.meshes)
    fixes = Fix(f"Make {owner.label} kinematic", (edit,)), parts
    text += ", because it is on a dynamic Body."
    return Problem("built-as-hull", Severity.warning, text, slot.id, fixes)
