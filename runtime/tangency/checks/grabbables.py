"""Checks that each Grabbable has a body to pick up."""

from collections.abc import Iterator

from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.rules.traits import context_of
from tangency.scene.choices import Motion
from tangency.scene.components import Grabbable


def immovable_grabbables(scene_index: SceneIndex) -> Iterator[Problem]:
    scene = scene_index.scene
    for slot in scene.slots.values():
        if slot.enabled(Grabbable) and context_of(scene, slot.id).motion is not Motion.dynamic:
            text = f'"{slot.label}" is Grabbable, but only a dynamic Body can be picked up.'
            yield Problem("grabbable-not-dynamic", Severity.warning, text, slot.id)
