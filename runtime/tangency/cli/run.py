"""Run a scene with no window, and print its events."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import redirect_stdout
from math import isfinite
from typing import Any

from msgspec.structs import asdict

from tangency.behaviour.problems import behaviour_problems
from tangency.behaviour.tracing import plain
from tangency.cli.convert import print_notes
from tangency.cli.starting import start_world
from tangency.events.types import ContactEvent
from tangency.formats.opening import opened
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.world.world import World

_BAD_INPUT_CODES = {"unknown-graph", "unknown-node", "unknown-port", "unknown-field"}
"""A misspelt name refuses the run. Other problems show as faults when their node runs."""


def step_count(text: str) -> int:
    if not text.isascii() or not text.isdigit():
        raise ArgumentTypeError(f'expected a whole number of 0 or more, but found "{text}"')
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a scene, a bundle's zip, or any model that convert reads"
    )
    parser.add_argument(
        "--steps",
        type=step_count,
        default=600,
        metavar="N",
        help="how many steps to run (default 600)",
    )
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object and nothing else"
    )
    parser.add_argument(
        "--no-physics", action="store_true", help="solve nothing; bounding boxes give the events"
    )
    parser.add_argument(
        "--allow-scripts", action="store_true", help="run the scene's Python scripts"
    )


def execute(arguments: Namespace) -> int:
    with opened(arguments.file) as imported:
        print_notes(arguments.file, imported.notes)
        return _run(imported.scene, arguments)


def _run(scene: Scene, arguments: Namespace) -> int:
    for problem in behaviour_problems(scene):
        if problem.code in _BAD_INPUT_CODES:
            raise SceneError(str(problem))
    events: list[ContactEvent] = []
    # What a script prints must not get into the JSON.
    with (
        redirect_stdout(sys.stderr if arguments.json else sys.stdout),
        start_world(
            scene, physics=not arguments.no_physics, allow_scripts=arguments.allow_scripts
        ) as world,
    ):
        world.on_contact(events.append)
        world.step(arguments.steps)
        report = _as_json(world, events) if arguments.json else _as_text(world, events)
    print(report)
    for fault in world.faults:
        print(f"tangency: {arguments.file}: {fault}", file=sys.stderr)
    return 1 if world.faults else 0


def _as_json(world: World, events: list[ContactEvent]) -> str:
    slots = map(world.slot, world.scene.slots)
    report = {
        "steps": world.step_count,
        "events": [asdict(event) for event in events],
        "variables": {
            str(name): _json_safe(plain(value)) for name, value in world.variables.items()
        },
        "slots": {
            slot.id: {"position": slot.position, "rotation": slot.rotation} for slot in slots
        },
    }
    if world.loaded_scene:
        report["loaded_scene"] = world.loaded_scene
    if world.message:
        report["message"] = asdict(world.message)
    return json.dumps(report, default=str)


def _json_safe(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_json_safe(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value


def _as_text(world: World, events: list[ContactEvent]) -> str:
    def name(collider: str) -> str:
        if collider not in world.scene.collider_slots:
            return collider
        return world.scene.collider(collider).name or collider

    lines = [(line.step, f"Log    {line.text}") for line in world.logs]
    for event in events:
        why = f", {event.reason}" if event.reason else ""
        pair = f"{name(event.collider)} with {name(event.other)}"
        lines.append((event.step, f"{event.phase:<6} {pair} ({event.response}{why})"))
    lines.sort(key=lambda line: line[0])
    summary = f"{world.step_count} steps ({world.time:.2f} s), {len(events)} events"
    if world.loaded_scene:
        summary += f", ending in {world.loaded_scene}"
    if world.message and world.message.pauses:
        summary += f', paused by the message "{world.message.title}"'
    variables = [f"{name} = {plain(value)!r}" for name, value in world.variables.items()]
    return "\n".join([*(f"{step:>6}  {text}" for step, text in lines), summary, *variables])
