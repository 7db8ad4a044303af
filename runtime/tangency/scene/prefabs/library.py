"""Reads each prefab file once, and refuses cycles and oversized expansions before any is made."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tangency.scene.contents import Contents, contents_from_plain
from tangency.scene.errors import SceneError
from tangency.scene.file_io import Stamp, file_stamp
from tangency.scene.limits import MAX_PREFAB_DEPTH, MAX_SLOTS, check_limit
from tangency.scene.names import unique_name
from tangency.scene.paths import is_remote, moved_path, real_path, resolve_path
from tangency.scene.prefabs.expanding import expanded
from tangency.scene.prefabs.prefab import Prefab
from tangency.scene.scene_format import SUFFIX
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot
from tangency.scene.text_files import read_json
from tangency.scene.tree import SceneTree
from tangency.scene.validation import place_of


@dataclass(eq=False)
class PrefabFile:
    """`size` counts its slots when expanded. `files` has it and all that are nested in it."""

    path: Path
    folder: Path
    label: str = ""
    stamp: Stamp = None
    contents: Contents = field(default_factory=lambda: Contents(Settings(), ()))
    error: SceneError | None = None
    warning: str = ""
    size: int = 0
    depth: int = 1
    files: frozenset[Path] = frozenset()
    tree: SceneTree | None = None


class PrefabLibrary:
    """The prefab files as they were when first needed. Copies of a scene share one.

    An instance's overrides are its differences from what is here, so nothing here ever changes.
    """

    def __init__(self) -> None:
        self._files: dict[Path, PrefabFile] = {}
        self._named: dict[tuple[Path, str], PrefabFile] = {}
        self._prefabs: dict[tuple[Path, str], Prefab | None] = {}

    def file(self, folder: Path, reference: str, trail: tuple[Path, ...] = ()) -> PrefabFile:
        """Raises SceneError for a cycle or a limit. Other trouble is in the file's `error`."""
        if (found := self._named.get((folder, reference))) is None:
            if is_remote(reference):
                error = SceneError("a URL or a network share is never opened")
                return PrefabFile(Path(), folder, error=error)
            path = resolve_path(folder, reference)
            found = self._files.get(real_path(path)) or self._read(path, trail)
            self._named[folder, reference] = found
        return found

    def find(self, folder: Path, reference: str) -> Prefab | None:
        """None if it cannot be read."""
        key = folder, reference
        if key not in self._prefabs:
            file = self.file(folder, reference)
            tree, move = self._tree(file), partial(moved_path, file.folder, folder)
            self._prefabs[key] = Prefab(tree, file.label, move) if tree else None
        return self._prefabs[key]

    def check(
        self, folder: Path, slots: Iterable[Slot], within: Path | None, count: int = 0
    ) -> None:
        """Refuses slots that would hold the file `within`, or make too many beside `count`."""
        for slot in slots:
            count += 1
            if not slot.prefab:
                continue
            try:
                file = self.file(folder, slot.prefab, (within,) if within else ())
                if within in file.files:
                    raise _cycle(within, *([] if within == file.path else [file.path]), within)
                if not slot.expanded:
                    count += file.size
                    check_limit(count, MAX_SLOTS, "slots")
            except SceneError as error:
                raise error.under(f"{place_of(slot.id)}, prefab") from None

    def changed_files(self) -> dict[Path, Stamp]:
        """The files that are no longer as they were read, each with how it is now."""
        now = {path: file_stamp(path) for path in self._files}
        return {path: stamp for path, stamp in now.items() if stamp != self._files[path].stamp}

    def _read(self, named: Path, trail: tuple[Path, ...]) -> PrefabFile:
        path = real_path(named)
        if path in trail:
            raise _cycle(*trail[trail.index(path) :], path)
        check_limit(len(trail), MAX_PREFAB_DEPTH, "prefabs within each other")
        file = PrefabFile(path, path.parent, stamp=file_stamp(path))
        try:
            plain, file.warning = read_json(path)
            file.contents = contents_from_plain(plain)
            file.folder = file.contents.folder_for(named)
        except SceneError as error:
            file.error = error
        slots = file.contents.slots
        links = [slot.prefab for slot in slots if slot.prefab and not slot.expanded]
        nested = [self.file(file.folder, each, (*trail, path)) for each in links]
        file.size = len(slots) + sum(each.size for each in nested)
        file.depth += max((each.depth for each in nested), default=0)
        file.files = frozenset([path]).union(*{each.files for each in nested})
        check_limit(file.size, MAX_SLOTS, f"slots in {path.name}")
        check_limit(file.depth, MAX_PREFAB_DEPTH, "prefabs within each other")
        if not file.error:
            taken = {each.label for each in self._files.values()}
            file.label = unique_name(path.name.removesuffix(SUFFIX), taken)
        self._files[path] = file
        return file

    def _tree(self, file: PrefabFile) -> SceneTree | None:
        if file.tree is None and file.error is None:
            tree = SceneTree()
            try:
                settings, slots = expanded(file.contents, partial(self.find, file.folder), {})
                tree.set_settings(settings)
                tree.insert(slots)
                file.tree = tree
            except SceneError as error:
                file.error = error
        return file.tree


def _cycle(*files: Path) -> SceneError:
    return SceneError(f"prefabs form a cycle: {' holds '.join(each.name for each in files)}")
