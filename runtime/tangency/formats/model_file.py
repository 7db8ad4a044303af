"""What an OBJ or STL file holds."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tangency.formats.images import ImageFiles
from tangency.formats.mesh_ops import submesh
from tangency.formats.notes import Notes
from tangency.formats.render_mesh import RenderMesh, RenderPrimitive
from tangency.geometry.mesh import TriangleMesh
from tangency.geometry.transforms import Ints
from tangency.scene.errors import unknown


@dataclass(frozen=True)
class ModelFile:
    """`objects` has the triangles of each named object. `notes` says what was not read."""

    mesh: TriangleMesh
    objects: dict[str, Ints] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    dependencies: list[Path] = field(default_factory=list)
    """The other files that it names. They may be missing."""
    art: Callable[[Ints, ImageFiles], list[RenderPrimitive]] | None = None
    """Gives these triangles of `mesh` as they are drawn, if the format holds more than shape."""

    def object_mesh(self, name: str) -> TriangleMesh:
        return submesh(self.mesh, self._triangles_of(name))

    def render_mesh(self, name: str | None, images: ImageFiles) -> RenderMesh:
        """One object, or with no name all of them."""
        if name is not None:
            groups = [self._triangles_of(name)]
        else:
            groups = list(self.objects.values()) or [np.arange(len(self.mesh.triangles))]
        if self.art is None:
            whole = RenderPrimitive(self.mesh.vertices, self.mesh.triangles)
            return RenderMesh(tuple(map(whole.only, groups)))
        return RenderMesh(tuple(each for rows in groups for each in self.art(rows, images)))

    def _triangles_of(self, name: str) -> Ints:
        if name not in self.objects:
            raise unknown("object", name, self.objects)
        return self.objects[name]


def quoted_fragment(name: str) -> str:
    """A mesh's or an object's name, as it is written after the # of a path."""
    return re.sub(r"[%/\\#]|[. ]$", lambda found: f"%{ord(found[0]):02X}", name)


def triangles_by_object(names: list[str], owners: Ints) -> dict[str, Ints]:
    """`owners` gives each triangle's index in `names`. Objects with no triangles are left out."""
    order = np.argsort(owners, kind="stable")
    present, starts = np.unique(owners[order], return_index=True)
    groups = np.split(order, starts[1:]) if len(order) else []
    return {names[owner]: rows for owner, rows in zip(present.tolist(), groups, strict=True)}
