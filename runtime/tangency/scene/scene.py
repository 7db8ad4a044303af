"""The scene, as programs and the editor hold it."""

from collections.abc import Iterable
from enum import Enum
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from tangency.scene.conform import conform_quickly
from tangency.scene.contents import Contents
from tangency.scene.edits import Edit, apply_edits
from tangency.scene.prefabs.linked_tree import LinkedTree
from tangency.scene.prefabs.linking import plain_edits
from tangency.scene.profile_file import read_profiles, write_profiles
from tangency.scene.settings import BUILT_IN_PROFILES, Profile, Settings
from tangency.scene.slot import Slot
from tangency.scene.validation import conform_slots


class Scene(LinkedTree):
    """A level. Change it with `apply`, which validates each edit and returns its inverse.

    `folder` is where its relative paths start. `slots` is in scene order, and has the members of
    each instance. `schema` is its file's "$schema", and `warnings` say what may have been misread.
    """

    def __init__(
        self,
        slots: Iterable[Slot] = (),
        settings: Settings | None = None,
        folder: str | PathLike[str] | None = None,
    ) -> None:
        super().__init__(folder or Path.cwd())
        self.schema = ""
        self.warnings: tuple[str, ...] = ()
        settings = Settings() if settings is None else conform_quickly(settings, Settings)
        self.fill(Contents(settings, conform_slots(slots)))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scene)
            and replace(self.settings, from_prefabs=()) == replace(other.settings, from_prefabs=())
            and list(self._slots.values()) == list(other._slots.values())
        )

    def copy(self) -> "Scene":
        """An independent scene. It is cheap, because the records are shared."""
        copy = Scene(folder=self.folder)
        copy.settings, copy.schema, copy.warnings = self.settings, self.schema, self.warnings
        copy.file, copy.prefabs = self.file, self.prefabs
        copy._slots = dict(self._slots)
        copy._children = {parent: list(ids) for parent, ids in self._children.items()}
        copy._collider_slots = dict(self._collider_slots)
        copy._profile_members = dict(self._profile_members)
        return copy

    def apply(self, *edits: Edit) -> list[Edit]:
        """Makes all of the edits or none, and returns their inverses in the order to undo them."""
        return apply_edits(self, plain_edits(self, edits))

    def register_profiles(self, domain: str, members: type[Enum]) -> None:
        """Adds a profile `domain.Member` for each member, which then works as its name."""
        names = {member.name: f"{domain}.{member.name}" for member in members}
        known = self.settings.profiles.keys() | BUILT_IN_PROFILES.keys()
        self._add_profiles({name: Profile() for name in names.values() if name not in known})
        self._profile_members |= {(members, member): name for member, name in names.items()}

    def load_profiles(self, path: str | PathLike[str]) -> None:
        """Adds or replaces the profiles that a response table file defines."""
        profiles, warning = read_profiles(Path(path))
        self._add_profiles(profiles)
        if warning:
            self.warnings += (warning,)

    def save_profiles(self, path: str | PathLike[str]) -> None:
        """Writes the scene's own profiles as a response table file."""
        write_profiles(self.settings.profiles, Path(path))

    def _add_profiles(self, profiles: dict[str, Profile]) -> None:
        self.set_settings(replace(self.settings, profiles=self.settings.profiles | profiles))
