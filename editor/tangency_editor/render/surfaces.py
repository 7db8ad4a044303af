"""A render mesh as the GPU takes it: one set of vertices, and a range of triangles a draw call."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tangency.formats.colors import linear_to_srgb
from tangency.formats.render_mesh import (
    AlphaMode,
    RenderMaterial,
    RenderMesh,
    RenderPrimitive,
    Texture,
)
from tangency.geometry.transforms import Floats, Vector, as_vector, floats
from tangency.scene.fields import ZERO

PLAIN_COLOR = (0.78, 0.78, 0.76, 1.0)


class Shading(NamedTuple):
    """What a material needs beyond its base colour, which goes into the vertices."""

    base_texture: Texture | None = None
    emissive: Vector = ZERO
    emissive_texture: Texture | None = None
    unlit: bool = False
    alpha_mode: AlphaMode = AlphaMode.OPAQUE
    alpha_cutoff: float = 0.0
    hides_backs: bool = False


PLAIN = Shading()


class Surface(NamedTuple):
    """`length` triangles from `start`. A blended one is sorted by its `centre`."""

    shading: Shading
    start: int
    length: int
    centre: Vector


def merged(art: RenderMesh) -> tuple[RenderPrimitive, tuple[Surface, ...]]:
    """Primitives that are shaded alike become one surface, unless they are blended.

    The colours that it gives are as a screen shows them. Normals of zero mean flat shading.
    """
    groups: dict[tuple[Shading, int], list[RenderPrimitive]] = defaultdict(list)
    for number, primitive in enumerate(art.primitives):
        shading = _shading(primitive.material)
        groups[shading, number if shading.alpha_mode is AlphaMode.BLEND else 0].append(primitive)
    surfaces, start = [], 0
    for (shading, _), group in groups.items():
        points, length = group[0].vertices, sum(len(each.triangles) for each in group)
        centre = as_vector((points.min(axis=0) + points.max(axis=0)) / 2)
        surfaces.append(Surface(shading, start, length, centre))
        start += length
    parts = tuple(each for group in groups.values() for each in group)
    shape = RenderMesh(parts).joined
    normals = np.concatenate([_or_zeros(each, each.normals, 3) for each in parts])
    uvs = np.concatenate([_or_zeros(each, each.uvs, 2) for each in parts])
    colors = np.concatenate([_colors(each) for each in parts])
    return RenderPrimitive(shape.vertices, shape.triangles, normals, uvs, colors), tuple(surfaces)


def _shading(material: RenderMaterial | None) -> Shading:
    if material is None:
        return PLAIN
    mode = material.alpha_mode
    return Shading(
        material.base_texture,
        as_vector(linear_to_srgb(floats(material.emissive))),
        material.emissive_texture,
        material.unlit,
        mode,
        material.alpha_cutoff if mode is AlphaMode.MASK else 0.0,
        mode is AlphaMode.BLEND and not material.double_sided,
    )


def _or_zeros(primitive: RenderPrimitive, values: Floats | None, width: int) -> Floats:
    return np.zeros((len(primitive.vertices), width)) if values is None else values


def _colors(primitive: RenderPrimitive) -> Floats:
    material, shape = primitive.material, (len(primitive.vertices), 4)
    if material is None and primitive.colors is None:
        return np.broadcast_to(PLAIN_COLOR, shape)
    colors = floats([material.base_color if material else (1, 1, 1, 1)])
    if primitive.colors is not None:
        colors = colors * primitive.colors
    colors[:, :3] = linear_to_srgb(colors[:, :3])
    return np.broadcast_to(colors, shape)
