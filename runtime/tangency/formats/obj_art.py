"""What an OBJ file says of its looks. It is kept as text until it is drawn."""

from array import array
from collections import defaultdict
from functools import cached_property

import numpy as np

from tangency.formats.colors import srgb_to_linear
from tangency.formats.images import ImageFiles
from tangency.formats.mtl import MtlMaterial
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import RenderMaterial, RenderPrimitive
from tangency.geometry.mesh import TriangleMesh, weld
from tangency.geometry.transforms import Floats, Ints, floats, lengths, normalised

_BAD_CORNERS = "Some texture coordinates or normals are missing or cannot be read"


class ObjArt:
    """Owns the `vt`, `vn`, `s` and `usemtl` statements, and each face's corners as written."""

    def __init__(self, notes: Notes) -> None:
        self.materials: dict[str, MtlMaterial] = {}
        self.vertex_colors = array("d")
        self._notes = notes
        self._lines: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._faces: list[str] = []
        self._corner_count = 0
        self._drawn: dict[str, RenderMaterial] = {}

    def add_statement(self, line: int, keyword: str, words: list[str]) -> None:
        self._lines[keyword].append(line)
        self._texts[keyword].append(" ".join(words))

    def add_corners(self, words: list[str]) -> int:
        """Returns the number of the first, among all of the file's corners."""
        self._faces.append(" ".join(words))
        self._corner_count += len(words)
        return self._corner_count - len(words)

    def undefined(self) -> list[str]:
        return [name for name in self._texts["usemtl"] if name and name not in self.materials]

    def primitives(
        self, mesh: TriangleMesh, lines: Ints, corners: Ints, rows: Ints, images: ImageFiles
    ) -> list[RenderPrimitive]:
        """One for each material of these `rows`. `lines` and `corners` go with the triangles."""
        names, used = self._in_force("usemtl", lines[rows])
        found = []
        for number in np.unique(used):
            own, material = rows[used == number], self.materials.get(names[number])
            points, at = mesh.triangles[own], lines[own]
            uvs = self._corner_values("vt", self._uvs, corners[own], at)
            if uvs is not None:
                if material:
                    uvs = uvs * material.placement.scale + material.placement.offset
                uvs = uvs * (1, -1) + (0, 1)
            normals = self._normals_of(mesh.vertices, points, corners[own], at)
            columns = [points.reshape(-1, 1), *(x for x in (uvs, normals) if x is not None)]
            first, labels = weld(np.hstack(columns))
            kept = points.ravel()[first]
            primitive = RenderPrimitive(
                mesh.vertices[kept],
                labels.reshape(-1, 3),
                None if normals is None else normals[first],
                None if uvs is None else uvs[first],
                self._colors[kept] if len(self._colors) == len(mesh.vertices) else None,
                self._for_drawing(material, images) if material else None,
            )
            found.append(primitive)
        return found

    def _for_drawing(self, material: MtlMaterial, images: ImageFiles) -> RenderMaterial:
        if material.name not in self._drawn:
            self._drawn[material.name] = material.for_drawing(images, self._notes)
        return self._drawn[material.name]

    def _in_force(self, keyword: str, lines: Ints) -> tuple[list[str], Ints]:
        """The values that a statement takes, and the number of the one in force on each line."""
        values, numbers = self._switches[keyword]
        return values, numbers[np.searchsorted(self._lines[keyword], lines)]

    @cached_property
    def _switches(self) -> dict[str, tuple[list[str], Ints]]:
        found = {}
        for keyword in ("usemtl", "s"):
            values = {"": 0}
            numbers = [0, *(values.setdefault(each, len(values)) for each in self._texts[keyword])]
            found[keyword] = list(values), np.array(numbers)
        return found

    def _corner_values(
        self, keyword: str, values: Floats, corners: Ints, lines: Ints
    ) -> Floats | None:
        """A row for each corner, of zeros where it has none; or None if no corner has any."""
        numbers = self._references[corners, ("vt", "vn").index(keyword)]
        if not numbers.any():
            return None
        so_far = np.searchsorted(self._lines[keyword], lines)[:, None]
        rows = np.where(numbers < 0, so_far + numbers, numbers - 1).ravel()
        is_known = (rows >= 0) & (rows < len(values))
        if not is_known[numbers.ravel() != 0].all():
            self._notes.add(_BAD_CORNERS)
        if not is_known.any():
            return None
        return np.where(is_known[:, None], values[np.where(is_known, rows, 0)], 0.0)

    def _normals_of(
        self, vertices: Floats, triangles: Ints, corners: Ints, lines: Ints
    ) -> Floats | None:
        """For each corner: the file's own, or else the mean over its smoothing group."""
        given = self._corner_values("vn", self._normals, corners, lines)
        if given is not None and lengths(given).all():
            return given
        names, groups = self._in_force("s", lines)
        is_smooth = np.array([each.lower() not in ("", "0", "off") for each in names])[groups]
        if given is None and not is_smooth.any():
            return None
        a, b, c = vertices[triangles].transpose(1, 0, 2)
        groups = np.where(is_smooth, groups, -1 - np.arange(len(groups)))
        shared = weld(floats(np.column_stack([triangles.ravel(), groups.repeat(3)])))[1]
        sums = np.zeros((shared.max() + 1, 3))
        np.add.at(sums, shared, np.cross(b - a, c - a).repeat(3, axis=0))
        made = normalised(sums[shared])
        made[lengths(made) == 0] = 0, 1, 0
        return made if given is None else np.where(lengths(given)[:, None] > 0, given, made)

    @cached_property
    def _references(self) -> Ints:
        """Each corner's `vt` and `vn` numbers, which are 0 where it has none."""
        numbers = array("q")
        for face in self._faces:
            for corner in face.split(" "):
                _, uv, normal, *_ = f"{corner}//".split("/")
                try:
                    numbers.extend(array("q", (int(uv or 0), int(normal or 0))))
                except (ValueError, OverflowError):
                    numbers.extend((0, 0))
                    self._notes.add(_BAD_CORNERS)
        return np.asarray(numbers).reshape(-1, 2)

    @cached_property
    def _uvs(self) -> Floats:
        return self._table("vt", 2)

    @cached_property
    def _normals(self) -> Floats:
        return normalised(self._table("vn", 3))

    @cached_property
    def _colors(self) -> Floats:
        colors = np.nan_to_num(floats(self.vertex_colors).reshape(-1, 3))
        shown = np.clip(colors / (255 if colors.max(initial=0) > 1.5 else 1), 0, 1)
        return np.column_stack([srgb_to_linear(shown), np.ones(len(shown))])

    def _table(self, keyword: str, width: int) -> Floats:
        numbers = array("d")
        for text in self._texts[keyword]:
            try:
                numbers.extend([float(each) for each in f"{text} 0 0 0".split()[:width]])
            except ValueError:
                numbers.extend([0.0] * width)
                self._notes.add(_BAD_CORNERS)
        values = floats(numbers).reshape(-1, width)
        return np.where(np.abs(values) < 1e30, values, 0.0)
