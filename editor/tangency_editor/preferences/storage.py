"""The user's folder, and the preferences file in it."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def user_folder() -> Path:
    """Holds preferences and autosaves. The variable TANGENCY_HOME overrides the usual place."""
    if override := os.environ.get("TANGENCY_HOME"):
        return Path(override)
    location = QStandardPaths.StandardLocation.GenericDataLocation
    return Path(QStandardPaths.writableLocation(location)) / "tangency"


def preferences() -> QSettings:
    return QSettings(str(user_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def remembered_paths(key: str) -> list[Path]:
    stored = preferences().value(key) or []
    # An INI file gives a list of one back as its only item.
    return [Path(each) for each in (stored if isinstance(stored, list) else [str(stored)])]


def remember_paths(key: str, paths: list[Path]) -> None:
    preferences().setValue(key, [str(each) for each in paths])
