"""What a script's syntax tree shows, without running it."""

import ast
from pathlib import Path

from tangency.behaviour.script_files import no_such_class, script_file
from tangency.scene.components import Script
from tangency.scene.errors import SceneError
from tangency.scene.file_io import read_bytes


def parse_script(folder: Path, script: Script) -> ast.Module:
    """Raises SceneError if it cannot be read, or is not Python."""
    source = read_bytes(script_file(folder, script.path))
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise SceneError(error.msg, f"line {error.lineno or 1}", script.path) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise SceneError(f"it is not Python: {error}", file=script.path) from None


def check_class(module: ast.Module, script: Script) -> None:
    """Raises SceneError if the file surely lacks the class. Any name that it binds may be one."""
    nodes, name = list(ast.walk(module)), script.class_name
    classes = [each.name for each in nodes if isinstance(each, ast.ClassDef)]
    bound = {each.asname or each.name for each in nodes if isinstance(each, ast.alias)}
    bound |= {each.id for each in nodes if isinstance(each, ast.Name) and _is_set(each)}
    if name and name not in classes and not bound & {name, "*"}:
        raise no_such_class(script, name, classes)
    if not name and not classes:
        raise SceneError("it has no class", file=script.path)


def sets_tags(module: ast.Module) -> bool:
    return any(
        isinstance(each, ast.Attribute) and each.attr == "tags" and _is_set(each)
        for each in ast.walk(module)
    )


def _is_set(node: ast.Name | ast.Attribute) -> bool:
    return isinstance(node.ctx, ast.Store)
