"""Joining two selected bodies with a hinge where they touch. No widgets."""

from collections.abc import Sequence
from contextlib import closing
from itertools import product
from typing import NamedTuple

import numpy as np

from tangency.explaining.excerpt import excerpt, owner_of
from tangency.explaining.pairs import selection_of_slot
from tangency.geometry.transforms import Floats, as_vector, floats, normalised, transform_points
from tangency.kernel.distance import distance
from tangency.kernel.vectors import zero
from tangency.rules.traits import context_of
from tangency.scene.choices import SOLID_TYPES, JointType, Motion
from tangency.scene.components import Joint
from tangency.scene.edits import AddComponent
from tangency.scene.errors import SceneError
from tangency.scene.joint_fields import local_axis
from tangency.scene.scene import Scene
from tangency_editor.render.render_scene import RenderScene
from tangency_editor.viewport.presenter import Presenter

_MOST_COLLIDERS = 30
"""Of each side. The rest are not measured."""
_FLAT = 0.004
"""Metres. Vertices this near to the plane of the contact count as touching."""
_LEAST_SIDE = 0.05
"""Metres. A contact that is narrower than this every way is a point."""


class _Nearest(NamedTuple):
    """Two colliders, and the nearest point of each. The normal points toward the first."""

    gap: float
    colliders: tuple[str, str]
    points: tuple[Floats, Floats]
    normal: Floats


def join(presenter: Presenter) -> None:
    """Gives the dynamic one a Hinge, and selects it. Of two, it is the one selected last."""
    document = presenter.document
    scene = document.scene
    if document.playing:
        raise SceneError("stop play first")
    if len(document.selection) != 2:
        raise SceneError("select two slots, of which at least one is a dynamic Body")
    nearest = _nearest(scene, *(_solids(scene, each) for each in document.selection))
    other, own = (owner_of(scene, scene.collider_slots[each]) for each in nearest.colliders)
    if context_of(scene, own).motion is not Motion.dynamic:
        own, other = other, own
    labels = f"{scene.slot(own).label} and {scene.slot(other).label}"
    if context_of(scene, own).motion is not Motion.dynamic:
        raise SceneError(f"{labels} cannot move: add a Body to one of them")
    if document.is_locked(own):
        raise SceneError(f"{scene.slot(own).label} is locked")
    matrix = document.world_matrix(own)
    point, direction = _hinge(presenter.render_scene, nearest, matrix)
    anchor = transform_points(floats(np.linalg.inv(matrix)), point).round(4) + 0.0
    axis = local_axis(JointType.Hinge, matrix, direction).round(4)
    axis = axis * np.sign(axis[np.argmax(abs(axis))]) + 0.0
    joint = Joint(other=other, anchor=as_vector(anchor), axis=as_vector(axis))
    document.apply("Join", AddComponent(own, joint))
    document.selection.set([own])
    document.notice.emit(f"Joined {labels} with a Hinge")


def _solids(scene: Scene, slot_id: str) -> list[str]:
    colliders = selection_of_slot(scene, slot_id).colliders
    solids = [each for each in colliders if scene.collider(each).type in SOLID_TYPES]
    if not solids:
        raise SceneError(f"{scene.slot(slot_id).label} has no solid collider")
    return solids[:_MOST_COLLIDERS]


def _nearest(scene: Scene, first: Sequence[str], second: Sequence[str]) -> _Nearest:
    # Imported late, because it loads Bullet.
    from tangency.world.query_world import QueryWorld

    holders = {each: scene.collider_slots[each] for each in (*first, *second)}
    owners = {each: owner_of(scene, slot_id) for each, slot_id in holders.items()}
    pairs = [(a, b) for a, b in product(first, second) if owners[a] != owners[b]]
    if not pairs:
        raise SceneError("the two are parts of one body")
    with closing(QueryWorld(excerpt(scene, holders.values()))) as world:
        queries = world.physics.queries
        gaps = [(gap, pair) for pair in pairs if (gap := queries.gap(*pair)) is not None]
        if not gaps:
            raise SceneError("the gap between the two cannot be measured")
        reach, pair = min(gaps)
        a, b = map(queries.placed, pair)
        gap, normal, on_b = distance(a[0], a[1:], b[0], b[1:], abs(reach) + 0.01, True, zero())
    return _Nearest(gap, pair, (floats(on_b) + floats(normal) * gap, floats(on_b)), floats(normal))


def _hinge(render_scene: RenderScene, nearest: _Nearest, matrix: Floats) -> tuple[Floats, Floats]:
    """The middle of the area where the two face each other, and an axis through it.

    That is along a long area, as for a door. It is the normal of a square or round one, as for a
    wheel. At a point it is level, so that what hangs there can swing.
    """
    normal, middle = nearest.normal, (nearest.points[0] + nearest.points[1]) / 2
    own_axes = normalised(matrix[:3, :3].T)
    first = own_axes[np.argmin(abs(own_axes @ normal))]
    first = normalised(first - normal * (first @ normal))
    across = floats([first, np.cross(normal, first)])
    lows, highs = [], []
    for collider, point in zip(nearest.colliders, nearest.points, strict=True):
        slot = render_scene.scene.locate(collider)[0]
        row = render_scene.first_row(slot.id) + [x.id for x in slot.colliders].index(collider)
        vertices = render_scene.mesh(row).vertices
        facing = np.vstack([vertices[abs((vertices - point) @ normal) < _FLAT], point])
        flat = (facing - middle) @ across.T
        lows.append(flat.min(axis=0))
        highs.append(flat.max(axis=0))
    low, high = np.max(lows, axis=0), np.min(highs, axis=0)
    sides = high - low
    if sides.max() < _LEAST_SIDE:
        return middle, across[np.argmin(abs(across[:, 1]))]
    axis = normal if sides.min() > 0.9 * sides.max() else across[np.argmax(sides)]
    return middle + (low + high) / 2 @ across, axis
