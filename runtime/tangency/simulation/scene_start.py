"""What a running world starts from: its first scene, or one that it has loaded since."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tangency.scene.differences import settings_edits
from tangency.scene.edits import AddSlots, Edit
from tangency.scene.fields import FILE_ROLES, Role
from tangency.scene.loaded_scenes import scene_file
from tangency.scene.paths import relative_path
from tangency.scene.rebasing import rebase
from tangency.scene.scene import Scene
from tangency.scene.scene_file import load
from tangency.scene.settings import Settings

_REBASED = tuple(role for role in FILE_ROLES if role is not Role.SCENE)
"""The path of a scene to load may be worked out in play, so it always starts at the present one."""


class SceneStart(Struct, frozen=True):
    """A loaded scene's paths start at the first scene's folder, and so does its `name`.

    `carried` has the variables that came with the user, in place of the scene's own values.
    """

    scene: Scene
    name: str = ""
    keeps_variables: bool = False
    carried: dict[str, Any] = {}

    def followed_by(self, path: str, *, keep_variables: bool) -> "SceneStart":
        """Reads a scene, whose path starts at this one. Raises SceneError."""
        root = self.scene.folder
        file = scene_file((root / self.name).parent if self.name else root, path)
        scene = load(file)
        rebase(scene, root, _REBASED)
        return SceneStart(scene, relative_path(root, file), keep_variables)

    def with_variables(self, variables: Mapping[str, Any]) -> "SceneStart":
        return replace(self, carried=dict(variables)) if self.keeps_variables else self


def edits_to_fill(settings: Settings, scene: Scene) -> Iterator[Edit]:
    """The edits that make a scene with these settings, and no slots, into another."""
    # A table cannot be active before it is there, or be removed while it is active.
    physics = replace(scene.settings.physics, collision_table=None)
    between = replace(scene.settings, physics=physics)
    yield from settings_edits(settings, between)
    yield from settings_edits(between, scene.settings)
    yield AddSlots(tuple(scene.slots.values()))
