"""Loading pybullet quietly, and one client with its shapes."""

import ctypes
import gc
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tangency.geometry.flat_faces import Plate, slabs_of, soles_of
from tangency.geometry.solid import BakedShape, ShapeKind
from tangency.geometry.transforms import Floats, Ints, floats, from_matrix
from tangency.scene.errors import SceneError

_MARGIN = 0.001
"""Bullet grows a hull by this much, so a hull is handed over that much smaller."""
_MOST_TRIANGLES = 2700 if sys.platform == "darwin" else 43_000
"""In one Bullet shape, which holds 8,192 vertices on macOS and 131,072 elsewhere."""
_CLIENT_BYTES = 128 * 2**20
"""A client takes 30 MB, and numpy's first matrix product about as much. The rest is to spare."""
_SHAPE_BUDGET = 4000
_LEFT_BY_A_BODY = 0.25
"""A removed body leaves behind about this much of a shape's memory."""
_AT_REST = ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))


class BulletUnavailableError(Exception):
    pass


@contextmanager
def _quiet() -> Iterator[None]:
    """Hides what C code prints."""
    with Path(os.devnull).open("w") as nowhere:
        saved = {}
        for stream in (1, 2):
            with suppress(OSError):
                saved[stream] = os.dup(stream)
                os.dup2(nowhere.fileno(), stream)
        try:
            yield
        finally:
            with suppress(OSError, TypeError, AttributeError):
                ctypes.CDLL(None).fflush(None)
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)


@cache
def load_bullet() -> Any:
    try:
        with _quiet():
            import pybullet
    except (ImportError, OSError) as error:
        raise BulletUnavailableError(str(error)) from error
    return pybullet


def _connect() -> int:
    """A client's id, or -1. Memory is tried first, since Bullet aborts when it runs out."""
    try:
        mmap.mmap(-1, _CLIENT_BYTES).close()
    except OSError:
        return -1
    api = load_bullet()
    with _quiet():
        return int(api.connect(api.DIRECT))


class _Closed:
    """Stands in for pybullet once a client has gone."""

    def __getattr__(self, name: str) -> Any:
        raise SceneError("the world is closed")


