"""The mover as a pure function, with no world around it."""

import math
import random

import pytest

from tangency import Mesh, Physics, SceneError
from tangency.character.level import Level
from tangency.character.state import CharacterInput, CharacterState
from tangency.character.step import move
from tests.runtime.character.building import SHAPES_AND_RATES, hero, meshed, solid, surface
from tests.scenes import floor, grid_mesh, scene, slot, thing, world

FIELDS = (
    *("pose", "velocity", "carried", "ground", "stuck_to", "crushed_by", "on_ground", "on_wall"),
    *("downhill", "stuck_wish", "launched", "reeling_for", "blocked_for"),
)


def snapshot(state: CharacterState):
    return [getattr(state, name) for name in FIELDS], list(state.touched)


def yard(shape):
    hills = Mesh(grid_mesh(10, 0.8, lambda x, z: 0.3 * math.sin(x) * math.cos(z)))
    walls = [(4, 0, 1, 9), (-4, 0, 1, 9), (0, 4, 9, 1), (0, -4, 9, 1)]
    return [
        thing("hills", shape=hills, character_collider=True),
        *(solid(f"wall{x}{z}", (x, 4, z), (dx, 9, dz)) for x, z, dx, dz in walls),
        meshed("step", (2, 0, 0), (1.5, 0.9, 3)),
        solid("pad", (-2, 0, -2), (1.5, 0.6, 1.5), surface(launch="Bounce", launch_speed=3)),
        solid("glue", (-2, 1, 2), (1, 2, 1), surface(launch="Stop")),
        hero((0, 0.5, 0), shape, jump_speed=4),
    ]


def wandering(rate, seconds=2):
    """A seeded input for each step."""
    chance = random.Random(rate)
    for _ in range(2 * seconds):
        angle = chance.uniform(0, math.tau)
        wish = math.cos(angle), 0.0, math.sin(angle)
        yield CharacterInput(wish, chance.random() < 0.4)
        yield from [CharacterInput(wish, False)] * (rate // 2 - 1)


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:2])
def test_a_move_depends_only_on_its_arguments_and_changes_none(shape, rate):
    authored = scene(*yard(shape), physics=Physics(step_rate=rate))
    level, moves = Level(authored, "hero"), []
    state = level.start
    for given in wandering(rate):
        before = snapshot(state)
        after = level.move(state, given).state
        moves.append((state, before, given, snapshot(after)))
        state = after
    random.Random(0).shuffle(moves)
    fresh = Level(authored, "hero")
    for state, before, given, after in moves:
        assert snapshot(move(state, given, fresh.settings, fresh.obstacles).state) == after
        assert snapshot(state) == before


@pytest.mark.parametrize(("shape", "rate"), SHAPES_AND_RATES[:3])
def test_a_world_moves_it_as_the_mover_alone_does(shape, rate):
    physics = Physics(step_rate=rate)
    level = Level(scene(*yard(shape), physics=physics), "hero")
    w, state = world(*yard(shape), physics=physics), level.start
    for given in wandering(rate):
        w.character("hero").move(given.wish)
        if given.jump:
            w.character("hero").jump()
        w.step()
        state = level.move(state, given).state
        x, y, z = w.slot("hero").position
        assert state.pose[0] == pytest.approx((x, y + 0.9, z), abs=1e-6)
        assert state.on_ground == w.character("hero").on_ground


def test_a_run_holds_its_wish_and_jumps_once():
    level = Level(scene(hero(jump_speed=3), physics=Physics(ground=True)), "hero")
    given = CharacterInput((1.0, 0.0, 0.0), True)
    state = level.run(level.start, given, 45)
    assert state.pose[0] == pytest.approx((3, 0.9, 0), abs=0.005)
    assert (state.on_ground, given.jump) == (True, True)


def test_a_level_holds_only_what_blocks_the_character():
    others = (
        thing("ghost"),
        thing("zone", type="Trigger"),
        solid("off", (0, 0, 0), (1,), active=False),
    )
    level = Level(scene(solid("far", (900, 0, 0), (1,)), floor(), *others, hero()), "hero")
    assert [each.collider_id for each in level.obstacles] == ["far", "floor"]


@pytest.mark.parametrize("name", ["floor", "nobody", "shapeless"])
def test_a_level_needs_a_character_with_a_shape(name):
    shapeless = slot("shapeless", (0, 0, 0), hero().components[1])
    with pytest.raises(SceneError, match=name):
        Level(scene(floor(), shapeless), name)


@pytest.mark.parametrize("lean", [1e-8, 1e-7, 1e-6, 1e-5])
def test_a_wall_that_overhangs_by_a_hair_does_not_stall_a_jump(lean):
    wall = solid("wall", (0.90105, 0.9, 0), (1, 9, 9), rotation=(0, 0, lean / 2, 1))
    level = Level(scene(floor(), wall, hero((0, 0.002, 0), jump_speed=3)), "hero")
    state = level.run(level.start, CharacterInput((0.0, 0.0, 0.0), True), 15)
    assert state.pose[0][1] == pytest.approx(0.902 + 3 / 4 - 9.81 / 32, abs=1e-6)
