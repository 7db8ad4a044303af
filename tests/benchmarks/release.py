"""Runs work on release 0.1.0, which is taken from the repository's history, in a child process."""

import io
import os
import pkgutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import tangency
from tests.benchmarks.table import timer

COMMIT = "c8299d4d5f55a81c577f28d99e288d48e6d4819d"
ROOT = Path(__file__).parents[2]


@contextmanager
def released_timer(maker, *arguments):
    """A `timer` of the step that `maker(*arguments)` gives there. The arguments are strings.

    The maker's module must import nothing that 0.1.0 lacks.
    """
    export = ["git", "archive", "--format=zip", COMMIT, "runtime", "projects"]
    archive = zipfile.ZipFile(io.BytesIO(subprocess.check_output(export, cwd=ROOT)))
    with TemporaryDirectory() as folder:
        archive.extractall(folder)
        name = f"{maker.__module__}:{maker.__name__}"
        with subprocess.Popen(
            [sys.executable, "-m", __name__, folder, name, *arguments],
            cwd=ROOT,
            env=os.environ | {"PYTHONPATH": str(Path(folder, "runtime"))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as child:

            def run(count):
                print(count, file=child.stdin, flush=True)
                return float(child.stdout.readline())

            yield run


def serve(folder, maker, *arguments):
    """Reads counts of steps, and answers with their seconds."""
    assert Path(tangency.__file__).is_relative_to(folder), tangency.__file__
    run = timer(pkgutil.resolve_name(maker)(*arguments))
    for line in sys.stdin:
        print(run(int(line)), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
