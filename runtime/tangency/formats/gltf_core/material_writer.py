"""Writes materials, with their textures and images."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from tangency.formats.gltf_core.json_lists import Json, UniqueList, without_empties
from tangency.formats.images import UNUSABLE_TEXTURES, decode_image, described
from tangency.formats.limits import MAX_IMAGE_PIXELS
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import AlphaMode, EncodedImage, RenderMaterial, Texture
from tangency.scene.errors import SceneError

_NEAREST, _LINEAR, _NEAREST_MIPMAP_LINEAR, _LINEAR_MIPMAP_LINEAR = 9728, 9729, 9986, 9987


@dataclass(frozen=True)
class FullMaterial(RenderMaterial):
    more: Json = field(default_factory=dict, compare=False)
    """Further fields of its JSON. A map has its `Texture` as its "index"."""


class MaterialWriter:
    """Each is written once. `add_view` stores an image's bytes, and gives their buffer view."""

    def __init__(self, add_view: Callable[[bytes], int], notes: Notes) -> None:
        self.extensions: set[str] = set()
        self._add_view, self._notes = add_view, notes
        self._materials, self._textures, self._samplers = UniqueList(), UniqueList(), UniqueList()
        self._images: list[Json] = []
        self._image_indices: dict[EncodedImage, int | None] = {}

    def lists(self) -> Json:
        return {
            "materials": self._materials.items,
            "textures": self._textures.items,
            "samplers": self._samplers.items,
            "images": self._images,
        }

    def index(self, material: RenderMaterial, *, textured: bool) -> int:
        """A primitive with no UVs may not have textures."""
        base, glow = (
            self._use(each) if each and textured else None
            for each in (material.base_texture, material.emissive_texture)
        )
        more = self._with_maps(
            material.more if isinstance(material, FullMaterial) else {}, textured
        )
        pbr = {
            **more.pop("pbrMetallicRoughness", {}),
            "baseColorFactor": _rounded(material.base_color),
            "baseColorTexture": base,
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        # Without its map, the whole surface would glow.
        glows = any(material.emissive) and (glow or not material.emissive_texture)
        extensions = more.pop("extensions", {})
        if material.unlit:
            extensions = {"KHR_materials_unlit": {}}
        self.extensions.update(extensions)
        mode = material.alpha_mode
        written = {
            "name": material.name or None,
            "pbrMetallicRoughness": without_empties(pbr),
            "emissiveFactor": _rounded(material.emissive) if glows else None,
            "emissiveTexture": glow,
            "alphaMode": None if mode is AlphaMode.OPAQUE else str(mode),
            "alphaCutoff": material.alpha_cutoff if mode is AlphaMode.MASK else None,
            "doubleSided": material.double_sided or None,
            "extensions": extensions,
        }
        return self._materials.index(without_empties(written | more))

    def _with_maps(self, fields: Json, textured: bool) -> Json:
        """A copy with the textures written. A map that cannot be is left out."""
        copy: Json = {}
        for key, value in fields.items():
            if not isinstance(value, dict):
                copy[key] = value
            elif not isinstance(value.get("index"), Texture):
                copy[key] = self._with_maps(value, textured)
            elif textured and (use := self._use(value["index"])):
                copy[key] = value | use
        return copy

    def _use(self, texture: Texture) -> Json | None:
        if (source := self._image(texture.image)) is None:
            return None
        sampler = {
            "magFilter": _NEAREST if texture.nearest else _LINEAR,
            "minFilter": _NEAREST_MIPMAP_LINEAR if texture.nearest else _LINEAR_MIPMAP_LINEAR,
            "wrapS": int(texture.wrap[0]),
            "wrapT": int(texture.wrap[1]),
        }
        written = {"sampler": self._samplers.index(sampler), "source": source}
        return {"index": self._textures.index(written)}

    def _image(self, image: EncodedImage) -> int | None:
        if image not in self._image_indices:
            self._image_indices[image] = None
            try:
                data, mime_type = _as_png_or_jpeg(image)
            except SceneError as error:
                self._notes.add(UNUSABLE_TEXTURES, described(error))
                return None
            self._image_indices[image] = len(self._images)
            written = {"mimeType": mime_type, "bufferView": self._add_view(data)}
            self._images.append({"name": PureWindowsPath(image.name).stem or "image", **written})
        return self._image_indices[image]


def _as_png_or_jpeg(image: EncodedImage) -> tuple[bytes, str]:
    """Core glTF holds no other kind. Raises SceneError if it cannot be decoded to its end."""
    pixels = decode_image(image, MAX_IMAGE_PIXELS)
    for start, mime_type in ((b"\x89PNG", "image/png"), (b"\xff\xd8\xff", "image/jpeg")):
        if image.data.startswith(start):
            return image.data, mime_type
    from PIL import Image  # Slow to import, and most scenes have no texture.

    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    return png.getvalue(), "image/png"


def _rounded(color: Iterable[float]) -> list[float]:
    return [round(float(each), 6) for each in color]
