"""The geometry that is drawn: one model for each primitive and mesh, shared by all its uses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tangency.formats.cut_meshes import cut_mesh
from tangency.formats.mesh_library import MeshLibrary
from tangency.geometry.mesh import TriangleMesh, weld
from tangency.geometry.primitives import (
    box_mesh,
    capsule_mesh,
    cone_mesh,
    cylinder_mesh,
    ramp_mesh,
    stairs_mesh,
)
from tangency.geometry.transforms import Floats, Ints, dots, floats, normalised
from tangency.scene.cutouts import Cuts
from tangency.scene.errors import SceneError
from tangency.scene.fields import Vec3
from tangency.scene.shapes import MeshSource, Shape

BOX, CAPSULE, CYLINDER, CONE = range(4)
"""The primitives' numbers. Each spans -1 to 1, and a sphere is a capsule that is not stretched."""
PRIMITIVE_COUNT = 4
SEGMENTS_BY_LOD = (4, 8, 16, 48)
FINEST_LOD = len(SEGMENTS_BY_LOD) - 1
PLAIN_COLOR = (0.78, 0.78, 0.76)
_SPARE_CUT_MODELS = 16
_FEW_TRIANGLES = 2000
"""A mesh with fewer shows every crease as an edge. A denser one shows only sharp creases."""


@dataclass(frozen=True, eq=False)
class Model:
    """A mesh as it is drawn. With no `normals` it is shaded flat.

    `lifts` is 1 or -1 for each vertex of a capsule: the way it moves along Y as that is stretched.
    """

    mesh: TriangleMesh
    normals: Floats | None = None
    lifts: Floats | None = None
    outline: Ints | None = None

    @cached_property
    def edges(self) -> Ints:
        """Pairs of vertex numbers: the lines that show the shape."""
        return _creases(self.mesh) if self.outline is None else self.outline

    def stretched(self, stretch: float) -> TriangleMesh:
        if self.lifts is None or not stretch:
            return self.mesh
        lifted = self.mesh.vertices + np.outer(self.lifts, (0, stretch, 0))
        return TriangleMesh(lifted, self.mesh.triangles)

    def vertex_rows(self) -> Floats:
        """Position, lift, normal and colour of each vertex."""
        rows = np.zeros((len(self.mesh.vertices), 10))
        rows[:, :3] = self.mesh.vertices
        rows[:, 3] = 0 if self.lifts is None else self.lifts
        rows[:, 4:7] = 0 if self.normals is None else self.normals
        rows[:, 7:] = PLAIN_COLOR
        if self.mesh.colors is not None:
            rows[self.mesh.triangles, 7:] = self.mesh.colors[:, None]
        return rows


class ModelLibrary:
    """Owns a scene's models and their bounds. Each has a number, and the primitives come first."""

    def __init__(self, meshes: MeshLibrary) -> None:
        self._meshes = meshes
        self._numbers: dict[tuple[MeshSource, bool], int] = {}
        self._slopes: dict[int, int] = {}
        self._cut: dict[tuple[TriangleMesh, bool], int] = {}
        self._spare: list[int] = []
        self._most_cut = _SPARE_CUT_MODELS
        self._models = [primitive(number, FINEST_LOD) for number in range(PRIMITIVE_COUNT)]
        self._boxes = np.tile(floats([(0, 0, 0), (1, 1, 1)]), (2 * PRIMITIVE_COUNT, 1, 1))

    def number_of(self, source: MeshSource, as_hull: bool) -> int:
        """Raises SceneError if the mesh cannot be read."""
        if (source, as_hull) not in self._numbers:
            self._numbers[source, as_hull] = self._load(source, as_hull)
        return self._numbers[source, as_hull]

    def number_of_slope(self, steps: int) -> int:
        """Stairs that are 1 m each way, or with no steps a ramp."""
        if steps not in self._slopes:
            mesh = stairs_mesh(1, 1, 1, steps) if steps else ramp_mesh(1, 1, 1)
            self._slopes[steps] = self._add(mesh)
        return self._slopes[steps]

    def cut(self, shape: Shape, offset: Vec3, cuts: Cuts) -> TriangleMesh | None:
        return cut_mesh(shape, offset, cuts, self._meshes)

    def number_of_cut(self, mesh: TriangleMesh, as_hull: bool) -> int:
        if (mesh, as_hull) not in self._cut:
            self._cut[mesh, as_hull] = self._add(mesh.hull if as_hull else mesh)
        return self._cut[mesh, as_hull]

    def recycle(self, in_use: Callable[[], Ints]) -> None:
        """Frees the numbers of the cut models that are no longer drawn. A drag makes many."""
        if len(self._cut) > self._most_cut:
            used = set(np.unique(in_use()).tolist())
            self._spare += [number for number in self._cut.values() if number not in used]
            self._cut = {key: number for key, number in self._cut.items() if number in used}
            self._most_cut = len(self._cut) + _SPARE_CUT_MODELS

    def model(self, number: int, lod: int = FINEST_LOD) -> Model:
        return primitive(number, lod) if number < PRIMITIVE_COUNT else self._models[number]

    def boxes(self, numbers: Ints) -> tuple[Floats, Floats]:
        """The centre and half size of each model's bounds."""
        return self._boxes[numbers, 0], self._boxes[numbers, 1]

    def _load(self, source: MeshSource, as_hull: bool) -> int:
        mesh = self._meshes.mesh(source)
        if not len(mesh.vertices):
            raise SceneError("a mesh has no vertices")
        if as_hull or not len(mesh.triangles):
            mesh = mesh.hull
        return self._add(mesh)

    def _add(self, mesh: TriangleMesh) -> int:
        number = self._spare.pop() if self._spare else len(self._models)
        self._models[number : number + 1] = [
            Model(mesh if mesh.colors is None else _unshared(mesh))
        ]
        if number == len(self._boxes):
            self._boxes = np.concatenate([self._boxes, self._boxes])
        low, high = mesh.bounds
        self._boxes[number] = (low + high) / 2, (high - low) / 2
        return number


