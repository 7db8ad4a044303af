"""The image files that textures use. They stay encoded until something draws them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tangency.formats.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, dependency_path
from tangency.formats.render_mesh import EncodedImage
from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8]
IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".tga"),
    *(".ktx2", ".dds", ".avif", ".tif", ".tiff", ".gif", ".exr", ".hdr"),
)
"""The second row cannot be drawn, but a bundle keeps them for other programs."""
UNUSABLE_TEXTURES = "Textures that are missing or cannot be used"
"""The topic of the note."""
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA")
_UNKNOWN = "it is damaged, or is not PNG, JPEG, WebP, BMP or TGA"


class ImageFiles:
    """Holds each image once, however many models name it."""

    def __init__(self) -> None:
        self._files: dict[Path, EncodedImage] = {}
        self._images: dict[EncodedImage, EncodedImage] = {}

    def read(self, folder: Path, reference: str) -> EncodedImage:
        """Raises a SceneError that names the image as the model does."""
        try:
            path = dependency_path(folder, reference)
            if path not in self._files:
                self._files[path] = self.shared(EncodedImage(read_bytes(path), reference))
        except SceneError as error:
            raise SceneError(error.cause, file=reference[:200]) from None
        return self._files[path]

    def shared(self, image: EncodedImage) -> EncodedImage:
        """Raises SceneError if it is too large or damaged."""
        if image not in self._images:
            with _opened(image) as opened:
                opened.draft("RGB", (1, 1))
                # A PNG's checksums are far quicker to test than its pixels.
                (opened.verify if opened.format == "PNG" else opened.load)()
            self._images[image] = image
        return self._images[image]


def described(error: SceneError) -> str:
    """An image's name and what is wrong with it, for a note."""
    return f"{error.file or error.place or 'a texture'} ({error.cause})"


def decode_image(image: EncodedImage, max_side: int, has_alpha: bool = True) -> Pixels:
    """Rows of red, green, blue and alpha from the top, scaled down to fit. Raises SceneError."""
    with _opened(image) as opened:
        opened.draft("RGB", (max_side, max_side))
        # Converting would clip 16-bit grey to white.
        whole = opened.point(lambda grey: grey / 257) if opened.mode.startswith("I") else opened
        whole = whole.convert("RGBA")
        if not has_alpha:
            whole.putalpha(255)
        size = min(whole.width, max_side), min(whole.height, max_side)
        return np.asarray(whole if size == whole.size else whole.resize(size, reducing_gap=2))


@contextmanager
def _opened(image: EncodedImage) -> Iterator["Image"]:
    """Only the header is read until pixels are asked for."""
    from PIL import Image  # Slow to import, and most scenes have no texture.

    too_large = f"it is over the limit of {MAX_IMAGE_PIXELS:,} pixels"
    if len(image.data) > MAX_IMAGE_BYTES:
        raise SceneError(f"it is over the limit of {MAX_IMAGE_BYTES // 2**20} MiB", file=image.name)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(image.data), formats=_FORMATS) as opened,
        ):
            if opened.width * opened.height > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            yield opened
    except Image.DecompressionBombError:
        raise SceneError(too_large, file=image.name) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise SceneError(_UNKNOWN, file=image.name) from None
