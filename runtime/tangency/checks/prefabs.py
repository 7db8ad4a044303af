"""Checks of instances: prefabs that cannot be read, and what no longer fits one."""

from collections.abc import Iterator

from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.explaining.explanation import Fix
from tangency.scene.edits import RemoveSlots, SetField
from tangency.scene.errors import SceneError
from tangency.scene.prefabs.collapsing import is_untouched_stand_in
from tangency.scene.prefabs.overrides import described, why_unfit
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot


def broken_instances(scene_index: SceneIndex) -> Iterator[Problem]:
    scene = scene_index.scene
    for slot in scene.slots.values():
        if slot.prefab and not slot.expanded:
            text = f"{slot.label} is a stand-in, since it needs {scene.why_missing(slot.prefab)}."
            yield Problem("missing-prefab", Severity.error, text, slot.id)
        elif slot.prefab and slot.overrides:
            yield from _unfit_overrides(scene, slot)
        elif slot.expanded and is_untouched_stand_in(scene, slot):
            yield from _orphans(scene, slot)


def misread_prefabs(scene_index: SceneIndex) -> Iterator[Problem]:
    scene = scene_index.scene
    for path, slot_id in {x.prefab: x.id for x in scene.slots.values() if x.prefab}.items():
        try:
            if warning := scene.prefabs.file(scene.folder, path).warning:
                yield Problem("not-unicode", Severity.warning, f"{warning}.", slot_id)
        except SceneError as error:
            yield Problem("missing-prefab", Severity.error, f"{error}.", slot_id)


def _unfit_overrides(scene: Scene, slot: Slot) -> Iterator[Problem]:
    prefab, is_nested = scene.prefab_of(slot), scene.member(slot.id)
    for index, each in enumerate(slot.overrides):
        why = f": {why_unfit(slot.id, prefab, each)}" if prefab else ""
        text = f"{slot.label} has an override that no longer fits, {described(each)}{why}."
        others = slot.overrides[:index] + slot.overrides[index + 1 :]
        fix = Fix("Remove the override", (SetField(slot.id, ("overrides",), others),))
        yield Problem(
            "stale-override", Severity.warning, text, slot.id, () if is_nested else (fix,)
        )


def _orphans(scene: Scene, stand_in: Slot) -> Iterator[Problem]:
    instance = scene.slot(str(stand_in.parent))
    if instance.expanded:  # Or else the whole prefab is missing, which is listed already.
        moves = (SetField(each, ("parent",), instance.id) for each in scene.children(stand_in.id))
        fix = Fix(f"Put them below {instance.label}", (*moves, RemoveSlots((stand_in.id,))))
        text = f'{instance.label} has added slots below "{stand_in.id}", which its prefab has lost.'
        yield Problem("stale-override", Severity.warning, text, stand_in.id, (fix,))
