"""How far some slots reach, with all that is below them. No widgets."""

from collections.abc import Sequence

import numpy as np

from tangency.geometry.transforms import Floats, Ints
from tangency_editor.render.instance_builder import InstanceKind
from tangency_editor.render.render_scene import RenderScene

_MOST_EXACT_ROWS = 50
"""With more instances than this, the corners of their boxes stand for their vertices."""


def shape_rows(render_scene: RenderScene, roots: Sequence[str]) -> Ints:
    """The instances that take up room. With none, the roots' own: cutouts, or mere points."""
    rows = taking_room(render_scene, render_scene.rows(render_scene.subtrees(roots)))
    return rows if len(rows) else render_scene.rows(roots)


def taking_room(render_scene: RenderScene, rows: Ints) -> Ints:
    """Leaves out empty slots, and cutouts, which stand out from their walls."""
    empty = InstanceKind.NOTHING, InstanceKind.CUTOUT
    takes_room = np.array([key.kind not in empty for key in render_scene.material_keys])
    return rows.compress(takes_room[render_scene.table.materials[rows]])


def bounds_of(render_scene: RenderScene, roots: Sequence[str]) -> Floats:
    """The lowest and the highest corner of a box around the slots."""
    return np.array(render_scene.table.bounds(shape_rows(render_scene, roots)))


def vertices_of(render_scene: RenderScene, roots: Sequence[str]) -> Floats:
    rows = shape_rows(render_scene, roots)
    if len(rows) > _MOST_EXACT_ROWS:
        return render_scene.table.corners(rows)
    return np.concatenate([render_scene.mesh(row).vertices for row in rows.tolist()])
