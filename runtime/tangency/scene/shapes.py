"""The shapes, as a scene declares them."""

from math import ceil
from typing import Annotated

from msgspec import Meta

from tangency.scene.fields import ONE, Name, Positive, Record, Role, Vec3, about, length

MOST_STEPS = 256

Index = Annotated[int, Meta(ge=0)]


class InlineMesh(Record, frozen=True, cache_hash=True):
    """A mesh written out in the scene. A hull needs only the vertices."""

    vertices: Annotated[tuple[Vec3, ...], about("The corners.", unit="m")]
    triangles: Annotated[
        tuple[tuple[Index, Index, Index], ...], about("Three vertex numbers each, from 0.")
    ] = ()


MeshSource = Name | InlineMesh
_Source = Annotated[MeshSource, about("A glTF, GLB, OBJ or STL file.", role=Role.MESH)]
_Radius = Annotated[float, length("Distance from the centre or axis to the surface.")]

_Width = Annotated[float, length("From side to side, along X.")]
_Rise = Annotated[float, length("Total height, from the base to the top.")]
_Run = Annotated[float, length("Total length, along Z.")]


class _Shape(Record, frozen=True, tag_field="kind"):
    pass


class Box(_Shape, frozen=True):
    """A box."""

    size: Annotated[tuple[Positive, Positive, Positive], about("Full extents.", unit="m")] = ONE


class Sphere(_Shape, frozen=True):
    """A ball."""

    radius: _Radius = 0.5


class Capsule(_Shape, frozen=True):
    """A cylinder with round ends, along Y. It is a sphere when too short for its ends."""

    height: Annotated[float, length("Total height, with both ends.")] = 2.0
    radius: _Radius = 0.5


class Cylinder(_Shape, frozen=True):
    """A cylinder along Y."""

    height: Annotated[float, length("Height along Y.")] = 1.0
    radius: _Radius = 0.5


class Cone(_Shape, frozen=True):
    """A cone along Y, tip up, centred at half its height."""

    height: Annotated[float, length("Height from the base to the tip.")] = 1.0
    radius: Annotated[float, length("Radius of the base.")] = 0.5


class Ramp(_Shape, frozen=True):
    """A wedge that climbs toward -Z. The middle of its base is at the origin."""

    width: _Width = 2.0
    rise: _Rise = 1.0
    run: _Run = 2.0


class Stairs(_Shape, frozen=True):
    """Equal, solid steps that climb toward -Z. The middle of their base is at the origin."""

    width: _Width = 2.0
    rise: _Rise = 1.0
    run: _Run = 2.0
    step_height: Annotated[
        float, length(f"Highest that a step may be. It sets their number, up to {MOST_STEPS}.")
    ] = 0.2

    @property
    def steps(self) -> int:
        return max(ceil(min(self.rise / self.step_height, MOST_STEPS) - 1e-9), 1)


class ConvexHull(_Shape, frozen=True):
    """The tightest convex wrap of a mesh."""

    mesh: _Source


class Mesh(_Shape, frozen=True):
    """A mesh's own triangles. It is built as a hull for a trigger or on a dynamic body."""

    mesh: _Source


Primitive = Box | Sphere | Capsule | Cylinder | Cone | Ramp | Stairs
Shape = Primitive | ConvexHull | Mesh
