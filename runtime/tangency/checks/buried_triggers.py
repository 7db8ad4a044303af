"""Checks that solids do not shut a trigger away from all that could set it off.

Points on the trigger's surface are tested, closer together than the smallest such thing is wide.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tangency.checks.cover import Cover, Lid, Solid
from tangency.checks.layout import Layout
from tangency.checks.motion import Motions
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import IndexedCollider
from tangency.checks.visitors import VisitorIndex, Visitors
from tangency.explaining.explanation import Fix, length_in_words, setting_collider
from tangency.formats.shape_meshes import mesh_of
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import (
    Floats,
    Vector,
    as_vector,
    floats,
    lengths,
    transform_points,
)
from tangency.kernel.shapes import box
from tangency.kernel.vectors import identity
from tangency.physics.contact_settings import START_GAP
from tangency.scene.choices import SOLID_TYPES, TRIGGER_TYPES
from tangency.scene.edits import SetField
from tangency.scene.errors import SceneError
from tangency.scene.shapes import Capsule, ConvexHull, Mesh, Sphere, Stairs

_MOST_SUSPECTS = 1000
_MOST_POINTS = 5000
"""On one trigger. One that needs more, and is not within a single solid, is passed."""
_MOST_SOLIDS = 500
_MARGIN = 2 * START_GAP
"""The trigger is grown by this, since one that is flush with the floor still fires."""
_FACET_ERROR = 0.01
"""The share by which a round shape's mesh falls short of it."""
_MOST_DEPTH = 3.0
"""Metres. A trigger farther below a floor than this is there to catch what falls."""
_HEADROOM = 2.0
"""Metres. A trigger between a floor and a ceiling this far apart is not looked at."""
_FAR = 1e5
_GROUND = Solid(None, box(2 * _FAR, 2e3, 2 * _FAR), (0.0, -1e3, 0.0), identity())


class _Suspect(NamedTuple):
    """A trigger that bounds could not clear. `solids` are rows of the Layout."""

    member: IndexedCollider
    visitors: Visitors
    solids: list[int]


def buried_triggers(layout: Layout) -> Iterator[Problem]:
    scene_index = layout.scene_index
    if not (suspects := list(_suspects(layout))):
        return
    physics = scene_index.scene.settings.physics
    fall = physics.gravity[1] < 0
    rows = dict.fromkeys(row for each in suspects for row in each.solids)
    with layout.built(layout.members[row] for row in rows) as world:
        queries, members = world.physics.queries, layout.members
        solids = {
            row: Solid(members[row].slot.id, *queries.placed(members[row].collider.id))
            for row in rows
            if queries.has(members[row].collider.id)
            if not (members[row].collider.one_way or queries.is_cut_away(members[row].collider.id))
        }
    for member, visitors, near in suspects:
        around = [solids[row] for row in near if row in solids] + [_GROUND] * physics.ground
        cover = Cover(around, visitors.starts, visitors.width, fall)
        try:
            surface = _surface(layout, member)
        except SceneError:
            continue
        if lid := _lid_over(surface, cover, visitors.width / 2):
            yield _problem(layout, member, surface, cover, lid)


def _suspects(layout: Layout) -> Iterator[_Suspect]:
    scene_index = layout.scene_index
    triggers = [
        (traits, member)
        for traits, members in scene_index.classes.items()
        if traits.type in TRIGGER_TYPES and not traits.absence
        for member in members
    ]
    if not triggers:
        return
    centres, axes = layout.boxes([member for _, member in triggers])
    rows = _under_something(layout, centres, axes)
    if not rows:
        return
    motions = Motions(scene_index)
    index = VisitorIndex(layout, motions)
    for row in rows:
        (traits, member), half = triggers[row], np.abs(axes[row]).sum(axis=1)
        low, high = centres[row] - half, centres[row] + half
        if motions.may_move(member.slot.id) or not (
            visitors := index.of(traits, member, low, high)
        ):
            continue
        reach = floats([_MOST_DEPTH, _FAR, _MOST_DEPTH])
        near = layout.tree.overlapping((as_vector(low - reach), as_vector(high + reach)))
        if len(near) <= _MOST_SOLIDS:
            stopping = (each for each in sorted(near) if visitors.stopped_by[layout.numbers[each]])
            solids = [x for x in stopping if not motions.may_give_way(layout.members[x].slot.id)]
            yield _Suspect(member, visitors, solids)


