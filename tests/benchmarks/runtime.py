"""The runtime beside Bullet's own step and beside other engines."""

import gc
import math
import subprocess
import sys
from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import tangency
from tangency.scene.layout import to_plain
from tangency.scene.presets import player_slots
from tests.benchmarks import peers
from tests.benchmarks.field import FRICTION, STEPS, BareBullet, Field, HearingAll, Tangency
from tests.benchmarks.table import Row, against, seconds, take_turns, tenfold, typical
from tests.scenes import body, box, grid_mesh, scene, sphere, thing, upright, world


def race(field, **engines):
    """By name, each engine's seconds a step. All but the bare step must count the same events."""
    running = {name: engine(field) for name, engine in engines.items()}
    for each in running.values():
        each.step()
    gc.collect()  # Or whoever runs first pays for the garbage of everyone's set-up.
    times = dict(
        zip(
            running, take_turns(*(each.step for each in running.values()), count=STEPS), strict=True
        )
    )
    counts = {name: each.counts() for name, each in running.items() if type(each) is not BareBullet}
    return times, counts


def with_godot(field, times, counts):
    if found := peers.godot(field):
        times["Godot"], counts["Godot"] = found
    # Ball i of a row meets the triggers i to i + 4, as far as the row has them.
    crossings = field.k * sum(min(5, field.k - i) for i in range(field.k))
    assert set(counts.values()) == {(crossings, crossings)}, counts


def trigger_field():
    field = Field(32)
    times, counts = race(field, ours=Tangency, bare=BareBullet, **peers.installed())
    with_godot(field, times, counts)
    ours = times.pop("ours")
    yield against("Trigger field, K = 32", ours, times.pop("bare"), 2.0, "Bullet's bare step")
    for name, theirs in times.items():
        yield against(f"  beside {name}", ours, theirs, None if name == "Rapier" else 1.0, name)
    if absent := {*peers.IN_PROCESS, "Godot"} - times.keys():
        print(f"  not installed: {', '.join(sorted(absent))}")


def large_field():
    small, large = Tangency(Field(32)), Tangency(Field(100))
    small.step(), large.step()
    each_small, each_large = (
        time / k**2 for time, k in zip(take_turns(small.step, large.step), (32, 100), strict=True)
    )
    detail = f"{each_large * 1e6:.1f} us a ball against {each_small * 1e6:.1f} us at K = 32"
    yield Row("Trigger field, K = 100, time a ball", each_large / each_small, 1.5, detail)


def rolling_field():
    rapier = {name: engine for name, engine in peers.installed().items() if name == "Rapier"}
    times, _ = race(Field(32, friction=FRICTION), ours=Tangency, bare=BareBullet, **rapier)
    ours, work = times.pop("ours"), "Trigger field, with default friction"
    yield against(work, ours, times.pop("bare"), 1.6, "Bullet's bare step")
    for name, theirs in times.items():
        yield against(f"  beside {name}", ours, theirs, None, name)


def grown_field(work, engine):
    """K = 101 has 9.96 times the balls of K = 32."""
    times, _ = race(
        Field(32, friction=FRICTION),
        large=lambda field: engine(replace(field, k=101)),
        small=engine,
    )
    return tenfold(work, *times.values())


def rolling_field_tenfold():
    yield grown_field("Trigger field, with default friction, K = 101", Tangency)
    yield grown_field("  Bullet's bare step", BareBullet)._replace(target=None)


def stay():
    edges = partial(HearingAll, phases=("Start", "End"))
    times, _ = race(Field(32, friction=FRICTION), every=HearingAll, edges=edges)
    yield against("Listening for every Stay", *times.values(), 1.5, "Start and End only")


def stay_tenfold():
    yield grown_field("Listening for every Stay, K = 101", HearingAll)


def tumbling_field():
    times, _ = race(Field(32, tumbling=True), ours=Tangency, bare=BareBullet)
    yield against(
        "Boxes, capsules and hulls, tumbling",
        times["ours"],
        times["bare"],
        3.0,
        "Bullet's bare step",
    )


def beside_statics():
    field = Field(10, statics=50_000)
    others = {
        name: engine for name, engine in peers.installed().items() if name != "plain pybullet"
    }
    times, counts = race(field, ours=Tangency, without=lambda _: Tangency(Field(10)), **others)
    with_godot(field, times, counts)
    ours = times.pop("ours")
    yield against("K = 10 beside 50,000 static boxes", ours, times.pop("without"), 1.3, "no boxes")
    for name, theirs in times.items():
        yield against(f"  beside {name}", ours, theirs, None if name == "Rapier" else 0.2, name)


