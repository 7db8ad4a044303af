"""How records are written as JSON: defaults left out, and one line for each record."""

import json
from collections.abc import Container
from typing import Any

from msgspec import Struct

from tangency.scene.fields import fields_of, kind_of

_on_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def to_plain(value: Any) -> Any:
    """Dictionaries, lists and scalars in a stable order, without the fields at their default."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    if isinstance(value, dict):
        # A variable of 1.0 is not one of 1: it prints differently.
        return {
            key: item if isinstance(item, float) else to_plain(item)
            for key, item in sorted(value.items())
        }
    if not isinstance(value, Struct):
        return value
    kind = kind_of(value)
    plain = {} if kind is None else {"kind": kind}
    for name, field in fields_of(type(value)).items():
        item = getattr(value, name)
        if item != field.default:
            plain[name] = to_plain(item)
    return plain


def lay_out(document: dict[str, Any], spread: Container[str]) -> str:
    """JSON text in which the document, and what the keys in `spread` hold, has an entry a line."""
    return _spread(document, spread, "") + "\n"


def _spread(value: Any, spread: Container[str], indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, list):
        lines = [inner + _record(item, spread, inner) for item in value]
    elif indent:
        lines = [f"{inner}{_on_one_line(k)}: {_record(v, spread, inner)}" for k, v in value.items()]
    else:
        lines = [inner + _entry(key, item, spread, inner) for key, item in value.items()]
    opening, closing = "[]" if isinstance(value, list) else "{}"
    return opening + "\n" + ",\n".join(lines) + "\n" + indent + closing


def _record(value: Any, spread: Container[str], indent: str) -> str:
    if not isinstance(value, dict) or not any(key in spread for key in value):
        return _on_one_line(value)
    return "{" + ", ".join(_entry(key, item, spread, indent) for key, item in value.items()) + "}"


def _entry(key: str, value: Any, spread: Container[str], indent: str) -> str:
    text = _spread(value, spread, indent) if key in spread and value else _on_one_line(value)
    return f"{_on_one_line(key)}: {text}"
