"""Expectations in plain words."""

import json
from collections.abc import Callable

from tangency.testing.scene_test import (
    Expectation,
    Inside,
    Loads,
    Near,
    NeverTouches,
    Receives,
    Touches,
)


def in_words(expected: Expectation, label: Callable[[str], str] = str) -> str:
    match expected:
        case Touches(a, b, between):
            when = f" between steps {between[0]} and {between[1]}" if between else ""
            return f"{label(a)} starts touching {label(b)}{when}"
        case NeverTouches(a, b):
            return f"{label(a)} never touches {label(b)}"
        case Inside(slot, trigger):
            return f"{label(slot)} ends inside {label(trigger)}"
        case Near(slot, position, within):
            return f"{label(slot)} ends within {within:g} m of {value_in_words(position, 4)}"
        case Receives(slot, event):
            return f"{label(slot)} gets {event}"
        case Loads(scene):
            return f"{scene} is loaded"
    return f"{expected.name} ends at {value_in_words(expected.equals)}"


def value_in_words(value: object, digits: int = 10) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(value_in_words(each, digits) for each in value)}]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    is_fraction = isinstance(value, float)
    return (
        f"{value:.{digits}g}" if is_fraction else json.dumps(value, ensure_ascii=False, default=str)
    )
