"""All that reached a world from outside. With the scene, it is enough to play it again."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tangency.player.user_input import UserInput
from tangency.recording.written_edits import edit_to_plain, edits_from_plain
from tangency.scene.conform import conform
from tangency.scene.edits import Edit
from tangency.scene.errors import SceneError
from tangency.scene.layout import to_plain
from tangency.world.world import World


class InputRecord(Struct, frozen=True):
    """New controls, or edits, given just before the step `step` runs. The first step is 1."""

    step: int
    input: UserInput | None = None
    edits: tuple[Edit, ...] = ()

    def give(self, world: World) -> None:
        if self.input is not None:
            world.set_input(self.input)
        world.apply(*self.edits)


def replaying(world: World, inputs: Iterable[InputRecord], steps: int) -> Iterator[int]:
    """Runs a fresh world with these cues, and yields the number of each step once it has run."""
    by_step: dict[int, list[InputRecord]] = {}
    for given in inputs:
        by_step.setdefault(given.step, []).append(given)
    for step in range(1, steps + 1):
        for given in by_step.get(step, ()):
            try:
                given.give(world)
            except SceneError as error:
                raise error.under(f"the input of step {step}") from None
        world.step()
        yield step


def tidied(held: UserInput) -> UserInput:
    """The controls with no more digits than a hand can give, so that they can be read."""
    right, up, forward = (round(each, 3) + 0.0 for each in held.move)
    yaw = None if held.yaw is None else round(held.yaw, 2) + 0.0
    return replace(held, move=(right, up, forward), yaw=yaw, pitch=round(held.pitch, 2) + 0.0)


def add_input(inputs: list[InputRecord], given: InputRecord) -> None:
    """Appends a cue. Of several turns of the view within a step, only the last has any effect."""
    last, now = (
        inputs[-1] if inputs and inputs[-1].step == given.step else InputRecord(0),
        given.input,
    )
    if (
        last.input
        and now
        and replace(last.input, move=now.move, yaw=now.yaw, pitch=now.pitch) == now
    ):
        inputs.pop()
    inputs.append(given)


def inputs_to_plain(inputs: Sequence[InputRecord]) -> list[dict[str, Any]]:
    plain = []
    for given in inputs:
        if given.input is not None:
            plain.append({"step": given.step, **to_plain(given.input)})
        if given.edits:
            plain.append({"step": given.step, "edits": list(map(edit_to_plain, given.edits))})
    return plain


def inputs_from_plain(plain: Any) -> list[InputRecord]:
    if not isinstance(plain, list):
        raise SceneError("expected a list", "input")
    return [_input_record(each, f"input[{index}]") for index, each in enumerate(plain)]


def _input_record(plain: Any, place: str) -> InputRecord:
    if not isinstance(plain, dict) or "step" not in plain:
        raise SceneError('expected an object with a "step"', place)
    step = conform(plain["step"], int, f"{place}.step")
    if step < 1:
        raise SceneError(f"the first step is 1, but this is {step}", f"{place}.step")
    controls = {key: value for key, value in plain.items() if key not in ("step", "edits")}
    held = conform(controls, UserInput, place) if controls or "edits" not in plain else None
    return InputRecord(step, held, edits_from_plain(plain.get("edits", []), f"{place}.edits"))
