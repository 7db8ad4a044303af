"""Say why two colliders or slots do or do not interact."""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing, redirect_stdout
from pathlib import Path

from tangency.cli.convert import print_notes
from tangency.cli.run import step_count
from tangency.cli.starting import start_world
from tangency.explaining.excerpt import excerpt
from tangency.explaining.explanation import Explanation
from tangency.explaining.pairs import ExplainContext, explain_pair, selection_named
from tangency.formats.opening import opened
from tangency.scene.scene import Scene
from tangency.world.query_world import QueryWorld


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("a", metavar="A", help="a collider's id, or a slot's id or name")
    parser.add_argument("b", metavar="B", help="another")
    parser.add_argument(
        "--steps", type=step_count, default=0, metavar="N", help="steps to run first"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--allow-scripts", action="store_true", help="run scripts in those steps")


def execute(arguments: Namespace) -> int:
    with opened(Path(arguments.file)) as imported:
        print_notes(arguments.file, imported.notes)
        return _answer(imported.scene, arguments)


def _answer(scene: Scene, arguments: Namespace) -> int:
    if arguments.steps:
        with (
            redirect_stdout(sys.stderr),
            start_world(scene, allow_scripts=arguments.allow_scripts) as world,
        ):
            world.step(arguments.steps)
            explanation = world.explain(arguments.a, arguments.b)
    else:
        explanation = _as_authored(scene, arguments.a, arguments.b)
    print(_as_json(explanation) if arguments.json else explanation)
    return 0


def _as_authored(scene: Scene, a: str, b: str) -> Explanation:
    first, second = selection_named(scene, a), selection_named(scene, b)
    holders = (scene.collider_slots[each] for each in (*first.colliders, *second.colliders))
    with closing(QueryWorld(excerpt(scene, holders))) as still:
        return explain_pair(scene, first, second, ExplainContext(still.physics))


def _as_json(explanation: Explanation) -> str:
    names = ("response", "summary", "colliders", "gap", "receivers", "reasons")
    report = {name: getattr(explanation, name) for name in names}
    fixes = [fix.label for fix in explanation.fixes]
    return json.dumps(report | {"deciding": explanation.deciding.text, "fixes": fixes})
