"""Wavefront OBJ."""

from array import array
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from tangency.formats.limits import (
    MAX_POLYGON_CORNERS,
    MAX_TRIANGLES,
    MAX_VERTICES,
    dependency_path,
)
from tangency.formats.model_file import ModelFile, triangles_by_object
from tangency.formats.mtl import read_mtl
from tangency.formats.notes import Notes
from tangency.formats.obj_art import ObjArt
from tangency.formats.polygons import triangulate
from tangency.formats.wavefront import statements
from tangency.geometry.mesh import TriangleMesh, triangle_mesh
from tangency.geometry.transforms import Floats, Ints, floats
from tangency.scene.errors import SceneError
from tangency.scene.limits import check_limit
from tangency.scene.names import unique_name
from tangency.scene.paths import folder_for

_UNNAMED = "Unnamed"
_UNSUPPORTED = {
    **dict.fromkeys(("l", "p"), "Points and lines are not drawn"),
    **dict.fromkeys(("curv", "curv2", "surf"), "Curves and free-form surfaces are not read"),
}
_IGNORED = {
    *("vp", "mg", "lod", "bevel", "c_interp", "d_interp", "usemap", "maplib"),
    *("shadow_obj", "trace_obj", "ctech", "stech", "cstype", "deg", "bmat", "step", "parm"),
    *("trim", "hole", "scrv", "sp", "end", "con"),
}
"""Statements that change no triangle."""


def read_obj(path: Path) -> ModelFile:
    reader = _ObjReader(path)
    for line, keyword, words in statements(path, reader.notes):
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


class _ObjReader:
    def __init__(self, path: Path) -> None:
        self.notes = Notes()
        self._path = path
        self._starts: dict[str, list[tuple[int, str]]] = {"o": [], "g": []}
        """The line and the name of each object, and of each group."""
        self._vertices = array("d")
        self._art = ObjArt(self.notes)
        self._faces: dict[int, array[int]] = defaultdict(lambda: array("q"))
        """By number of corners: each face's line, its first corner in `_art`, and its vertices."""
        self._triangle_count = 0
        self._highest = (0, 0)
        """The highest vertex number that a face uses, and that face's line."""
        self._named_files: set[Path] = set()
        self._libraries: set[Path] = set()
        """Those of the named files that could be read."""

    def read_statement(self, line: int, keyword: str, words: list[str]) -> None:
        if keyword == "v":
            self._add_vertex(words)
        elif keyword == "f":
            self._add_face(line, words)
        elif keyword in ("vt", "vn", "s", "usemtl"):
            self._art.add_statement(line, keyword, words)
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
                self._art.materials |= read_mtl(file, self.notes)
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
            self._art.vertex_colors.extend(extra[:3])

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
        self._faces[len(corners)].extend((line, self._art.add_corners(words), *corners))

    def finish(self) -> ModelFile:
        vertices = floats(self._vertices).reshape(-1, 3)
        highest, line = self._highest
        if highest > len(vertices):
            cause = f"vertex {highest} is out of range: there are {len(vertices)}"
            raise SceneError(cause, f"line {line}")
        if self._libraries:
            self.notes.add_each("Materials that no material file defines", self._art.undefined())
        if not self._faces:
            return ModelFile(triangle_mesh(vertices, []), notes=self.notes)
        rows = np.concatenate([_triangles(vertices, *each) for each in self._faces.items()])
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        lines, triangles, corners = rows[:, 0], rows[:, 1:4], rows[:, 4:]
        mesh = TriangleMesh(vertices, triangles)
        images = (file for each in self._art.materials.values() for file in each.files)
        named = sorted({*self._named_files, *images})
        art = partial(self._art.primitives, mesh, lines, corners)
        return ModelFile(mesh, self._objects(lines), self.notes, named, art)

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


def _triangles(vertices: Floats, sides: int, numbers: "array[int]") -> Ints:
    """For faces with this many sides: each triangle's line, three vertices and three corners."""
    faces = np.asarray(numbers).reshape(-1, 2 + sides)
    points = faces[:, 2:].ravel()
    cut, owners = triangulate(vertices[points], np.arange(len(points)).reshape(-1, sides))
    return np.column_stack([faces[owners, 0], points[cut], faces[owners, 1:2] + cut % sides])
