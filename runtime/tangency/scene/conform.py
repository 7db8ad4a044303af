"""Turns loose values, from a file or a program, into declared types, or says why it cannot."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import cache
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from msgspec import Struct, inspect, structs

from tangency.scene.errors import SceneError, suggestion, suggestion_or_choices
from tangency.scene.fields import LARGEST, REQUIRED, Field, Role, fields_of, folded, kind_of

T = TypeVar("T")
_SEQUENCES = (list, tuple, np.ndarray)
_HEX_COLOR = re.compile(r"#?((?:[0-9a-fA-F]{2}){3,4})")


def conform(value: object, declared: type[T], place: str = "") -> T:
    """`value` as the `declared` type. Raises a SceneError that names the place under `place`."""
    return cast(T, conform_to(value, _type_info(cast(Any, declared)), place))


def conform_quickly(value: object, declared: type[T], place: str = "") -> T:
    """The same as `conform`, and many times faster for a value that is already right."""
    try:
        # `convert` trusts a record that it is given, so records are taken apart first.
        return msgspec.convert(msgspec.to_builtins(value), declared)
    except (msgspec.ValidationError, UnicodeError, TypeError):
        return conform(value, declared, place)


def conform_to(value: Any, declared: inspect.Type, place: str) -> Any:
    """As `conform`, for a type as `msgspec.inspect` describes it."""
    return _CONFORMERS[type(declared)](value, declared, place)


def conform_field(value: Any, field: Field, place: str) -> Any:
    if field.role is Role.COLOR and isinstance(value, str) and (hex := _HEX_COLOR.fullmatch(value)):
        value = [round(channel / 255, 4) for channel in bytes.fromhex(hex[1])]
    return conform_to(value, field.type, place)


def field_named(record: type[Struct], name: object, place: str) -> Field:
    fields = fields_of(record)
    if not isinstance(name, str) or name not in fields:
        owner = kind_of(record) or "this object"
        hint = suggestion_or_choices(str(name), fields)
        raise SceneError(f'{owner} has no field "{name}"{hint}', place)
    return fields[name]


def place_within(place: str, key: object) -> str:
    """The place of a field, key or item within `place`."""
    if isinstance(key, int):
        return f"{place}[{key}]"
    return f"{place}.{key}" if place else str(key)


@cache
def _type_info(declared: Any) -> inspect.Type:
    return inspect.type_info(declared)


def _describe(value: object) -> str:
    if isinstance(value, Mapping):
        return "an object"
    if isinstance(value, _SEQUENCES):
        return "a list"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    text = f'"{value}"' if isinstance(value, str) else str(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def expected(what: str, value: object, place: str) -> SceneError:
    """The error for a value of the wrong type."""
    return SceneError(f"expected {what}, but found {_describe(value)}", place)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _check_range(value: float, declared: inspect.FloatType | inspect.IntType, place: str) -> None:
    if value != value or abs(value) == float("inf"):
        raise expected("a finite number", value, place)
    if declared.gt is not None and value <= declared.gt:
        raise SceneError(f"must be more than {declared.gt:g}, but is {_describe(value)}", place)
    if declared.ge is not None and value < declared.ge:
        raise SceneError(f"must be at least {declared.ge:g}, but is {_describe(value)}", place)
    if declared.le is not None and value > declared.le:
        raise SceneError(f"must be at most {declared.le:g}, but is {_describe(value)}", place)


def _float(value: Any, declared: inspect.FloatType, place: str) -> float:
    if type(value) is not float and not _is_number(value):
        raise expected("a number", value, place)
    _check_range(value, declared, place)
    return float(value)


def _int(value: Any, declared: inspect.IntType, place: str) -> int:
    if not _is_number(value) or not (
        isinstance(value, Integral) or (abs(value) <= LARGEST and value == int(value))
    ):
        raise expected("a whole number", value, place)
    _check_range(int(value), declared, place)
    return int(value)


def _bool(value: Any, declared: inspect.BoolType, place: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise expected("true or false", value, place)
    return bool(value)


def _str(value: Any, declared: inspect.StrType, place: str) -> str:
    if isinstance(value, PathLike):
        value = Path(value).as_posix()
    if not isinstance(value, str):
        raise expected("text", value, place)
    if declared.min_length and not value:
        raise SceneError("must not be empty", place)
    return str(value)


def _choice(value: Any, declared: inspect.EnumType, place: str) -> Enum:
    try:
        return declared.cls(int(value) if isinstance(value, np.integer) else value)
    except ValueError:
        names = [str(member.value) for member in declared.cls]
        hint = suggestion(value, names) if isinstance(value, str) else ""
        raise SceneError(
            f"{_describe(value)} is not one of {', '.join(names)}{hint}", place
        ) from None


def _items(value: Any, types: Iterable[inspect.Type], place: str) -> tuple[Any, ...]:
    pairs = enumerate(zip(value, types, strict=True))
    return tuple(conform_to(item, type_, f"{place}[{i}]") for i, (item, type_) in pairs)


def _fixed_tuple(value: Any, declared: inspect.TupleType, place: str) -> tuple[Any, ...]:
    count = len(declared.item_types)
    if not isinstance(value, _SEQUENCES):
        raise expected(f"a list of {count} values", value, place)
    if len(value) != count:
        raise SceneError(f"expected {count} values, but found {len(value)}", place)
    return _items(value, declared.item_types, place)


def _variable_tuple(value: Any, declared: inspect.VarTupleType, place: str) -> tuple[Any, ...]:
    if not isinstance(value, _SEQUENCES):
        raise expected("a list", value, place)
    least, most = declared.min_length or 0, declared.max_length or len(value)
    if not least <= len(value) <= most:
        raise SceneError(f"expected {least} to {most} values, but found {len(value)}", place)
    return _items(value, [declared.item_type] * len(value), place)


def _dict(value: Any, declared: inspect.DictType, place: str) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise expected("an object", value, place)
    return {
        conform_to(key, declared.key_type, f"{place} (a name)"): conform_to(
            item, declared.value_type, place_within(place, key)
        )
        for key, item in value.items()
    }


def _record(value: Any, declared: inspect.StructType, place: str) -> Struct:
    return _one_of_records(value, [declared.cls], place)


def _one_of_records(value: Any, records: list[type[Struct]], place: str) -> Struct:
    if type(value) in records:
        return _build(type(value), structs.asdict(value), place)
    kinds = {kind: record for record in records if (kind := kind_of(record))}
    if not isinstance(value, Mapping):
        if kinds:
            raise expected(f"one of {', '.join(kinds)}", value, place)
        is_record = isinstance(value, Struct | type)
        raise expected(records[0].__name__ if is_record else "an object", value, place)
    if not kinds:
        return _build(records[0], value, place)
    given = dict(value)
    if "kind" not in given:
        raise SceneError(f'"kind" is missing: it is one of {", ".join(kinds)}', place)
    kind = str(given.pop("kind"))
    for name, record in kinds.items():
        if folded(name) == folded(kind):
            return _build(record, given, place)
    cause = f"{_describe(kind)} is not one of {', '.join(kinds)}{suggestion(kind, kinds)}"
    raise SceneError(cause, place_within(place, "kind"))


def _build(record: type[Struct], given: Mapping[str, Any], place: str) -> Struct:
    values = {
        name: conform_field(item, field_named(record, name, place), place_within(place, name))
        for name, item in given.items()
    }
    for field in fields_of(record).values():
        if field.default is REQUIRED and field.name not in values:
            raise SceneError(f'"{field.name}" is missing', place)
    return record(**values)


# Which values pick each member of a union.
_PYTHON_TYPES: dict[type[inspect.Type], Any] = {
    inspect.BoolType: bool | np.bool_,
    inspect.IntType: Integral,
    inspect.FloatType: Real,
    inspect.StrType: str | PathLike,
    inspect.TupleType: _SEQUENCES,
    inspect.VarTupleType: _SEQUENCES,
}


def bare(declared: inspect.Type) -> inspect.Type:
    """The type without its annotations."""
    return declared.type if isinstance(declared, inspect.Metadata) else declared


def _union(value: Any, declared: inspect.UnionType, place: str) -> Any:
    if value is None and declared.includes_none:
        return None
    options = [bare(each) for each in declared.types if not isinstance(each, inspect.NoneType)]
    for option in options:
        if isinstance(value, _PYTHON_TYPES.get(type(option), ())):
            return conform_to(value, option, place)
    records = [each.cls for each in options if isinstance(each, inspect.StructType)]
    if records:
        return _one_of_records(value, records, place)
    if len(options) == 1:
        return conform_to(value, options[0], place)
    raise expected("a number, text, true, false or a list of numbers", value, place)


_CONFORMERS: dict[type[inspect.Type], Callable[[Any, Any, str], Any]] = {
    inspect.Metadata: lambda value, declared, place: conform_to(value, declared.type, place),
    inspect.AnyType: lambda value, declared, place: value,
    inspect.FloatType: _float,
    inspect.IntType: _int,
    inspect.BoolType: _bool,
    inspect.StrType: _str,
    inspect.EnumType: _choice,
    inspect.TupleType: _fixed_tuple,
    inspect.VarTupleType: _variable_tuple,
    inspect.DictType: _dict,
    inspect.StructType: _record,
    inspect.UnionType: _union,
}
