"""Colours as model files give them."""

import numpy as np

from tangency.geometry.transforms import Floats

UNPAINTED = (0.8, 0.8, 0.8)
"""For the triangles that have no colour, in a file where others have."""


def screen_colors(linear: Floats) -> Floats:
    """Linear light as sRGB."""
    light = np.clip(linear, 0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def linear_colors(screen: Floats) -> Floats:
    """The inverse of `screen_colors`."""
    return np.where(screen <= 0.04045, screen / 12.92, ((screen + 0.055) / 1.055) ** 2.4)
