"""The paths of the resources and example projects that ship with the editor."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds resources/ and projects/ inside the package; a checkout has them at its root.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]

RESOURCES = _ROOT / "resources"
PROJECTS = _ROOT / "projects"


def example_scenes() -> list[Path]:
    """Each example starts with the scene that is named after its folder."""
    scenes = PROJECTS.glob("*/*.scene.json")
    return sorted(each for each in scenes if each.name == f"{each.parent.name}.scene.json")


def is_installed(file: Path) -> bool:
    """Whether it is one of Tangency's own examples or kits, which are never written to."""
    return any(file.resolve().is_relative_to(each) for each in (PROJECTS, RESOURCES))
