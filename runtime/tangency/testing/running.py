"""Runs one scene test, in this process."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from time import perf_counter

from msgspec import Struct

from tangency.compiled import SLOW_NOTICE
from tangency.events.types import ContactEvent
from tangency.recording import recording_file
from tangency.recording.inputs import replay_steps
from tangency.recording.recording import Recording
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load
from tangency.simulation.messages import Fault
from tangency.testing.monitors import ExpectationMonitor, Failure, IdAliases
from tangency.testing.scene_test import SUFFIX, SceneTest, load_test
from tangency.world.world import World


class Outcome(Struct, frozen=True):
    """`error` says why the test could not be run. `recording` is the file that a failure left."""

    file: str
    seconds: float = 0.0
    failures: tuple[Failure, ...] = ()
    error: str = ""
    recording: str = ""
    notices: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not (self.failures or self.error)

    def __str__(self) -> str:
        parts = [self.error, *map(str, self.failures), *self.notices]
        if self.recording:
            parts.append(f"To see it: tangency {_quoted(self.recording)}")
        return "\n\n".join(filter(None, parts))


def run_test(
    path: str | PathLike[str], *, allow_scripts: bool = False, recording: Path | None = None
) -> Outcome:
    """A failure is recorded in `recording`, or else beside the test. A pass removes that file."""
    file, began = Path(path), perf_counter()
    recording_path = recording or failure_recording(file)
    try:
        test = load_test(file)
        scene = _scene_after_setup(test)
        failures, notices = _play(test, scene, allow_scripts, None)
        if not failures:
            with suppress(OSError):
                recording_path.unlink(missing_ok=True)
            return Outcome(str(file), perf_counter() - began, notices=notices)
        # A run is the same every time, so only a failed test is run again to record it.
        recorded = Recording(scene, test.scene, test.setup)
        recorded.inputs = list(test.input)
        failures = _play(test, scene, allow_scripts, recorded)[0] or failures
    except SceneError as error:
        return Outcome(str(file), perf_counter() - began, error=str(error.in_file(file)))
    first = failures[0]
    recorded.opens_at = first.step
    recorded.note = f"Expected: {first.expected}. But {first.happened}."
    recorded.about = tuple(scene.collider_slots.get(each, each) for each in first.about)
    try:
        recording_file.save_recording(recorded, recording_path)
    except SceneError as error:
        return Outcome(str(file), perf_counter() - began, failures, notices=(*notices, str(error)))
    return Outcome(str(file), perf_counter() - began, failures, "", str(recording_path), notices)


def failures_of(test: SceneTest, scene: Scene, *, allow_scripts: bool) -> tuple[Failure, ...]:
    """Runs a test on a scene that is already set up. No file is read or written."""
    return _play(test, scene, allow_scripts, None)[0]


def failure_recording(test: Path) -> Path:
    return test.with_name(f"{test.name.removesuffix(SUFFIX)}.failed{recording_file.SUFFIX}")


def _scene_after_setup(test: SceneTest) -> Scene:
    scene = load(test.scene)
    try:
        scene.apply(*test.setup)
    except SceneError as error:
        raise error.under("setup") from None
    return scene


def _play(
    test: SceneTest, scene: Scene, allow_scripts: bool, recording: Recording | None
) -> tuple[tuple[Failure, ...], tuple[str, ...]]:
    watch = recording is not None
    with World(scene, allow_scripts=allow_scripts, watch=watch) as world:
        aliases = IdAliases(world)
        monitors = [
            ExpectationMonitor(each, world, aliases, explains=watch) for each in test.expect
        ]
        starts = _StartCollector(world)
        if recording:
            recording.add(world.frame())
        for _ in replay_steps(world, test.input, test.steps):
            for monitor in monitors:
                monitor.after_step(starts.events)
            starts.events.clear()
            if recording:
                recording.add(world.frame())
        # A contact that went wrong is the likely cause of a variable that did, so it comes first.
        unmet = sorted(
            filter(None, map(ExpectationMonitor.failure, monitors)), key=lambda x: not x.about
        )
        # Being slow changes no outcome, and would be said again for every test.
        of_world = (each for each in world.notices if each != SLOW_NOTICE)
        notices = *test.warnings, *scene.warnings, *of_world
        return (*map(_fault_failure, world.faults[:1]), *unmet), notices


class _StartCollector:
    """Its handler is in this package, so the explainer does not list it as a listener."""

    def __init__(self, world: World) -> None:
        self.events: list[ContactEvent] = []
        world.on_contact(self._collect, phases=["Start"])

    def _collect(self, event: ContactEvent) -> None:
        self.events.append(event)


def _fault_failure(fault: Fault) -> Failure:
    return Failure("no graph or script raises an error", str(fault), fault.step)


def _quoted(path: str) -> str:
    return f'"{path}"' if " " in path else path
