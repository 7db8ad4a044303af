"""A play: its scene, its input, and as many of its latest steps as fit in a budget."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from tangency.recording.inputs import InputRecord, add_input, replay_steps
from tangency.recording.packing import Packer, encoded
from tangency.recording.tracks import Tracks
from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.rules.traits import subject_of
from tangency.scene.edits import Edit, apply_edit
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.world.frame import Frame, merged
from tangency.world.world import World

BUDGET = 256 * 2**20
"""Bytes. Past it the oldest steps are dropped. The input is always kept whole."""
# Estimates of what Python's own objects add to each.
_BYTES_PER_STEP = 50
_BYTES_PER_INPUT = 300
_BYTES_PER_NAME = 150
_COPY_NUMBER = re.compile(r"#\d+")


class Recording:
    """Owns the packed frames, the edits, the input and the timeline's tracks of one play.

    `scene` is what was played: the file `source`, if it had one, after the edits `setup`.
    `opens_at` is the step to show first, `note` says why, and `about` are the slots to select.
    """

    def __init__(
        self,
        scene: Scene,
        source: Path | None = None,
        setup: Iterable[Edit] = (),
        budget: int = BUDGET,
    ) -> None:
        self.scene = scene.copy()
        self.source = source
        self.setup = tuple(setup)
        self.budget = budget
        self.opens_at: int | None = None
        self.note = ""
        self.about: tuple[str, ...] = ()
        self.inputs: list[InputRecord] = []
        self.tracks = Tracks()
        self.packer = Packer()
        self.first_step = 0
        self.steps: list[bytes] = []
        self.edits: dict[int, bytes] = {}
        self.base = self.scene
        """The scene before the edits of `first_step`."""
        self._packed_size = 0
        self._latest: Frame | None = None

    @property
    def last_step(self) -> int:
        """It is -1 until there is a frame."""
        return self.first_step + len(self.steps) - 1

    @property
    def size(self) -> int:
        """The bytes that it holds, apart from the scene."""
        extras = len(self.inputs) * _BYTES_PER_INPUT + len(self.packer.names) * _BYTES_PER_NAME
        return self._packed_size + self.tracks.size + extras

    def add_input(self, record: InputRecord) -> None:
        add_input(self.inputs, record)

    def add(self, frame: Frame) -> None:
        """Takes the next step's frame, or the last one's again after an edit."""
        if frame.step not in (self.last_step, self.last_step + 1):
            raise SceneError(f"a recording needs every step: {frame.step} follows {self.last_step}")
        self.tracks.add_frame(frame)
        if self._latest and frame.step == self.last_step:
            queries = frame.queries or self._latest.queries
            frame = msgspec.structs.replace(merged([self._latest, frame]), queries=queries)
            self._packed_size -= self._size_of(frame.step)
            self.steps.pop()
        self._latest = frame
        edits = encoded(list(map(edit_to_plain, frame.edits))) if frame.edits else None
        self.add_packed(self.packer.pack(frame), edits)
        if self.size > self.budget:
            self._drop_oldest()

    def add_packed(self, step: bytes, edits: bytes | None) -> None:
        self.steps.append(step)
        if edits:
            self.edits[self.last_step] = edits
        self._packed_size += self._size_of(self.last_step)

    def frame(self, step: int) -> Frame:
        if not self.first_step <= step <= self.last_step:
            kept = f"{self.first_step} to {self.last_step}"
            raise SceneError(f"step {step} is not in the recording, which has {kept}")
        return self.packer.unpack(self.steps[step - self.first_step], self.edits_of(step))

    def edits_of(self, step: int) -> tuple[Edit, ...]:
        data = self.edits.get(step)
        return edits_from_plain(msgspec.msgpack.decode(data), f"step {step}") if data else ()

    def replay(self, *, allow_scripts: bool = False) -> Iterator[Frame]:
        """Plays the scene again with the same input, and yields each step's frame from step 0."""
        with World(self.scene, allow_scripts=allow_scripts, watch=True) as world:
            yield world.frame()
            for _ in replay_steps(world, self.inputs, self.last_step):
                yield world.frame()

    def collider_label(self, collider_id: str) -> str:
        """A spawned copy is called after its template, with its number."""
        template, number = _split_copy(collider_id, self.scene.collider_slots)
        known = template in self.scene.collider_slots
        return subject_of(self.scene, template).label + number if known else collider_id

    def slot_label(self, slot_id: str) -> str:
        template, number = _split_copy(slot_id, self.scene.slots)
        known = template in self.scene.slots
        return self.scene.slots[template].label + number if known else slot_id

    def _size_of(self, step: int) -> int:
        edits = len(self.edits[step]) + 2 * _BYTES_PER_STEP if step in self.edits else 0
        return len(self.steps[step - self.first_step]) + _BYTES_PER_STEP + edits

    def _drop_oldest(self) -> None:
        """Drops steps down to nine tenths of the budget, so that it is seldom needed."""
        if self.base is self.scene:
            self.base = self.scene.copy()
        step, excess = self.first_step, self.size - self.budget * 0.9
        while excess > 0 and step < self.last_step:
            for edit in self.edits_of(step):
                with suppress(SceneError):
                    apply_edit(self.base, edit)
            excess -= (size := self._size_of(step))
            self._packed_size -= size
            self.edits.pop(step, None)
            step += 1
        del self.steps[: step - self.first_step]
        self.first_step = step
        self.tracks.drop_before(step)


def record(
    scene: Scene, steps: int, inputs: Iterable[InputRecord] = (), *, allow_scripts: bool = False
) -> Recording:
    """Plays a scene with no window."""
    recording = Recording(scene)
    recording.inputs = list(inputs)
    with World(scene, allow_scripts=allow_scripts, watch=True) as world:
        recording.add(world.frame())
        for _ in replay_steps(world, recording.inputs, steps):
            recording.add(world.frame())
    return recording


def _split_copy(id: str, known: Container[str]) -> tuple[str, str]:
    found = None if id in known else _COPY_NUMBER.search(id)
    return (_COPY_NUMBER.sub("", id), f" {found[0]}") if found else (id, "")