class Client:
    """Bullet never frees a shape, so shapes are shared, and `reset` starts afresh past a budget."""

    def __init__(self) -> None:
        self.id = _connect()
        if self.id < 0:
            gc.collect()  # A world that was dropped unclosed holds its client until then.
            self.id = _connect()
        if self.id < 0:
            raise SceneError(
                "there is no room for another world, in memory or among pybullet's 1,024 clients: "
                "close the worlds that are done"
            )
        self.api = load_bullet()
        # Its renderer would build a picture of every body, and warn of the files that it misses.
        with _quiet(), suppress(self.api.error):
            self.call("unloadPlugin", self.call("loadPlugin", "tinyRendererPlugin"))
        self._whole: dict[BakedShape, list[int]] = {}
        self._moving: dict[BakedShape, int] = {}
        self._fixed: dict[BakedShape, list[tuple[int, Plate | None]]] = {}
        self._spent = 0.0

    def call(self, function: str, *args: Any, **named: Any) -> Any:
        return getattr(self.api, function)(*args, physicsClientId=self.id, **named)

    def close(self) -> None:
        if self.id >= 0:
            self.call("disconnect")
            self.api, self.id = _Closed(), -1

    def is_over_budget(self, colliders: int) -> bool:
        return self._spent > _SHAPE_BUDGET + 2 * colliders

    def remove(self, handle: int, *, retire: bool) -> None:
        """A rule for a pair outlives its bodies, so the number of a body with one is retired."""
        self.api.removeBody(handle, self.id)
        self._spent += _LEFT_BY_A_BODY
        if retire:
            self._spent += 4
            self.call("createMultiBody", useMaximalCoordinates=True)

    def reset(self) -> None:
        """Drops every body and shape."""
        self.call("resetSimulation")
        self._whole, self._moving, self._fixed, self._spent = {}, {}, {}, 0

    def shapes(self, solid: BakedShape) -> list[int]:
        """The solid as it is: one shape, or several for a large mesh."""
        if (shapes := self._whole.get(solid)) is None:
            shapes = self._whole[solid] = self._make(solid)
        return shapes

    def dynamic_shape(self, solid: BakedShape) -> int:
        """The solid with a box under each large flat face, for it to slide on."""
        if solid not in self._moving:
            self._moving[solid] = self._with_soles(solid)
        return self._moving[solid]

    def fixed_shapes(self, solid: BakedShape) -> list[tuple[int, Plate | None]]:
        """The solid with its flat rectangles as boxes. Each box comes with its place."""
        if solid.kind is not ShapeKind.MESH:
            return [(shape, None) for shape in self.shapes(solid)]
        if solid not in self._fixed:
            assert solid.mesh is not None
            slabs, rest = slabs_of(solid.mesh)
            pieces = self._meshes(solid.mesh.vertices, rest, self.api.GEOM_CONCAVE_INTERNAL_EDGE)
            self._fixed[solid] = [(piece, None) for piece in pieces]
            self._fixed[solid] += [(self._box(slab.half), slab) for slab in slabs]
        return self._fixed[solid]

    def _create(self, kind: int, **sizes: Any) -> int:
        self._spent += 1 + len(sizes.get("vertices", ())) // 100
        return int(self.call("createCollisionShape", kind, **sizes))

    def _box(self, half: Any) -> int:
        return self._create(self.api.GEOM_BOX, halfExtents=list(half))

    def _make(self, solid: BakedShape) -> list[int]:
        api, (x, y, _) = self.api, solid.half_extents
        match solid.kind:
            case ShapeKind.SPHERE:
                return [self._create(api.GEOM_SPHERE, radius=solid.convex_radius)]
            case ShapeKind.CAPSULE:
                return [self._create(api.GEOM_CAPSULE, radius=solid.convex_radius, height=2 * y)]
            case ShapeKind.BOX:
                return [self._box(solid.half_extents)]
            case ShapeKind.CYLINDER:
                return [self._create(api.GEOM_CYLINDER, radius=x, height=2 * y)]
        assert solid.mesh is not None
        if solid.kind is ShapeKind.MESH:
            return self._meshes(solid.mesh.vertices, solid.mesh.triangles, 0)
        vertices = _shrunk(solid, _MARGIN)
        every = len(vertices) // (3 * _MOST_TRIANGLES) + 1
        return [self._create(api.GEOM_MESH, vertices=vertices[::every].tolist())]

    def _meshes(self, vertices: Floats, triangles: Ints, flags: int) -> list[int]:
        shapes = []
        for start in range(0, len(triangles), _MOST_TRIANGLES):
            used, indices = np.unique(
                triangles[start : start + _MOST_TRIANGLES], return_inverse=True
            )
            sizes = {"vertices": vertices[used].tolist(), "indices": indices.ravel().tolist()}
            shapes.append(self._create(self.api.GEOM_MESH, flags=flags, **sizes))
        return shapes

    def _with_soles(self, solid: BakedShape) -> int:
        api, (radius, half_height, _) = self.api, solid.half_extents
        if solid.kind is ShapeKind.CYLINDER and solid.depth > 4 * _MARGIN:
            soles = [
                Plate(np.zeros(3), np.eye(3), floats((radius * 0.7, radius * 0.7, half_height)))
            ]
            sizes: dict[str, Any] = {
                "radii": [radius, 0],
                "lengths": [2 * (half_height - _MARGIN), 0],
            }
            return self._compound(api.GEOM_CYLINDER, sizes, soles)
        if solid.mesh is None or solid.depth <= 4 * _MARGIN or not (soles := soles_of(solid.mesh)):
            return self.shapes(solid)[0]
        with _as_stl(_shrunk(solid, 2 * _MARGIN)) as file:
            sizes = {
                "fileNames": [file] + [""] * len(soles),
                "meshScales": [(1, 1, 1)] * (len(soles) + 1),
            }
            return self._compound(api.GEOM_MESH, sizes, soles)

    def _compound(self, kind: int, sizes: dict[str, Any], soles: list[Plate]) -> int:
        self._spent += 1 + len(soles)
        shape = self.call(
            "createCollisionShapeArray",
            [kind] + [self.api.GEOM_BOX] * len(soles),
            halfExtents=[(0, 0, 0)] + [sole.half.tolist() for sole in soles],
            collisionFramePositions=[_AT_REST[0]] + [sole.centre.tolist() for sole in soles],
            collisionFrameOrientations=[_AT_REST[1]]
            + [from_matrix(s.axes).tolist() for s in soles],
            **sizes,
        )
        return int(shape)


def _shrunk(solid: BakedShape, by: float) -> Floats:
    assert solid.mesh is not None
    return solid.mesh.vertices * np.maximum(1 - by / floats(solid.half_extents), 0.01)


@contextmanager
def _as_stl(points: Floats) -> Iterator[str]:
    """A compound takes a hull only from a file, of which it reads only the corners."""
    records = np.zeros(
        -(-len(points) // 3), [("normal", "<f4", 3), ("corners", "<f4", 9), ("", "<u2")]
    )
    records["corners"] = np.resize(points, (len(records), 9))
    with TemporaryDirectory(prefix="tangency-") as folder:
        file = Path(folder, "hull.stl")
        file.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
        yield str(file)
