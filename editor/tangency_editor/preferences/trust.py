"""Which projects may run their scripts. It is kept outside them, so none can vouch for itself."""

from pathlib import Path

from tangency_editor.preferences.storage import remember_paths, remembered_paths

_KEY = "trusted_projects"


def is_trusted(folder: Path) -> bool:
    return folder.resolve() in remembered_paths(_KEY)


def set_trusted(folder: Path, trusted: bool) -> None:
    others = [each for each in remembered_paths(_KEY) if each != folder.resolve()]
    remember_paths(_KEY, [*others, folder.resolve()] if trusted else others)
