"""A query-only world of just the slots that are asked about, so a huge scene costs no more."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tangency.scene.cutouts import with_cutouts
from tangency.scene.edits import AddSlots, Edit, RemoveSlots
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot

if TYPE_CHECKING:
    from tangency.world.query_world import QueryWorld

_MOST_SLOTS = 5000
"""A world that has gathered more than this is dropped, so that it stays small."""


class NearbyWorld:
    """Owns a QueryWorld, and adds slots to it as they are asked for."""

    def __init__(self) -> None:
        self._world: QueryWorld | None = None
        self._members: set[str] = set()

    def world_with(self, scene: Scene, slot_ids: Iterable[str]) -> "QueryWorld":
        """A world with at least these slots, their cutouts and the slots above them."""
        # Imported late, because it loads Bullet.
        from tangency.world.query_world import QueryWorld

        if len(self._members) > _MOST_SLOTS:
            self.release()
        lacking: dict[str, Slot] = {}
        for slot_id in with_cutouts(scene, slot_ids):
            if slot_id not in self._members:
                above = reversed(list(scene.lineage(slot_id)))
                lacking |= {slot.id: slot for slot in above if slot.id not in self._members}
        if self._world is None:
            self._world = QueryWorld(Scene(lacking.values(), scene.settings, scene.folder))
        elif lacking:
            self._world.apply(AddSlots(tuple(lacking.values())))
        self._members |= lacking.keys()
        return self._world

    def follow(self, edits: Iterable[Edit]) -> None:
        """Applies the edits to its own slots. A structural change drops the world instead."""
        own = []
        for edit in edits:
            if isinstance(edit, RemoveSlots):
                if not self._members.isdisjoint(edit.ids):
                    self.release()
            elif not isinstance(edit, AddSlots) and (
                edit.slot is None or edit.slot in self._members
            ):
                own.append(edit)
                if edit.path[0] in ("parent", "components") and len(edit.path) == 1:
                    self.release()
        if self._world and own:
            self._world.apply(*own)

    def release(self) -> None:
        if self._world:
            self._world.close()
        self._world, self._members = None, set()
