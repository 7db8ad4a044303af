"""Runs a scene test in a process of its own, so that a crash or an endless loop ends only it."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec

from tangency.recording.packing import encoded
from tangency.testing.monitors import Failure
from tangency.testing.running import Outcome, run_test

TIMEOUT = 300.0
"""Seconds."""
_CRASH_LINES_SHOWN = 10


def command_for(file: Path, *, allow_scripts: bool, recording: Path | None = None) -> list[str]:
    """The command that runs one test. `outcome_from` reads what it prints."""
    # -P keeps the working folder, which may be a stranger's project, off the import path.
    options = [str(file), "scripts" if allow_scripts else "", str(recording or "")]
    return [
        sys.executable,
        "-P",
        "-X",
        "utf8",
        "-m",
        "tangency.testing.subprocess_runner",
        *options,
    ]


def outcome_from(file: Path, output: bytes, printed: bytes) -> Outcome:
    try:
        return msgspec.msgpack.decode(output, type=Outcome)
    except msgspec.DecodeError:
        last = printed.decode(errors="replace").splitlines()[-_CRASH_LINES_SHOWN:]
        return _aborted(file, "\n".join(["its process crashed or exited", *last]))


def run_in_subprocess(
    file: Path, *, allow_scripts: bool, recording: Path | None = None, timeout: float = TIMEOUT
) -> Outcome:
    command = command_for(file, allow_scripts=allow_scripts, recording=recording)
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return _aborted(file, f"it was stopped after {timeout:g} s")
    return outcome_from(file, done.stdout, done.stderr)


def _aborted(file: Path, why: str) -> Outcome:
    return Outcome(str(file), failures=(Failure("the test runs to its end", why, 0),))


def _main(file: str, scripts: str, recording: str) -> None:
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # What a script prints must not get into the answer.
        recording_path = Path(recording) if recording else None
        output.write(encoded(run_test(file, allow_scripts=bool(scripts), recording=recording_path)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
