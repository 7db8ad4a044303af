"""How records are written as JSON: defaults left out, and one line for each record."""

import json
from collections.abc import Set
from functools import cache
from itertools import groupby
from pathlib import PurePath
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.inspect import AnyType

from tangency.scene.fields import fields_of, kind_of

_SEQUENCES = (tuple, list)
_on_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


def to_plain(value: Any) -> Any:
    """Dictionaries, lists and scalars in a stable order, without the fields at their default."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    if isinstance(value, Struct):
        kind, defaults = _kind_and_defaults(type(value))
        plain = {} if kind is None else {"kind": kind}
        for name, default, is_plain in defaults:
            if (item := getattr(value, name)) != default:
                plain[name] = item if is_plain or type(item) is str else to_plain(item)
        return plain
    if isinstance(value, _SEQUENCES):
        return list(map(to_plain, value))
    if isinstance(value, dict):
        # A variable of 1.0 is not one of 1: it prints differently.
        return {
            key: item if isinstance(item, float) else to_plain(item)
            for key, item in sorted(value.items())
        }
    if isinstance(value, np.ndarray | np.generic):
        return to_plain(value.tolist())
    return value.as_posix() if isinstance(value, PurePath) else value


@cache
def _kind_and_defaults(record: type[Struct]) -> tuple[str | None, list[tuple[str, Any, bool]]]:
    """With each default goes whether the field has no type, and so holds JSON as it is."""
    fields = fields_of(record).values()
    return kind_of(record), [(x.name, x.default, isinstance(x.type, AnyType)) for x in fields]


def lay_out(document: dict[str, Any], multiline_keys: Set[str]) -> str:
    """JSON text with a line for each entry of the document, and of the values of these keys."""
    return _multiline(document, multiline_keys, "") + "\n"


def _multiline(value: Any, multiline_keys: Set[str], indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, list):
        lines = [inner + _record(item, multiline_keys, inner) for item in value]
    elif indent:
        lines = [
            f"{inner}{_on_one_line(k)}: {_record(v, multiline_keys, inner)}"
            for k, v in value.items()
        ]
    else:
        lines = [inner + _entry(key, item, multiline_keys, inner) for key, item in value.items()]
    opening, closing = "[]" if isinstance(value, list) else "{}"
    return opening + "\n" + ",\n".join(lines) + "\n" + indent + closing


def _record(value: Any, multiline_keys: Set[str], indent: str) -> str:
    if not isinstance(value, dict) or multiline_keys.isdisjoint(value):
        return _on_one_line(value)
    # Neighbours that stay on the line are encoded in one call, which is what takes the time.
    parts: list[str] = []
    for is_multiline, keys in groupby(value, multiline_keys.__contains__):
        if is_multiline:
            parts += [_entry(key, value[key], multiline_keys, indent) for key in keys]
        else:
            parts.append(_on_one_line({key: value[key] for key in keys})[1:-1])
    return "{" + ", ".join(parts) + "}"


def _entry(key: str, value: Any, multiline_keys: Set[str], indent: str) -> str:
    text = (
        _multiline(value, multiline_keys, indent)
        if key in multiline_keys and value
        else _on_one_line(value)
    )
    return f"{_on_one_line(key)}: {text}"
