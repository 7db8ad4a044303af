"""Which project folders may run scripts. The list is a preference, so no project can edit it."""

from pathlib import Path

from tangency_editor.preferences.storage import remember_paths, remembered_paths

_KEY = "trusted_projects"


def is_trusted(folder: Path) -> bool:
    return folder.resolve() in remembered_paths(_KEY)


def set_trusted(folder: Path, trusted: bool) -> None:
    others = [each for each in remembered_paths(_KEY) if each != folder.resolve()]
    remember_paths(_KEY, [*others, folder.resolve()] if trusted else others)
