"""Inline values and variables as the text that the user reads and types."""

import json
import re
from contextlib import suppress
from typing import Any

from PySide6.QtGui import QColor

from tangency.behaviour import kinds
from tangency.behaviour.kinds import Kind, as_number, as_text
from tangency.geometry.transforms import to_euler
from tangency.scene.errors import SceneError

_WORDS = {"true": True, "false": False, "nothing": None, "": None}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_NUMERIC = (kinds.NUMBER, kinds.VECTOR, kinds.ROTATION, kinds.LIST, kinds.ANY)


def to_text(value: Any, kind: Kind = kinds.ANY) -> str:
    """The inverse of `from_text`. Rotations are in degrees."""
    if value is None:
        return ""
    if isinstance(value, str):
        ambiguous = kind is kinds.ANY and _parse_loosely(value.strip()) != value
        return json.dumps(value, ensure_ascii=False) if ambiguous else value
    if isinstance(value, tuple | list):
        with suppress(SceneError):
            if kind is kinds.COLOR:
                return "#" + bytes(round(each * 255) for each in kind.convert(value)).hex()
            if kind is kinds.ROTATION and len(value) == 4:
                value = [round(each, 4) for each in to_euler(kind.convert(value)).tolist()]
        return ", ".join(map(_exact, value)) + ("," if len(value) == 1 else "")
    return _exact(value)


def brief(value: Any) -> str:
    """A value during play, where there is little room."""
    if isinstance(value, tuple) and value:
        return ", ".join(as_text(round(v, 2) if isinstance(v, float) else v) for v in value[:20])
    return as_text(value)[:200] or '""'


def _exact(value: Any) -> str:
    return f"{value + 0.0:.12g}" if isinstance(value, float) else as_text(value)


def from_text(text: str, kind: Kind = kinds.ANY) -> Any:
    """The value to store, or None for the default. Raises SceneError if it does not fit."""
    if kind is kinds.TEXT:
        return text
    text = text.strip()
    value = _parse_loosely(text) if kind in _NUMERIC else text or None
    if kind is kinds.COLOR and value is not None:
        value = QColor(text).name() if text.isalpha() and QColor(text).isValid() else text
        return kind.convert(_parse_loosely(text) if "," in text else value)
    if kind is kinds.LIST and isinstance(value, int | float):
        value = (value,)
    if value is not None:
        kind.convert(value)
    return value


def _parse_loosely(text: str) -> Any:
    """A number, some numbers, true or false if it reads as one. Quotes keep it text."""
    if text.casefold() in _WORDS:
        return _WORDS[text.casefold()]
    if len(text) > 1 and text[0] == text[-1] == '"':
        with suppress(ValueError):
            return json.loads(text)
    words = text.strip("()[]").replace(",", " ").split()
    if not words or not all(map(_NUMBER.fullmatch, words)):
        return text
    try:
        numbers = [as_number(float(word)) for word in words]
    except SceneError:
        return text
    if len(words) > 1 or "," in text:
        return tuple(numbers)
    return as_number(int(numbers[0])) if words[0].lstrip("+-").isdigit() else numbers[0]
