"""The simulation process: commands come on standard input, and reports go to standard output."""

import ctypes
import os
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any

from tangency.scene.errors import SceneError, as_scene_error
from tangency.world.world import World
from tangency_editor.play import messages
from tangency_editor.play.simulation_loop import SimulationLoop

_PR_SET_PDEATHSIG = 1


def main() -> None:
    # Scripts and C code may use stdin and stdout, so the editor's pipes get other descriptors.
    incoming, outgoing = os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Die with the editor, even while C code holds the GIL and `_listen` cannot run.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def report(message: messages.Report) -> None:
        outgoing.write(messages.packed(message))
        outgoing.flush()

    def progress(share: float) -> None:
        report(messages.Preparing(int(100 * share)))

    commands: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(incoming, commands), daemon=True).start()
    start: messages.Start = commands.get()
    try:
        with World(
            start.scene, allow_scripts=start.allow_scripts, watch=True, progress=progress
        ) as world:
            SimulationLoop(world, commands, report).run()
    except (SceneError, MemoryError) as error:
        report(messages.Failure(str(as_scene_error(error))))


def _listen(pipe: int, commands: SimpleQueue[Any]) -> None:
    """Queues the editor's commands, and ends the process when the editor is gone."""
    buffer = bytearray()
    while data := os.read(pipe, 1 << 20):
        buffer += data
        for command in messages.unpacked(buffer):
            commands.put(command)
    os._exit(0)


if __name__ == "__main__":
    main()
