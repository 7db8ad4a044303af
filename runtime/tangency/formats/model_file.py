"""What an OBJ or STL file holds."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tangency.formats.mesh_ops import submesh
from tangency.formats.notes import Notes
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

    def object_mesh(self, name: str) -> TriangleMesh:
        if name not in self.objects:
            raise unknown("object", name, self.objects)
        return submesh(self.mesh, self.objects[name])


def quoted_fragment(name: str) -> str:
    """A mesh's or an object's name, as it is written after the # of a path."""
    return re.sub(r"[%/\\#]|[. ]$", lambda found: f"%{ord(found[0]):02X}", name)


def triangles_by_object(names: list[str], owners: Ints) -> dict[str, Ints]:
    """`owners` gives each triangle's index in `names`. Objects with no triangles are left out."""
    order = np.argsort(owners, kind="stable")
    present, starts = np.unique(owners[order], return_index=True)
    groups = np.split(order, starts[1:]) if len(order) else []
    return {names[owner]: rows for owner, rows in zip(present.tolist(), groups, strict=True)}
