"""Editing a prefab in place: all that is done to one instance meanwhile goes into its file."""

from tangency.scene.edits import apply_edits
from tangency.scene.placement import reparent_edits
from tangency_editor.document.document import Document
from tangency_editor.operations.prefab_files import apply_to_prefab
from tangency_editor.operations.prefabs import Changes, changes_of, refuse_in_play


class PrefabEdit:
    """Owns the locks on the rest of the scene, and what the scene was like at the start."""

    def __init__(self, document: Document, instance: str) -> None:
        """Raises SceneError."""
        refuse_in_play(document)
        scene = document.scene
        self._document, self.instance = document, instance
        self._before, self._changes_before = scene.copy(), changes_of(scene, instance)
        document.history.seal()
        self._state = document.history.state
        beside = (
            each
            for slot in scene.lineage(instance)
            for each in scene.children(slot.parent)
            if each != slot.id
        )
        document.entered_instance = instance
        document.outside_instance.set(beside)

    @property
    def is_possible(self) -> bool:
        """False once the instance has been deleted or unpacked."""
        slot = self._document.authored.slots.get(self.instance)
        return slot is not None and bool(slot.prefab)

    def save(self) -> None:
        """New slots join the prefab wherever they were put. Raises SceneError."""
        scene, before, old = self._document.scene.copy(), self._before, self._changes_before
        inside = set(scene.subtree(self.instance))
        for slot in list(scene.slots.values()):
            is_new = slot.id not in before.slots and slot.id not in inside
            if is_new and (slot.parent is None or slot.parent in before.slots):
                apply_edits(scene, reparent_edits(scene, slot.id, self.instance))
        now, graphs = changes_of(scene, self.instance), before.settings.graphs
        changes = Changes(
            self.instance,
            tuple(each for each in now.overrides if each not in old.overrides),
            tuple(each for each in now.added if each not in old.added),
            tuple(x for x in now.graphs if scene.settings.graphs[x] != graphs.get(x)),
        )
        if changes:
            apply_to_prefab(self._document, changes, scene)

    def cancel(self) -> None:
        """Undoes all since the start."""
        self._document.end_play()
        history = self._document.history
        if all(step.state is not self._state for step in history.undone):
            while history.done and history.state is not self._state:
                self._document.undo()

    def close(self) -> None:
        self._document.entered_instance = None
        self._document.outside_instance.clear()
