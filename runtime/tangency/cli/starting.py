"""Starts a world for a command, and tells the user about it on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tangency.scene.scene import Scene
from tangency.world.world import World


def start_world(
    scene: Scene, *, allow_scripts: bool, physics: bool = True, watch: bool = False
) -> World:
    with _progress_line() as progress:
        world = World(scene, physics, allow_scripts, watch=watch, progress=progress)
    for notice in world.notices:
        print(f"tangency: {notice}", file=sys.stderr)
    return world


@contextmanager
def _progress_line() -> Iterator[Callable[[float], None] | None]:
    """One line that is rewritten, and rubbed out at the end. A file or a pipe gets none."""
    shown = ""

    def write(text: str) -> None:
        nonlocal shown
        if text != shown:
            print(text.ljust(len(shown)), end="\r", file=sys.stderr, flush=True)
            shown = text

    def show(share: float) -> None:
        write(f"Preparing meshes: {share:.0%}" if share < 1 else "")

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        write("")
