"""Reading JSON as people save and type it, and writing files without ever losing the old one."""

import codecs
import json
import os
import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tangency.scene.errors import SceneError
from tangency.scene.limits import MAX_FILE_BYTES

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise SceneError("it is not a file" if path.exists() else "there is no such file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SceneError(f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MiB")
        return path.read_bytes()
    except SceneError as error:
        raise error.in_file(path) from None
    except (OSError, ValueError) as error:
        raise _file_error("read", path, error) from None


def _file_error(verb: str, path: Path, error: OSError | ValueError) -> SceneError:
    cause = getattr(error, "strerror", None) or error
    return SceneError(f"cannot be {verb}: {cause}", file=str(path))


def decode_text(data: bytes) -> str:
    """Text in UTF-8, UTF-16, UTF-32 or else Windows-1252, with plain line ends."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise SceneError(f"the text is not valid {encoding}", f"byte {error.start}") from None
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse_json(text: str) -> Any:
    """JSON that may have comments and trailing commas. A repeated key is an error."""
    try:
        try:
            return json.loads(text, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError:
            strict = _TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text))
            return json.loads(strict, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        near = text[error.pos : error.pos + 20].partition("\n")[0]
        found = f"{error.msg}, at {near!r}" if near.strip() else error.msg
        cause = f"not valid JSON: {found}" if text.strip() else "the file is empty"
        raise SceneError(cause, f"line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise SceneError("the JSON is nested too deeply") from None
    except SceneError:
        raise
    except ValueError:
        raise SceneError("a number has too many digits") from None


def read_json(path: Path) -> Any:
    try:
        return parse_json(decode_text(read_bytes(path)))
    except SceneError as error:
        raise error.in_file(path) from None


def write_atomically(path: Path, data: bytes) -> None:
    """Replaces the file in one step. If that fails, the old file is whole."""
    try:
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "the file is read-only")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise _file_error("saved", path, error) from None


def write_into(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes files by their paths within `folder`, which must exist, making the folders between."""
    for name, data in files.items():
        try:
            for between in reversed(Path(name).parents[:-1]):
                (folder / between).mkdir(exist_ok=True)
        except (OSError, ValueError) as error:
            raise _file_error("saved", folder / name, error) from None
        write_atomically(folder / name, data)


def _blank(match: re.Match[str]) -> str:
    """Spaces in place of a comment or comma, so that lines and columns stay true."""
    return match[0] if match[1] is None else re.sub(r"[^\n]", " ", match[1])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                place = f'the object with id "{entries["id"]}"' if "id" in entries else ""
                raise SceneError(f'"{key}" is given twice', place)
            seen.add(key)
    return entries
