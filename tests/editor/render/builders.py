"""Small scenes and frames for the tests of drawing."""

import numpy as np

from tangency.behaviour.activity import Activity
from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.transforms import compose
from tangency.scene.choices import ColliderType
from tangency.scene.components import Collider
from tangency.scene.edits import apply_edits
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, InlineMesh
from tangency.scene.slot import Slot
from tangency.world.frame import ContactArrays, Frame
from tangency_editor.render.palette import Palette, RenderStyle
from tangency_editor.render.render_scene import RenderScene

TRIGGER, ACTIVE = ColliderType.Trigger, ColliderType.Active
NOTCH = InlineMesh(
    tuple((x, y, z) for z in (0.1, -0.1) for x, y in ((-1, 1), (0, 0), (1, 1), (0, -1))),
    ((0, 3, 1), (1, 3, 2), (4, 5, 7), (5, 6, 7)),
)
"""An arrowhead facing Z. Its hull covers (0, 0.6), and its triangles do not."""


def collider_slot(id, position=(0, 0, 0), shape=None, *components, collider=None, **fields):
    """A slot with one collider, whose id is `id.c` and whose other fields are `collider`."""
    first = Collider(id=f"{id}.c", shape=shape or Box(), **(collider or {}))
    return Slot(id, position=position, components=(first, *components), **fields)


def palette_of(*slots, settings=None, folder=None, **style):
    scene = Scene(slots, settings, folder)
    return Palette(RenderScene(scene, MeshLibrary(scene.folder)), RenderStyle(**style))


def edit(palette, *edits):
    inverses = apply_edits(palette.render_scene.scene, edits)
    palette.render_scene.apply(edits)
    return inverses


def frame_of(moved=None, touches=(), **fields):
    """`moved` gives slots' positions, and each touch is (first, second, blocks, point, normal)."""
    moved = moved or {}
    matrices = [compose(position, (0, 0, 0, 1), (1, 1, 1)) for position in moved.values()]
    first, second, blocks, points, normals = zip(*touches, strict=True) if touches else [()] * 5
    empty = dict.fromkeys(("edits", "events", "named_events", "queries", "logs", "faults"), ())
    empty |= {"variables": {}, "haptics": {}, "seconds_by_phase": {}}
    return Frame(
        moved=tuple(moved),
        matrices=np.array(matrices, np.float32).reshape(-1, 4, 4),
        touches=ContactArrays(
            list(first),
            list(second),
            np.array(blocks, bool),
            np.array(points, np.float32).reshape(-1, 3),
            np.array(normals, np.float32).reshape(-1, 3),
            np.zeros(len(first), np.float32),
        ),
        **empty | {"step": 0, "time": 0.0, "activity": Activity(), "user": None} | fields,
    )


def coloured(pixels, color, tolerance=12):
    """Which pixels are of a colour that is given from 0 to 1."""
    return (abs(pixels - np.array(color) * 255) <= tolerance).all(axis=-1)


def pixels_of(image):
    """A QImage as rows of red, green and blue."""
    image = image.convertToFormat(image.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[:, :, :3].astype(int)
