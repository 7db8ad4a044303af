"""The seven shapes, as a scene declares them."""

from typing import Annotated

from msgspec import Meta

from tangency.scene.fields import ONE, Name, Positive, Record, Role, Vec3, about, length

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


class ConvexHull(_Shape, frozen=True):
    """The tightest convex wrap of a mesh."""

    mesh: _Source


class Mesh(_Shape, frozen=True):
    """A mesh's own triangles. It is built as a hull for a trigger or on a dynamic body."""

    mesh: _Source


Primitive = Box | Sphere | Capsule | Cylinder | Cone
Shape = Primitive | ConvexHull | Mesh
