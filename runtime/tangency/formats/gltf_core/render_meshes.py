"""glTF meshes as they are drawn: each primitive with its normals, UVs, colours and material."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from tangency.formats.gltf_core.container import GltfFile
from tangency.formats.gltf_core.materials import UvSet, read_material
from tangency.formats.gltf_core.meshes import meshes_named, surfaces_of
from tangency.formats.gltf_core.primitives import read_attribute, read_primitive
from tangency.formats.gltf_core.schema import Primitive
from tangency.formats.images import ImageFiles
from tangency.formats.render_mesh import RenderMaterial, RenderMesh, RenderPrimitive
from tangency.geometry.transforms import Floats, floats, lengths, normalised
from tangency.scene.errors import SceneError

_Materials = Callable[[int], tuple[RenderMaterial | None, UvSet]]


def read_gltf_render_mesh(file: GltfFile, fragment: str, images: ImageFiles) -> RenderMesh:
    placed = meshes_named(file, fragment)
    materials = cache(partial(read_material, file, images=images))
    meshes = {
        index: [_primitive(file, each, materials) for each in surfaces_of(file.document, index)]
        for index in dict(placed)
    }
    moved = (each.transformed(at) for index, at in placed for each in meshes[index])
    return RenderMesh(tuple(each for each in moved if len(each.triangles)))


def _primitive(file: GltfFile, primitive: Primitive, materials: _Materials) -> RenderPrimitive:
    mesh = read_primitive(file, primitive)
    material, uv_set = (
        (None, UvSet()) if primitive.material is None else materials(primitive.material)
    )
    attribute = partial(_attribute, file, primitive, len(mesh.vertices))
    normals = attribute("NORMAL", "VEC3")
    if normals is not None:
        normals = normalised(normals)
        is_unset = lengths(normals) == 0
        normals[is_unset] = 0, 1, 0
        normals = None if is_unset.all() else normals
    uvs = attribute(f"TEXCOORD_{uv_set.number}", "VEC2")
    if uvs is not None:
        cos, sin = np.cos(uv_set.rotation), np.sin(uv_set.rotation)
        uvs = _finite(uvs * uv_set.scale @ floats([[cos, -sin], [sin, cos]]) + uv_set.offset)
    colors = attribute("COLOR_0", "VEC3", "VEC4")
    if colors is not None:
        colors = np.column_stack([colors, np.ones(len(colors))])[:, :4].clip(0, 1)
    whole = RenderPrimitive(mesh.vertices, mesh.triangles, normals, uvs, colors, material)
    return whole.only(slice(None))


def _attribute(
    file: GltfFile, primitive: Primitive, count: int, name: str, *types: str
) -> Floats | None:
    if name not in primitive.attributes:
        return None
    try:
        values = read_attribute(file, primitive, name, *types)
        if len(values) != count:
            raise SceneError(f"there are {len(values):,} for {count:,} vertices")
    except SceneError as error:
        file.notes.add("Vertex attributes that cannot be read", f"{name} ({error})")
        return None
    return _finite(values)


def _finite(values: Floats) -> Floats:
    """Zeros stand in for what a 32-bit float cannot hold."""
    return np.where(np.abs(values) < 1e30, values, 0.0)
