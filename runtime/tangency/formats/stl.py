"""STL, text or binary."""

import re
from array import array
from pathlib import Path

import numpy as np

from tangency.formats.limits import MAX_TRIANGLES
from tangency.formats.mesh_ops import welded
from tangency.formats.model_file import ModelFile, triangles_by_object
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes
from tangency.scene.limits import check_limit
from tangency.scene.names import unique_name
from tangency.scene.text_files import decode_text

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_SOLID = re.compile(r"\s*solid", re.IGNORECASE)


def read_stl(path: Path) -> ModelFile:
    data = read_bytes(path)
    if not _is_text(data):
        return ModelFile(welded(_binary_corners(data).reshape(-1, 3)))
    text, warning = decode_text(data)
    corners, solids = _text_corners(text)
    model = ModelFile(welded(corners.reshape(-1, 3)), solids)
    if warning:
        model.notes.add(f"{path.name}: {warning}")
    return model


def _claimed_facets(data: bytes) -> int:
    return int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")


def _is_text(data: bytes) -> bool:
    """Binary files often begin with "solid" too, but their facet count holds a zero byte."""
    if len(data) == _HEADER_BYTES + _claimed_facets(data) * _FACET.itemsize:
        return False
    try:
        start = decode_text(data).text[:256]
    except SceneError:
        return False
    return bool(_SOLID.match(start)) and "\0" not in start


def _binary_corners(data: bytes) -> Floats:
    if len(data) < _HEADER_BYTES:
        raise SceneError("the file is too short to be STL")
    count, room = _claimed_facets(data), (len(data) - _HEADER_BYTES) // _FACET.itemsize
    if count > room:
        raise SceneError(f"the file is cut short: it claims {count:,} triangles and holds {room:,}")
    check_limit(count, MAX_TRIANGLES, "triangles")
    return floats(np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"])


def _text_corners(text: str) -> tuple[Floats, dict[str, Ints]]:
    """The triangles' corners, and the triangles of each solid."""
    numbers, owners, names = array("d"), array("q"), dict[str, None]()
    corners, last = 0, ""
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        last = words[0].lower() if words else last
        if words and last == "solid":
            names[unique_name(" ".join(words[1:]) or "Solid", names)] = None
        elif words and last == "vertex":
            try:
                x, y, z = map(float, words[1:])
            except ValueError:
                raise SceneError("a vertex needs three numbers", f"line {number}") from None
            numbers.extend((x, y, z))
            corners += 1
        elif words and last == "endfacet":
            if corners != 3:
                raise SceneError(f"a facet has {corners} vertices, not 3", f"line {number}")
            corners = 0
            owners.append(len(names) - 1)
    if corners or not last.startswith("end") or last in ("endloop", "endfacet"):
        raise SceneError('the file is cut short: it does not end with "endsolid"')
    check_limit(len(numbers) // 9, MAX_TRIANGLES, "triangles")
    return floats(numbers), triangles_by_object(list(names), np.asarray(owners)) if names else {}
