"""The simulation process."""

import ctypes
import os
import signal
import sys

from tangency.scene.errors import SceneError, as_scene_error
from tangency.world.world import World
from tangency_editor.play import messages
from tangency_editor.play.pipes import EditorPipes
from tangency_editor.play.simulation_loop import SimulationLoop

_PR_SET_PDEATHSIG = 1


def main() -> None:
    # Die with the editor, even while C code holds the GIL and the pipe is not being read.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    pipes = EditorPipes(lambda: os._exit(0))

    def progress(share: float) -> None:
        pipes.report(messages.Preparing(int(100 * share)))

    start: messages.Start = pipes.commands.get()
    try:
        with World(
            start.scene, allow_scripts=start.allow_scripts, watch=True, progress=progress
        ) as world:
            SimulationLoop(world, pipes.commands, pipes.report, start.witness).run()
    except (SceneError, MemoryError) as error:
        pipes.report(messages.Failure(str(as_scene_error(error))))


if __name__ == "__main__":
    main()
