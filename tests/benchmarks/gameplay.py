"""A step of what real levels hold, beside other engines and at ten times the size."""

import gc
from importlib.util import find_spec

from tests.benchmarks import course, level_peers, levels
from tests.benchmarks.release import released_timer
from tests.benchmarks.table import against, alternate, take_turns, tenfold, timer


def race(*steps):
    for step in steps:
        timer(step)(levels.WARM_UP)
    gc.collect()  # Or whoever runs first pays for the garbage of everyone's set-up.
    return take_turns(*steps, count=levels.STEPS)


def beside_peers(work, level, *, pybullet=None, rapier=None):
    """The keywords are targets. Rapier is measured even if it has none."""
    peers = {"plain pybullet": (level_peers.pybullet, pybullet)} if pybullet else {}
    if find_spec("rapier3d"):
        peers["Rapier"] = level_peers.rapier, rapier
    else:
        print(f"{work}: Rapier is not installed")
    ours, *others = race(levels.stepper(level), *(make(level) for make, _ in peers.values()))
    for (name, (_, target)), theirs in zip(peers.items(), others, strict=True):
        yield against(work, ours, theirs, target, name)
        work = "  beside Rapier"


def grown(work, make, count):
    return tenfold(work, *race(levels.stepper(make(10 * count)), levels.stepper(make(count))))


def pile():
    yield from beside_peers("Pile: 500 mixed props in a bin", levels.pile(500), pybullet=1.5)


def pile_tenfold():
    yield grown("Pile of 5,000 props", levels.pile, 500)


def scatter():
    work = "Scatter: 200 props on 100,000 triangles"
    yield from beside_peers(work, levels.scatter(200), pybullet=1.5)


def scatter_tenfold():
    yield grown("Scatter of 2,000 props", levels.scatter, 200)


def crowd():
    work = "Crowd: 50 characters on 100,000 triangles"
    yield from beside_peers(work, levels.crowd(50), rapier=1.0)


def crowd_tenfold():
    yield grown("Crowd of 500 characters", levels.crowd, 50)


def coins():
    yield from beside_peers("Coins: 1,000 spinning triggers", levels.coins(1000), rapier=2.0)


def coins_tenfold():
    yield grown("10,000 coins", levels.coins, 1000)


def obstacle_course():
    with released_timer(course.stepper) as released:
        timers = timer(course.stepper()), released
        alternate(*timers, count=30)
        times = alternate(*timers, count=4 * course.LEG, turn=30)
    yield against("The obstacle course, with the player walking", *times, 0.1, "0.1.0")


BENCHMARKS = [
    pile,
    pile_tenfold,
    scatter,
    scatter_tenfold,
    crowd,
    crowd_tenfold,
    coins,
    coins_tenfold,
    obstacle_course,
]
