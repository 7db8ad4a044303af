"""The character mover with no world around it, used as a search of a level would use it."""

from itertools import cycle
from tempfile import TemporaryDirectory

import tangency
from tangency.character.level import Level
from tangency.character.state import CharacterInput, CharacterState
from tests.benchmarks import dungeon
from tests.benchmarks.release import released_timer
from tests.benchmarks.table import Row, timer
from tests.samples import SAMPLES

DUNGEON = SAMPLES / "levels" / "dungeon.obj"
TRIALS, ROUNDS = 120, 12
REPEATS = 40
"""The mover runs all the trials this many times, to last long enough to be timed."""


def mover_trial(scene_file):
    """A function that runs the next trial with the mover alone."""
    level = Level(tangency.load(scene_file), "hero")
    coming = cycle(dungeon.trials(DUNGEON, TRIALS))

    def run():
        place, legs = next(coming)
        state = CharacterState((place, level.start.pose[1]))
        for heading, jumps in legs:
            state = level.run(state, CharacterInput(heading, jumps), dungeon.LEG)

    return run


def mover_alone():
    if not DUNGEON.exists():
        print(f"The mover alone: skipped. Set TANGENCY_SAMPLES to a folder with {DUNGEON.name}")
        return
    with TemporaryDirectory() as folder:
        scene_file = dungeon.write_scene(DUNGEON, folder)
        alone, turn = timer(mover_trial(scene_file)), TRIALS // ROUNDS
        with released_timer(dungeon.world_trial, scene_file, str(DUNGEON), str(TRIALS)) as released:
            rounds = [(alone(turn * REPEATS) / REPEATS, released(turn)) for _ in range(ROUNDS)]
    steps = TRIALS * dungeon.LEGS * dungeon.LEG
    ours, theirs = (sum(each) / steps for each in zip(*rounds, strict=True))
    detail = (
        f"{ours * 1e6:.1f} us a move against {theirs * 1e6:.0f} us a step of a 0.1.0 World: "
        f"{theirs / ours:.0f} times as many"
    )
    yield Row("The mover alone, on dungeon.obj", ours / theirs, 1 / 250, detail)


BENCHMARKS = [mover_alone]
