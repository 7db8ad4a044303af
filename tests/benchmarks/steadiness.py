"""Long use of the whole window."""

import sys
from itertools import pairwise
from time import thread_time

from PySide6.QtCore import QTimer

import tangency
from tangency.scene.components import Body, Collider
from tangency.scene.scene import Scene
from tangency.scene.shapes import Box, Sphere
from tangency.scene.slot import Slot
from tangency_editor.locations import PROJECTS
from tests.benchmarks.drawing import draw_calls_skipped
from tests.benchmarks.table import Row
from tests.benchmarks.windows import editor
from tests.editor.gui import press, wait_for
from tests.editor.monkey import Monkey
from tests.editor.resource_usage import play_and_stop, resource_usage

WARM_UP, CYCLES = 20, 200
ACTIONS = 5_000


def play_cycles():
    if sys.platform != "linux":
        print("Play and Stop: what a process holds is counted only on Linux")
        return
    with editor() as (ui, _):
        ui.window.file_commands.open(PROJECTS / "obstacle_course" / "obstacle_course.scene.json")
        ui.select(next(iter(ui.scene.slots)))
        counts = []
        for cycles in (WARM_UP, CYCLES):
            for _ in range(cycles):
                play_and_stop(ui)
            counts.append(resource_usage(ui.window)._asdict())
    before, after = counts
    first, last = before.pop("resident_bytes") / 1e6, after["resident_bytes"] / 1e6
    detail = f"{last:.0f} MB after against {first:.0f} MB before"
    yield Row(f"{CYCLES} cycles of Play and Stop, memory", last / first, 1.03, detail)
    for name, was in before.items():
        # Caches fill and a banner may appear, but a leak would add at least one object a cycle.
        target = CYCLES // 4 if name in ("qt_objects", "python_objects") else 0
        yield Row(f"  more {name.replace('_', ' ')}", after[name] - was, target, f"than {was:,}")


def monkey():
    with editor() as (ui, folder):
        ui.workspace.viewport.commands.shadows.trigger()  # Off: they are slow in software.
        monkey = Monkey(ui, folder, "obstacle_course", seed=1)
        monkey.run(ACTIONS // 10)
        with draw_calls_skipped():  # In software they would be most of the time.
            monkey.run(ACTIONS - monkey.count)
        detail = f"{monkey.edits:,} edits were made"
        yield Row(f"Faults in {ACTIONS:,} random actions", len(monkey.faults), 0, detail)
        yield Row("  scenes changed by saving and opening", 1 - monkey.reopens_unchanged(), 0, "")


def heavy_scene(side=50):
    """Balls slide through triggers, far too many for four times real time."""

    def slot(id, position, shape, *components, **collider_fields):
        collider = Collider(id=id, shape=shape, **collider_fields)
        return Slot(id, position=position, components=(collider, *components))

    cells = [(f"{x}_{z}", 3 * x, 3 * z) for x in range(side) for z in range(side)]
    floor = slot("floor", (1.5 * side, -0.5, 1.5 * side), Box((6 * side, 1, 6 * side)))
    cube, sliding = Box((1.5, 1.5, 1.5)), Body(velocity=(3, 0, 0))
    zones = [slot(f"zone{name}", (x, 0.85, z), cube, type="Trigger") for name, x, z in cells]
    balls = [
        slot(f"ball{name}", (x - 1.52, 0.25, z), Sphere(0.25), sliding, friction=0)
        for name, x, z in cells
    ]
    return Scene([floor, *zones, *balls])


def overload():
    with editor() as (ui, _):
        ui.document.open(heavy_scene())
        ui.session.set_speed(4)
        press("F6")
        ui.until(lambda frame: frame.step)
        ticks, timer = [], QTimer(interval=1)
        timer.timeout.connect(lambda: ticks.append(thread_time()))
        timer.start()
        wait_for(lambda: ui.document.frame.step >= 150, 300)
        timer.stop()
        status = ui.window.play_commands.status.text()
        press("F8")
        assert "Too heavy" in status, status
        seen, expected = [event for frame in ui.frames for event in frame.events], []
        with tangency.World(ui.scene) as world:
            world.on_contact(expected.append)
            world.step(ui.frames[-1].step)
    lost = len(expected) - sum(a == b for a, b in zip(seen, expected, strict=False))
    yield Row("Events lost in a scene too heavy for real time", lost, 0, f"of {len(expected):,}")
    wait = max(b - a for a, b in pairwise(ticks))
    yield Row(
        "  most processor seconds between two turns of the window",
        wait,
        0.5,
        status.split("   ")[-1],
    )


BENCHMARKS = [play_cycles, monkey, overload]
