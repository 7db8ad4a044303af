"""The lines of OBJ and MTL files."""

import re
from collections.abc import Iterator
from pathlib import Path

from tangency.formats.notes import Notes
from tangency.scene.file_io import read_bytes
from tangency.scene.text_files import decode_text

_NAMES_SOMETHING = re.compile(r"\s*(usemtl|newmtl|mtllib|o|g|map_\w+)\s", re.IGNORECASE)
_COMMENT = re.compile(r"\s#(?!\d).*")


def statements(path: Path, notes: Notes) -> Iterator[tuple[int, str, list[str]]]:
    """Each statement's line number, keyword and other words. A backslash continues a line."""
    carried, (text, warning) = "", decode_text(read_bytes(path))
    if warning:
        notes.add(f"{path.name}: {warning}")
    for number, line in enumerate(text.split("\n"), 1):
        # 3ds Max names its materials like "Material #25".
        line = _COMMENT.sub("", line) if _NAMES_SOMETHING.match(line) else line.partition("#")[0]
        line = line.rstrip()
        if line.endswith("\\"):
            carried += line[:-1] + " "
        elif words := (carried + line).split():
            carried = ""
            yield number, words[0].lower(), words[1:]
