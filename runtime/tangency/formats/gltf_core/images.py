"""Decodes the images that textures use."""

import io

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
_MAX_PIXELS = 4096 * 4096
_MAX_SIDE = 512
"""Pixels. Only one texel is read for each triangle, so more would waste memory."""


def decode_image(data: bytes) -> Pixels | None:
    """Rows of red, green and blue, scaled down; or None if it is damaged or too large."""
    from PIL import Image  # Slow to import, and most scenes have no texture.

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
            image.draft("RGB", (_MAX_SIDE, _MAX_SIDE))
            if image.width * image.height > _MAX_PIXELS:
                return None
            size = min(image.width, _MAX_SIDE), min(image.height, _MAX_SIDE)
            reduced = image.resize(size, Image.Resampling.NEAREST)
            return np.asarray(reduced.convert("RGBA"))[..., :3]
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
