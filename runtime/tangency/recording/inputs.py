"""The input and edits that a world was given. With the scene, they are enough to replay it."""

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


def replay_steps(world: World, inputs: Iterable[InputRecord], steps: int) -> Iterator[int]:
    """Runs a fresh world with this input, and yields the number of each step once it has run."""
    by_step: dict[int, list[InputRecord]] = {}
    for record in inputs:
        by_step.setdefault(record.step, []).append(record)
    for step in range(1, steps + 1):
        for record in by_step.get(step, ()):
            try:
                record.give(world)
            except SceneError as error:
                raise error.under(f"the input of step {step}") from None
        world.step()
        yield step


def tidied(user_input: UserInput) -> UserInput:
    """Rounds `move` to 3 decimals and the angles to 2, so that a saved test is readable."""
    right, up, forward = (round(each, 3) + 0.0 for each in user_input.move)
    yaw = None if user_input.yaw is None else round(user_input.yaw, 2) + 0.0
    return replace(
        user_input, move=(right, up, forward), yaw=yaw, pitch=round(user_input.pitch, 2) + 0.0
    )


def add_input(inputs: list[InputRecord], record: InputRecord) -> None:
    """Appends a record. It replaces one of the same step that differs only in move and view."""
    last = inputs[-1].input if inputs and inputs[-1].step == record.step else None
    new = record.input
    if last and new and replace(last, move=new.move, yaw=new.yaw, pitch=new.pitch) == new:
        inputs.pop()
    inputs.append(record)


def inputs_to_plain(inputs: Sequence[InputRecord]) -> list[dict[str, Any]]:
    plain = []
    for record in inputs:
        if record.input is not None:
            plain.append({"step": record.step, **to_plain(record.input)})
        if record.edits:
            plain.append({"step": record.step, "edits": list(map(edit_to_plain, record.edits))})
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
    user_input = conform(controls, UserInput, place) if controls or "edits" not in plain else None
    return InputRecord(step, user_input, edits_from_plain(plain.get("edits", []), f"{place}.edits"))
