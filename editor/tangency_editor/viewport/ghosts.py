"""See-through previews of what a tool is about to make."""

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.primitives import box_mesh
from tangency.geometry.transforms import Floats, Ints
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.models import Model
from tangency_editor.render.palette import rgb
from tangency_editor.render.render_scene import RenderScene

GHOST_COLOR = rgb(0x6CC4FF)
_MOST_TRIANGLES = 30_000
"""For all the copies together. With more, a box stands for each copy."""
_MOST_ROWS = 100


def draw_ghosts(render_scene: RenderScene, rows: Ints, placements: Floats) -> DebugDraw:
    """The instances, once under each of some 4x4 matrices."""
    meshes = [render_scene.mesh(row) for row in rows[:_MOST_ROWS].tolist()]
    triangles = sum(len(each.triangles) for each in meshes) * len(placements)
    if len(rows) > _MOST_ROWS or triangles > _MOST_TRIANGLES:
        corners = render_scene.table.bounds_corners(rows)
        meshes = [TriangleMesh(corners, box_mesh((1, 1, 1)).triangles)]
    debug_draw = DebugDraw(occluded_opacity=0.3)
    for mesh in meshes:
        copies = mesh.vertices @ placements[:, :3, :3].transpose(0, 2, 1)
        copies += placements[:, None, :3, 3]
        debug_draw.triangles(copies[:, mesh.triangles].reshape(-1, 3, 3), GHOST_COLOR, 0.14)
        starts, ends = np.moveaxis(copies[:, Model(mesh).edges], 2, 0)
        debug_draw.lines(starts, ends, GHOST_COLOR, 1.8)
    return debug_draw
