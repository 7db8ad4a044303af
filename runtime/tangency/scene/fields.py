"""How a field is declared: once, with its unit, its range and a line of help.

Validation, the inspector, the JSON Schema and the reference pages all read these declarations.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Annotated, Any, Self
from unicodedata import normalize

import msgspec
from msgspec import Meta, inspect

LARGEST = 1e9
"""No number may exceed this. The bound also keeps out NaN and infinity."""


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A part of a scene. Records never change, so copies of a scene can share them."""


def folded(word: str) -> str:
    """A keyword without what typing may vary: letter case, letter width and spaces around it."""
    return normalize("NFKC", word).strip().casefold()


class Choice(StrEnum):
    """An enum whose members carry a line of help, and match in any letter case."""

    help: str

    def __new__(cls, value: str, help: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member.help = help
        return member

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if isinstance(value, str):
            return next((each for each in cls if folded(each) == folded(value)), None)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return cls.from_number(value)
        return None

    @classmethod
    def from_number(cls, number: float) -> Self | None:
        """The member that a number stands for, in the enums that are also numbered."""
        return None


class Role(StrEnum):
    """What a field refers to or stands for, where its type alone does not say."""

    SLOT = "slot"
    SLOT_KEYS = "slot_keys"
    COLLIDER = "collider"
    VARIABLE = "variable"
    ENTRIES = "entries"
    """Each entry of the dictionary has the role that its graph gives it, if any."""
    PROFILE = "profile"
    GROUP = "group"
    TABLE = "table"
    GRAPH = "graph"
    MESH = "mesh"
    SCRIPT = "script"
    PREFAB = "prefab"
    SCENE = "scene"
    """A scene file that play can go on to."""
    COLOR = "color"
    ROTATION = "rotation"
    SCALE = "scale"


FILE_ROLES = (Role.MESH, Role.SCRIPT, Role.PREFAB, Role.SCENE)


def same_value(a: object, b: object) -> bool:
    """A variable of 1 is neither 1.0 nor True, though Python calls them equal."""
    if a is b or a != b:
        return a is b
    if isinstance(a, dict) and isinstance(b, dict):
        return all(same_value(value, b[key]) for key, value in a.items())
    if isinstance(a, msgspec.Struct) and isinstance(b, msgspec.Struct):
        a, b = msgspec.structs.astuple(a), msgspec.structs.astuple(b)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return all(map(same_value, a, b))
    return type(a) is type(b)


def about(help: str, *, unit: str = "", role: Role | None = None) -> Meta:
    """A field's line of help, with its unit and role."""
    return Meta(description=help, extra={"unit": unit, "role": role})


def number(
    help: str, unit: str = "", *, gt: float | None = None, ge: float = -LARGEST, le: float = LARGEST
) -> Meta:
    """As `about`, for a number with a range."""
    if gt is None:
        return Meta(description=help, extra={"unit": unit}, ge=ge, le=le)
    return Meta(description=help, extra={"unit": unit}, gt=gt, le=le)


ADVANCED = Meta(extra={"advanced": True})
"""Follows `about` on a field that is rarely set. The inspector folds it away until it is."""


def length(help: str) -> Meta:
    return number(help, "m", gt=0)


Finite = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Meta(gt=0, le=LARGEST)]
NotNegative = Annotated[float, Meta(ge=0, le=LARGEST)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(min_length=1)]
Vec3 = tuple[Finite, Finite, Finite]
Quat = tuple[Finite, Finite, Finite, Finite]
Color = Annotated[tuple[Fraction, ...], Meta(min_length=3, max_length=4)]
AnyFinite = Annotated[float, Meta(ge=-1.7e308, le=1.7e308)]
Value = bool | int | AnyFinite | str | tuple[AnyFinite, ...] | None
"""What a variable or a node's input can hold."""

ZERO: Vec3 = (0.0, 0.0, 0.0)
ONE: Vec3 = (1.0, 1.0, 1.0)
NO_ROTATION: Quat = (0.0, 0.0, 0.0, 1.0)
REQUIRED: Any = msgspec.NODEFAULT


@dataclass(frozen=True)
class Field:
    """One declared field. `type` holds its range; `default` may be `REQUIRED`."""

    name: str
    type: inspect.Type
    default: Any
    help: str
    unit: str
    role: Role | None
    advanced: bool = False


@cache
def fields_of(record: type[msgspec.Struct]) -> dict[str, Field]:
    """A record's fields by name, in the order in which they are shown and saved."""
    declared = inspect.type_info(record)
    assert isinstance(declared, inspect.StructType)
    return {field.name: _describe(field) for field in declared.fields}


def kind_of(record: type[msgspec.Struct] | msgspec.Struct) -> str | None:
    """The `kind` under which a shape or a component is saved."""
    tag = record.__struct_config__.tag
    return None if tag is None else str(tag)


def _describe(field: inspect.Field) -> Field:
    default = field.default if field.default_factory is REQUIRED else field.default_factory()
    if not isinstance(field.type, inspect.Metadata):
        return Field(field.name, field.type, default, "", "", None)
    extra = field.type.extra or {}
    help = (field.type.extra_json_schema or {}).get("description", "")
    unit, role, advanced = extra.get("unit", ""), extra.get("role"), "advanced" in extra
    return Field(field.name, field.type.type, default, help, unit, role, advanced)
