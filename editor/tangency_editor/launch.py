"""The `tangency` command. Qt is imported only by the commands that open a window."""

import argparse
import os
import sys
from importlib.metadata import version
from pathlib import Path

from tangency.cli.convert import print_notes
from tangency.cli.main import COMMANDS
from tangency.cli.main import main as run_headless
from tangency.formats.opening import opened
from tangency.playtesting.report import PlaytestReport
from tangency.scene.errors import SceneError, as_scene_error
from tangency.scene.scene import Scene

_USAGE = """\
usage: tangency [FILE]                  open the editor
       tangency play FILE               play a scene in a window of its own
       tangency render FILE OUT.png     draw a scene without a window
       tangency {commands} ...
       tangency --version

Give --help after a command to see what it does and its options."""


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        return run_headless(arguments, _draw_playtest)
    usage = _USAGE.format(commands="|".join(COMMANDS))
    if first in ("-h", "--help", "--version"):
        print(f"tangency {version('tangency')}" if first == "--version" else usage)
        return 0
    try:
        if first == "play":
            return _play(arguments[1:])
        if first == "render":
            return _render(arguments[1:])
        if len(arguments) > 1 or first.startswith("-"):
            raise SceneError(f'there is no command or option "{first}"\n{usage}')
        return _edit(Path(first) if first else None)
    except (SceneError, MemoryError) as error:
        print(f"tangency: {as_scene_error(error)}", file=sys.stderr)
        return 2


def _edit(file: Path | None) -> int:
    if file and not file.is_file():
        raise SceneError("there is no such file or command", file=str(file))
    _require_display()
    from tangency_editor.window.application import run_editor

    return run_editor(file)


def _play(arguments: list[str]) -> int:
    options = _parser("play", "Plays a scene with no editor around it.").parse_args(arguments)
    with opened(options.file) as imported:
        print_notes(str(options.file), imported.notes)
        _require_display()
        from tangency_editor.window.application import run_player

        return run_player(imported.scene, options.file, options.allow_scripts)


def _render(arguments: list[str]) -> int:
    parser = _parser("render", "Draws a scene without a window.")
    parser.add_argument("out", type=Path, metavar="OUT.png", help="the picture to write")
    parser.add_argument("--steps", type=int, default=0, metavar="N", help="steps to run first")
    options = parser.parse_args(arguments)
    if options.steps < 0:
        parser.error("--steps cannot be negative")
    if options.out.suffix.lower() != ".png":
        parser.error("the picture's name must end in .png")
    from tangency_editor.render.snapshot import render_to_png

    with opened(options.file) as imported:
        print_notes(str(options.file), imported.notes)
        scene, allowed = imported.scene, options.allow_scripts
        warnings = render_to_png(scene, options.out, options.steps, allow_scripts=allowed)
    for warning in warnings:
        if not warning.endswith(tuple(imported.notes.lines())):  # A model's were printed above.
            print(f"tangency: warning: {warning}", file=sys.stderr)
    return 0


def _draw_playtest(scene: Scene, report: PlaytestReport, path: Path) -> None:
    """The renderer is imported only now, so that the other commands need no OpenGL."""
    from tangency_editor.render.playtest_picture import draw_playtest

    draw_playtest(scene, report, path)


def _parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"tangency {command}", description=description)
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a scene, a bundle's zip or a model"
    )
    parser.add_argument("--allow-scripts", action="store_true", help="run the scene's scripts")
    return parser


def _require_display() -> None:
    """Qt would abort, with a message that blames its plugins."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, names)):
        commands = ", ".join([*COMMANDS, "render"])
        raise SceneError(
            "there is no display to open a window on (DISPLAY is not set).\n"
            f"These commands need none: {commands}. See tangency --help."
        )
