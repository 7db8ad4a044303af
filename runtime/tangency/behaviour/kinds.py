"""The kinds of value that ports carry, and which may be wired to which."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from numbers import Integral, Real
from typing import Annotated, Any

import numpy as np

from tangency.geometry.transforms import Quaternion, Vector, as_quaternion, from_euler, normalised
from tangency.scene.components import Visual
from tangency.scene.conform import conform_field
from tangency.scene.errors import SceneError, suggestion
from tangency.scene.fields import NO_ROTATION, ZERO, fields_of

MAX_TEXT = 10_000
"""Characters. It stops a loop that doubles a text from filling the memory."""
_MAX_EXACT_INTEGER = 2**53


@dataclass(frozen=True)
class Kind:
    """A port's type.

    `convert` makes a loose value into this kind, or raises SceneError. `blank` is the value of a
    port that has been given none, and `noun` names the kind in messages.
    """

    name: str
    noun: str = field(compare=False)
    convert: Callable[[Any], Any] = field(compare=False)
    blank: Any = field(default=None, compare=False)
    options: tuple[str, ...] = ()


def as_text(value: Any) -> str:
    """A value as a designer would write it."""
    if value is None:
        return "nothing"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return f"{round(value, 4) + 0.0:.15g}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(as_text, value))})"
    return str(value)


def _expected(what: str, value: Any) -> SceneError:
    shown = f'"{value}"' if isinstance(value, str) else as_text(value)
    return SceneError(f"expected {what}, but found {shown[:60]}")


def as_number(value: Any) -> float:
    """A finite number. Whole numbers stay whole until they outgrow a float's precision."""
    kind = type(value)
    if kind is int and -_MAX_EXACT_INTEGER <= value <= _MAX_EXACT_INTEGER:
        return value  # type: ignore[no-any-return]
    if kind is not float:
        if kind is bool or not isinstance(value, Real):
            raise _expected("a number", value)
        if isinstance(value, Integral) and abs(int(value)) <= _MAX_EXACT_INTEGER:
            return int(value)
    if not -1e300 < value < 1e300:
        raise SceneError("the number is too large" if value == value else "it is not a number")
    return float(value)


def _as_bool(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise _expected("true or false", value)
    return bool(value)


def _as_numbers(value: Any, what: str, *lengths: int) -> tuple[float, ...]:
    if not isinstance(value, tuple | list | np.ndarray) or len(value) not in lengths:
        raise _expected(what, value)
    return tuple(float(as_number(each)) for each in value)


def _as_vector(value: Any) -> tuple[float, ...]:
    return _as_numbers(value, "a vector of 3 numbers", 3)


def _as_rotation(value: Any) -> Quaternion:
    numbers = _as_numbers(value, "3 angles in degrees, or a quaternion", 3, 4)
    if len(numbers) == 3:
        return as_quaternion(from_euler(numbers))
    if math.hypot(*numbers) < 1e-9:
        raise SceneError("a quaternion of zeros is no rotation")
    return as_quaternion(normalised(numbers))


def _as_color(value: Any) -> Any:
    if value is None:
        raise _expected("a colour", value)
    return conform_field(value, fields_of(Visual)["color"], "")


def _as_id(value: Any) -> str | None:
    if value is not None and not isinstance(value, str):
        raise _expected("an id", value)
    return value


def _as_list(value: Any) -> tuple[Any, ...]:
    if not isinstance(value, tuple | list):
        raise _expected("a list", value)
    return tuple(value)


def _refuse_value(value: Any) -> None:
    raise SceneError("it takes a wire, not a value")


def choice_of(options: tuple[str, ...], numbered: type[Enum] | None = None) -> Kind:
    """One of some words, in any letter case. A numbered enum's numbers count too."""
    by_folded = {option.casefold(): option for option in options}

    def convert(value: Any) -> str:
        if isinstance(value, str) and value.casefold() in by_folded:
            return by_folded[value.casefold()]
        if numbered:
            with suppress(ValueError):
                return str(numbered(value))
        hint = suggestion(as_text(value), options)
        raise SceneError(_expected(f"one of {', '.join(options)}", value).cause + hint)

    return Kind("choice", "a choice", convert, options[0], options)


IMPULSE = Kind("impulse", "an impulse", _refuse_value)
ANY = Kind("any", "any value", lambda value: value)
BOOL = Kind("bool", "true or false", _as_bool, False)
NUMBER = Kind("number", "a number", as_number, 0)
TEXT = Kind("text", "text", as_text, "")
VARIABLE = Kind("variable", "a variable's name", as_text, "")
PROFILE = Kind("profile", "a profile's name", as_text, "")
FIELD = Kind("field", "a field's name", as_text, "")
SCENE = Kind("scene", "a scene's path", as_text, "")
VECTOR = Kind("vector", "a vector", _as_vector, ZERO)
ROTATION = Kind("rotation", "a rotation", _as_rotation, NO_ROTATION)
COLOR = Kind("color", "a colour", _as_color, (1.0, 1.0, 1.0))
SLOT = Kind("slot", "a slot", _as_id)
TEMPLATE = Kind("template", "a slot", _as_id)
COLLIDER = Kind("collider", "a collider", _as_id)
LIST = Kind("list", "a list", _as_list, ())

VariableName = Annotated[str, VARIABLE]
ProfileName = Annotated[str, PROFILE]
FieldName = Annotated[str, FIELD]
ScenePath = Annotated[str, SCENE]
Rotation = Annotated[Quaternion, ROTATION]
Color = Annotated[tuple[float, ...], COLOR]
SlotId = Annotated[str | None, SLOT]
"""Left empty, it is the behaviour's own slot. From a wire, None is no slot at all."""
TemplateId = Annotated[str | None, TEMPLATE]
"""A slot that is meant as it is written, even in a spawned copy."""
ColliderId = Annotated[str | None, COLLIDER]
Items = Annotated[tuple[Any, ...], LIST]
PLAIN_KINDS: dict[Any, Kind] = {Any: ANY, bool: BOOL, float: NUMBER, str: TEXT, Vector: VECTOR}

_CONVERTIBLE_FROM = {
    "variable": {"text"},
    "profile": {"text"},
    "field": {"text"},
    "scene": {"text"},
    "choice": {"text", "choice", "number"},
    "color": {"vector", "text"},
    "slot": {"text"},
    "template": {"text", "slot"},
    "collider": {"text"},
}


def mismatch(given: Kind, wanted: Kind) -> str | None:
    """Why an output of one kind cannot be wired to an input of another, or None if it can."""
    if given == wanted:
        return None
    if given is IMPULSE:
        return f"an impulse says when to run, but this input takes {wanted.noun}"
    if wanted is IMPULSE:
        return f"this input takes an impulse, which says when to run, not {given.noun}"
    if (
        given is ANY
        or wanted in (ANY, TEXT)
        or given.name in _CONVERTIBLE_FROM.get(wanted.name, ())
    ):
        return None
    return f"this input takes {wanted.noun}, not {given.noun}"
