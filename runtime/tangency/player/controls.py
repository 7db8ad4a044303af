"""The player's controls between steps. A tap that is over before the next step still counts."""

from tangency.player.user_input import UserInput


class Controls:
    def __init__(self) -> None:
        self.held = UserInput()
        self.is_fresh = False
        self.jumped = False
        self.pressed = False
        self.grabbed = False
        self.threw = False
        self.key_events: list[tuple[str, str]] = []

    def set(self, now: UserInput) -> None:
        before, self.held, self.is_fresh = self.held, now, True
        self.jumped |= now.jump and not before.jump
        self.pressed |= now.press and not before.press
        self.grabbed |= now.grab and not before.grab
        self.threw |= now.throw and not before.throw
        self.key_events += [("KeyReleased", key) for key in before.keys if key not in now.keys]
        self.key_events += [("KeyPressed", key) for key in now.keys if key not in before.keys]

    def clear(self) -> None:
        self.is_fresh = self.jumped = self.pressed = self.grabbed = self.threw = False
        self.key_events = []
