"""Prints the table: `python3 dev.py bench [NAME ...]`. It fails if a target is missed.

A name is a benchmark's or a module's. Each benchmark has a process to itself, so that none is
slowed by what another left in memory.
"""

import multiprocessing
import os
import sys
from contextlib import nullcontext

from tests.benchmarks import (
    behaviour,
    drawing,
    editor,
    gameplay,
    joints,
    mover,
    playtesting,
    recording,
    runtime,
    steadiness,
)
from tests.benchmarks.table import HEADING, print_rows

MODULES = (
    *(gameplay, joints, mover, playtesting, runtime),
    *(behaviour, recording, editor, drawing, steadiness),
)
NAMED = {
    **{module.__name__.rpartition(".")[2]: module.BENCHMARKS for module in MODULES},
    **{each.__name__: [each] for module in MODULES for each in module.BENCHMARKS},
}


def display():
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        return nullcontext()
    from pyvirtualdisplay import Display  # It comes with pytest-xvfb.

    return Display(backend="xvfb", size=(1600, 1000), color_depth=24)


def passes(benchmark):
    process = multiprocessing.get_context("spawn").Process(target=print_rows, args=(benchmark,))
    process.start()
    process.join()
    return process.exitcode == 0


def main(names):
    if unknown := set(names) - NAMED.keys():
        sys.exit(f"There is no {', '.join(sorted(unknown))}. Choose from: {', '.join(NAMED)}")
    groups = [NAMED[name] for name in names] or [module.BENCHMARKS for module in MODULES]
    print(HEADING, flush=True)
    with display():
        failed = [each.__name__ for group in groups for each in group if not passes(each)]
    return f"Missed or failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
