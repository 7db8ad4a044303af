"""Listeners to contacts: to each pair of colliders, or to each pair of owners."""

from collections.abc import Callable
from typing import Any, final

from tangency.events.contact import Side
from tangency.events.listener import Listener, Report
from tangency.events.types import ObjectEvent
from tangency.scene.choices import EndReason, Phase, Response


class Subscriber(Listener):
    """It is owed an End for each side that it has joined."""

    def __init__(self, handler: Callable[[Any], object], order: int, slot: str | None) -> None:
        super().__init__(handler, order, slot)
        self.collider: str | None = None
        self.response: Response | None = None
        self.other_tag: str | None = None
        self.phases: list[Phase] = []

    def is_aimed(self) -> bool:
        """Whether it listens to one thing. Those that listen to all do not affect the order."""
        return self.collider is not None or self.slot is not None

    def matches(self, side: Side) -> bool:
        return (
            (self.response is None or self.response is side.contact.response)
            and (self.other_tag is None or self.other_tag in side.other.tags)
            and (self.collider is None or self.collider == side.own.collider)
            and (self.slot is None or self.slot in side.own.slots)
        )

    def receiver(self, side: Side) -> str | None:
        """The slot that is owed the End even if the collider is destroyed."""
        return None if self.collider else self.slot

    def wants(self, phase: Phase) -> bool:
        return any(each is phase for each in self.phases)

    def wants_stay(self, side: Side) -> bool:
        return self.wants(Phase.Stay)

    def join(self, side: Side, late: bool) -> None:
        """With `late`, the contact was there before the listener, and has no Start for it."""
        if self not in side.subscribers:
            side.subscribers = [*side.subscribers, self]

    def rejoin(self, side: Side, step: int, report: Report) -> None:
        """Catches up with a change of owner that did not end the contact."""

    def deliver(self, side: Side, phase: Phase, step: int, report: Report) -> None:
        if self.wants(phase):
            self.call(side.event(phase, step), report)

    def drop(self, side: Side, step: int, report: Report | None) -> None:
        """The side's next event will not come. With no `report`, nor may any other."""


@final
class _Merged:
    """The pairs of colliders between two owners."""

    def __init__(self, owners: tuple[str, str], announced: bool) -> None:
        self.owners = owners
        self.announced = announced
        self.members: dict[Side, None] = {}
        self.last_step = -1
        self.ended: list[Side] = []


@final
class ObjectSubscriber(Subscriber):
    def __init__(self, handler: Callable[[Any], object], order: int, slot: str | None) -> None:
        super().__init__(handler, order, slot)
        self._by_owners: dict[tuple[str, str], _Merged] = {}
        self._by_side: dict[Side, _Merged] = {}

    def join(self, side: Side, late: bool) -> None:
        super().join(side, late)
        owners = side.own.owner, side.other.owner
        if owners not in self._by_owners:
            self._by_owners[owners] = _Merged(owners, late)
        merged = self._by_side[side] = self._by_owners[owners]
        merged.members[side] = None

    def receiver(self, side: Side) -> str | None:
        return self.slot or side.own.owner

    def wants_stay(self, side: Side) -> bool:
        return side in self._by_side and (
            self.wants(Phase.Stay) or not self._by_side[side].announced
        )

    def rejoin(self, side: Side, step: int, report: Report) -> None:
        merged, owners = self._by_side.get(side), (side.own.owner, side.other.owner)
        if merged is not None and (merged.owners != owners or not self.matches(side)):
            self.drop(side, step, report)
            side.subscribers = [each for each in side.subscribers if each is not self]
        if side not in self._by_side and self.matches(side):
            self.join(side, False)

    def deliver(self, side: Side, phase: Phase, step: int, report: Report) -> None:
        if phase is Phase.End:
            self.drop(side, step, report)
            return
        merged = self._by_side[side]
        if merged.last_step != step:
            phase = Phase.Stay if merged.announced else Phase.Start
            merged.announced, merged.last_step = True, step
            if self.wants(phase):
                self.call(_event(merged, side, list(merged.members), phase, step), report)

    def drop(self, side: Side, step: int, report: Report | None) -> None:
        merged = self._by_side.pop(side)
        del merged.members[side]
        if merged.ended and merged.ended[0].contact.until != step:
            merged.ended.clear()
        if side.reached:
            merged.ended.append(side)
        if not merged.members:
            del self._by_owners[merged.owners]
            if merged.announced and report is not None and self.wants(Phase.End):
                ended = merged.ended or [side]
                self.call(_event(merged, ended[-1], ended, Phase.End, step), report)


def ranks_of(side: Side) -> tuple[int, int]:
    return side.own.rank, side.other.rank


def _event(
    merged: _Merged, side: Side, members: list[Side], phase: Phase, step: int
) -> ObjectEvent:
    members.sort(key=ranks_of)
    contact, is_end = side.contact, phase is Phase.End
    return ObjectEvent(
        phase,
        step,
        contact.response,
        side.own.collider,
        merged.owners[0],
        side.other.collider,
        merged.owners[1],
        contact.point,
        side.normal(),
        0.0 if is_end else sum([each.contact.impulse for each in members], 0.0),
        (contact.reason or EndReason.changed) if is_end else None,
        tuple({each.own.collider: None for each in members}),
        tuple({each.other.collider: None for each in members}),
    )
