"""The geometry that is drawn: one model for each primitive and mesh, shared by all its uses."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.render_mesh import AlphaMode, RenderMesh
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
from tangency.scene.errors import SceneError
from tangency.scene.shapes import MeshSource
from tangency_editor.render.surfaces import PLAIN_COLOR, Surface, merged

BOX, CAPSULE, CYLINDER, CONE = range(4)
"""The primitives' numbers. Each spans -1 to 1, and a sphere is a capsule that is not stretched."""
PRIMITIVE_COUNT = 4
SEGMENTS_BY_LOD = (4, 8, 16, 48)
FINEST_LOD = len(SEGMENTS_BY_LOD) - 1
VERTEX_WIDTHS = 4, 3, 4, 2
"""Of the attributes that `shape.vert` reads."""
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
    colors: Floats | None = None
    uvs: Floats | None = None
    surfaces: tuple[Surface, ...] = ()

    @cached_property
    def edges(self) -> Ints:
        """Pairs of vertex numbers: the lines that show the shape."""
        return _creases(self.mesh) if self.outline is None else self.outline

    def stretched(self, stretch: float) -> TriangleMesh:
        if self.lifts is None or not stretch:
            return self.mesh
        lifted = self.mesh.vertices + np.outer(self.lifts, (0, stretch, 0))
        return TriangleMesh(lifted, self.mesh.triangles)

    def vertex_rows(self) -> NDArray[np.float32]:
        """Position, lift, normal, colour and UV of each vertex."""
        rows = np.zeros((len(self.mesh.vertices), sum(VERTEX_WIDTHS)), np.float32)
        rows[:, :3] = self.mesh.vertices
        rows[:, 3] = 0 if self.lifts is None else self.lifts
        rows[:, 4:7] = 0 if self.normals is None else self.normals
        rows[:, 7:11] = PLAIN_COLOR if self.colors is None else self.colors
        rows[:, 11:] = 0 if self.uvs is None else self.uvs
        return rows


class Form(Enum):
    """How a mesh is drawn. SMOOTH has the art's normals, for a Visual that gives the colour."""

    FLAT = auto()
    HULL = auto()
    SMOOTH = auto()
    ART = auto()


class ModelLibrary:
    """Owns a scene's models and their bounds. Each has a number, and the primitives come first."""

    def __init__(self, meshes: MeshLibrary) -> None:
        self.meshes = meshes
        self.blended: set[int] = set()
        """The models that have a blended surface."""
        self._numbers: dict[tuple[MeshSource, Form], int] = {}
        self._slopes: dict[int, int] = {}
        self._cut: dict[tuple[TriangleMesh | RenderMesh, Form], int] = {}
        self._spare: list[int] = []
        self._most_cut = _SPARE_CUT_MODELS
        self._models = [primitive(number, FINEST_LOD) for number in range(PRIMITIVE_COUNT)]
        self._boxes = np.tile(floats([(0, 0, 0), (1, 1, 1)]), (2 * PRIMITIVE_COUNT, 1, 1))

    def number_of(self, source: MeshSource, form: Form) -> int:
        """Raises SceneError if the mesh cannot be read."""
        if (source, form) not in self._numbers:
            self._numbers[source, form] = self._load(source, form)
        return self._numbers[source, form]

    def number_of_slope(self, steps: int) -> int:
        """Stairs that are 1 m each way, or with no steps a ramp."""
        if steps not in self._slopes:
            mesh = stairs_mesh(1, 1, 1, steps) if steps else ramp_mesh(1, 1, 1)
            self._slopes[steps] = self._add(mesh, Form.FLAT)
        return self._slopes[steps]

    def number_of_cut(self, mesh: TriangleMesh | RenderMesh, form: Form) -> int:
        if (mesh, form) not in self._cut:
            self._cut[mesh, form] = self._add(mesh, form)
        return self._cut[mesh, form]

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

    def _load(self, source: MeshSource, form: Form) -> int:
        mesh = self.meshes.mesh(source)
        if not len(mesh.vertices):
            raise SceneError("a mesh has no vertices")
        if not len(mesh.triangles):
            return self._add(mesh, Form.HULL)
        has_art = form in (Form.SMOOTH, Form.ART)
        return self._add(self.meshes.render_mesh(source) if has_art else mesh, form)

    def _add(self, mesh: TriangleMesh | RenderMesh, form: Form) -> int:
        number, model = self._spare.pop() if self._spare else len(self._models), _model(mesh, form)
        self._models[number : number + 1] = [model]
        self.blended.discard(number)
        if any(each.shading.alpha_mode is AlphaMode.BLEND for each in model.surfaces):
            self.blended.add(number)
        if number == len(self._boxes):
            self._boxes = np.concatenate([self._boxes, self._boxes])
        low, high = model.mesh.bounds
        self._boxes[number] = (low + high) / 2, (high - low) / 2
        return number


def _model(mesh: TriangleMesh | RenderMesh, form: Form) -> Model:
    if isinstance(mesh, TriangleMesh):
        return Model(mesh.hull if form is Form.HULL else mesh)
    whole, surfaces = merged(mesh)
    shape = TriangleMesh(whole.vertices, whole.triangles)
    if form is Form.SMOOTH:
        return Model(shape, whole.normals)
    return Model(shape, whole.normals, colors=whole.colors, uvs=whole.uvs, surfaces=surfaces)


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