@cache
def primitive(number: int, lod: int) -> Model:
    segments = SEGMENTS_BY_LOD[lod]
    if number == BOX:
        return Model(box_mesh((2, 2, 2)))
    if number == CAPSULE:
        tall = capsule_mesh(4, 1, segments)
        lifts = np.sign(tall.vertices[:, 1])
        ball = TriangleMesh(tall.vertices - np.outer(lifts, (0, 1, 0)), tall.triangles)
        return Model(ball, ball.vertices, lifts, _rims_and_meridians(tall))
    if number == CYLINDER:
        return _with_flat_ends(cylinder_mesh(2, 1, segments), lambda outward: outward)
    return _with_flat_ends(cone_mesh(2, 1, segments), lambda outward: outward + floats((0, 0.5, 0)))


def _unshared(mesh: TriangleMesh) -> TriangleMesh:
    """The mesh with three vertices of its own for each triangle."""
    triangles = np.arange(mesh.triangles.size).reshape(-1, 3)
    return TriangleMesh(mesh.corners.reshape(-1, 3), triangles, mesh.colors)


def _with_flat_ends(mesh: TriangleMesh, side_normal: Callable[[Floats], Floats]) -> Model:
    """A cylinder or cone with smooth sides and flat caps, its vertices split along the rims."""
    faces = np.repeat(mesh.normals, 3, axis=0)
    points = mesh.corners.reshape(-1, 3)
    level = floats((1, 0, 1))
    on_axis = ~(points * level).any(axis=1, keepdims=True)
    sides = normalised(side_normal(normalised(np.where(on_axis, faces, points) * level)))
    normals = np.where(abs(faces[:, 1:2]) > 0.99, faces.round(), sides)
    first, labels = weld(np.hstack([points, normals]))
    split = TriangleMesh(points[first], labels.reshape(-1, 3))
    on_side = TriangleMesh(split.vertices, split.triangles[abs(mesh.normals[:, 1]) < 0.99])
    return Model(split, normals[first], None, _rims_and_meridians(on_side))


def _sides(triangles: Ints) -> Ints:
    """The three edges of each triangle, as sorted pairs of vertex numbers."""
    return np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)


def _rims_and_meridians(mesh: TriangleMesh) -> Ints:
    edges = np.unique(_sides(mesh.triangles), axis=0)
    x, y, z = mesh.vertices[edges].transpose(2, 0, 1)
    meridian = (abs(x) < 1e-9).all(axis=1) | (abs(z) < 1e-9).all(axis=1)
    rim = (np.hypot(x, z) > 1 - 1e-9).all(axis=1) & (y[:, 0] == y[:, 1])
    return np.asarray(edges[meridian | rim])


def _creases(mesh: TriangleMesh) -> Ints:
    """The boundary edges, and those at which the faces meet at an angle."""
    first, labels = weld(mesh.vertices)
    sides = _sides(first[labels][mesh.triangles])
    keys = sides[:, 0] * len(mesh.vertices) + sides[:, 1]
    _, one, which, uses = np.unique(keys, True, True, True)
    normals = np.repeat(mesh.normals, 3, axis=0)
    flat = np.cos(np.radians(1 if len(mesh.triangles) < _FEW_TRIANGLES else 25))
    shown = uses == 1
    shown[which[abs(dots(normals, normals[one][which])) < flat]] = True
    return np.asarray(sides[one[shown]])
