"""Checks on what programs pass in, so that no bad value reaches the simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    Quaternion,
    Vector,
    as_quaternion,
    as_vector,
    floats,
    lengths,
)
from tangency.scene.errors import SceneError
from tangency.scene.fields import LARGEST

Numbers = Sequence[float] | Floats


def numbers(value: Any, name: str, *shape: int) -> Floats:
    """An array of this shape, where -1 is any length."""
    try:
        array = np.array(value, dtype=np.float64)
        if not array.size and shape[0] == -1:
            return array.reshape(0, *shape[1:])
        fits = all(want in (-1, got) for want, got in zip(shape, array.shape, strict=True))
    except (TypeError, ValueError, OverflowError):
        fits = False
    if not fits:
        what = f"{shape[-1]} numbers" if len(shape) == 1 else f"rows of {shape[-1]} numbers"
        raise SceneError(f"expected {what}, but found {str(value)[:60]}", name)
    if not (np.abs(array) <= LARGEST).all():
        raise SceneError(f"every number must be finite and at most {LARGEST:g} in size", name)
    return array


def vector(value: Any, name: str) -> Vector:
    try:  # Graphs and scripts call this in every step, nearly always with a plain tuple.
        x, y, z = value if type(value) is tuple else ()
        if abs(x) + abs(y) + abs(z) <= LARGEST:
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        pass
    return as_vector(numbers(value, name, 3))


def unit(array: Floats, name: str) -> Floats:
    largest = np.abs(array).max(axis=-1, keepdims=True, initial=0)
    if not largest.all():
        raise SceneError("must not be all zeros", name)
    return floats(array / largest / lengths(array / largest)[..., None])


def quaternion(value: Any, name: str) -> Quaternion:
    return as_quaternion(unit(numbers(value, name, 4), name))


def each(value: Any, name: str, count: int, size: int) -> Floats:
    """`count` rows, from that many or from one that serves for all."""
    try:
        return np.broadcast_to(numbers(value, name, size), (count, size))
    except SceneError:
        array = numbers(value, name, -1, size)
    if len(array) != count:
        raise SceneError(f"expected 1 or {count} rows, but found {len(array)}", name)
    return array


def distances(value: Any, name: str, count: int) -> Floats:
    """`count` distances, from that many or from one. They may be infinite."""
    try:
        array = np.broadcast_to(np.array(value, dtype=np.float64), count)
    except (TypeError, ValueError, OverflowError):
        array = np.full(1, np.nan)
    if not (array >= 0).all():
        raise SceneError(f"expected a distance of 0 or more, but found {str(value)[:60]}", name)
    return np.minimum(array, LARGEST)


def distance(value: Any, name: str) -> float:
    return float(distances(value, name, 1)[0])


def ray(origin: Numbers, direction: Numbers, max_distance: float) -> tuple[Vector, Vector, float]:
    way = as_vector(unit(numbers(direction, "direction", 3), "direction"))
    return vector(origin, "origin"), way, distance(max_distance, "max_distance")
