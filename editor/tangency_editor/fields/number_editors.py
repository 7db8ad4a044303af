"""Editors for numbers, vectors and rotations."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import inspect

from tangency.geometry.transforms import as_quaternion, from_euler, to_euler
from tangency.scene.conform import bare
from tangency.scene.fields import Role
from tangency_editor.document.document import Gesture
from tangency_editor.fields.binding import Binding, common_value
from tangency_editor.fields.field_editor import FieldEditor
from tangency_editor.operations.partners import Partners
from tangency_editor.widgets.inputs import NumberBox
from tangency_editor.widgets.number_text import parse_change, parse_number

_STEP_PER_PIXEL = {"°": 0.5, "°/s": 0.5, "Hz": 0.5, "N": 2.0}
"""By unit, how much a pixel of scrubbing changes a number. Other units get 0.01."""
_SMALLEST = 0.001
"""Where scrubbing stops for a number that must be above zero."""


class NumbersEditor(FieldEditor):
    """One number, or one for each axis."""

    def __init__(self, binding: Binding, axes: Iterable[str] = "xyz") -> None:
        super().__init__(binding)
        declared = binding.type
        self._is_vector = isinstance(declared, inspect.TupleType)
        self._range = bare(declared.item_types[0]) if self._is_vector else declared  # type: ignore[attr-defined]
        self._step_per_pixel = _STEP_PER_PIXEL.get(binding.field.unit, 0.01)
        self._gesture: Gesture | None = None
        self._partners = Partners(binding.document)
        self._remainder_pixels = 0.0
        self.shows_unit = not self._is_vector
        self.boxes = (
            [NumberBox(axis=axis) for axis in axes]
            if self._is_vector
            else [NumberBox(binding.field.unit)]
        )
        for axis, box in enumerate(self.boxes):
            self.line.addWidget(box)
            box.entered.connect(partial(self._enter, axis))
            box.scrubbed.connect(partial(self._scrub, axis))
            box.nudged.connect(partial(self._nudge, axis))
            box.scrub_ended.connect(self._end_scrub)

    def refresh(self) -> None:
        parts = [self._parts(value) for value in self.binding.values()]
        for axis, box in enumerate(self.boxes):
            box.show_number(common_value(round(each[axis], 9) for each in parts))

    def _parts(self, value: Any) -> list[float]:
        return list(value) if self._is_vector else [value]

    def _whole(self, parts: list[float]) -> Any:
        return tuple(parts) if self._is_vector else parts[0]

    def _on_axis(self, axis: int, change: Callable[[float], float]) -> Callable[[Any], Any]:
        def changed(value: Any) -> Any:
            parts = self._parts(value)
            parts[axis] = change(parts[axis])
            return self._whole(parts)

        return changed

    def _enter(self, axis: int, text: str) -> None:
        bare_text = text.strip().removesuffix(self.binding.field.unit)
        if change := parse_change(bare_text):
            self.binding.update(self._on_axis(axis, change))
        elif (number := parse_number(bare_text)) is None:
            self.binding.document.notice.emit(f'{self.binding.label}: "{text}" is not a number')
        else:
            self.binding.update(self._on_axis(axis, lambda old: number))

    def _nudge(self, axis: int, pixels: float) -> None:
        self.binding.update(self._shifted(axis, pixels), merge=True)

    def _scrub(self, axis: int, pixels: float) -> None:
        if self._gesture is None:
            self._gesture = self.binding.document.gesture(f"Set {self.binding.label}")
            self._partners = Partners(self.binding.document)
        edits = self.binding.edits(self._shifted(axis, pixels))
        self._gesture.update(self._partners.follow(edits))

    def _end_scrub(self, keep: bool) -> None:
        gesture, self._gesture, self._remainder_pixels = self._gesture, None, 0.0
        if gesture:
            (gesture.end if keep else gesture.cancel)()

    def _shifted(self, axis: int, pixels: float) -> Callable[[Any], Any]:
        if isinstance(self._range, inspect.IntType):
            tens = int((self._remainder_pixels + pixels) / 10)
            self._remainder_pixels += pixels - 10 * tens
            return self._on_axis(axis, lambda old: old + tens)
        return self._on_axis(
            axis, lambda old: self._within_range(old, old + pixels * self._step_per_pixel)
        )

    def _within_range(self, old: float, new: float) -> float:
        limits = self._range
        assert isinstance(limits, inspect.FloatType)
        if self.binding.field.role is Role.SCALE and new * old < _SMALLEST * abs(old):
            return old  # Scrubbing stops short of flattening or mirroring the slot.
        lowest = limits.ge if limits.gt is None else limits.gt + _SMALLEST
        assert lowest is not None and limits.le is not None
        return round(min(max(new, lowest), limits.le), 6)


class RotationEditor(NumbersEditor):
    """A quaternion, as degrees about X, Y and Z."""

    def __init__(self, binding: Binding) -> None:
        super().__init__(replace(binding, field=replace(binding.field, unit="°")))
        self._step_per_pixel = _STEP_PER_PIXEL["°"]
        # Many sets of angles give one rotation. The set that the user gave is the one to show.
        self._given: dict[Any, list[float]] = {}

    def refresh(self) -> None:
        held = set(self.binding.values())
        self._given = {each: angles for each, angles in self._given.items() if each in held}
        super().refresh()

    def _parts(self, value: Any) -> list[float]:
        return list(self._given.get(value) or to_euler(value).round(6).tolist())

    def _whole(self, parts: list[float]) -> Any:
        rotation = as_quaternion(from_euler(parts).round(12) + 0.0)
        self._given[rotation] = parts
        return rotation
