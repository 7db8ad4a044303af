"""A running scene."""

import weakref
from collections.abc import Callable
from typing import Self

from tangency.behaviour.runner import Behaviours
from tangency.explaining.explanation import Explanation
from tangency.scene.conform import conform
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.simulation.api import WorldApi
from tangency.simulation.simulation import Simulation
from tangency.world.explanation import ExplainingQueries, explain
from tangency.world.frame import Frame
from tangency.world.frame_builder import FrameBuilder


class World(WorldApi, ExplainingQueries):
    """Runs a copy of `scene` at its fixed step. Use it in a `with` block, or call `close`.

    With `physics` off nothing is solved, and bounding boxes drive the events. Scripts run only with
    `allow_scripts`. With `watch`, `frame` tells everything that a viewer needs. `progress` is told,
    from 0 to 1, how far the scene's meshes have been prepared.
    """

    def __init__(
        self,
        scene: Scene,
        physics: bool = True,
        allow_scripts: bool = False,
        *,
        watch: bool = False,
        progress: Callable[[float], object] | None = None,
    ) -> None:
        simulation = Simulation(scene, physics=physics, watch=watch, progress=progress)
        super().__init__(simulation)
        self._close = weakref.finalize(self, simulation.physics.close)
        self._closing = False
        self._frames = simulation.step_log and FrameBuilder(simulation, simulation.step_log)
        self._behaviours: Behaviours | None = None

        def new_behaviours() -> Behaviours:
            made = Behaviours(self, allow_scripts=allow_scripts, watch=watch)
            made.debug(self._behaviours.debugging if self._behaviours else None)
            self._behaviours = made
            return made

        try:
            simulation.start_behaviours(new_behaviours)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """From a handler, it takes effect once the step is over."""
        self._closing = True
        if not self._simulation.stepping:
            self._close()

    @property
    def behaviours(self) -> Behaviours:
        assert self._behaviours
        return self._behaviours

    def step(self, steps: int = 1) -> None:
        if not self._close.alive:
            raise SceneError("the world is closed")
        if type(steps) is not int:
            steps = conform(steps, int, "steps")
        if steps < 0:
            raise SceneError(f"must be at least 0, but is {steps}", "steps")
        for _ in range(steps):
            self._simulation.step()
            if self._closing:
                self._close()
                return

    def frame(self) -> Frame:
        """The world as it is now, with what has happened since the last frame."""
        if not self._frames:
            raise SceneError("frames need a World made with watch=True")
        return self._frames.frame(self.behaviours.activity())

    def explain(self, a: str, b: str) -> Explanation:
        """Why two colliders or slots do or do not interact."""
        return explain(self._simulation, a, b)
