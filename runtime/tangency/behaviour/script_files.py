"""Finds and loads the Python files of a project."""

import sys
from itertools import count
from pathlib import Path
from traceback import walk_tb
from types import ModuleType
from typing import Any

from tangency.scene.components import Script
from tangency.scene.errors import SceneError, describe_error, suggestion_or_choices
from tangency.scene.file_io import read_bytes
from tangency.scene.paths import relative_path, resolve_path

_module_numbers = count()


def script_file(folder: Path, reference: str) -> Path:
    """The file that a Script names. One outside `folder` is refused, also through a link."""
    try:
        path = resolve_path(folder, reference).resolve()
    except (OSError, ValueError, RuntimeError):
        raise SceneError("the path cannot be followed", file=reference) from None
    if not path.is_relative_to(folder.resolve()):
        raise SceneError("a script outside the project's folder is never run", file=reference)
    return path


def no_such_class(script: Script, name: str, classes: list[str]) -> SceneError:
    hint = suggestion_or_choices(name, classes)
    return SceneError(f'there is no class "{name}"{hint}', file=script.path)


class ScriptFiles:
    """Owns one world's script modules. Worlds share none, and a new one sees edited files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._modules: dict[Path, ModuleType] = {}
        # By folder, the project's modules that its scripts have imported, which they share.
        self._imported: dict[Path, dict[str, ModuleType]] = {}

    def class_of(self, script: Script) -> Any:
        """Raises SceneError, or whatever the file raises. With no name, it is the only class."""
        path = script_file(self._folder, script.path)
        if path not in self._modules:
            self._modules[path] = self._load(path)
        module = self._modules[path]
        classes = {name: each for name, each in vars(module).items() if isinstance(each, type)}
        own = [name for name, each in classes.items() if each.__module__ == module.__name__]
        name = script.class_name or (own[0] if len(own) == 1 else "")
        if name not in classes:
            raise no_such_class(script, name, own)
        return classes[name]

    def explain(self, error: BaseException, fallback: str) -> str:
        """The error, with the innermost line of the project's own that led to it."""
        cause = describe_error(error)
        places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno or 1))
            cause = f"{type(error).__name__}: {error.msg}"
        for file, line in reversed(places):
            if self._is_project_file(file):
                return f"{relative_path(self._folder, Path(file))}, line {line}: {cause}"
        return cause if isinstance(error, SceneError) and error.file else f"{fallback}: {cause}"

    def _is_project_file(self, file: str) -> bool:
        path = Path(file)
        installed = "site-packages" in path.parts or path.is_relative_to(Path(__file__).parents[1])
        return path.is_relative_to(self._folder) and not installed

    def _load(self, path: Path) -> ModuleType:
        code = compile(read_bytes(path), str(path), "exec", dont_inherit=True)
        module = ModuleType(f"tangency_script_{next(_module_numbers)}")
        module.__file__ = str(path)
        known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
        # For as long as it loads, it can import its neighbours and dataclasses can find it.
        sys.modules[module.__name__], sys.dont_write_bytecode = module, True
        imported = self._imported.setdefault(path.parent, {})
        sys.modules.update({name: each for name, each in imported.items() if name not in known})
        sys.path.append(str(path.parent))
        try:
            exec(code, vars(module))
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            own = [
                name
                for name in set(sys.modules) - known
                if self._is_project_module(sys.modules[name])
            ]
            imported.update({name: sys.modules.pop(name) for name in own})
            sys.path.remove(str(path.parent))
            for folder in filter(self._is_project_file, list(sys.path_importer_cache)):
                del sys.path_importer_cache[folder]
        return module

    def _is_project_module(self, module: ModuleType) -> bool:
        """Whether it is the project's. A namespace package has a folder, but no file."""
        names = getattr(module, "__dict__", {})
        places = [names["__file__"]] if names.get("__file__") else names.get("__path__", ())
        return any(map(self._is_project_file, places))
