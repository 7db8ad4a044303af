"""Explore a level with its own user, and list its bugs."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tangency.cli.output import plural
from tangency.compiled import IS_COMPILED, SLOW_NOTICE
from tangency.formats.opening import opened
from tangency.playtesting.report import PlaytestReport, Status, Witness
from tangency.playtesting.session import playtest
from tangency.scene.errors import SceneError
from tangency.scene.file_io import make_folder
from tangency.scene.names import unique_name
from tangency.scene.scene import Scene
from tangency.testing.scene_test import SUFFIX

_LONGEST_NAME = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument(
        "--seconds", type=float, default=60, metavar="N", help="the most time to take (default 60)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object and no more")
    parser.add_argument(
        "--witnesses", type=Path, metavar="FOLDER", help="save each witness there as a scene test"
    )
    parser.add_argument("--picture", type=Path, metavar="OUT.png", help="draw the painted level")
    parser.add_argument("--allow-scripts", action="store_true", help="run the scene's scripts")


def execute(arguments: Namespace) -> int:
    if arguments.picture and arguments.picture.suffix.lower() != ".png":
        raise SceneError("the picture's name must end in .png", file=str(arguments.picture))
    if arguments.picture and arguments.draw is None:
        raise SceneError("--picture needs the editor's renderer: use the tangency command")
    if arguments.witnesses:
        make_folder(arguments.witnesses)
    if not IS_COMPILED:
        print(f"tangency: {SLOW_NOTICE}", file=sys.stderr)
    with opened(arguments.file) as imported:
        scene = imported.scene
        report = playtest(scene, arguments.seconds, allow_scripts=arguments.allow_scripts)
        plain = _as_plain(report, _WitnessFiles(arguments.witnesses, arguments.file))
        print(json.dumps(plain) if arguments.json else _in_words(report, plain, scene))
        if arguments.picture:
            arguments.draw(scene, report, arguments.picture)
    return int(bool(report.findings))


class _WitnessFiles:
    def __init__(self, folder: Path | None, scene: str) -> None:
        self._folder, self._scene = folder, scene
        self._used: set[str] = set()

    def save(self, witness: Witness | None, name: str) -> str | None:
        """Names that a disk might not tell apart are numbered."""
        if witness is None or self._folder is None:
            return None
        name = quote(name, safe=" ", errors="replace")[:_LONGEST_NAME].lstrip(".")
        name += unique_name(name.lower(), self._used)[len(name) :]
        self._used.add(name.lower())
        witness.save(file := self._folder / f"{name}{SUFFIX}", Path(self._scene).absolute())
        return str(file)


def _as_plain(report: PlaytestReport, files: _WitnessFiles) -> dict[str, Any]:
    targets = {
        name: {"status": each.status, "closest": each.closest}
        if each.status is Status.not_found
        else {"status": each.status, "witness": files.save(each.witness, name)}
        for name, each in report.targets.items()
    }
    findings = [
        {
            "code": each.code,
            "status": each.status,
            "slot": each.slot,
            "position": [round(number, 3) + 0.0 for number in each.position],
            "message": each.message,
            "witness": files.save(each.witness, each.code),
            "others": each.others,
            "depends_on": each.depends_on,
        }
        for each in report.findings
    ]
    return {
        "targets": targets,
        "findings": findings,
        "not_modelled": list(report.not_modelled),
        "tried": report.tried,
        "complete": report.complete,
    }


def _in_words(report: PlaytestReport, plain: dict[str, Any], scene: Scene) -> str:
    lines = []
    for finding, written in zip(report.findings, plain["findings"], strict=True):
        lines.append(str(finding))
        if written["witness"]:
            lines.append(f"    Witness: {written['witness']}")
    for slot, reason in report.not_modelled.items():
        lines.append(f"not modelled: {scene.slots[slot].label}: {reason}")
    statuses = Counter(each.status for each in report.targets.values())
    tally = ", ".join(f"{statuses[each]} {each}" for each in Status if statuses[each])
    count = len(report.findings)
    summary = f"Targets: {tally or 'none'}. {count or 'No'} {plural('finding', count)}."
    return "\n".join([*lines, report.tried, summary])
