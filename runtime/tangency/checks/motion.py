"""Which slots may move or go away in play. Where only play can tell, they may."""

from functools import cache

from tangency.checks.changes import Changes
from tangency.checks.scene_index import SceneIndex
from tangency.scene.choices import Motion
from tangency.scene.components import Body, CharacterController, Mover

_DISPLACING = {
    *("SetPosition", "SetRotation", "SetScale", "SetParent", "Teleport"),
    *("Move", "Turn", "Tween", "TweenRotation"),
}
_REMOVING = {"DestroySlot", "SetActive", "SetField"}


class Motions:
    """Answers by slot id. A slot goes with any that is above it."""

    def __init__(self, scene_index: SceneIndex) -> None:
        self._index = scene_index
        changes, scripted = Changes(scene_index), self._scripted()
        self._moved = scripted | {each.target for each in changes.by(_DISPLACING)}
        self._moved |= {
            each.target for each in changes.by({"SetField"}) if _may_reshape(each.given("field"))
        }
        self._removed = {
            each.target
            for each in changes.by(_REMOVING)
            if each.given("component") in (None, "Collider", "Body")
        }
        self.may_give_way = cache(self._find_may_give_way)
        self.may_move = cache(self._find_may_move)

    def _find_may_give_way(self, slot_id: str) -> bool:
        """Whether it may move, go, or stop being solid."""
        lineage = (each.id for each in self._index.scene.lineage(slot_id))
        return self.may_move(slot_id) or not self._removed.isdisjoint((None, *lineage))

    def is_steered(self, slot_id: str) -> bool:
        """Whether a graph or a script may move it."""
        lineage = (each.id for each in self._index.scene.lineage(slot_id))
        return not self._moved.isdisjoint((None, *lineage))

    def _find_may_move(self, slot_id: str) -> bool:
        return self.is_steered(slot_id) or any(
            slot.index_of(Mover) is not None
            or slot.enabled(CharacterController)
            or ((body := slot.enabled(Body)) and body.effective_motion is not Motion.static)
            for slot in self._index.scene.lineage(slot_id)
        )

    def _scripted(self) -> set[str | None]:
        """The slots that run a script, or that one names by id, name or tag."""
        words = self._index.script_words - {""}
        slots = self._index.scene.slots.values() if words else ()
        named = (
            each.id for each in slots if not words.isdisjoint((each.id, each.name, *each.tags))
        )
        return {*named, *(slot_id for slot_id, _ in self._index.scripts)}


def _may_reshape(field: str | None) -> bool:
    return field is None or field.startswith(("shape", "offset"))
