#!/usr/bin/env python3
"""Sets up whatever is missing, then runs the editor, the checks or the benchmarks."""

from __future__ import annotations

import argparse
import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"
VENV = ROOT / ".venv"
EXAMPLE = ROOT / "projects" / "first_steps" / "first_steps.scene.json"
WANTS_COMPILED = os.environ.get("TANGENCY_COMPILED") != "0"

# Debian's name for each package, and a library by which to tell that it is there.
LIBRARIES = {
    "libgl1": "libGL.so.1",
    "libegl1": "libEGL.so.1",
    "libgl1-mesa-dri": "",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libdbus-1-3": "libdbus-1.so.3",
    "libfontconfig1": "libfontconfig.so.1",
    "fonts-dejavu-core": "",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
}
TEST_PROGRAMS = {"xvfb": "Xvfb", "xauth": "xauth"}
# The tests start hundreds of processes. Where the environment forbids bytecode beside the sources,
# each of them would parse numpy and scipy again.
BYTECODE_CACHE = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(VENV / "bytecode")}
# The tests keep every core busy, so the threads of numpy and of Mesa would only wait and spin.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "LP_NUM_THREADS": "0"}
PARALLEL = ("-n", "auto", "--maxprocesses", "4", "--dist", "worksteal")
CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("mypy",),
    ("lint-imports",),
)


def start(*command: object, **environment: str) -> subprocess.Popen[bytes]:
    words = [str(word) for word in command]
    return subprocess.Popen(words, cwd=ROOT, env={**os.environ, **environment})


def call(*command: object, **environment: str) -> int:
    with start(*command, **environment) as process:
        return process.wait()


def must(*command: object, **environment: str) -> None:
    if call(*command, **environment):
        sys.exit(f"dev.py: this failed: {' '.join(map(str, command))}")


def program(environment: Path, name: str) -> Path:
    return environment / ("Scripts" if os.name == "nt" else "bin") / name


def has_library(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def has_package(name: str) -> bool:
    """Only Debian and its kin can be asked. Elsewhere the package is taken to be there."""
    if not shutil.which("dpkg-query"):
        return True
    asked = subprocess.run(["dpkg-query", "-Wf", "${Status}", name], capture_output=True, text=True)
    return "ok installed" in asked.stdout


def install_packages(packages: list[str]) -> None:
    listed = " ".join(packages)
    if not shutil.which("apt-get"):
        sys.exit(f"dev.py: install your system's equivalents of these Debian packages: {listed}")
    sudo = []
    if os.geteuid() != 0:
        can_ask = shutil.which("sudo") and sys.stdin.isatty()
        if not can_ask or input(f"Install {listed} with sudo? [y/N] ").lower() not in ("y", "yes"):
            sys.exit(f"dev.py: first run, as root: apt-get install {listed}")
        sudo = ["sudo"]
    call(*sudo, "apt-get", "update", "-qq")
    install = ("apt-get", "install", "-y", "-qq", "--no-install-recommends")
    must(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install, *packages)


def ensure_system(*, for_tests: bool) -> None:
    if not sys.platform.startswith("linux"):
        return
    missing = [
        package
        for package, library in LIBRARIES.items()
        if not (has_library(library) if library else has_package(package))
    ]
    if for_tests:
        missing += [package for package, name in TEST_PROGRAMS.items() if not shutil.which(name)]
    if WANTS_COMPILED and not has_compiler():
        missing.append("build-essential")
    if missing:
        install_packages(missing)


def has_compiler() -> bool:
    """Debian's gcc comes without the C library's headers, so one of those is tried too."""
    command = [*shlex.split(os.environ.get("CC") or "cc"), "-fsyntax-only", "-xc", "-"]
    try:
        tried = subprocess.run(command, input=b"#include <math.h>\n", capture_output=True)
    except OSError:
        return False
    return tried.returncode == 0


def ensure_python_headers() -> None:
    """Only a distribution's own Python comes without them."""
    code = "import sysconfig as s; print(s.get_python_version(), s.get_path('include'))"
    answer = subprocess.check_output([program(VENV, "python"), "-c", code], text=True)
    version, include = answer.strip().split(" ", 1)
    if sys.platform.startswith("linux") and not Path(include, "Python.h").exists():
        install_packages([f"python{version}-dev"])


def find_uv() -> str:
    own = program(TOOLS, "uv")
    if found := shutil.which(str(own)) or shutil.which("uv"):
        return found
    print("dev.py: fetching uv", flush=True)
    if call(sys.executable, "-m", "venv", "--clear", TOOLS):
        install_packages(["python3-venv"])
        must(sys.executable, "-m", "venv", "--clear", TOOLS)
    must(program(TOOLS, "python"), "-m", "pip", "install", "--quiet", "uv")
    return str(own)


def build_flags() -> dict[str, str]:
    """pybullet's copy of zlib defines `fdopen` away on macOS, which breaks Xcode's stdio.h.

    It leaves a name that is defined already alone. See bulletphysics/bullet3#4801.
    """
    if sys.platform != "darwin":
        return {}
    return {"CFLAGS": f"{os.environ.get('CFLAGS', '')} -Dfdopen=fdopen".strip()}


def set_up(command: str) -> None:
    ensure_system(for_tests=command != "run")
    peers = ["--group", "peers"] if command == "bench" else []
    sync = find_uv(), "sync", "--frozen", "--inexact", "--quiet", *peers
    must(*sync, UV_PROJECT_ENVIRONMENT=str(VENV), **build_flags())
    if WANTS_COMPILED:
        ensure_python_headers()


def test(build: Sequence[object], arguments: list[str]) -> int:
    with start(*build) as building:  # Much of it uses one core, so the checks run beside it.
        failed = [check[0] for check in CHECKS if call(program(VENV, check[0]), *check[1:])]
    settings = BYTECODE_CACHE | ONE_THREAD
    if building.returncode:
        failed.append("compiling")  # Uncompiled, the tests would take far longer.
    elif call(program(VENV, "pytest"), "-q", *(arguments or PARALLEL), **settings):
        failed.append("pytest")
    if failed:
        print(f"dev.py: failed: {', '.join(failed)}")
    return 1 if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("run", "test", "bench"))
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="passed on to what it runs")
    arguments = parser.parse_args()
    command, rest, python = arguments.command, arguments.rest, program(VENV, "python")

    set_up(command)
    build = python, "hatch_build.py"
    if command == "test":
        return test(build, rest)
    if command == "bench":
        must(*build)
        return call(python, "-m", "tests.benchmarks", *rest)
    call(*build)  # If that fails the editor still works, and says that it is slow.
    return subprocess.call([str(program(VENV, "tangency")), *(rest or [str(EXAMPLE)])])


if __name__ == "__main__":
    sys.exit(main())
