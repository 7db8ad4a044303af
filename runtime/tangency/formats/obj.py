"""Wavefront OBJ, with the diffuse colours of its material files."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from tangency.formats.colors import DEFAULT_COLOR, linear_to_srgb
from tangency.formats.limits import (
    MAX_POLYGON_CORNERS,
    MAX_TRIANGLES,
    MAX_VERTICES,
    dependency_path,
)
from tangency.formats.model_file import ModelFile, triangles_by_object
from tangency.formats.notes import Notes
from tangency.formats.polygons import triangulate
from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes
from tangency.scene.limits import check_limit
from tangency.scene.names import unique_name
from tangency.scene.paths import folder_for
from tangency.scene.text_files import decode_text

_NAMES_SOMETHING = re.compile(r"\s*(usemtl|newmtl|mtllib|o|g)\s", re.IGNORECASE)
_COMMENT = re.compile(r"\s#(?!\d).*")


_UNNAMED = "Unnamed"
_UNSUPPORTED = {
    **dict.fromkeys(("l", "p"), "Points and lines are not drawn"),
    **dict.fromkeys(("curv", "curv2", "surf"), "Curves and free-form surfaces are not read"),
}
_IGNORED = {
    *("vt", "vn", "vp", "s", "mg", "lod", "bevel", "c_interp", "d_interp", "usemap", "maplib"),
    *("shadow_obj", "trace_obj", "ctech", "stech", "cstype", "deg", "bmat", "step", "parm"),
    *("trim", "hole", "scrv", "sp", "end", "con"),
}
"""Statements that change no triangle."""


def read_obj(path: Path) -> ModelFile:
    reader = _ObjReader(path)
    for line, keyword, words in _statements(path, reader.notes):
        try:
            reader.read_statement(line, keyword, words)
        except SceneError as error:
            raise error.under(f"line {line}") from None
    return reader.finish()


def _libraries(model: Path, words: list[str]) -> set[Path]:
    """The words are several files, or one whose name has spaces. Any may be missing."""
    files, names = set(), {" ".join(words), *words}
    folder = folder_for(model, names)
    for name in names:
        with suppress(SceneError):
            files.add(dependency_path(folder, name))
    return files


def _statements(path: Path, notes: Notes) -> Iterator[tuple[int, str, list[str]]]:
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


def _diffuse_colors(path: Path, notes: Notes) -> dict[str, Floats | None]:
    """By material. It is None for one that gives no colour."""
    colors, name = dict[str, Floats | None](), ""
    for _, keyword, words in _statements(path, notes):
        if keyword == "newmtl":
            colors[name := " ".join(words)] = None
        elif keyword == "kd":
            with suppress(ValueError):  # It may also be a spectrum.
                red, green, blue = map(float, (words * 3)[:3])
                colors[name] = linear_to_srgb(floats([red, green, blue]))
    return colors


class _ObjReader:
    def __init__(self, path: Path) -> None:
        self.notes = Notes()
        self._path = path
        self._starts: dict[str, list[tuple[int, str]]] = {"o": [], "g": []}
        """The line and the name of each object, and of each group."""
        self._vertices = array("d")
        self._vertex_colors = array("d")
        self._faces: dict[int, array[int]] = defaultdict(lambda: array("q"))
        """By number of corners: each face's line, its material's number and its vertices."""
        self._triangle_count = 0
        self._highest = (0, 0)
        """The highest vertex number that a face uses, and that face's line."""
        self._materials = {"": 0}
        self._material = 0
        self._colors: dict[str, Floats | None] = {}
        self._named_files: set[Path] = set()
        self._libraries: set[Path] = set()
        """Those of the named files that could be read."""

    def read_statement(self, line: int, keyword: str, words: list[str]) -> None:
        if keyword == "v":
            self._add_vertex(words)
        elif keyword == "f":
            self._add_face(line, words)
        elif keyword == "usemtl":
            self._material = self._materials.setdefault(" ".join(words), len(self._materials))
        elif keyword == "mtllib":
            self._read_materials(words)
        elif keyword in self._starts:
            self._starts[keyword].append((line, " ".join(words)))
        elif keyword in _UNSUPPORTED:
            self.notes.add(_UNSUPPORTED[keyword], f"line {line}")
        elif keyword not in _IGNORED and keyword.isprintable():
            self.notes.add("Statements that OBJ does not have are passed over", keyword[:20])

    def _read_materials(self, words: list[str]) -> None:
        files = _libraries(self._path, words)
        self._named_files |= files
        for file in sorted(files - self._libraries):
            with suppress(SceneError):
                self._colors |= _diffuse_colors(file, self.notes)
                self._libraries.add(file)
        # One that was read is enough only if the words are one name.
        named = sum(word.lower().endswith(".mtl") for word in words)
        if len(files & self._libraries) < max(named, 1):
            self.notes.add("Material files that are missing or cannot be read", " ".join(words))

    def _add_vertex(self, words: list[str]) -> None:
        try:
            x, y, z, *extra = map(float, words)
        except ValueError:
            raise SceneError("a vertex needs three numbers") from None
        self._vertices.extend((x, y, z))
        if len(extra) >= 3:
            self._vertex_colors.extend(extra[:3])

    def _add_face(self, line: int, words: list[str]) -> None:
        try:
            numbers = [int(word.partition("/")[0]) for word in words]
        except ValueError:
            raise SceneError("a face's corners must be vertex numbers") from None
        if len(numbers) < 3:
            self.notes.add("Faces with under three corners are left out", f"line {line}")
            return
        check_limit(len(numbers), MAX_POLYGON_CORNERS, "corners of one face")
        self._triangle_count += len(numbers) - 2
        check_limit(self._triangle_count, MAX_TRIANGLES, "triangles")
        count = len(self._vertices) // 3
        if 0 in numbers or min(numbers) < -count or max(numbers) > MAX_VERTICES:
            raise SceneError(f"a vertex number is out of range: there are {count} so far, from 1")
        self._highest = max(self._highest, (max(numbers), line))
        corners = [number - 1 if number > 0 else count + number for number in numbers]
        self._faces[len(corners)].extend((line, self._material, *corners))

    def finish(self) -> ModelFile:
        vertices = floats(self._vertices).reshape(-1, 3)
        highest, line = self._highest
        if highest > len(vertices):
            cause = f"vertex {highest} is out of range: there are {len(vertices)}"
            raise SceneError(cause, f"line {line}")
        if self._libraries:
            undefined = (name for name in self._materials if name and name not in self._colors)
            self.notes.add_each("Materials that no material file defines", undefined)
        if not self._faces:
            return ModelFile(triangle_mesh(vertices, []), notes=self.notes)
        parts = []
        for sides, numbers in self._faces.items():
            faces = np.asarray(numbers).reshape(-1, 2 + sides)
            triangles, owners = triangulate(vertices, faces[:, 2:])
            parts.append(np.column_stack([faces[owners, :2], triangles]))
        rows = np.concatenate(parts)
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        mesh = TriangleMesh(vertices, rows[:, 2:], self._triangle_colors(rows[:, 2:], rows[:, 1]))
        return ModelFile(mesh, self._objects(rows[:, 0]), self.notes, sorted(self._named_files))

    def _objects(self, lines: Ints) -> dict[str, Ints]:
        """Some programs write a group for each object. A group can be taken up again by name."""
        starts = self._starts["o"] or self._starts["g"]
        numbers, owners = {_UNNAMED: 0}, [0]
        for _, name in starts:
            name = name or _UNNAMED
            if self._starts["o"]:
                name = unique_name(name, numbers)
            owners.append(numbers.setdefault(name, len(numbers)))
        latest = np.searchsorted([line for line, _ in starts], lines)
        return triangles_by_object(list(numbers), np.take(owners, latest))

    def _triangle_colors(self, triangles: Ints, materials: Ints) -> Floats | None:
        if len(self._vertex_colors) == len(self._vertices):
            colors = floats(self._vertex_colors).reshape(-1, 3)
            return floats(colors[triangles].mean(axis=1) / (255 if colors.max() > 1.5 else 1))
        palette = [self._colors.get(name) for name in self._materials]
        if all(color is None for color in palette):
            return None
        filled = floats([floats(DEFAULT_COLOR) if each is None else each for each in palette])
        return filled[materials]
