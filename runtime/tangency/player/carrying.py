"""Picking a body up, holding it, and letting it go."""

from collections.abc import Set
from dataclasses import dataclass
from enum import StrEnum
from math import dist

from tangency.character.character import Character
from tangency.events.bus import EventBus
from tangency.events.types import NamedEvent
from tangency.physics.hit import Hit
from tangency.physics.system import PhysicsSystem
from tangency.player.controls import Controls
from tangency.player.footing import Footing
from tangency.player.grip import Grip
from tangency.player.view import Player
from tangency.scene.components import Grabbable

_SLACK = 1.5
"""Metres beyond the user's range at which a body that cannot follow is let go."""


class Release(StrEnum):
    """Why a body was let go. It is the value of the Released event."""

    DROPPED = "dropped"
    THROWN = "thrown"
    LOST = "lost"


@dataclass
class _Held:
    grip: Grip
    user: Character
    teleports: int
    handle: str
    """The slot that has the Grabbable."""
    receivers: tuple[str, ...]


class Carrying:
    """Owns what the user holds, and sends Grabbed and Released."""

    def __init__(self, physics: PhysicsSystem, bus: EventBus) -> None:
        self._physics, self._bus = physics, bus
        self._footing = Footing(physics)
        self._held: _Held | None = None
        self._needs_footing = False
        """Set from a release until the user stands firm. It could climb on what it let go."""

    def held_by(self, user: str) -> str | None:
        held = self._held
        return held.grip.body if held and held.user.id == user else None

    def handle_at(self, player: Player, hit: Hit | None) -> str | None:
        """The slot whose Grabbable would let the user pick up what the laser hits."""
        physics = self._physics
        if self._held or self._needs_footing or not (hit and hit.collider and physics.solving):
            return None
        if hit.distance > player.user.grab_range or not physics.bodies.is_dynamic(hit.slot):
            return None
        for slot in physics.contacts.info(hit.collider).slots:
            if physics.scene.slots[slot].enabled(Grabbable):
                return None if hit.slot in self._footing.supports(player.character) else slot
        return None

    def read_input(self, player: Player, controls: Controls, step: int) -> None:
        self._release_if_lost(player, step)
        if self._held is None:
            if controls.grabbed:
                self._grab(player, step)
        elif controls.threw:
            self._held.grip.throw(player)
            self.release(Release.THROWN, step)
        elif controls.grabbed:
            self.release(Release.DROPPED, step)

    def is_idle(self) -> bool:
        return self._held is None and not self._needs_footing

    def before_solve(self, player: Player | None, step: int, dt: float) -> None:
        self._release_if_lost(player, step)
        if player is None:
            return
        user = player.character
        if held := self._held:
            held.grip.pull(player, self._footing.island(user, held.grip.body), dt)
        elif self._needs_footing:
            self._needs_footing = not self._footing.is_firm(user, dt)
            if self._needs_footing and self._footing.supports(user):
                user.given.jump = False

    def release(self, why: Release, step: int) -> None:
        if held := self._held:
            self._held, self._needs_footing = None, True
            self._footing.forget_steadiness()
            self._send(held, NamedEvent("Released", step, value=why.value))

    def release_if_among(self, removed: Set[str], step: int) -> None:
        if (held := self._held) and not removed.isdisjoint((held.handle, held.user.id)):
            self.release(Release.LOST, step)

    def _grab(self, player: Player, step: int) -> None:
        hit, user = player.laser(), player.character
        if (handle := self.handle_at(player, hit)) and hit and hit.slot and hit.collider:
            grip = Grip(self._physics, player, hit.slot, hit.point)
            receivers = tuple(self._physics.contacts.info(hit.collider).slots)
            self._held = _Held(grip, user, user.teleports, handle, receivers)
            event = NamedEvent("Grabbed", step, collider=hit.collider)
            event.point, event.normal = hit.point, hit.normal
            self._send(self._held, event)

    def _release_if_lost(self, player: Player | None, step: int) -> None:
        if self._held and not (player and self._can_keep(self._held, player)):
            self.release(Release.LOST, step)

    def _can_keep(self, held: _Held, player: Player) -> bool:
        physics, grip, user = self._physics, held.grip, player.character
        if user is not held.user or user.teleports != held.teleports:
            return False
        if not physics.bodies.is_dynamic(grip.body):
            return False
        if not physics.scene.slots[held.handle].enabled(Grabbable):
            return False
        grip.is_jointed = self._footing.is_jointed(grip.body)
        reach = player.user.grab_range + (
            0 if grip.is_jointed else physics.bodies.radius(grip.body)
        )
        is_near = dist(grip.point, player.eye) <= max(reach, grip.distance(player)) + _SLACK
        return is_near and grip.body not in self._footing.supports(user)

    def _send(self, held: _Held, event: NamedEvent) -> None:
        event.slot, event.other_slot = held.grip.body, held.user.id
        self._bus.enqueue(event, *held.receivers, held.user.id, None)
