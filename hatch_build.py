"""Compiles the step's modules with mypyc: for a wheel, or in place when run as a script."""

import hashlib
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RUNTIME = Path(__file__).resolve().parent / "runtime"
COMPILED = runpy.run_path(str(RUNTIME / "tangency" / "compiled.py"))

# These come after Python's own flags and the user's, and overrule them. Floating point must round
# as it does in plain Python: no fast math, no fused multiply-add, and no `x * x` for `pow(x, 2)`.
MSVC_FLAGS = ["/fp:precise"]
UNIX_FLAGS = [
    "-O2",
    "-fno-fast-math",
    "-ffp-contract=off",
    "-fno-builtin-pow",
    "-fno-math-errno",
    "-Wno-all",  # With only -w, the warnings are still worked out.
    "-w",
]
GCC_FLAGS = [
    f"-flto={os.cpu_count() or 1}",  # So that the one large C file is compiled on every core.
    # Tuples go to a function through memory, so inlining the vector functions saves a quarter.
    "-fno-semantic-interposition",
    "--param=max-inline-insns-auto=150",
    "--param=inline-unit-growth=200",
    "-ftrack-macro-expansion=0",  # It serves only messages, and is slow on so many macros.
]


class CompileHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable" or not COMPILED["IS_WANTED"]:
            return  # In a checkout, dev.py builds in place whenever a source has changed.
        if subprocess.call([sys.executable, __file__]):
            self.app.display_warning("Tangency could not be compiled. It will work, but slowly.")
            return
        folder = COMPILED["build_folder"]()
        build_data["force_include"][str(folder)] = folder.relative_to(RUNTIME).as_posix()
        build_data["pure_python"], build_data["infer_tag"] = False, True


def compiler_flags() -> tuple[list[str], list[str]]:
    """The flags for every file, and those for the library alone. With no compiler, it exits."""
    if sys.platform == "win32":
        return MSVC_FLAGS, []
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC"))
    if not shutil.which(compiler[0]):
        sys.exit(f"There is no C compiler called {compiler[0]}. Install it, or name another in CC.")
    macros = subprocess.check_output([*compiler, "-dM", "-E", "-xc", os.devnull], text=True)
    return UNIX_FLAGS, GCC_FLAGS if "__GNUC__" in macros and "__clang__" not in macros else []


def compile_into(folder: Path, scratch: Path) -> None:
    from mypyc.build import mypycify
    from setuptools import Distribution

    flags, library_flags = compiler_flags()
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
    for extension in extensions:  # The first is the library. The rest load it, one for each module.
        own = [*flags, *library_flags] if extension is extensions[0] else flags
        extension.extra_compile_args = [*extension.extra_compile_args, *own]
        extension.extra_link_args = [] if sys.platform == "win32" else own
    command: Any = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    command.build_lib, command.build_temp, command.parallel = str(folder), str(scratch), True
    command.ensure_finalized()
    command.run()


def recipe() -> str:
    """What a build depends on, apart from the sources that name its folder."""
    script = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
    return f"{script} mypy {metadata.version('mypy')}\n"


def build() -> None:
    folder, builds = COMPILED["build_folder"](), COMPILED["BUILDS"]
    stamp = folder / "recipe.txt"
    if stamp.is_file() and stamp.read_text() == recipe():
        return
    print("Compiling the simulation, which takes a minute or two", flush=True)
    with TemporaryDirectory() as scratch:
        made = Path(scratch, "made")
        compile_into(made, Path(scratch))
        if COMPILED["build_folder"]() != folder:
            sys.exit("A source changed while it was being compiled. Try again.")
        (made / stamp.name).write_text(recipe())
        shutil.rmtree(builds, ignore_errors=True)
        # It gets its name only once it is whole, and a move between disks is not instant.
        shutil.copytree(made, builds / "unfinished").rename(folder)


if __name__ == "__main__" and COMPILED["IS_WANTED"]:
    build()
