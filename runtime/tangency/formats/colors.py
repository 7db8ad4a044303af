"""Colours as model files give them."""

import numpy as np

from tangency.geometry.transforms import Floats


def linear_to_srgb(linear: Floats) -> Floats:
    clipped = np.clip(linear, 0, 1)
    return np.where(clipped <= 0.0031308, 12.92 * clipped, 1.055 * clipped ** (1 / 2.4) - 0.055)


def srgb_to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def fraction(value: float) -> float:
    """Held between 0 and 1. What is not a number is 0."""
    return min(value, 1.0) if value > 0 else 0.0
