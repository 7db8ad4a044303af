"""The user in a running world: its controls, anchor, head and hands, and what it carries."""

from msgspec.structs import replace

from tangency.character.character import Character
from tangency.character.system import CharacterSystem
from tangency.events.bus import EventBus
from tangency.events.types import NamedEvent
from tangency.physics.system import PhysicsSystem
from tangency.player.anchors import Anchors
from tangency.player.carrying import Carrying
from tangency.player.controls import Controls
from tangency.player.user_input import UserView
from tangency.player.view import Player
from tangency.scene.components import User


class PlayerSystem:
    def __init__(self, physics: PhysicsSystem, characters: CharacterSystem, bus: EventBus) -> None:
        self.controls = Controls()
        self.anchors = Anchors(physics, characters)
        self.carrying = Carrying(physics, bus)
        self._physics, self._characters, self._bus = physics, characters, bus
        self._player: Player | None = None
        self._found_at = -1
        self._reaching: Character | None = None
        """The user whose hand is away from where it rests."""

    def player(self) -> Player | None:
        """The first active user."""
        if self._found_at != self._physics.edit_count:
            self._found_at, before, self._player = self._physics.edit_count, self._player, None
            for character in reversed(self._characters.active()):
                if user := self._physics.scene.slots[character.id].enabled(User):
                    self._player = Player(self._physics, character, user, self.controls)
            if not (before and self._player and before.character is self._player.character):
                self.controls.last_yaw = None
        return self._player

    def view(self) -> UserView | None:
        if (player := self.player()) is None:
            return None
        view = player.view()
        hit = view.laser_hit
        can_grab = hit.slot if hit and self.carrying.handle_at(player, hit) else None
        held = self.carrying.held_by(view.slot)
        return replace(view, carrying=held, can_grab=can_grab, arm=player.spring_arm(held))

    def read_input(self, step: int, dt: float) -> None:
        controls, player = self.controls, self.player()
        self.anchors.release_the_lost()
        for name, key in controls.key_events:
            self._bus.enqueue(NamedEvent(name, step, None, key), None)
        if controls.is_fresh and player:
            player.steer()
            player.character.given.jump |= controls.jumped
            if controls.pressed:
                self._press(player, step)
            if controls.grabbed or controls.threw:
                self.carrying.read_input(player, controls, step)
        if player:
            player.turn(dt, is_carrying=self.carrying.held_by(player.character.id) is not None)
        controls.clear()

    def before_solve(self, step: int, dt: float) -> None:
        """Runs after behaviour, which may have moved or changed what is carried."""
        if not self.carrying.is_idle():
            self.carrying.before_solve(self.player(), step, dt)

    def follow(self, dt: float) -> None:
        """Runs after the solver, since an anchor may ride on a body."""
        self.anchors.follow(dt)
        if player := self.player():
            player.turn_head()
            is_out = player.move_hand(dt, was_out=self._reaching is player.character)
            self._reaching = player.character if is_out else None

    def _press(self, player: Player, step: int) -> None:
        if (hit := player.laser()) and hit.collider:
            event = NamedEvent("LaserPressed", step, hit.slot, collider=hit.collider)
            event.other_slot, event.point, event.normal = player.character.id, hit.point, hit.normal
            self._bus.enqueue(event, *self._physics.contacts.info(hit.collider).slots, None)
