"""Decodes the pictures that textures use."""

import io

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
_MOST_PIXELS = 4096 * 4096
_SIDE_KEPT = 512


def decode_picture(data: bytes) -> Pixels | None:
    """Rows of red, green and blue, thinned out; or None if it is damaged or too large."""
    from PIL import Image  # Slow to import, and most scenes have no texture.

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as picture:
            picture.draft("RGB", (_SIDE_KEPT, _SIDE_KEPT))
            if picture.width * picture.height > _MOST_PIXELS:
                return None
            size = min(picture.width, _SIDE_KEPT), min(picture.height, _SIDE_KEPT)
            thinned = picture.resize(size, Image.Resampling.NEAREST)
            return np.asarray(thinned.convert("RGBA"))[..., :3]
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
