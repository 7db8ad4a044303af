"""All that programs and saved files rely on, one fact a line.

To keep it for a release: `python -m tests.released.surface > tests/released/VERSION/surface.txt`
"""

import inspect
import io
import json
import re
from contextlib import redirect_stdout, suppress
from enum import Enum

import tangency
from tangency.behaviour.library import NODE_TYPES
from tangency.cli.main import COMMANDS
from tangency.scene.json_schema import scene_schema
from tangency_editor.launch import main
from tests.samples import ROOT


def parameters(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self":
            where = "keyword" if each.kind is each.KEYWORD_ONLY else place
            default = "" if each.default is each.empty else f" = {each.default}"
            yield f"call {name}: {where} {each.name}{default}"


def python_names():
    """A member is public once the manual names it."""
    names = "api", "debugging", "playtest", "scripting"
    pages = (ROOT / "docs" / f"{page}.md" for page in names)
    code = re.findall(r"`+([^`]+)`+", "".join(page.read_text("utf-8") for page in pages))
    documented = set(re.findall(r"\b[a-z]\w*", " ".join(code)))
    for name in tangency.__all__:
        yield f"name {name}"
        public = getattr(tangency, name)
        if not callable(public):
            continue
        is_record = hasattr(public, "__struct_fields__")
        if inspect.isfunction(public) or name in ("Scene", "World") or is_record:
            yield from parameters(name, public)
        elif issubclass(public, Enum):
            yield from (f"name {name}.{each.name} = {each.value}" for each in public)
            continue
        # The records of a scene promise their fields, and none of their helper methods.
        only_fields = is_record and public.__module__.startswith("tangency.scene.")
        members = public.__struct_fields__ if only_fields else dir(public)
        for member in sorted(documented & set(members)):
            yield f"name {name}.{member}"
            if inspect.isfunction(function := getattr(public, member)):
                yield from parameters(f"{name}.{member}", function)


def command_line():
    for command in (*COMMANDS, "play", "render"):
        with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
            main([command, "--help"])
        for flag in sorted(set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", text.getvalue()))):
            yield f"command {command} {flag}"


def scene_fields():
    """A save leaves defaults out, so a changed default would change old scenes."""
    schema = scene_schema()
    for name, record in ({"Scene": schema} | schema["$defs"]).items():
        yield from (f"choice {name}.{value}" for value in record.get("enum", ()))
        for field, about in record.get("properties", {}).items():
            yield f"field {name}.{field} = {json.dumps(about.get('default'))}"


def node_ports():
    for name, node in NODE_TYPES.items():
        inputs = (f"{each.name} = {each.default}" for each in node.ports_in.values())
        yield from (f"node {name} in {each}".rstrip() for each in inputs)
        yield from (f"node {name} out {each}" for each in node.ports_out)


def surface():
    return [*python_names(), *command_line(), *scene_fields(), *node_ports()]


if __name__ == "__main__":
    print(*surface(), sep="\n")