def _under_something(layout: Layout, centres: Floats, axes: Floats) -> list[int]:
    """The triggers that bounds alone cannot clear, the likeliest if there are too many."""
    tops = centres[:, 1] + np.abs(axes[:, 1]).max(axis=1)
    lows, highs = layout.centres - layout.halves, layout.centres + layout.halves
    column = floats([START_GAP, _FAR, START_GAP])
    asking, found = layout.tree.overlapping_each(centres - column, centres + column)

    def having(which: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(asking[which], minlength=len(centres)) > 0

    ground = layout.scene_index.scene.settings.physics.ground
    is_higher = highs[found, 1] > tops[asking]
    is_round_top = is_higher & (lows[found, 1] <= tops[asking])
    is_within = having(is_round_top) | (ground & (tops < 0))
    # How much room there is between the nearest bounds above and below.
    roof, floor = np.full(len(centres), np.inf), np.full(len(centres), 0.0 if ground else -np.inf)
    np.minimum.at(roof, asking[is_higher], lows[found[is_higher], 1])
    np.maximum.at(floor, asking[~is_higher], highs[found[~is_higher], 1])
    is_roofed = np.isfinite(roof) & ~is_within & (np.isinf(floor) | (roof - floor < _HEADROOM))
    is_convex = np.array([not each.is_mesh for each in layout.classes.traits], bool)[layout.numbers]
    is_likely = having(is_round_top & is_convex[found]) | (ground & (tops < 0))
    rows = np.flatnonzero(is_within | is_roofed)
    likeliest = rows[np.argsort(~is_likely[rows], kind="stable")[:_MOST_SUSPECTS]]
    return sorted(likeliest.tolist())


def _surface(layout: Layout, member: IndexedCollider) -> TriangleMesh:
    """The trigger's shape in the world, grown by the margin."""
    shape, matrix = member.collider.shape, layout.matrix(member.slot.id)
    mesh = mesh_of(shape, layout.scene_index.meshes)
    mesh = mesh.hull if isinstance(shape, Mesh | ConvexHull | Stairs) else mesh
    low, high = mesh.bounds
    middle, linear = (low + high) / 2, matrix[:3, :3]
    growth = 1 + _MARGIN / np.maximum((high - middle) * lengths(linear.T), 1e-9)
    if isinstance(shape, Sphere | Capsule):
        growth += _FACET_ERROR
    centre = transform_points(matrix, middle + member.collider.offset)
    return mesh.transformed(linear * growth, centre - linear @ (growth * middle))


def _lid_over(surface: TriangleMesh, cover: Cover, spacing: float) -> Lid | None:
    """What covers the top of a surface, if all of it is covered."""
    corners = surface.vertices[np.argsort(-surface.vertices[:, 1], kind="stable")]
    if not (lids := _lids(cover, corners)):
        return None
    top = lids[0]
    if top.holds and top.solid.is_convex and all(each == top for each in lids):
        return top
    if not (lids := _lids(cover, _points_on(surface, spacing))):
        return None
    if not all(each.holds for each in lids):
        # What drops past an edge, or through a hole, may drift sideways as far as it falls.
        low, high = surface.bounds
        depth = cover.surface_over(as_vector(corners[0])) - high[1]
        if depth > _MOST_DEPTH or not _lids(cover, _points_round(low, high, depth, spacing)):
            return None
    return top


def _lids(cover: Cover, points: Floats) -> list[Lid]:
    """One for each point, or none if any is in the open."""
    lids = []
    for x, y, z in points.tolist():
        if (lid := cover.lid((x, y, z))) is None:
            return []
        lids.append(lid)
    return lids


def _points_on(surface: TriangleMesh, spacing: float) -> Floats:
    """A lattice on each triangle, or no points if that takes too many."""
    corners = surface.corners
    longest = lengths(corners - np.roll(corners, 1, axis=1)).max(axis=1)
    cuts = np.maximum(np.ceil(longest / spacing), 1)
    if (cuts**2 / 2).sum() > _MOST_POINTS:
        return np.empty((0, 3))
    points = [surface.vertices]
    for count in np.unique(cuts[cuts > 1]).astype(int).tolist():
        shares = [(i, j, count - i - j) for i in range(count + 1) for j in range(count + 1 - i)]
        points.append((floats(shares) / count @ corners[cuts == count]).reshape(-1, 3))
    return np.concatenate(points)


def _points_round(low: Floats, high: Floats, reach: float, spacing: float) -> Floats:
    """A level grid that reaches past the top of some bounds, or no points if it takes too many."""
    counts = np.ceil((high - low + 2 * reach) / spacing) + 1
    if counts[0] * counts[2] > _MOST_POINTS:
        return np.empty((0, 3))
    x, z = (np.linspace(low[i] - reach, high[i] + reach, int(counts[i])) for i in (0, 2))
    return np.stack(np.meshgrid(x, [high[1]], z), axis=-1).reshape(-1, 3)


def _problem(
    layout: Layout, member: IndexedCollider, surface: TriangleMesh, cover: Cover, lid: Lid
) -> Problem:
    scene_index, bottom = layout.scene_index, surface.bounds[0][1]
    level = cover.surface_over(as_vector(surface.vertices.mean(axis=0)))
    label, other = scene_index.subject(member).label, lid.solid.slot
    where = (
        f"{'in' if lid.holds else 'under'} {scene_index.scene.slot(other).label}" if other else ""
    )
    text = f"{label} is buried {where or 'under the Ground'}, where nothing can set it off."
    fix = _raising(layout, member, label, level - bottom - _MARGIN, level)
    return Problem("buried-trigger", Severity.warning, text, member.slot.id, (fix,), other)


def _raising(layout: Layout, member: IndexedCollider, label: str, lift: float, level: float) -> Fix:
    """Moves the slot, unless more would go with it than is buried. Then it moves the collider."""
    scene, slot, collider = layout.scene_index.scene, member.slot, member.collider
    label = f"Raise {label} by {length_in_words(lift)}"
    carries_solids = any(
        each.type in SOLID_TYPES
        for below in scene.subtree(slot.id)
        for each in scene.slots[below].colliders
    )
    is_sunk = layout.matrix(slot.id)[1, 3] < level - _MARGIN

    def raised(place: Vector, within: str | None) -> Vector:
        way = np.linalg.pinv(layout.matrix(within)[:3, :3]) @ (0, lift, 0)
        return as_vector(np.round(place + way, 6) + 0.0)

    if is_sunk and len(slot.colliders) == 1 and not carries_solids:
        return Fix(label, (SetField(slot.id, ("position",), raised(slot.position, slot.parent)),))
    return setting_collider(scene, collider.id, label, offset=raised(collider.offset, slot.id))
