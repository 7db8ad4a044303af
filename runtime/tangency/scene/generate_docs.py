"""Writes the JSON Schema and components.md: `python -m tangency.scene.generate_docs docs`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct, inspect

from tangency.scene.components import REPEATABLE, BaseComponent, Component, SlopeResponse
from tangency.scene.conform import bare
from tangency.scene.fields import LARGEST, REQUIRED, Choice, Field, fields_of, kind_of
from tangency.scene.json_schema import scene_schema
from tangency.scene.layout import to_plain
from tangency.scene.override import Override
from tangency.scene.settings import Filter, FilterBlock, Physics, Profile
from tangency.scene.shapes import InlineMesh, Shape
from tangency.scene.slot import Slot

_INTRODUCTION = """\
# Components

Every component and field, under the names that a scene file uses. [Formats](formats.md) describes
the file. No number may exceed 1e9. Enum values match in any letter case.

This page is generated: `python -m tangency.scene.generate_docs docs`.
"""
_SECTIONS: dict[str, tuple[type[Struct], ...]] = {
    "Slots": (Slot, Override),
    "Components": (BaseComponent, *get_args(Component), SlopeResponse),
    "Shapes": (*get_args(Shape), InlineMesh),
    "Scene settings": (Physics, Profile, Filter, FilterBlock),
}
_WORDS: dict[type[inspect.Type], str] = {
    inspect.AnyType: "any",
    inspect.BoolType: "true or false",
    inspect.IntType: "whole number",
    inspect.StrType: "text",
    inspect.NoneType: "null",
}


def generated_files() -> dict[str, str]:
    schema = json.dumps(scene_schema(), indent=1, ensure_ascii=False) + "\n"
    return {"components.md": _component_reference(), "scene.schema.json": schema}


def _component_reference() -> str:
    parts = [_INTRODUCTION]
    choices: dict[type[Choice], None] = {}
    for title, records in _SECTIONS.items():
        parts += [f"## {title}\n", *(_record_section(record, choices) for record in records)]
    return "\n".join([*parts, "## Enums\n", *map(_choice_section, choices)])


def _record_section(record: type[Struct], choices: dict[type[Choice], None]) -> str:
    title, help = record.__name__, record.__doc__ or ""
    fields = list(fields_of(record).values())
    if record is BaseComponent:
        repeatable = ", ".join(str(kind_of(each)) for each in REPEATABLE)
        title, help = "Every component", f"A slot holds one of each kind, or several: {repeatable}."
    elif issubclass(record, BaseComponent):
        fields = [each for each in fields if each.name not in fields_of(BaseComponent)]
    rows = [
        f"| `{each.name}` | {_in_words(each.type, choices)} | {_default(each)} | {each.help} |\n"
        for each in fields
    ]
    parts = [f"### {title}\n"]
    if help:
        parts.append(f"{help}\n")
    if rows:
        parts.append("".join(["| Field | Type | Default | Meaning |\n|---|---|---|---|\n", *rows]))
    return "\n".join(parts)


def _default(field: Field) -> str:
    if field.default is REQUIRED:
        return "required"
    return f"`{json.dumps(to_plain(field.default))}` {field.unit}".strip()


def _choice_section(choice: type[Choice]) -> str:
    rows = "".join(f"| `{member}` | {member.help} |\n" for member in choice)
    help = f"{choice.__doc__}\n\n" if vars(choice).get("__doc__") else ""
    return f"### {choice.__name__}\n\n{help}| Value | Meaning |\n|---|---|\n{rows}"


def _in_words(declared: inspect.Type, choices: dict[type[Choice], None]) -> str:
    """A type as a phrase. The enums that it names are added to `choices`."""
    match bare(declared):
        case inspect.FloatType() as number:
            return ", ".join(["number", *_bounds(number)])
        case inspect.EnumType(cls=choice) if issubclass(choice, Choice):
            choices[choice] = None
            return _link(choice)
        case inspect.StructType(cls=record):
            return _link(record)
        case inspect.TupleType(item_types=items):
            return f"{len(items)} of ({_in_words(items[0], choices)})"
        case inspect.VarTupleType(item_type=item):
            return f"list of ({_in_words(item, choices)})"
        case inspect.DictType(value_type=item):
            return f"names, each with ({_in_words(item, choices)})"
        case inspect.UnionType(types=options):
            return " / ".join(_in_words(option, choices) for option in options)
        case simple:
            return _WORDS[type(simple)]


def _bounds(number: inspect.FloatType) -> Iterator[str]:
    for word, bound in (("over", number.gt), ("from", number.ge), ("up to", number.le)):
        if bound is not None and abs(bound) < LARGEST:
            yield f"{word} {bound:g}"


def _link(declared: type[Any]) -> str:
    return f"[{declared.__name__}](#{declared.__name__.lower()})"


if __name__ == "__main__":
    for name, text in generated_files().items():
        (Path(sys.argv[1]) / name).write_bytes(text.encode())
