"""The headless commands. Status 0 is success, 1 a failure in the scene, and 2 bad input."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tangency.cli import check, convert, explain, playtest, run, test
from tangency.cli.output import pipe_safe_output
from tangency.playtesting.report import PlaytestReport
from tangency.scene.errors import SceneError, as_scene_error
from tangency.scene.scene import Scene

_MODULES = {
    "run": run,
    "check": check,
    "explain": explain,
    "test": test,
    "playtest": playtest,
    "convert": convert,
}
COMMANDS = tuple(_MODULES)
BAD_INPUT = 2
_INTERRUPTED = 130
"""What shells report for Ctrl+C."""


def main(
    argv: Sequence[str] | None = None,
    draw: Callable[[Scene, PlaytestReport, Path], object] | None = None,
) -> int:
    """`draw` makes a playtest's picture, for which the runtime has no renderer."""
    parser = argparse.ArgumentParser(prog="tangency", allow_abbrev=False)
    parser.set_defaults(draw=draw)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _MODULES.items():
        about = module.__doc__
        module.add_arguments(
            commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        )
    try:
        arguments = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    with pipe_safe_output():
        try:
            return int(_MODULES[arguments.command].execute(arguments))
        except (SceneError, MemoryError) as error:
            print(f"tangency: {as_scene_error(error).in_file(arguments.file)}", file=sys.stderr)
            return BAD_INPUT
        except KeyboardInterrupt:
            return _INTERRUPTED
