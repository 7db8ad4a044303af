"""The fragments that the blockout tools make, each to fill a volume."""

from dataclasses import dataclass

import numpy as np

from tangency.geometry.transforms import (
    Floats,
    affine,
    as_quaternion,
    as_vector,
    floats,
    from_matrix,
)
from tangency.scene.components import Component, Cutout
from tangency.scene.fields import Vec3
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Ramp, Stairs
from tangency.scene.slot import Slot
from tangency_editor.operations.templates import solid_collider


@dataclass(frozen=True, eq=False)
class Volume:
    """A box from `low` to `high`, which are measured along the rows of `axes`."""

    axes: Floats
    low: Floats
    high: Floats

    @property
    def size(self) -> Floats:
        return self.high - self.low

    @property
    def matrix(self) -> Floats:
        """From a unit cube around the origin to the world."""
        return affine(self.axes.T * self.size, self.at(0.5, 0.5, 0.5))

    def at(self, *fractions: float) -> Floats:
        """A point in the world, by fractions of the size."""
        return floats((self.low + self.size * fractions) @ self.axes)


@dataclass(frozen=True)
class RoomOptions:
    thickness: float = 0.25
    ceiling: bool = False


def box(volume: Volume) -> Scene:
    collider = solid_collider(Box(_tidy(volume.size)))
    return Scene([_slot("Box", volume.at(0.5, 0.5, 0.5), volume.axes, collider)])


def cutout(volume: Volume, name: str) -> Scene:
    component = Cutout(Box(_tidy(volume.size)))
    return Scene([_slot(name, volume.at(0.5, 0.5, 0.5), volume.axes, component)])


def slope(kind: type[Ramp | Stairs], volume: Volume, uphill: Floats) -> Scene:
    """`uphill` is a level unit vector along one of the volume's axes."""
    up = volume.axes[1]
    axes = floats([np.cross(uphill, up), up, -uphill])
    shape = kind(*_tidy(abs(axes @ volume.axes.T) @ volume.size))
    return Scene([_slot(kind.__name__, volume.at(0.5, 0, 0.5), axes, solid_collider(shape))])


def room(volume: Volume, options: RoomOptions) -> Scene:
    """The walls stand inside the volume, with the floor below it and any ceiling above."""
    (width, height, depth), thick = volume.size.tolist(), options.thickness
    x, z = (width - thick) / 2, (depth - thick) / 2
    slab, long = (width, thick, depth), (width, height, thick)
    short = thick, height, depth - 2 * thick
    parts = {
        "Floor": ((0, -thick / 2, 0), slab),
        "North Wall": ((0, height / 2, -z), long),
        "East Wall": ((x, height / 2, 0), short),
        "South Wall": ((0, height / 2, z), long),
        "West Wall": ((-x, height / 2, 0), short),
    }
    if options.ceiling:
        parts["Ceiling"] = (0, height + thick / 2, 0), slab
    children = (
        Slot(
            f"room_{name.lower().replace(' ', '_')}",
            name,
            "room",
            _tidy(floats(position)),
            components=(solid_collider(Box(_tidy(floats(size)))),),
        )
        for name, (position, size) in parts.items()
    )
    return Scene([_slot("Room", volume.at(0.5, 0, 0.5), volume.axes), *children])


def _slot(name: str, position: Floats, axes: Floats, *components: Component) -> Slot:
    rotation = as_quaternion(from_matrix(axes.T).round(12) + 0.0)
    return Slot(name.lower(), name, None, _tidy(position), rotation, components=components)


def _tidy(values: Floats) -> Vec3:
    return as_vector(values.round(6) + 0.0)
