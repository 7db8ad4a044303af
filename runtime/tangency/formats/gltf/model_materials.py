"""The parts of a glTF model's materials that are not drawn here, and that an export passes on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import isfinite
from typing import Any

from tangency.formats.gltf_core import schema
from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.json_lists import Json
from tangency.formats.gltf_core.material_writer import FullMaterial
from tangency.formats.gltf_core.materials import UvSet, read_material, sampled_image, uv_set
from tangency.formats.gltf_core.meshes import meshes_named, surfaces_of
from tangency.formats.gltf_core.schema import TextureUse, entry, typed
from tangency.formats.images import UNUSABLE_TEXTURES, ImageFiles, described
from tangency.formats.mesh_files import split_reference
from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import RenderMaterial, RenderMesh, Texture
from tangency.scene.errors import SceneError

_PLACES = {
    "normal map": ("normalTexture",),
    "occlusion map": ("occlusionTexture",),
    "metallic-roughness map": ("pbrMetallicRoughness", "metallicRoughnessTexture"),
}
"""Where in a material's JSON each of `RenderMaterial.unread` is. Others are extensions."""
_STRENGTH = "KHR_materials_emissive_strength"
_EXTENSION = re.compile("KHR_materials_[a-z_]{1,40}")


class ModelMaterials:
    def __init__(self, library: MeshLibrary, notes: Notes) -> None:
        self._library, self._notes, self._images = library, notes, ImageFiles()

    def completed(self, source: str, art: RenderMesh) -> RenderMesh:
        """`art` is the source's render mesh, or what cutouts leave of it."""
        full = dict(self._full_materials(source))
        return RenderMesh(
            tuple(replace(p, material=full.get(id(p.material), p.material)) for p in art.primitives)
        )

    def _full_materials(self, source: str) -> Iterator[tuple[int, FullMaterial]]:
        """By the identity of what was read, since two may differ only in what was not."""
        read = [each.material for each in self._library.render_mesh(source).primitives]
        if not any(each and each.unread for each in read):
            return
        file, fragment = self._library.file_of(source), split_reference(source)[1]
        if not isinstance(file, GltfFile):
            return
        meshes = (index for index, _ in meshes_named(file, fragment))
        indices = [each.material for mesh in meshes for each in surfaces_of(file.document, mesh)]
        if len(indices) == len(read):  # Otherwise some had no triangles, and the losses stand.
            for index, material in dict(zip(indices, read, strict=True)).items():
                if index is not None and material and material.unread:
                    yield id(material), self._full(file, index, material)

    def _full(self, file: GltfFile, index: int, material: RenderMaterial) -> FullMaterial:
        plain, uvs = file.document.materials[index], read_material(file, index, self._images)[1]
        more: Json = {}
        lost = []
        for feature in material.unread:
            *holders, key = _PLACES.get(feature, ("extensions", feature))
            given, copy = plain, None
            for each in (*holders, key):
                given = given.get(each) if isinstance(given, dict) else None
            if feature == "emissive strength":
                key, copy = _STRENGTH, _strength(plain)
            elif feature in _PLACES:
                copy = self._map(file, given, uvs)
            elif _EXTENSION.fullmatch(feature) and isinstance(given, dict):
                copy = self._extension(file, given, uvs)
            if copy is None:
                lost.append(feature)
            else:
                (more.setdefault(holders[0], {}) if holders else more)[key] = copy
        return FullMaterial(**vars(replace(material, unread=tuple(lost))), more=more)

    def _extension(self, file: GltfFile, given: Json, uvs: UvSet) -> Json | None:
        """None unless all of it is numbers, and maps that can be passed on."""
        copy = {
            key: self._map(file, value, uvs) if key.endswith("Texture") else _numbers(value)
            for key, value in given.items()
            if key not in ("extras", "extensions")
        }
        return None if None in copy.values() else copy

    def _map(self, file: GltfFile, given: Any, uvs: UvSet) -> Json | None:
        """None unless it reads the UVs that are written, which are those of the base colour."""
        try:
            use = typed(given, TextureUse)
        except SceneError:
            return None
        if uv_set(use) != uvs:
            return None
        try:
            texture = self._texture(file, use.index)
        except SceneError as error:
            self._notes.add(UNUSABLE_TEXTURES, described(error))
            return None
        amounts = {key: given[key] for key in ("scale", "strength") if _is_number(given.get(key))}
        return {"index": texture, **amounts} if texture else None

    def _texture(self, file: GltfFile, index: int) -> Texture | None:
        texture = typed(entry(file.document.textures, index, "textures"), schema.Texture)
        if texture.source is None:
            return None
        return sampled_image(file, texture.source, texture.sampler, self._images)


def _strength(plain: Json) -> Json | None:
    """What the emissive colour was divided by, to bring it within 1."""
    material = typed(plain, schema.Material)
    given = typed(material.extensions.get(_STRENGTH, {}), schema.EmissiveStrength)
    strength = max(material.emissive_factor[:3]) * given.emissive_strength
    return {"emissiveStrength": strength} if isfinite(strength) else None


def _numbers(value: Any) -> Any:
    return value if all(map(_is_number, value if isinstance(value, list) else [value])) else None


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e30
