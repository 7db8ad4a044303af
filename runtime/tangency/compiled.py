"""Finds the compiled build of the step's modules. `hatch_build.py` makes it.

A build's folder is named by a digest of its sources, so a stale one is never found. Without a
build, or with TANGENCY_COMPILED=0 for a debugger, the same modules run as plain Python.
"""

import hashlib
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

PACKAGE = Path(__file__).parent
BUILDS = PACKAGE / "_builds"
GROUP = "tangency_compiled"
"""The name of the one library that holds all the code."""
IS_WANTED = os.environ.get("TANGENCY_COMPILED") != "0"
SLOW_NOTICE = (
    "The simulation is not compiled, so it is many times slower. "
    "Run dev.py, or install again with a C compiler at hand."
)

_PACKAGES = ("kernel", "physics", "character", "events", "search")
DIGESTED = (*_PACKAGES, "formats", "rules", "scene", "geometry")
"""With all that they import, since their constants and the layout of their tuples are built in."""
_INTERPRETED = (
    "__init__.py",
    "physics/system.py",
    "physics/editing.py",
    "physics/hit.py",
    "physics/state/mass.py",
    "physics/state/shape_cache.py",
    "physics/bullet/client.py",
    "character/surfaces.py",
    "events/types.py",
    "events/ordered_handler.py",
)
"""Public types, and code that seldom runs. It would only make the build longer."""


def sources() -> list[Path]:
    return [file for file in _files(_PACKAGES) if not any(map(file.match, _INTERPRETED))]


def build_folder() -> Path:
    digest = hashlib.sha256(EXTENSION_SUFFIXES[0].encode())
    for file in (Path(__file__), *_files(DIGESTED)):
        digest.update(
            b"\0".join([file.relative_to(PACKAGE).as_posix().encode(), file.read_bytes()])
        )
    return BUILDS / digest.hexdigest()[:16]


def _files(packages: tuple[str, ...]) -> list[Path]:
    return sorted(file for name in packages for file in (PACKAGE / name).rglob("*.py"))


class _Finder:
    def __init__(self, folder: Path) -> None:
        self._files = {
            ".".join(file.relative_to(folder).parts).removesuffix(EXTENSION_SUFFIXES[0]): file
            for file in folder.rglob(f"*{EXTENSION_SUFFIXES[0]}")
        }

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def _use_build() -> bool:
    folder = build_folder()
    if not folder.is_dir():
        return False
    sys.meta_path.insert(0, _Finder(folder))
    return True


IS_COMPILED = __name__ == "tangency.compiled" and IS_WANTED and _use_build()
