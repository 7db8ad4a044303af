"""The wheel is built and unpacked, and then used with the checkout out of reach."""

import configparser
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tangency.compiled import IS_COMPILED

ROOT = Path(__file__).parents[1]
PRINT_NOTICES = "import tangency; print(*tangency.World(tangency.Scene()).notices)"


def unpacked_wheel(source, folder):
    (wheel,) = WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """It carries the checkout's build, or none, so that no test has to compile."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TANGENCY_COMPILED", str(int(IS_COMPILED)))
        return unpacked_wheel(ROOT, tmp_path_factory.mktemp("wheel"))


def python(installed, *arguments):
    """With -S no .pth file is read, so the checkout is not on the path."""
    paths = installed, sysconfig.get_path("purelib"), sysconfig.get_path("platlib")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    environment.pop("DISPLAY", None)
    command = [sys.executable, "-S", *arguments]
    done = subprocess.run(
        command, cwd=installed.parent, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder, pattern="*.*"):
    files = (file.relative_to(folder) for file in folder.rglob(pattern))
    return {file for file in files if file.suffix != ".pyc" and "_builds" not in file.parts}


def tag_of(installed):
    (details,) = installed.glob("*.dist-info/WHEEL")
    return details.read_text().partition("Tag: ")[2].strip()


def test_it_holds_the_code_resources_and_examples_and_nothing_else(installed):
    (details,) = installed.glob("*.dist-info")
    assert {each.name for each in installed.iterdir()} == {
        "tangency",
        "tangency_editor",
        "tangency_pytest",
        details.name,
    }
    editor = installed / "tangency_editor"
    assert files_in(installed / "tangency") == files_in(ROOT / "runtime" / "tangency")
    assert files_in(editor) >= files_in(ROOT / "editor" / "tangency_editor")
    assert files_in(editor / "resources") == files_in(ROOT / "resources")
    for pattern in ("*.json", "*.py", "*.glb", "*.png"):
        assert files_in(editor / "projects", pattern) == files_in(ROOT / "projects", pattern)
    entry_points = configparser.ConfigParser()
    entry_points.read(details / "entry_points.txt")
    assert entry_points["console_scripts"]["tangency"] == "tangency_editor.launch:main"


@pytest.mark.skipif(not IS_COMPILED, reason="the checkout is not compiled")
def test_it_carries_the_compiled_modules_and_runs_them(installed):
    code = "import sys, tangency; print(sys.modules['tangency_compiled__mypyc'].__file__)"
    assert Path(python(installed, "-c", code).strip()).is_relative_to(installed)
    assert python(installed, "-c", PRINT_NOTICES).strip() == ""
    assert tag_of(installed).startswith("cp3")


@pytest.mark.skipif(sys.platform == "win32", reason="CC does not choose its compiler")
def test_with_no_compiler_it_is_pure_python_and_says_that_it_is_slow(tmp_path, monkeypatch):
    source, built = tmp_path / "source", shutil.ignore_patterns("_builds", "__pycache__")
    shutil.copytree(ROOT / "runtime", source / "runtime", ignore=built)
    for name in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, source)
    monkeypatch.setenv("CC", str(tmp_path / "absent"))
    monkeypatch.delenv("TANGENCY_COMPILED", raising=False)
    installed = unpacked_wheel(source, tmp_path)
    assert tag_of(installed) == "py3-none-any"
    assert "slower" in python(installed, "-c", PRINT_NOTICES)


def test_importing_the_runtime_loads_no_qt_opengl_or_editor(installed):
    code = "import sys, tangency; print(tangency.__file__, *sys.modules, sep='\\n')"
    origin, *modules = python(installed, "-c", code).splitlines()
    assert Path(origin).is_relative_to(installed)
    loaded = {name.partition(".")[0] for name in modules}
    assert not loaded & {"PySide6", "shiboken6", "OpenGL", "pyqtgraph", "tangency_editor", "pytest"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_it_runs_and_draws_one_of_its_own_examples_with_no_display(installed):
    code = "from tangency_editor.locations import example_scenes; print(example_scenes()[0])"
    example, picture = Path(python(installed, "-c", code).strip()), installed.parent / "out.png"
    assert example.is_relative_to(installed)
    python(installed, "-m", "tangency_editor", "render", example, picture, "--steps", "5")
    assert picture.read_bytes().startswith(b"\x89PNG")
