"""A child process's side of its pipes: commands come on standard input, and reports go out."""

import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any

from tangency_editor.play import messages


class EditorPipes:
    """Queues the editor's commands, and calls `on_closed` when the editor is gone."""

    def __init__(self, on_closed: Callable[[], object]) -> None:
        # Scripts and C code may use stdin and stdout, so the editor's pipes get other descriptors.
        self._incoming, self._outgoing = os.dup(0), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.commands: SimpleQueue[Any] = SimpleQueue()
        Thread(target=self._listen, args=(on_closed,), daemon=True).start()

    def report(self, message: object) -> None:
        self._outgoing.write(messages.packed(message))
        self._outgoing.flush()

    def _listen(self, on_closed: Callable[[], object]) -> None:
        buffer = bytearray()
        while data := os.read(self._incoming, 1 << 20):
            buffer += data
            for command in messages.unpacked(buffer):
                self.commands.put(command)
        on_closed()
