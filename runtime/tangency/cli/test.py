"""Run the scene tests in a file or a folder."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import indent

from tangency.compiled import IS_COMPILED, SLOW_NOTICE
from tangency.scene.errors import SceneError
from tangency.scene.file_io import make_folder, write_atomically
from tangency.testing.junit import as_junit
from tangency.testing.running import Outcome, failure_recording
from tangency.testing.scene_test import SUFFIX, tests_under
from tangency.testing.subprocess_runner import TIMEOUT, run_in_subprocess


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) <= 10**6):
        raise ArgumentTypeError(f'expected a whole number of 1 or more, but found "{text}"')
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="PATH", type=Path, help="a test, or a folder of them")
    parser.add_argument("--allow-scripts", action="store_true", help="run the scenes' scripts")
    parser.add_argument("--junit", "--junit-xml", type=Path, metavar="FILE", help="write JUnit XML")
    parser.add_argument(
        "--jobs", "-j", type=_positive, metavar="N", help="tests at a time (default: one a core)"
    )
    parser.add_argument(
        "--timeout",
        type=_positive,
        default=TIMEOUT,
        metavar="SECONDS",
        help=f"stop a test that takes longer (default {TIMEOUT:g})",
    )
    parser.add_argument(
        "--recordings",
        type=Path,
        metavar="FOLDER",
        help="where failures leave their recordings (default: beside each test)",
    )


def execute(arguments: Namespace) -> int:
    if not arguments.file.exists():
        raise SceneError("there is no such file or folder")
    if not (files := list(tests_under(arguments.file))):
        raise SceneError(f"there are no scene tests (*{SUFFIX}) here")

    def run(file: Path) -> Outcome:
        recording = _recording_for(file, arguments.file, arguments.recordings)
        allowed, timeout = arguments.allow_scripts, arguments.timeout
        return run_in_subprocess(file, allow_scripts=allowed, recording=recording, timeout=timeout)

    if not IS_COMPILED:
        print(f"tangency: {SLOW_NOTICE}", file=sys.stderr)
    outcomes = []
    pool = ThreadPoolExecutor(arguments.jobs or os.cpu_count())
    try:
        for outcome in pool.map(run, files):
            outcomes.append(outcome)
            _report(outcome)
    finally:
        pool.shutdown(cancel_futures=True)
    counts = Counter(map(_status, outcomes))
    words = {"PASS": "passed", "FAIL": "failed", "ERROR": "could not be run"}
    print(", ".join(f"{counts[status]} {word}" for status, word in words.items() if counts[status]))
    if arguments.junit:
        make_folder(arguments.junit.parent)
        write_atomically(arguments.junit, as_junit(outcomes))
    return 2 if counts["ERROR"] else 1 if counts["FAIL"] else 0


def _recording_for(file: Path, root: Path, folder: Path | None) -> Path | None:
    """The tests' own tree is repeated in `folder`, since two of them may share a name."""
    if folder is None:
        return None
    recording = failure_recording(folder / (file.relative_to(root) if root.is_dir() else file.name))
    make_folder(recording.parent)
    return recording


def _status(outcome: Outcome) -> str:
    return "PASS" if outcome.passed else "ERROR" if outcome.error else "FAIL"


def _report(outcome: Outcome) -> None:
    print(f"{_status(outcome):<6}{outcome.file} ({outcome.seconds:.1f} s)", flush=True)
    if outcome.error:
        print(f"tangency: {outcome.error}", file=sys.stderr)
    elif details := str(outcome):
        print(f"{indent(details, ' ' * 6)}\n")
