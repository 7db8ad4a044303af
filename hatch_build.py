"""Compiles the step's modules with mypyc: for a wheel, or in place when run as a script."""

import os
import runpy
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RUNTIME = Path(__file__).resolve().parent / "runtime"
COMPILED = runpy.run_path(str(RUNTIME / "tangency" / "compiled.py"))
GCC_FLAGS = [
    "-ffp-contract=off",  # A fused multiply-add rounds differently from plain Python.
    "-flto=auto",  # So that the one large C file is compiled on every core.
    "-fno-math-errno",
    "-w",
]


class CompileHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # dev.py builds in place, whenever a source has changed.
        if subprocess.call([sys.executable, __file__]):
            self.app.display_warning("Tangency could not be compiled. It will work, but slowly.")
            return
        folder = COMPILED["build_folder"]()
        build_data["force_include"][str(folder)] = folder.relative_to(RUNTIME).as_posix()
        build_data["pure_python"], build_data["infer_tag"] = False, True


def compile_into(folder: Path, scratch: Path) -> None:
    from mypyc.build import mypycify
    from setuptools import Distribution

    # The types of other packages would not change the code, and take long to read.
    options = ["--config-file=", "--no-site-packages", "--ignore-missing-imports"]
    files = [str(file.relative_to(RUNTIME)) for file in COMPILED["sources"]()]
    with chdir(RUNTIME):
        extensions = mypycify(
            [*options, "--follow-imports=silent", f"--cache-dir={os.devnull}", *files],
            opt_level="2",
            debug_level="0",
            target_dir=str(scratch),
            group_name=COMPILED["GROUP"],
        )
    library = extensions[0]  # The rest only load it, one for each module.
    if os.name != "nt":
        library.extra_compile_args = [*library.extra_compile_args, *GCC_FLAGS]
        library.extra_link_args = GCC_FLAGS
    command: Any = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    command.build_lib, command.build_temp, command.parallel = str(folder), str(scratch), True
    command.ensure_finalized()
    command.run()


def build() -> None:
    folder, builds = COMPILED["build_folder"](), COMPILED["BUILDS"]
    if folder.is_dir():
        return
    print("Compiling the simulation, which takes a minute or two", flush=True)
    shutil.rmtree(builds, ignore_errors=True)
    with TemporaryDirectory() as scratch:
        compile_into(builds / "unfinished", Path(scratch))
    if COMPILED["build_folder"]() != folder:
        sys.exit("A source changed while it was being compiled. Try again.")
    (builds / "unfinished").rename(folder)


if __name__ == "__main__":
    build()
