"""The material files that an OBJ file names."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from tangency.formats.colors import fraction, srgb_to_linear
from tangency.formats.images import UNUSABLE_TEXTURES, ImageFiles, described
from tangency.formats.limits import dependency_path
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import AlphaMode, RenderMaterial, Texture, Wrap
from tangency.formats.wavefront import statements
from tangency.geometry.transforms import as_vector, floats
from tangency.scene.errors import SceneError
from tangency.scene.paths import folder_for

_UNREAD_MAPS = {
    **dict.fromkeys(("bump", "map_bump", "norm", "map_kn"), "normal map"),
    **dict.fromkeys(("map_ns", "map_pr", "map_pm"), "metallic-roughness map"),
    **dict.fromkeys(("refl", "map_refl"), "reflection map"),
    **dict.fromkeys(("disp", "map_disp"), "displacement map"),
    "map_ks": "specular map",
    "map_ka": "ambient map",
    "map_d": "alpha map",
    "map_ke": "emissive map",
}
_MAPS = {"map_kd", *_UNREAD_MAPS}
_OPTION_WORDS = {
    **dict.fromkeys(("-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-colorspace"), 1),
    **dict.fromkeys(("-imfchan", "-texres", "-type"), 1),
}
_OPTION_NUMBERS = {"-o": 3, "-s": 3, "-t": 3, "-mm": 2}
"""The most numbers that each takes."""
_GREY = as_vector(srgb_to_linear(floats((0.8, 0.8, 0.8))))


class TextureMap(NamedTuple):
    reference: str
    offset: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)
    is_clamped: bool = False


@dataclass
class MtlMaterial:
    """One `newmtl` as it is written. No image is read until `for_drawing`."""

    name: str
    folder: Path
    numbers: dict[str, list[float]] = field(default_factory=dict)
    maps: dict[str, TextureMap] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        found = []
        for each in self.maps.values():
            with suppress(SceneError):
                found.append(dependency_path(self.folder, each.reference))
        return found

    @property
    def placement(self) -> TextureMap:
        """The map whose offset and scale the UVs take."""
        return self.maps.get("map_kd") or self.maps.get("map_ke") or TextureMap("")

    def for_drawing(self, images: ImageFiles, notes: Notes) -> RenderMaterial:
        held = self._maps_held()
        base, glow = (
            self._texture(self.maps[each], images, notes) if each in held else None
            for each in ("map_kd", "map_ke")
        )
        opacity = self._number("d", 1 - self._number("tr", 0.0))
        is_blended = opacity < 1 or (base is not None and "map_d" in held)
        # Programs write any Kd, even black, beside a map that takes its place.
        color = (1.0, 1.0, 1.0) if base else self.color("kd") or _GREY
        emissive = (0.0, 0.0, 0.0) if "map_ke" in self.maps else self.color("ke") or (0.0, 0.0, 0.0)
        [shininess, *_] = self.numbers.get("ns", [0.0])
        # A map that repeats the diffuse one, as an ambient map often does, is no loss.
        unread = (
            _UNREAD_MAPS[keyword]
            for keyword, each in self.maps.items()
            if keyword not in held and (keyword != "map_ka" or each != self.placement)
        )
        return RenderMaterial(
            self.name,
            (*color, opacity),
            base,
            (1.0, 1.0, 1.0) if glow else emissive,
            glow,
            AlphaMode.BLEND if is_blended else AlphaMode.OPAQUE,
            double_sided=True,
            metallic=self._number("pm", 0.0),
            roughness=self._number("pr", 1 - math.sqrt(fraction(shininess / 1000))),
            unread=tuple(dict.fromkeys(unread)),
        )

    def color(self, keyword: str) -> tuple[float, float, float] | None:
        if keyword not in self.numbers:
            return None
        red, green, blue = map(fraction, (self.numbers[keyword] * 3)[:3])
        return red, green, blue

    def _number(self, keyword: str, default: float) -> float:
        return fraction(self.numbers.get(keyword, [default])[0])

    def _maps_held(self) -> set[str]:
        """There is one set of UVs, and alpha comes only from the diffuse map."""
        held, first = {"map_kd"}, self.placement
        if (glow := self.maps.get("map_ke")) and (glow.offset, glow.scale) == first[1:3]:
            held.add("map_ke")
        if (alpha := self.maps.get("map_d")) and alpha.reference == first.reference:
            held.add("map_d")
        return held & self.maps.keys()

    def _texture(self, used: TextureMap, images: ImageFiles, notes: Notes) -> Texture | None:
        try:
            image = images.read(self.folder, used.reference)
        except SceneError as error:
            notes.add(UNUSABLE_TEXTURES, described(error))
            return None
        wrap = Wrap.CLAMP if used.is_clamped else Wrap.REPEAT
        return Texture(image, (wrap, wrap))


def read_mtl(path: Path, notes: Notes) -> dict[str, MtlMaterial]:
    materials = dict[str, MtlMaterial]()
    current = MtlMaterial("", path.parent)
    for line, keyword, words in statements(path, notes):
        if keyword == "newmtl":
            name = " ".join(words)
            materials[name] = current = MtlMaterial(name, path.parent)
        elif keyword in _MAPS and (found := _texture_map(words)).reference:
            current.maps[keyword] = found._replace(reference=_nearby(found.reference))
        elif words and all(map(_is_number, words)):
            current.numbers[keyword] = list(map(float, words))
        elif keyword in ("kd", "ke", "d", "tr"):
            notes.add(
                "Colours and opacities that are not plain numbers", f"{path.name} line {line}"
            )
    # A material file that is a link may have its images beside its target.
    references = [each.reference for m in materials.values() for each in m.maps.values()]
    folder = folder_for(path, references)
    for each in materials.values():
        each.folder = folder
    return materials


def _texture_map(words: list[str]) -> TextureMap:
    """Options come first, and the rest is the file's name, which may have spaces."""
    options, at = dict[str, list[str]](), 0
    while at < len(words) and (name := words[at].lower()) in _OPTION_WORDS | _OPTION_NUMBERS:
        values = words[at + 1 : at + 1 + (_OPTION_WORDS | _OPTION_NUMBERS)[name]]
        options[name] = list(takewhile(_is_number, values)) if name in _OPTION_NUMBERS else values
        at += 1 + len(options[name])
    u, v, *_ = *map(float, options.get("-o", [])), 0.0, 0.0
    width, height, *_ = *map(float, options.get("-s", [])), 1.0, 1.0
    is_clamped = [each.lower() for each in options.get("-clamp", [])] == ["on"]
    return TextureMap(" ".join(words[at:]).strip('"'), (u, v), (width, height), is_clamped)


def _nearby(reference: str) -> str:
    """A full path is from the artist's machine, so the image is looked for beside the file."""
    path = PureWindowsPath(reference)
    return path.name if path.anchor else reference


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False
