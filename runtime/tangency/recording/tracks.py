"""What happened in a play, as rows of a timeline: a track for each pair, with a bar a contact."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from tangency.behaviour.activity import Run
from tangency.events.types import ContactEvent, NamedEvent
from tangency.scene.choices import EndReason, Phase
from tangency.scene.edits import RemoveSlots
from tangency.world.frame import Frame

# Estimates of the memory that each takes.
_BYTES_PER_BAR = 140
_BYTES_PER_TRACK = 500
_MAX_EMPTY_TRACKS = 10_000


class TrackKind(StrEnum):
    CONTACT = "contact"
    EVENT = "event"
    ERROR = "error"


class Bar(Struct, array_like=True, gc=False):
    """From the step of a Start to that of its End, or None while it lasts.

    For an event or an error the two are one step, and `detail` is its value or its message.
    """

    start: int
    end: int | None
    detail: str = ""
    impulse: float = 0.0
    reason: EndReason | None = None


class Track(Struct, eq=False):
    """`names` are two colliders, or else an event's name and the slot that it was sent to.

    `slots` are the owners. `first_step` is kept when the earliest bars are dropped.
    """

    kind: TrackKind
    names: tuple[str, str]
    slots: tuple[str, str]
    first_step: int
    bars: list[Bar]

    def has_caused(self, run: Run) -> bool:
        cause = run.cause
        if self.kind is TrackKind.EVENT:
            return isinstance(cause, NamedEvent) and (cause.name, cause.slot or "") == self.names
        if cause is None or self.kind is TrackKind.ERROR:
            return False
        return {cause.collider, cause.other} == {*self.names}


class Tracks:
    """Owns the timeline's tracks, which it builds from each frame's events."""

    def __init__(self, tracks: Iterable[Track] = ()) -> None:
        self.all = list(tracks)
        self._by_key = {(track.kind, *track.names): track for track in self.all}
        self._bar_count = sum(len(track.bars) for track in self.all)
        self._open = {each: None for each in self.all if each.bars and each.bars[-1].end is None}

    @property
    def size(self) -> int:
        return len(self.all) * _BYTES_PER_TRACK + self._bar_count * _BYTES_PER_BAR

    def add_frame(self, frame: Frame) -> None:
        for event in frame.events:
            self._contact(event)
        for named in frame.named_events:
            slots = named.slot or "", named.other_slot or ""
            track = self._track(TrackKind.EVENT, (named.name, slots[0]), slots, frame.step)
            value = "" if named.value is None else str(named.value)[:80]
            self._add(track, Bar(frame.step, frame.step, value))
        for fault in frame.faults:
            slot = fault.slot or ""
            track = self._track(TrackKind.ERROR, ("Error", slot), (slot, ""), frame.step)
            self._add(track, Bar(frame.step, frame.step, fault.message[:200]))
        if any(isinstance(edit, RemoveSlots) for edit in frame.edits):
            self._end_orphans(frame)

    def drop_before(self, step: int) -> None:
        for track in self.all:
            track.bars = [bar for bar in track.bars if bar.end is None or bar.end >= step]
        if len(self.all) > _MAX_EMPTY_TRACKS:
            self.all = [track for track in self.all if track.bars]
            self._by_key = {(track.kind, *track.names): track for track in self.all}
        self._bar_count = sum(len(track.bars) for track in self.all)

    def _contact(self, event: ContactEvent) -> None:
        """Both sides get an event, but a contact has only one bar."""
        names, slots = (event.collider, event.other), (event.slot, event.other_slot)
        if names[0] > names[1]:
            names, slots = (names[1], names[0]), (slots[1], slots[0])
        track = self._track(TrackKind.CONTACT, names, slots, event.step)
        if event.phase is Phase.End:
            if track.bars:
                self._end(track, event.step, event.reason)
        elif track not in self._open:
            self._open[track] = None
            self._add(track, Bar(event.step, None, event.response.value, event.impulse))

    def _end_orphans(self, frame: Frame) -> None:
        """Ends the contacts whose two sides were both destroyed, since no End event will come."""
        touching = set(zip(frame.touches.first, frame.touches.second, strict=True))
        for track in [each for each in self._open if each.names not in touching]:
            if track.names[::-1] not in touching:
                self._end(track, frame.step + 1, EndReason.destroyed)

    def _end(self, track: Track, step: int, reason: EndReason | None) -> None:
        self._open.pop(track, None)
        track.bars[-1].end, track.bars[-1].reason = step, reason

    def _track(
        self, kind: TrackKind, names: tuple[str, str], slots: tuple[str, str], step: int
    ) -> Track:
        if (track := self._by_key.get((kind, *names))) is None:
            track = self._by_key[kind, *names] = Track(kind, names, slots, step, [])
            self.all.append(track)
        return track

    def _add(self, track: Track, bar: Bar) -> None:
        track.bars.append(bar)
        self._bar_count += 1
