"""Reads text in any Unicode encoding, and JSON with comments and trailing commas."""

import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import chardet
import jsonyx
from jsonyx import allow

from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes

_LEGACY = "Windows-1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", _LEGACY)
"""A scene has too little text to tell legacy encodings apart, so only one is tried."""
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_CONTEXT_LENGTH = 30
"""Characters quoted on each side of the first one that may have been misread."""
# NaN is let through so that its field can be named. A file's name can hold a lone surrogate.
_WITHOUT_COMMENTS = allow.TRAILING_COMMA | allow.NAN_AND_INFINITY | allow.SURROGATES


class Text(NamedTuple):
    """`warning` is empty unless the bytes were not Unicode, so that names may be misread."""

    text: str
    warning: str


def decode_text(data: bytes) -> Text:
    """Detects the encoding, and turns every line end into "\\n"."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    is_legacy = encoding.lower() in (_LEGACY.lower(), "cp1252")
    try:
        text = data.decode(encoding, "replace" if is_legacy else "strict")
    except UnicodeDecodeError as error:
        raise SceneError(f"the text is not valid {encoding}", f"byte {error.start}") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Text(text, _legacy_warning(text) if is_legacy else "")


def parse_json(text: str) -> Any:
    """JSON that may have comments and trailing commas. A repeated key is an error."""
    try:
        return jsonyx.loads(
            text,
            allow=_WITHOUT_COMMENTS | allow.COMMENTS,
            cache_keys=True,
            hooks={"object": _without_repeats},
        )
    except jsonyx.JSONSyntaxError as error:
        near = text.split("\n")[(error.lineno or 1) - 1][error.colno - 1 :][:20]
        found = f"{error.msg}, at {near!r}" if near.strip() else error.msg
        cause = f"not valid JSON: {found}" if text.strip() else "the file is empty"
        raise SceneError(cause, f"line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise SceneError("the JSON is nested too deeply") from None
    except SceneError:
        raise
    except ValueError:
        raise SceneError("a number has too many digits") from None


def read_json(path: Path) -> tuple[Any, str]:
    """The document, and any warning about its encoding, which names the file."""
    try:
        text, warning = decode_text(read_bytes(path))
        return parse_json(text), warning and f"{path.name}: {warning}"
    except SceneError as error:
        raise error.in_file(path) from None


def has_comments(path: Path) -> bool:
    """Whether there is a JSON file here with comments, which a save over it would drop."""
    try:
        text = decode_text(read_bytes(path)).text
        if "//" in text or "/*" in text:
            jsonyx.loads(text, allow=_WITHOUT_COMMENTS)
    except jsonyx.JSONSyntaxError as error:
        return text.split("\n")[(error.lineno or 1) - 1][error.colno - 1 :].startswith("/")
    except (ValueError, RecursionError):
        pass
    return False


def warn_of_comments(path: Path) -> None:
    """For the public functions that save over a file."""
    if has_comments(path):
        warnings.warn(f"{path}: saving drops the comments in this file", stacklevel=3)


def _legacy_warning(text: str) -> str:
    if not (first := _NOT_ASCII.search(text)):
        return ""
    at, line = first.start(), text.count("\n", 0, first.start()) + 1
    before = re.split(r'["\n]', text[max(at - _CONTEXT_LENGTH, 0) : at])[-1]
    name = before + re.split(r'["\n]', text[at : at + _CONTEXT_LENGTH])[0]
    return (
        f'it is not Unicode, so it was read as {_LEGACY}: line {line} has "{name.strip()}". '
        "If that looks wrong, save the file as UTF-8"
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        place = f'the object with id "{entries["id"]}"' if "id" in entries else ""
        raise SceneError(f'"{key}" is given twice', place)
    return entries
