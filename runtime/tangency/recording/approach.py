"""How close two colliders came to each other in a recorded play."""

from math import dist, inf
from typing import NamedTuple

import numpy as np

from tangency.explaining.excerpt import excerpt
from tangency.geometry.transforms import Floats, decompose
from tangency.recording.packing import PlotData, float32s, indices, read_plot_data
from tangency.recording.playhead import Playhead
from tangency.recording.recording import Recording
from tangency.scene.cutouts import cutout_of
from tangency.scene.edits import SetField
from tangency.scene.placement import local_matrices, parents_first
from tangency.scene.slot import Slot
from tangency.world.query_world import QueryWorld

_NOTICEABLE = 1e-4
"""Metres. A later step must be this much closer to count, so that jitter does not choose it."""
_Matrices = dict[str | None, Floats]


class Approach(NamedTuple):
    """The first step of a contact, or with none the first at which the gap was least."""

    step: int
    gap: float
    is_contact: bool = False


class ClosestApproach:
    """Owns a world of two colliders, which it takes through a recording a few steps at a time.

    `closest` is None until there has been a step that has both.
    """

    def __init__(self, recording: Recording, a: str, b: str) -> None:
        self.recording = recording
        self.colliders = a, b
        self.first_step = recording.first_step
        self.closest: Approach | None = None
        self._playhead = Playhead(recording)
        self._slots: list[Slot] = []
        self._locals = np.empty((0, 4, 4))
        self._radii: list[tuple[str, float]] = []
        self._world: QueryWorld | None = None
        self._measured: tuple[_Matrices, float] | None = None
        """The slots' matrices when the gap was last measured, and that gap."""

    def catch_up(self, max_steps: int) -> bool:
        """Reads up to that many more steps, and says whether it has its answer."""
        recording, start = self.recording, self._playhead.step + 1
        for step in range(start, min(start + max_steps, recording.last_step + 1)):
            if self.closest and self.closest.is_contact:
                break
            if self._playhead.go_to(step) or step == self.first_step:
                self._follow_edits()
            self._read(read_plot_data(recording.steps[step - recording.first_step]))
        touched = self.closest is not None and self.closest.is_contact
        return touched or self._playhead.step == recording.last_step

    def close(self) -> None:
        if self._world:
            self._world.close()
        self._world = self._measured = None

    def _follow_edits(self) -> None:
        scene = self._playhead.scene
        holders = [scene.collider_slots.get(each, "") for each in self.colliders]
        part = excerpt(scene, holders if all(holders) else ())
        slots = [part.slots[each] for each in parents_first(part, part.slots)]
        if slots == self._slots:
            return
        self.close()
        self._slots = slots
        if slots:
            self._locals, self._world = local_matrices(slots), QueryWorld(part)
            pairs = zip(self.colliders, holders, strict=True)
            self._radii = [(at, self._radius(self._world, each, at)) for each, at in pairs]

    def _read(self, data: PlotData) -> None:
        a, b = (self.recording.packer.numbers.get(each, -1) for each in self.colliders)
        first, second = indices(data.first), indices(data.second)
        if (
            min(a, b) >= 0
            and (((first == a) & (second == b)) | ((first == b) & (second == a))).any()
        ):
            self.closest = Approach(data.step, 0.0, True)
            return
        least = self.closest.gap - _NOTICEABLE if self.closest else inf
        if self._world is None or (self.closest and self.closest.gap <= 0):
            return
        matrices = self._matrices(data)
        if (
            self._measured
            and self._measured[1] - self._travel(self._measured[0], matrices) >= least
        ):
            return
        gap = self._gap(self._world, matrices)
        self._measured = matrices, gap
        if gap < least:
            self.closest = Approach(data.step, gap)

    def _matrices(self, data: PlotData) -> _Matrices:
        """Each slot's world matrix. A step holds only those of slots that have moved."""
        moved, numbers = indices(data.moved), self.recording.packer.numbers
        matrices: _Matrices = {None: np.eye(4)}
        for slot, local in zip(self._slots, self._locals, strict=True):
            matrices[slot.id] = matrix = matrices[slot.parent] @ local
            if slot.id in numbers and len(rows := np.flatnonzero(moved == numbers[slot.id])):
                matrix[:3] = float32s(data.poses, -1, 3, 4)[rows[0]]
        return matrices

    def _travel(self, before: _Matrices, after: _Matrices) -> float:
        """The most by which the gap can have shrunk."""
        cutouts = (slot.id for slot in self._slots if cutout_of(slot))
        if any((before[each] != after[each]).any() for each in cutouts):
            return inf
        travel = 0.0
        for slot_id, radius in self._radii:
            change = after[slot_id] - before[slot_id]
            travel += float(np.linalg.norm(change[:3, 3]) + np.linalg.norm(change[:3, :3]) * radius)
        return travel

    def _radius(self, world: QueryWorld, collider_id: str, slot_id: str) -> float:
        """At least as far as a collider reaches from its slot's origin, in the slot's own units."""
        if not world.physics.queries.has(collider_id):
            return 0.0
        shape, centre, _ = world.physics.queries.placed(collider_id)
        matrix = world.physics.slots.matrix(slot_id)
        reach = dist(centre, matrix[:3, 3]) + shape.bounding_radius + shape.convex_radius
        return reach * float(np.linalg.norm(np.linalg.pinv(matrix[:3, :3]), 2))

    def _gap(self, world: QueryWorld, matrices: _Matrices) -> float:
        """Infinite if it cannot be measured."""
        for slot in self._slots:
            local = np.linalg.pinv(matrices[slot.parent]) @ matrices[slot.id]
            position, rotation, _ = decompose(local, slot.scale)
            world.apply(
                SetField(slot.id, ("position",), position),
                SetField(slot.id, ("rotation",), rotation),
            )
        gap = world.physics.queries.gap(*self.colliders)
        return inf if gap is None else gap
