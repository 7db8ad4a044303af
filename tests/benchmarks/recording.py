"""What recording adds to a step, and what the checks cost in a large scene."""

from contextlib import ExitStack

import tangency
from tangency.recording.recording import Recording
from tangency.scene.layout import to_plain
from tangency.scene.presets import player_slots
from tests.benchmarks.table import against, take_turns, typical
from tests.scenes import ball, box, floor, scene, thing

BODIES = 1_000
STEPS = 300


def rolling_through_triggers():
    """Every ball slides on the floor throughout, and crosses a trigger every second."""
    places = [(3 * (i % 32), 3 * (i // 32)) for i in range(BODIES)]
    return scene(
        floor(size=400, friction=0),
        *(ball(f"b{i}", (x - 1.5, 0.25, z), velocity=(3, 0, 0)) for i, (x, z) in enumerate(places)),
        *(
            thing(f"z{i}", (x, 0.85, z), box(1.5), type="Trigger")
            for i, (x, z) in enumerate(places)
        ),
    )


def recording():
    level = rolling_through_triggers()
    for phases, target in ((("Start", "Stay", "End"), 1.25), (("Start", "End"), None)):
        with ExitStack() as stack:
            plain, watched = (
                stack.enter_context(tangency.World(level, watch=x)) for x in (False, True)
            )
            for world in (plain, watched):
                world.on_contact(lambda event: None, phases=phases)
            kept = Recording(level)
            kept.add(watched.frame())

            def recorded_step(watched=watched, kept=kept):
                watched.step()
                kept.add(watched.frame())

            without, with_it = take_turns(plain.step, recorded_step, count=STEPS)
        last = kept.frame(STEPS)
        assert len(last.moved) == BODIES <= len(last.touches.first)
        work = f"Recording {BODIES:,} bodies, reporting {', '.join(phases)}"
        row = against(work, with_it, without, target, "the step alone")
        yield row._replace(detail=f"{row.detail}; {kept.size / STEPS / 1e3:.0f} kB a step")


def checking():
    slots = [
        floor(size=2000),
        *to_plain(player_slots()),
        *(ball(f"b{i}", (2 * i, 0.25, -4)) for i in range(500)),
        *(thing(f"s{i}", (2 * (i % 400), 0.5, 4 + 2 * (i // 400))) for i in range(99_500)),
    ]
    level = scene(*slots)
    assert tangency.check(level) == []
    times = typical(lambda: tangency.check(level), lambda: tangency.World(level).close(), rounds=3)
    yield against("Checking 100,000 slots", *times, None, "making their World")


BENCHMARKS = [recording, checking]