def sleepers():
    places = [(2 * (i % 100), 0.5, -20 - 2 * (i // 100)) for i in range(10_000)]
    field, bare = Field(10), BareBullet(Field(10))
    floor = (100, -0.5, -120), (210, 1, 204)
    asleep = [thing(f"crate{i}", at, box(), body()) for i, at in enumerate(places)]
    awake = [
        thing(f"ball{i}", at, sphere(0.25), body(velocity=[3, 0, 0]), friction=0)
        for i, at in enumerate(field.starts())
    ]
    ours = world(
        thing("yard", floor[0], box(*floor[1])),
        thing("floor", field.floor()[0], box(*field.floor()[1])),
        *asleep,
        *awake,
    )
    bare.add(0, bare.box(*floor[1]), floor[0])
    cube = bare.box(1, 1, 1)
    for at in places:
        bare.call(
            "changeDynamics",
            bare.add(1, cube, at),
            -1,
            activationState=bare.api.ACTIVATION_STATE_ENABLE_SLEEPING,
        )
    for _ in range(200):
        ours.step(), bare.step()
    yield against(
        "10,000 sleeping bodies, 100 awake",
        *take_turns(ours.step, bare.step),
        1.0,
        "Bullet's bare step",
    )


def rays():
    rng, bare = np.random.default_rng(1), BareBullet(Field(0))
    places = rng.uniform((-25, 1, -25), (25, 20, 25), (1000, 3)).tolist()
    shapes = [box(), sphere(), upright("Capsule", 2, 0.5)]
    profiles = ["Engine.WorldStatic"] * 3 + ["Engine.OverlapAll"]
    ours = world(
        *(thing(f"c{i}", at, shapes[i % 3], profile=profiles[i % 4]) for i, at in enumerate(places))
    )
    api = bare.api
    theirs = [
        bare.box(1, 1, 1),
        bare.call("createCollisionShape", api.GEOM_SPHERE, radius=0.5),
        bare.call("createCollisionShape", api.GEOM_CAPSULE, radius=0.5, height=1),
    ]
    for i, at in enumerate(places):
        bare.add(0, theirs[i % 3], at)
    origins, ends = rng.uniform((-25, 1, -25), (25, 20, 25), (2, 10_000, 3))
    ways, limits = ends - origins, np.linalg.norm(ends - origins, axis=1)
    starts, stops = origins.tolist(), ends.tolist()
    times = typical(
        lambda: ours.raycast_many(origins, ways, limits, profile="Engine.Pawn"),
        lambda: bare.call("rayTestBatch", starts, stops),
        rounds=9,
    )
    yield against("10,000 filtered rays on 1,000 colliders", *times, 1.5, "rayTestBatch")


def static_level(count):
    """Boxes of a thousand sizes."""
    return scene(
        *(
            thing(f"box{i}", (3 * (i % 320), 0, 3 * (i // 320)), box(1 + i % 1000 / 1000))
            for i in range(count)
        )
    )


def peak_bytes():
    """Linux only. `getrusage` would not do: a child process inherits its parent's peak."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def print_bytes_a_collider(file):
    before, level = peak_bytes(), tangency.load(file)
    tangency.World(level).step()
    print((peak_bytes() - before) / len(level.slots))


def starting():
    level, bare = static_level(100_000), BareBullet(Field(0))
    gc.collect()
    ours = seconds(lambda: tangency.World(level).step())
    cube = bare.box(1, 1, 1)
    theirs = seconds(lambda: [bare.add(0, cube, slot.position) for slot in level.slots.values()])
    yield against("Starting a world of 100,000 static colliders", ours, theirs, 0.2, "pybullet")
    with TemporaryDirectory() as folder:
        tangency.save(level, file := Path(folder, "large.scene.json"))
        code = f"import sys, {__name__} as here; here.print_bytes_a_collider(sys.argv[1])"
        size = float(subprocess.check_output([sys.executable, "-c", code, file]))
    yield Row("  kB a collider: the most that loading and starting hold", size / 1000, 5.0, "")


def character_on_a_mesh():
    def walker(cells):
        land = grid_mesh(cells, 0.5, lambda x, z: 0.2 * math.sin(x) * math.cos(z))
        w = world(
            thing("land", shape={"kind": "Mesh", "mesh": land}, character_collider=True),
            *to_plain(player_slots("me", (0, 0.3, 3))),
        )
        w.step(30)

        def step():
            w.character("me").move((math.cos(w.time * 4 / 3), 0, -math.sin(w.time * 4 / 3)))
            w.step()

        return step

    times = take_turns(walker(224), walker(23))
    yield against("A character on 100,000 triangles", *times, 2.0, "1,000 triangles")


def spawning():
    """Balls of ever new sizes fall through a trigger onto a floor, and are destroyed in turn."""
    spare = thing("spare", (0, 1, 0), sphere(), body(), active=False)
    w = world(
        thing("floor", (0, -0.5, 0), box(40, 1, 40)),
        thing("zone", (0, 0.5, 0), box(40, 0.1, 40), type="Trigger"),
        spare,
    )
    w.on_object_contact(lambda event: None, phases=("Start", "Stay", "End"))
    alive, peaks = deque(), []
    for step in range(100_000):
        if step % 8 == 0:
            alive.append(w.spawn("spare", (step // 8 % 7, 1, 0)))
            w.collider(alive[-1].colliders[0]).shape = tangency.Sphere(0.1 + step / 1e6)
            if len(alive) > 5:
                alive.popleft().destroy()
        w.step()
        if step % 50_000 == 49_999:
            peaks.append(peak_bytes())
    return peaks


def spawning_memory():
    code = f"import {__name__} as here; print(*here.spawning())"
    half, whole = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    detail = f"{whole / 1e6:.1f} MB at the end against {half / 1e6:.1f} MB half way"
    yield Row("Memory over 100,000 steps of spawning and destroying", whole / half, 1.05, detail)


BENCHMARKS = [
    trigger_field,
    large_field,
    rolling_field,
    rolling_field_tenfold,
    stay,
    stay_tenfold,
    tumbling_field,
    beside_statics,
    sleepers,
    rays,
    starting,
    character_on_a_mesh,
    spawning_memory,
]
