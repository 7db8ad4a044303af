"""Reading many bodies out of Bullet, which after its own step is the largest cost of ours."""

from collections.abc import Iterable
from itertools import repeat, starmap
from operator import add
from struct import Struct

import numpy as np

from tangency.geometry.transforms import Floats, Ints
from tangency.physics.bullet.client import Client
from tangency.physics.state.transforms import Pose

_TwoTuples = tuple[tuple[float, ...], tuple[float, ...]]


def read_poses(client: Client, handles: Ints) -> Pose:
    read = client.api.getBasePositionAndOrientation
    table = _table(map(read, handles.tolist(), repeat(client.id)), 7)
    return table[:, :3].copy(), table[:, 3:].copy()


def read_ball_centres(client: Client, handles: Ints) -> Floats:
    """Bullet gives a body's bounds in a third of the time that it takes to give its pose."""
    table = _table(map(client.api.getAABB, handles.tolist(), repeat(-1), repeat(client.id)), 6)
    return (table[:, :3] + table[:, 3:]) / 2


def read_motions(client: Client, handles: Ints) -> tuple[Floats, Floats]:
    """The velocities and the spins."""
    table = _table(map(client.api.getBaseVelocity, handles.tolist(), repeat(client.id)), 6)
    return table[:, :3], table[:, 3:]


def _table(answers: Iterable[_TwoTuples], width: int) -> Floats:
    """numpy's own conversions from tuples are slower than this."""
    packed = starmap(Struct(f"{width}d").pack, starmap(add, answers))
    return np.frombuffer(b"".join(packed)).reshape(-1, width)
