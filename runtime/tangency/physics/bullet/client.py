"""Loading pybullet quietly, and one client with its shapes."""

import ctypes
import gc
import mmap
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import floats
from tangency.kernel import shapes
from tangency.kernel.shapes import BakedShape
from tangency.kernel.vectors import Pose, identity, matrix_of, zero
from tangency.scene.errors import SceneError

_MARGIN = 0.001
"""Bullet grows a hull by this much, so a hull is handed over that much smaller."""
_MOST_TRIANGLES = 2700 if sys.platform == "darwin" else 43_000
"""In one Bullet shape, which holds 8,192 vertices on macOS and 131,072 elsewhere."""
_CLIENT_BYTES = 128 * 2**20
"""A client takes 30 MB, and numpy's first matrix product about as much. The rest is to spare."""
_CLIENTS_BETWEEN_COLLECTIONS = 16
_SHAPE_BUDGET = 4000
_MOST_FOR_MESHES = 100_000
"""Meshes raise the budget by up to this, since starting afresh means preparing them again."""
_LEFT_BY_A_BODY = 0.25
"""A removed body leaves behind about this much of a shape's memory."""

Progress = Callable[[float], object]
"""Is told the share of some work that is done."""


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
        if self.id < 0 or self.id % _CLIENTS_BETWEEN_COLLECTIONS == 0 < self.id:
            gc.collect()  # A world that was dropped unclosed holds its client until then.
        if self.id < 0:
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
        self._shapes: dict[BakedShape, list[int]] = {}
        self._placed: dict[tuple[BakedShape, Pose], int] = {}
        self._spent = self._prepared = 0.0

    def call(self, function: str, *args: Any, **named: Any) -> Any:
        return getattr(self.api, function)(*args, physicsClientId=self.id, **named)

    def close(self) -> None:
        if self.id >= 0:
            self.call("disconnect")
            self.api, self.id = _Closed(), -1

    def is_over_budget(self, colliders: int) -> bool:
        return self._spent > _SHAPE_BUDGET + 2 * colliders + min(
            4 * self._prepared, _MOST_FOR_MESHES
        )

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
        self._shapes, self._placed, self._spent, self._prepared = {}, {}, 0, 0

    def prepare(self, meshes: list[BakedShape], progress: Progress | None = None) -> None:
        """Makes the shapes of meshes ahead of need, since a large one takes many steps' time."""
        wanted = [each for each in dict.fromkeys(meshes) if each not in self._shapes]
        total, done, spent = sum(len(each.mesh.triangles) for each in wanted), 0, self._spent
        for mesh in wanted:
            pieces = []
            for piece, triangles in self._pieces(mesh.mesh):
                pieces.append(piece)
                done += triangles
                if progress:
                    progress(done / total)
            self._shapes[mesh] = pieces
        self._prepared += self._spent - spent

    def shapes(self, shape: BakedShape) -> list[int]:
        """One, or several for a large mesh."""
        if shape.kind == shapes.MESH:
            self.prepare([shape])
        elif shape not in self._shapes:
            self._shapes[shape] = [self._convex(shape)]
        return self._shapes[shape]

    def placed_hull(self, shape: BakedShape, pose: Pose) -> int:
        """One with its pose baked in, which Bullet would otherwise wrap in a slow compound."""
        if (shape, pose) not in self._placed:
            shrink = np.maximum(1 - _MARGIN / floats(shape.half_extents), 0.01)
            vertices = (shape.mesh.vertices * shrink) @ floats(matrix_of(pose[1])).T + pose[0]
            every = len(vertices) // (3 * _MOST_TRIANGLES) + 1
            made = self._create(self.api.GEOM_MESH, vertices=vertices[::every].tolist())
            self._placed[shape, pose] = made
        return self._placed[shape, pose]

    def placed_shape(self, shape: BakedShape, pose: Pose) -> int:
        """A convex shape that lies at a pose within its link."""
        if shape.kind == shapes.HULL:
            return self.placed_hull(shape, pose)
        if (shape, pose) not in self._placed:
            place = {"collisionFramePosition": pose[0], "collisionFrameOrientation": pose[1]}
            self._placed[shape, pose] = self._convex(shape, **place)
        return self._placed[shape, pose]

    def _create(self, kind: int, **sizes: Any) -> int:
        self._spent += 1 + len(sizes.get("vertices", ())) // 100
        return int(self.call("createCollisionShape", kind, **sizes))

    def _convex(self, shape: BakedShape, **place: Any) -> int:
        api, (x, y, _) = self.api, shape.half_extents
        create: Callable[..., int] = partial(self._create, **place)
        match shape.kind:
            case shapes.SPHERE:
                return create(api.GEOM_SPHERE, radius=shape.convex_radius)
            case shapes.CAPSULE:
                return create(api.GEOM_CAPSULE, radius=shape.convex_radius, height=2 * y)
            case shapes.BOX:
                return create(api.GEOM_BOX, halfExtents=shape.half_extents)
            case shapes.CYLINDER:
                return create(api.GEOM_CYLINDER, radius=x, height=2 * y)
        return self.placed_hull(shape, (zero(), identity()))

    def _pieces(self, mesh: TriangleMesh) -> Iterator[tuple[int, int]]:
        """Each piece's shape, and how many triangles it has."""
        for start in range(0, len(mesh.triangles), _MOST_TRIANGLES):
            triangles = mesh.triangles[start : start + _MOST_TRIANGLES]
            used, indices = np.unique(triangles, return_inverse=True)
            sizes = {"vertices": mesh.vertices[used].tolist(), "indices": indices.ravel().tolist()}
            flags = self.api.GEOM_CONCAVE_INTERNAL_EDGE
            yield self._create(self.api.GEOM_MESH, flags=flags, **sizes), len(triangles)
