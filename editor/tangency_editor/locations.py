"""The paths of the resources and example projects that ship with the editor."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds resources/ and projects/ inside the package; a checkout has them at its root.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]

RESOURCES = _ROOT / "resources"
PROJECTS = _ROOT / "projects"


def example_scenes() -> list[Path]:
    return sorted(PROJECTS.glob("*/*.scene.json"))
