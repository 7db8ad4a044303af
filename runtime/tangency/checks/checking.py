"""Runs every check on a scene. No graph or script is run."""

from collections import Counter
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path

from tangency.checks import of_colliders, of_events, of_listeners, of_names, of_places
from tangency.checks.problem import Problem, Severity
from tangency.checks.survey import Survey
from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.scene import Scene

MOST_OF_A_CODE = 500
_CHECKS: tuple[Callable[[Survey], Iterator[Problem]], ...] = (
    of_names.graph_errors,
    of_names.unreadable_meshes,
    of_names.doubtful_text,
    of_listeners.deaf_listeners,
    of_events.unsent_events,
    of_places.misplaced,
    of_colliders.bodies_without_solids,
    of_colliders.incomplete_characters,
    of_colliders.unused_character_shapes,
    of_names.unknown_profiles,
    of_names.unknown_groups,
    of_names.asymmetric_ignores,
    of_names.inactive_tables,
    of_names.lost_overrides,
    of_colliders.meshes_built_as_hulls,
    of_colliders.moving_static_triggers,
    of_colliders.transient_components,
    of_colliders.idle_flags,
)


def check(scene: Scene | str | PathLike[str]) -> list[Problem]:
    """The problems of a scene or of a scene file, the most severe first."""
    if isinstance(scene, Scene):
        return find_problems(scene, MeshLibrary(scene.folder))
    from tangency.formats.opening import opened  # The importers are slow to load.

    with opened(Path(scene)) as imported:
        return check(imported.scene)


def find_problems(scene: Scene, meshes: MeshLibrary) -> list[Problem]:
    survey = Survey(scene, meshes)
    problems = [problem for run in _CHECKS for problem in _limited(run(survey))]
    return sorted(problems, key=lambda problem: list(Severity).index(problem.severity))


def _limited(problems: Iterator[Problem]) -> Iterator[Problem]:
    """One mistake that was copied 100,000 times must not take 100,000 times as long."""
    counts: Counter[str] = Counter()
    for problem in problems:
        counts[problem.code] += 1
        if counts[problem.code] > MOST_OF_A_CODE:
            text = f"There are more like these. The first {MOST_OF_A_CODE} are listed."
            yield Problem(problem.code, problem.severity, text)
            return
        yield problem
