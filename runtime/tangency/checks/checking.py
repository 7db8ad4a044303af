"""Runs every check on a scene. No graph or script is run."""

from collections import Counter
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path

from tangency.checks import (
    colliders,
    cutouts,
    fit,
    grabbables,
    joints,
    listeners,
    movers,
    named_events,
    placement,
    prefabs,
    references,
    unwired_events,
    variables,
)
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.formats.mesh_library import MeshLibrary
from tangency.scene.scene import Scene

MAX_PROBLEMS_PER_CODE = 500
_CHECKS: tuple[Callable[[SceneIndex], Iterator[Problem]], ...] = (
    references.graph_errors,
    prefabs.broken_instances,
    prefabs.misread_prefabs,
    references.unreadable_meshes,
    references.encoding_warnings,
    listeners.listeners_that_never_fire,
    named_events.unsent_events,
    unwired_events.unwired_events,
    variables.misspelt_variables,
    variables.variables_of_wrong_kind,
    movers.stuck_movers,
    movers.ignored_opens,
    joints.broken_joints,
    joints.ignored_locks,
    placement.misplaced,
    fit.misfit_colliders,
    cutouts.idle_cutouts,
    cutouts.colliders_cut_away,
    cutouts.hollows_on_dynamic_bodies,
    colliders.bodies_without_solids,
    grabbables.immovable_grabbables,
    colliders.incomplete_characters,
    colliders.unused_character_shapes,
    references.unknown_profiles,
    references.unknown_groups,
    references.asymmetric_ignores,
    references.inactive_tables,
    references.dangling_character_responses,
    colliders.meshes_built_as_hulls,
    colliders.moving_static_triggers,
    colliders.transient_components,
    colliders.flags_without_effect,
)


def check(scene: Scene | str | PathLike[str]) -> list[Problem]:
    """The problems of a scene or of a scene file, the most severe first."""
    if isinstance(scene, Scene):
        return find_problems(scene, MeshLibrary(scene.folder))
    from tangency.formats.opening import opened  # The importers are slow to load.

    with opened(Path(scene)) as imported:
        return check(imported.scene)


def find_problems(scene: Scene, meshes: MeshLibrary) -> list[Problem]:
    scene_index = SceneIndex(scene, meshes)
    problems = [problem for run in _CHECKS for problem in _limited(run(scene_index))]
    return sorted(problems, key=lambda problem: list(Severity).index(problem.severity))


def _limited(problems: Iterator[Problem]) -> Iterator[Problem]:
    """One mistake that was copied 100,000 times must not take 100,000 times as long."""
    counts: Counter[str] = Counter()
    for problem in problems:
        counts[problem.code] += 1
        if counts[problem.code] > MAX_PROBLEMS_PER_CODE:
            text = f"There are more like these. The first {MAX_PROBLEMS_PER_CODE} are listed."
            yield Problem(problem.code, problem.severity, text)
            return
        yield problem
