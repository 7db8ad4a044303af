"""A model as it is drawn and exported: its own primitives, materials and images."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from tangency.geometry.transforms import Floats, Ints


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

    data: bytes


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


@dataclass(frozen=True, eq=False)
class RenderMesh:
    """All in the model's own space, which is that of its collision mesh."""

    primitives: tuple[RenderPrimitive, ...]
