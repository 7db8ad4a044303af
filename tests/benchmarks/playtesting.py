"""Playtests. They use every core, so they are timed by the clock."""

import multiprocessing
import random
import resource
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from time import perf_counter

import tangency
from tangency import Mesh, Scene
from tangency.playtesting.session import Playtest
from tests.benchmarks import course, dungeon
from tests.benchmarks.mover import DUNGEON
from tests.benchmarks.release import released_timer
from tests.benchmarks.table import Row
from tests.runtime.playtesting.levels import TOUCH, chain, level, pickup, room, runs, solid
from tests.scenes import thing

STEPS = 2500
PLOT = 10
"""Metres. Each plot of a park has a ledge, a step up to it, a fence and a coin."""


def timed(scene):
    """The seconds until the level is painted and until all is done, and the report."""
    seen, began = [], perf_counter()
    with Playtest(scene, 600, progress=lambda x: seen.append((x.text, perf_counter()))) as session:
        report = session.run()
    assert report.complete
    painted = next(at for text, at in seen if text != "Exploring")
    return painted - began, perf_counter() - began, report


def playtest_speed():
    with released_timer(course.stepper) as released:
        unit = released(STEPS)

    def row(work, seconds, target, more):
        detail = f"{seconds:.1f} s against {unit:.1f} s for {STEPS:,} steps of 0.1.0; {more}"
        return Row(work, seconds / unit, target, detail)

    painted, done, report = timed(tangency.load(course.SCENE))
    assert [each.status for each in report.targets.values()] == ["proved"] * 13
    yield row("The obstacle course, painted", painted, 1.0, f"{len(report.cells):,} cells")
    yield row("The obstacle course, all done", done, 3.0, "13 triggers proved")
    if not DUNGEON.exists():
        print(f"The dungeon: skipped. Set TANGENCY_SAMPLES to a folder with {DUNGEON.name}")
        return
    x, y, z = dungeon.trials(DUNGEON, 1)[0][0]
    mesh = thing("level", shape=Mesh(DUNGEON.name), character_collider=True)
    slots = mesh, *tangency.player_slots("player", (x, y - 0.9, z))
    painted, done, report = timed(Scene(slots, folder=DUNGEON.parent))
    more = f"{len(report.cells):,} cells; all done in {done:.1f} s"
    yield row("dungeon.obj, painted", painted, 3.0, more)


def park(across, along):
    chance, slots = random.Random(1), room((-2, across * PLOT), (-2, along * PLOT), top=9)
    for i, k in product(range(across), range(along)):
        x, z = (each * PLOT + chance.uniform(1, 4) for each in (i, k))
        slots += [
            solid(f"ledge{i}_{k}", (x, x + 3), (0, 2.5), (z, z + 2)),
            solid(f"step{i}_{k}", (x, x + 1), (0, 1.2), (z + 2.5, z + 3.5)),
            solid(f"fence{i}_{k}", (x + 4, x + 4.2), (0, 1), (z, z + 5)),
            pickup(f"coin{i}_{k}", (x + 2, 4.5, z + 1), runs("coin")),
        ]
    coin = chain(TOUCH, ("Increment", {"variable": "score"}), ("DestroySlot", {}))
    return level(*slots, turn=17, graphs={"coin": coin}, variables={"score": 0})


def park_cost(across, along):
    """Seconds, and the megabytes by which the process grew."""
    timed(park(1, 1))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    _, done, report = timed(park(across, along))
    assert [each.status for each in report.targets.values()] == ["proved"] * across * along
    return done, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def playtest_growth():
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        small, large = pool.map(park_cost, (5, 15), (3, 10))
    for work, unit, less, more in zip(("time", "memory"), ("s", "MB"), small, large, strict=True):
        detail = f"{more:.1f} {unit} against {less:.1f} {unit} for a tenth of the area"
        yield Row(f"A playtest of 15,000 square metres, {work}", more / less, 12.0, detail)


BENCHMARKS = [playtest_speed, playtest_growth]
