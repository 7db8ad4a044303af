"""The two forms of a shader that draws faces. Most faces need only the cheaper one."""

from typing import Any

from tangency.formats.render_mesh import AlphaMode
from tangency_editor.render.gl import Program
from tangency_editor.render.gpu_textures import GpuTextures
from tangency_editor.render.surfaces import PLAIN, Shading

_BASE_UNIT, _EMISSIVE_UNIT = 5, 6
"""Texture units."""
_SOLID_ALPHA = 0.99
"""The parts of a blended surface with this much are drawn as opaque, and so cast shadows."""


class FacePrograms:
    """Call `begin` before a pass, and `use` before each of its draw calls.

    With `lit` off, only the shape matters.
    """

    def __init__(self, fragment: str, textures: GpuTextures, *, lit: bool) -> None:
        self._plain = Program("shape.vert", fragment)
        self._art = Program("shape.vert", fragment, "ART")
        self._textures, self._lit = textures, lit
        self._uniforms: dict[str, Any] = {}
        self._ready: set[Program] = set()
        self._bound: tuple[Shading, int, bool] | None = None

    def begin(self, uniforms: dict[str, Any]) -> None:
        self._uniforms, self._ready, self._bound = uniforms, set(), None

    def resume(self) -> None:
        """After another program has been used."""
        self._bound = None

    def use(self, shading: Shading, sorted_at: int, blending: bool = False) -> None:
        mode = shading.alpha_mode
        if not self._lit and mode is AlphaMode.OPAQUE:
            shading = PLAIN
        if (shading, sorted_at, blending) == self._bound:
            return
        self._bound = shading, sorted_at, blending
        program = self._plain if shading == PLAIN else self._art
        if program not in self._ready:
            self._ready.add(program)
            program.use(**self._uniforms, base_map=_BASE_UNIT, emissive_map=_EMISSIVE_UNIT)
        if program is self._plain:
            program.use(sorted_at=sorted_at)
            return
        base = self._textures.get(shading.base_texture, mode is not AlphaMode.OPAQUE)
        emissive = self._textures.get(shading.emissive_texture, False)
        base.bind_to_unit(_BASE_UNIT)
        emissive.bind_to_unit(_EMISSIVE_UNIT)
        is_solid_part = mode is AlphaMode.BLEND and not blending
        program.use(
            sorted_at=sorted_at,
            emissive=shading.emissive,
            unlit=shading.unlit,
            alpha_cutoff=_SOLID_ALPHA if is_solid_part else shading.alpha_cutoff,
            blending=blending,
            hides_backs=blending and shading.hides_backs,
        )

    def close(self) -> None:
        self._plain.close()
        self._art.close()
