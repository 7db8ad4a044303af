"""Keeps track of which slots are drawn cut, and by what."""

from collections.abc import Iterable

import numpy as np

from tangency.geometry.booleans import FLUSH
from tangency.geometry.transforms import Floats, compose, decompose
from tangency.scene.cutouts import Cut, Cuts, cutout_of, cutouts_below
from tangency.scene.scene import Scene

_NOISE = 4e-7
"""The relative error of a frame's matrices, which have single precision."""


class CutTracker:
    """Owns the cuts with which each slot was last built, and the poses of cutouts moved in play."""

    def __init__(self, scene: Scene) -> None:
        self.parents: dict[str, str] = {}
        """For each cutout at work, the slot that it cuts."""
        self._scene = scene
        self._built: dict[str, Cuts] = {}
        self._moved: dict[str, Floats] = {}

    def cuts_for(self, slot_id: str) -> Cuts:
        """The cuts to build a slot with now."""
        if cuts := self._cuts(slot_id):
            self._built[slot_id] = cuts
            self.parents |= {slot.id: slot_id for slot, _ in cutouts_below(self._scene, slot_id)}
        return cuts

    def forget(self, slot_ids: Iterable[str]) -> None:
        """For slots whose instances have gone."""
        for slot_id in slot_ids if self._built else ():
            self._built.pop(slot_id, None)

    def stale_after(self, edited: Iterable[str]) -> set[str]:
        """The slots whose cuts have changed, since these were edited, added, moved or removed."""
        suspects = set()
        for slot_id in edited:
            slot = self._scene.slots.get(slot_id)
            if (former := self.parents.pop(slot_id, None)) is not None:
                suspects.add(former)
            if slot is not None and slot.parent is not None and cutout_of(slot):
                self.parents[slot_id] = slot.parent
                suspects.add(slot.parent)
            elif self._moved:
                self._moved.pop(slot_id, None)
        slots = suspects & self._scene.slots.keys()
        return {each for each in slots if self._cuts(each) != self._built.get(each, ())}

    def follow(self, cutout_id: str, world: Floats, parent_world: Floats) -> bool:
        """Takes a cutout's pose from what is drawn, and says whether it has moved in its parent."""
        slot, inverse = self._scene.slots[cutout_id], np.linalg.pinv(parent_world)
        local, authored = inverse @ world, compose(slot.position, slot.rotation, slot.scale)
        noise = FLUSH / 4 + _NOISE * abs(inverse[:3, :3]).max() * abs(world).max()
        if abs(local - authored).max() <= noise:
            return self._moved.pop(cutout_id, None) is not None
        if cutout_id in self._moved and abs(local - self._moved[cutout_id]).max() <= noise:
            return False
        self._moved[cutout_id] = local
        return True

    def _cuts(self, slot_id: str) -> Cuts:
        cuts = []
        for slot, cutout in cutouts_below(self._scene, slot_id):
            pose = slot.position, slot.rotation, slot.scale
            if slot.id in self._moved:
                pose = decompose(self._moved[slot.id], slot.scale)
            cuts.append(Cut(cutout.shape, *pose))
        return tuple(cuts)
