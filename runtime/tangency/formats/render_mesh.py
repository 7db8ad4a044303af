"""A model as it is drawn and exported: its own primitives, materials and images."""

from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np

from tangency.formats.mesh_ops import joined
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats, Ints, normalised


class AlphaMode(StrEnum):
    OPAQUE = "OPAQUE"
    MASK = "MASK"
    BLEND = "BLEND"


class Wrap(IntEnum):
    """The numbers are those of glTF and of OpenGL."""

    REPEAT = 10497
    CLAMP = 33071
    MIRROR = 33648


@dataclass(frozen=True)
class EncodedImage:
    """An image file's bytes. Equal bytes are one image, whichever models hold them."""

    data: bytes = field(repr=False)
    name: str = field(default="", compare=False)
    """What a note calls it."""


@dataclass(frozen=True)
class Texture:
    image: EncodedImage
    wrap: tuple[Wrap, Wrap] = (Wrap.REPEAT, Wrap.REPEAT)
    nearest: bool = False
    """Whether it is magnified without smoothing, as pixel art is."""


@dataclass(frozen=True)
class RenderMaterial:
    """Colours are linear, as in glTF. `unread` names what the file had that is not held here."""

    name: str = ""
    base_color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    base_texture: Texture | None = None
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    emissive_texture: Texture | None = None
    alpha_mode: AlphaMode = AlphaMode.OPAQUE
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    metallic: float = 0.0
    roughness: float = 1.0
    unread: tuple[str, ...] = ()

    @property
    def textures(self) -> list[Texture]:
        return [each for each in (self.base_texture, self.emissive_texture) if each]


@dataclass(frozen=True, eq=False)
class RenderPrimitive:
    """Triangles of one material. Each array but `triangles` has a row for each vertex.

    `uvs` start at the image's top left, as in glTF, and include any texture transform. `colors`
    are linear red, green, blue and alpha. With no `normals` it is shaded flat.
    """

    vertices: Floats
    triangles: Ints
    normals: Floats | None = None
    uvs: Floats | None = None
    colors: Floats | None = None
    material: RenderMaterial | None = None

    def transformed(self, matrix: Floats) -> "RenderPrimitive":
        """A copy under a 4x4 matrix, still facing outward if that mirrors."""
        linear, normals = matrix[:3, :3], self.normals
        is_mirror = np.linalg.det(linear) < 0
        if normals is not None:
            # Cofactors turn normals as the inverse would, and exist when a scale is 0.
            cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
            normals = normalised(normals @ cofactors.T * (-1 if is_mirror else 1))
        return replace(
            self,
            vertices=self.vertices @ linear.T + matrix[:3, 3],
            triangles=self.triangles[:, ::-1] if is_mirror else self.triangles,
            normals=normals,
        )

    def only(self, rows: Ints | slice) -> "RenderPrimitive":
        """These triangles, with only the vertices that they use, in the same order."""
        used, corners = np.unique(self.triangles[rows], return_inverse=True)
        normals, uvs, colors = (
            None if each is None else each[used] for each in (self.normals, self.uvs, self.colors)
        )
        triangles = corners.reshape(-1, 3)
        return RenderPrimitive(self.vertices[used], triangles, normals, uvs, colors, self.material)


@dataclass(frozen=True, eq=False)
class RenderMesh:
    """All in the model's own space, which is that of its collision mesh."""

    primitives: tuple[RenderPrimitive, ...]

    @cached_property
    def joined(self) -> TriangleMesh:
        """The primitives' triangles, in order."""
        return joined([TriangleMesh(each.vertices, each.triangles) for each in self.primitives])

    @property
    def images(self) -> list[EncodedImage]:
        materials = (each.material for each in self.primitives if each.material)
        return list(dict.fromkeys(each.image for m in materials for each in m.textures))
