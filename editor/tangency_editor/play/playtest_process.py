"""The playtest process. After its search it stays, to prove routes to the places it painted."""

import os
import signal
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from tangency.geometry.transforms import Floats, floats
from tangency.playtesting.report import Cell, Progress
from tangency.playtesting.session import Playtest
from tangency.scene.errors import SceneError, as_scene_error
from tangency_editor.play.messages import Failure
from tangency_editor.play.pipes import EditorPipes
from tangency_editor.play.playtest_messages import Route, Search, Searched, Searching

_NICENESS = 5
"""The search takes every core, and the editor must still answer."""


def main() -> None:
    if sys.platform != "win32":
        os.setsid()  # Its workers then share a process group, and can be ended together.
        os.nice(_NICENESS)
    pipes = EditorPipes(_end_with_workers)

    def progress(made: Progress) -> None:
        pipes.report(Searching(made.text, made.cell_size, _rows(made.cells)))

    search: Search = pipes.commands.get()
    try:
        with Playtest(
            search.scene, search.seconds, allow_scripts=search.allow_scripts, progress=progress
        ) as playtest:
            report = playtest.run()
            pipes.report(Searched(replace(report, cells=()), _rows(report.cells)))
            while True:
                asked: Route = pipes.commands.get()
                if pipes.commands.empty():  # Otherwise the user has clicked elsewhere since.
                    pipes.report(Route(asked.position, playtest.route_to(asked.position)))
    except (SceneError, MemoryError) as error:
        pipes.report(Failure(str(as_scene_error(error))))


def _rows(cells: Sequence[Cell]) -> Floats:
    return floats([(*each.position, each.paint) for each in cells]).reshape(-1, 4)


def _end_with_workers() -> None:
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    main()
