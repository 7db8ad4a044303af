from contextlib import ExitStack

import pytest

import tangency
from tests.runtime.behaviour.building import scene_of


@pytest.fixture
def play():
    """Runs `scene_of(...)` for some steps. The test fails on a fault unless it is `faulty`."""
    faultless = []
    with ExitStack() as stack:

        def play(*parts, steps=1, faulty=False, watch=False, allow_scripts=False, **settings):
            scene = scene_of(*parts, **settings)
            world = tangency.World(scene, watch=watch, allow_scripts=allow_scripts)
            stack.enter_context(world).step(steps)
            faultless.extend([] if faulty else [world])
            return world

        yield play
        assert [fault for world in faultless for fault in world.faults] == []
