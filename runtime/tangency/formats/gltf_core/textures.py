"""Nothing is drawn with a texture. Each triangle takes the colour at its middle."""

import numpy as np

from tangency.formats.colors import srgb_to_linear
from tangency.formats.gltf_core.accessors import read_floats
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.schema import Primitive, Sampler, Texture, TextureUse, entry, typed
from tangency.geometry.transforms import Floats, Ints
from tangency.scene.errors import SceneError

_CLAMP, _MIRROR = 33071, 33648


def texture_colors(
    file: GltfFile, use: TextureUse, primitive: Primitive, triangles: Ints
) -> Floats | None:
    """Linear colours, or None if the texture is missing or unusable."""
    document, transform = file.document, use.extensions.texture_transform
    layer = use.tex_coord if transform.tex_coord is None else transform.tex_coord
    try:
        texture = typed(entry(document.textures, use.index, "textures"), Texture)
        pixels = None if texture.source is None else file.pixels(texture.source)
        if pixels is None:
            return None
        corners = read_floats(file, primitive.attributes[f"TEXCOORD_{layer}"], "VEC2")[triangles]
        sampler = (
            None if texture.sampler is None else typed(document.samplers[texture.sampler], Sampler)
        )
    except (SceneError, LookupError):
        return None
    cos, sin = np.cos(transform.rotation), np.sin(transform.rotation)
    u, v = (corners.mean(axis=1) * transform.scale @ [[cos, -sin], [sin, cos]] + transform.offset).T
    rows = _texels(v, sampler.wrap_t if sampler else 0, pixels.shape[0])
    columns = _texels(u, sampler.wrap_s if sampler else 0, pixels.shape[1])
    return srgb_to_linear(pixels[rows, columns] / 255)


def _texels(coordinates: Floats, wrap: int, size: int) -> Ints:
    if wrap != _CLAMP:
        coordinates = 1 - np.abs(coordinates % 2 - 1) if wrap == _MIRROR else coordinates % 1
    return np.clip(np.nan_to_num(coordinates * size), 0, size - 1).astype(np.int64)
