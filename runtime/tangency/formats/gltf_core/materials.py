"""glTF materials as they are drawn."""

from typing import NamedTuple

from tangency.formats.colors import fraction
from tangency.formats.gltf_core import schema
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.schema import TextureUse, entry, typed
from tangency.formats.images import UNUSABLE_TEXTURES, ImageFiles, described
from tangency.formats.render_mesh import AlphaMode, RenderMaterial, Texture, Wrap
from tangency.scene.errors import SceneError

_UNLIT = "KHR_materials_unlit"
_STRENGTH = "KHR_materials_emissive_strength"
_GLOSSY = "KHR_materials_pbrSpecularGlossiness"
_WEBP = "EXT_texture_webp"
MATERIAL_EXTENSIONS = (_UNLIT, _STRENGTH, _GLOSSY, _WEBP, "KHR_texture_transform")
_NEAREST = 9728
_WRAPS = {each.value: each for each in Wrap}


class UvSet(NamedTuple):
    """Which of a primitive's UVs a material reads, and how it moves them."""

    number: int = 0
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)


def read_material(
    file: GltfFile, index: int, images: ImageFiles
) -> tuple[RenderMaterial | None, UvSet]:
    """What cannot be read is left out, with a note."""
    try:
        plain = entry(file.document.materials, index, "materials")
        return _material(file, typed(plain, schema.Material), images)
    except SceneError as error:
        file.notes.add("Materials that cannot be read", f"materials[{index}] ({error})")
        return None, UvSet()


def _material(
    file: GltfFile, material: schema.Material, images: ImageFiles
) -> tuple[RenderMaterial, UvSet]:
    pbr, extensions = material.pbr_metallic_roughness, material.extensions
    if _GLOSSY in extensions and not pbr.base_color_texture:
        old = typed(extensions[_GLOSSY], schema.SpecularGlossiness, _GLOSSY)
        pbr = schema.MetallicRoughness(
            old.diffuse_texture, old.diffuse_factor, 0.0, 1 - old.glossiness_factor
        )
    base_use, glow_use = pbr.base_color_texture, material.emissive_texture
    uvs = uv_set(base_use or glow_use)
    shares_uvs = glow_use is None or uv_set(glow_use) == uvs
    glow = _texture(file, glow_use, images) if glow_use and shares_uvs else None
    strength = typed(extensions.get(_STRENGTH, {}), schema.EmissiveStrength, _STRENGTH)
    # Without its map, the whole surface would glow.
    gain = 0.0 if glow_use and not glow else strength.emissive_strength
    emissive = [each * gain for each in material.emissive_factor[:3]]
    brightest = max(1.0, *emissive)
    unread = {
        "normal map": material.normal_texture,
        "metallic-roughness map": pbr.metallic_roughness_texture,
        "occlusion map": material.occlusion_texture,
        "emissive map": not shares_uvs,
        "emissive strength": brightest > 1,
        "specular colour": _GLOSSY in extensions,
        **{name[:80]: name not in MATERIAL_EXTENSIONS for name in extensions},
    }
    red, green, blue, alpha = map(fraction, (*pbr.base_color_factor, 1.0)[:4])
    x, y, z = (fraction(each / brightest) for each in emissive)
    read = RenderMaterial(
        material.name,
        (red, green, blue, alpha),
        _texture(file, base_use, images) if base_use else None,
        (x, y, z),
        glow,
        AlphaMode.__members__.get(material.alpha_mode, AlphaMode.OPAQUE),
        fraction(material.alpha_cutoff),
        material.double_sided,
        _UNLIT in extensions,
        fraction(pbr.metallic_factor),
        fraction(pbr.roughness_factor),
        tuple(filter(unread.get, unread)),
    )
    return read, uvs


def uv_set(use: TextureUse | None) -> UvSet:
    if use is None:
        return UvSet()
    moved = use.extensions.texture_transform
    number = use.tex_coord if moved.tex_coord is None else moved.tex_coord
    return UvSet(number, moved.offset, moved.rotation, moved.scale)


def _texture(file: GltfFile, use: TextureUse, images: ImageFiles) -> Texture | None:
    document, place = file.document, f"textures[{use.index}]"
    try:
        texture = typed(entry(document.textures, use.index, "textures"), schema.Texture, place)
        source = texture.source
        if source is None:
            source = typed(texture.extensions.get(_WEBP, {}), schema.Texture, place).source
        if source is None:
            raise SceneError("it has no PNG, JPEG or WebP image", place)
        return sampled_image(file, source, texture.sampler, images)
    except SceneError as error:
        file.notes.add(UNUSABLE_TEXTURES, described(error))
        return None


def sampled_image(file: GltfFile, image: int, sampler: int | None, images: ImageFiles) -> Texture:
    """Raises SceneError if either cannot be read."""
    plain = {} if sampler is None else entry(file.document.samplers, sampler, "samplers")
    given = typed(plain, schema.Sampler, f"samplers[{sampler}]")
    across, down = (_WRAPS.get(each, Wrap.REPEAT) for each in (given.wrap_s, given.wrap_t))
    return Texture(file.image(image, images), (across, down), given.mag_filter == _NEAREST)
