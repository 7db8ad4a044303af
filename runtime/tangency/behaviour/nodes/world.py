"""The screen, the log, the scene, time and the keys."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tangency.behaviour.declaration import Wait, action, flow, value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import ScenePath
from tangency.behaviour.nodes.text import filled_in
from tangency.player.user_input import Answer
from tangency.scene.errors import SceneError

Offer = Literal["Continue", "Restart", "Both"]
SCREEN_LINES = 20
LOG_COST = 10
"""What a line of the log takes from the budget, in nodes."""


class Times(NamedTuple):
    seconds: float
    step: float
    dt: float


@action("World")
def show_text(it: Instance, text: str, line: float = 1, seconds: float = 0) -> None:
    """Shows text on the screen, in place of what was on that line. Empty text clears the line.

    A variable's `{name}` is filled in as the node runs, and other braces are left as they are. The
    text goes after `seconds`, or stays if that is 0.
    """
    if line not in range(1, SCREEN_LINES + 1):
        raise SceneError(f"must be a whole number from 1 to {SCREEN_LINES}", "line")
    until = it.clock.now + max(it.context.steps_in(seconds), 1) if seconds > 0 else math.inf
    it.context.screen[line] = (filled_in(it, text), until if text else -1)


@action("World")
def log(it: Instance, text: str) -> None:
    """Prints a line in the log. Any value can be wired to it, and a `{variable}` is filled in."""
    it.budget -= LOG_COST - 1
    it.world.log(filled_in(it, text), slot=it.slot_id)


@action("World")
def restart(it: Instance) -> None:
    """Starts the scene again as it was authored, at the end of this step."""
    it.world.restart()


@action("World")
def load_scene(it: Instance, scene: ScenePath, keep_variables: bool = True) -> None:
    """Goes on to another scene at the end of this step. `scene` is a path from the current one.

    The scene's variables carry over, in place of the new scene's starting values. A Restart there
    goes back to how they were on arrival.
    """
    it.world.load_scene(scene, keep_variables)


@flow("World")
def show_message(
    it: Instance, title: str, text: str, pause: bool = True, offer: Offer = "Continue"
) -> Iterator[Literal["next", "continued"] | Wait]:
    """Fills the screen with a message, and with buttons to continue or to restart the scene.

    With `pause`, nothing moves or runs until the user answers. `next` is taken at once, and
    `continued` on Continue. A `{variable}` is filled in. A later message takes this one's place.
    """
    answers = list(Answer) if offer == "Both" else [offer]
    it.world.show_message(filled_in(it, title), filled_in(it, text), pause=pause, answers=answers)
    token = it.context.message = object()
    yield "next"
    while it.context.message is token and it.world.message:
        yield Wait(1)
    if it.context.message is token:
        yield "continued"


@value("World")
def time(it: Instance) -> Times:
    """Since the start or the last Restart: the seconds, and this step's number from 1."""
    return Times(it.clock.now * it.world.dt, it.clock.step, it.world.dt)


@value("World", "down")
def is_key_down(it: Instance, key: str = "Space") -> bool:
    """Whether a key is held."""
    return any(key.casefold() == held.casefold() for held in it.world.input.keys)
