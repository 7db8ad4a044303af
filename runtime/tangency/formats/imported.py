"""A scene that was read from a file of any kind."""

from dataclasses import dataclass, field

from tangency.formats.mesh_library import MeshLibrary
from tangency.formats.notes import Notes
from tangency.scene.scene import Scene


@dataclass(frozen=True)
class Imported:
    scene: Scene
    meshes: MeshLibrary
    notes: Notes = field(default_factory=Notes)
    is_plain: bool = False
    """It says nothing of physics, so the user chooses its colliders, unit and up axis."""
    scripts: dict[str, bytes] = field(default_factory=dict)
    """The Python files that it carries, by their paths in the scene. They are not on disk yet."""
