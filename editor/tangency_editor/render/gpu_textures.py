"""The models' textures on the GPU, each loaded once however many models use it."""

import numpy as np
from OpenGL import GL
from PIL import Image

from tangency.formats.images import Pixels, decode_image
from tangency.formats.render_mesh import Texture
from tangency.scene.errors import SceneError
from tangency_editor.render.gl import ImageTexture, is_software

_WHITE = np.full((1, 1, 4), 255, np.uint8)

_Key = tuple[Texture | None, bool]


class GpuTextures:
    """Owns the textures. An image is decoded when it is first drawn."""

    def __init__(self) -> None:
        most = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE))
        self._max_side = min(most, 2048 if is_software() else 4096)
        self._used: dict[_Key, ImageTexture] = {}
        self._spare: dict[_Key, ImageTexture] = {}

    def get(self, texture: Texture | None, has_alpha: bool) -> ImageTexture:
        """White stands for no texture.

        With `has_alpha` the colours are multiplied by alpha, so that those of clear texels do not
        bleed into their neighbours. Without it, alpha is 1.
        """
        key = texture, has_alpha
        if key not in self._used:
            is_kept = key in self._spare
            self._used[key] = self._spare.pop(key) if is_kept else self._load(texture, has_alpha)
        return self._used[key]

    def begin_scene(self) -> None:
        """The last scene's are kept, since play and a reload mostly need the same ones."""
        for each in self._spare.values():
            each.close()
        self._spare, self._used = self._used, {}

    def close(self) -> None:
        for each in (*self._used.values(), *self._spare.values()):
            each.close()

    def _load(self, texture: Texture | None, has_alpha: bool) -> ImageTexture:
        if texture is None:
            return ImageTexture(_WHITE)
        try:
            pixels: Pixels = decode_image(texture.image, self._max_side, has_alpha)
        except (SceneError, MemoryError):
            pixels = _WHITE
        if has_alpha:
            pixels = np.asarray(Image.fromarray(pixels).convert("RGBa"))
        return ImageTexture(pixels, texture.wrap, texture.nearest)
