"""The player's controls between steps. A tap that is over before the next step still counts."""

from msgspec.structs import replace

from tangency.player.user_input import Answer, UserInput


class Controls:
    def __init__(self) -> None:
        self.held = UserInput()
        self.is_fresh = False
        self.jumped = False
        self.pressed = False
        self.grabbed = False
        self.threw = False
        self.key_events: list[tuple[str, str]] = []
        self.last_yaw: float | None = None
        """Of a third-person view, which stays as it is while the user turns."""
        self._answer: Answer | None = None

    def set(self, now: UserInput) -> None:
        before, self.held, self.is_fresh = self.held, now, True
        self.jumped |= now.jump and not before.jump
        self.pressed |= now.press and not before.press
        self.grabbed |= now.grab and not before.grab
        self.threw |= now.throw and not before.throw
        self._answer = now.answer or self._answer
        self.key_events += [("KeyReleased", key) for key in before.keys if key not in now.keys]
        self.key_events += [("KeyPressed", key) for key in now.keys if key not in before.keys]

    def take_answer(self) -> Answer | None:
        tapped, self._answer = self._answer, None
        return tapped or self.held.answer

    def look_ahead(self) -> None:
        """Hands the view back to the user's own facing. The other controls still hold."""
        self.set(replace(self.held, yaw=None, pitch=0.0))

    def drop_presses(self) -> None:
        """What is held or let go during a pause counts afterwards. What is pressed does not."""
        self.jumped = self.pressed = self.grabbed = self.threw = False
        self.key_events = [each for each in self.key_events if each[0] == "KeyReleased"]

    def clear(self) -> None:
        self.drop_presses()
        self.is_fresh, self.key_events = False, []
