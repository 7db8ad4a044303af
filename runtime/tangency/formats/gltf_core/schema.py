"""The parts of a glTF document that are read. Other fields are passed over."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from tangency.scene.errors import SceneError

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=2**32)]
Triple = tuple[float, float, float]
Color = Annotated[tuple[float, ...], Meta(min_length=3)]


class Property(Struct, kw_only=True, rename="camel"):
    name: str = ""
    extensions: dict[str, Any] = field(default_factory=dict)
    extras: Any = None


class Buffer(Property):
    byte_length: Count
    uri: str | None = None


class BufferView(Property):
    buffer: Count
    byte_length: Count
    byte_offset: Count = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0


class SparseValues(Property):
    buffer_view: Count
    byte_offset: Count = 0


class SparseIndices(Property):
    buffer_view: Count
    component_type: int
    byte_offset: Count = 0


class Sparse(Property):
    count: Count
    indices: SparseIndices
    values: SparseValues


class Accessor(Property):
    component_type: int
    count: Count
    type: str
    buffer_view: Count | None = None
    byte_offset: Count = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Primitive(Property):
    attributes: dict[str, Count]
    indices: Count | None = None
    material: Count | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[Any, ...] = ()


class Mesh(Property):
    primitives: tuple[Primitive, ...] = ()


class Image(Property):
    uri: str | None = None
    buffer_view: Count | None = None


class Sampler(Property):
    mag_filter: int = 0
    wrap_s: int = 0
    wrap_t: int = 0


class Texture(Property):
    source: Count | None = None
    sampler: Count | None = None


class TextureTransform(Property):
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Count | None = None


class TextureExtensions(Struct, rename={"texture_transform": "KHR_texture_transform"}):
    texture_transform: TextureTransform = field(default_factory=TextureTransform)


class TextureUse(Struct, rename="camel"):
    index: Count
    tex_coord: Count = 0
    extensions: TextureExtensions = field(default_factory=TextureExtensions)


class MetallicRoughness(Property):
    base_color_texture: TextureUse | None = None
    base_color_factor: Color = (1.0, 1.0, 1.0, 1.0)
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    metallic_roughness_texture: Any = None


class SpecularGlossiness(Property):
    diffuse_texture: TextureUse | None = None
    diffuse_factor: Color = (1.0, 1.0, 1.0, 1.0)
    glossiness_factor: float = 1.0


class EmissiveStrength(Property):
    emissive_strength: float = 1.0


class Material(Property):
    pbr_metallic_roughness: MetallicRoughness = field(default_factory=MetallicRoughness)
    emissive_factor: Color = (0.0, 0.0, 0.0)
    emissive_texture: TextureUse | None = None
    normal_texture: Any = None
    occlusion_texture: Any = None
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False


class Node(Property):
    children: tuple[Count, ...] = ()
    mesh: Count | None = None
    skin: Count | None = None
    camera: Count | None = None
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Triple = (1.0, 1.0, 1.0)


class ChannelTarget(Property):
    node: Count | None = None
    path: str = ""


class AnimationChannel(Property):
    sampler: Count = 0
    target: ChannelTarget = field(default_factory=ChannelTarget)


class AnimationSampler(Property):
    input: Count = 0
    output: Count = 0
    interpolation: str = "LINEAR"


class Animation(Property):
    channels: tuple[AnimationChannel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class Scene(Property):
    nodes: tuple[Count, ...] = ()


class Asset(Struct):
    generator: Any = ""


class Document(Property):
    asset: Asset = field(default_factory=Asset)
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    # These three are typed when they are drawn, so that a bad one does not refuse the model.
    materials: tuple[Any, ...] = ()
    textures: tuple[Any, ...] = ()
    samplers: tuple[Any, ...] = ()
    images: tuple[Image, ...] = ()
    animations: tuple[Animation, ...] = ()
    nodes: tuple[Node, ...] = ()
    scenes: tuple[Scene, ...] = ()
    scene: Count = 0


def typed(plain: Any, declared: type[T], place: str = "") -> T:
    """JSON as the `declared` type. Raises a SceneError that names the place under `place`."""
    try:
        return msgspec.convert(plain, declared, strict=False)
    except msgspec.ValidationError as error:
        # msgspec gives the place of an error only as the end of its message.
        cause, _, within = str(error).partition(" - at `$")
        raise SceneError(cause.replace("`", '"'), (place + within).strip(".`")) from None
    except UnicodeError:
        raise SceneError("a name is not valid Unicode", place) from None


def entry(entries: Sequence[T], index: int, listed_as: str) -> T:
    if not 0 <= index < len(entries):
        raise SceneError(f"{listed_as}[{index}] is out of range: there are {len(entries)}")
    return entries[index]
