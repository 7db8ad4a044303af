"""Import or export a scene. The files' extensions say which formats."""

import os
import sys
from argparse import ArgumentParser, Namespace
from functools import cache
from pathlib import Path

from tangency.cli.output import plural
from tangency.formats.decomposition_process import Report
from tangency.formats.mesh_files import GLTF_SUFFIXES
from tangency.formats.notes import Notes
from tangency.formats.opening import read_any
from tangency.formats.plain_models import (
    COLLIDERS,
    METRES,
    UP_AXES,
    ModelOptions,
    with_model_options,
)
from tangency.formats.saving import DIALECTS, MOST_NAMES_REPORTED, write_any
from tangency.scene.errors import SceneError
from tangency.scene.text_files import has_comments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="IN", help=".scene.json, .glb, .gltf, .obj or .stl")
    parser.add_argument("out", metavar="OUT", help=".scene.json, .glb, .gltf, .zip or a folder")
    usual = ModelOptions()
    plain = parser.add_argument_group("for a model with no physics")
    for group, name, choices, default, help in (
        (parser, "--dialect", DIALECTS, "khr", "the physics extensions to write"),
        (plain, "--colliders", COLLIDERS, usual.colliders, "what each mesh collides as"),
        (plain, "--unit", METRES, usual.unit, "the model's unit of length"),
        (plain, "--up", UP_AXES, usual.up, "the model's up axis"),
    ):
        help = f"{help} (default {default})"
        group.add_argument(name, type=str.lower, choices=list(choices), default=default, help=help)
    help = f"with --colliders parts, the most for each mesh (default {usual.parts})"
    plain.add_argument("--parts", type=int, default=usual.parts, metavar="N", help=help)


def execute(arguments: Namespace) -> int:
    options = ModelOptions(arguments.colliders, arguments.unit, arguments.up, arguments.parts)
    if options.parts != ModelOptions.parts and options.colliders != "parts":
        raise SceneError("--parts needs --colliders parts")
    imported, out = read_any(Path(arguments.file)), Path(arguments.out)
    if out.is_file() and out.samefile(arguments.file):
        raise SceneError("it would be overwritten by its own conversion: give OUT another name")
    if Path(arguments.file).suffix.lower() == ".json" and has_comments(Path(arguments.file)):
        imported.notes.add("Its comments are not carried over")
    if options != ModelOptions() and not imported.is_plain:
        imported.notes.add("--colliders, --unit and --up apply only to a model with no physics")
    print_notes(arguments.file, imported.notes)
    scene = with_model_options(imported, options, _progress_printer()).scene
    as_folder = arguments.out.endswith(("/", os.sep))
    notes = write_any(scene, out, arguments.dialect, imported.scripts, as_folder=as_folder)
    report = notes.lines(MOST_NAMES_REPORTED)
    print(f"Wrote {out}: {len(scene.slots):,} {plural('slot', len(scene.slots))}.")
    if report and out.suffix.lower() in GLTF_SUFFIXES:
        print("What is lost or different in other programs, the gravest first:")
    for line in report:
        print(f"  {line}")
    return 0


def _progress_printer() -> Report:
    @cache
    def report(done: int, total: int) -> None:
        if done < total and sys.stderr.isatty():
            print(f"Making parts: mesh {done + 1} of {total}", file=sys.stderr)

    return report


def print_notes(file: str, notes: Notes) -> None:
    """What an import could not keep goes to standard error, where it spoils no output."""
    for line in notes.lines():
        print(f"tangency: {file}: {line}", file=sys.stderr)
