"""Runs convex decomposition in a child process, so that it can be cancelled, or crash alone."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tangency.geometry.decomposition import convex_parts
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Floats
from tangency.scene.errors import SceneError

Report = Callable[[int, int], object]
"""It is given the meshes done and their total, many times a second. It cancels by raising."""
_POLL_SECONDS = 0.05


def decompose(
    meshes: Sequence[TriangleMesh], budget: int, report: Report | None = None
) -> list[list[Floats]]:
    """The corners of each mesh's parts. A mesh that is given twice is worked out once."""
    distinct = list(dict.fromkeys(meshes))
    if not distinct:
        return []
    with TemporaryDirectory() as name:
        folder = Path(name)
        for number, mesh in enumerate(distinct):
            np.savez(folder / f"{number}.mesh.npz", mesh.vertices, mesh.triangles)
        _run(folder, budget, lambda done: report and report(done, len(distinct)))
        parts = {mesh: _arrays(folder / f"{at}.parts.npz") for at, mesh in enumerate(distinct)}
    return [parts[mesh] for mesh in meshes]


def _run(folder: Path, budget: int, report: Callable[[int], object]) -> None:
    # -P keeps the working folder, which may be a stranger's project, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(folder), str(budget)]
    log = folder / "log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            while process.returncode is None:
                report(len(list(folder.glob("*.parts.npz"))))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.kill()
            process.wait()
    if process.returncode:
        said = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        why = said or f"its process ended with status {process.returncode}"
        raise SceneError(f"the convex parts could not be made: {why}")


def _arrays(file: Path) -> list[Floats]:
    with np.load(file) as arrays:
        return list(arrays.values())


def _main(folder: Path, budget: int) -> None:
    for number in count():
        if not (file := folder / f"{number}.mesh.npz").exists():
            return
        with np.load(file) as arrays:
            mesh = TriangleMesh(*arrays.values())
        np.savez(folder / f"{number}.parts.npz", *convex_parts(mesh, budget))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]))
