"""Arithmetic, comparison, logic and chance."""

import math
import operator
from collections.abc import Callable
from random import Random
from typing import Any, Literal

from tangency.behaviour.declaration import value
from tangency.behaviour.instance import Instance, Memory
from tangency.behaviour.kinds import Items, as_number, as_text
from tangency.scene.errors import SceneError

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "Nearest": lambda number: math.floor(number + 0.5),
    "Down": math.floor,
    "Up": math.ceil,
}


@value("Logic")
def compare(a: Any = 0, op: Literal["==", "!=", "<", "<=", ">", ">="] = "==", b: Any = 0) -> bool:
    """Compares two values. Any two can be equal or not; numbers and text also have an order."""
    try:
        return _COMPARISONS[op](a, b)
    except TypeError:
        raise SceneError(f"{as_text(a)[:40]} and {as_text(b)[:40]} have no order") from None


@value("Logic")
def and_(a: bool, b: bool) -> bool:
    """True if both are."""
    return a and b


@value("Logic")
def or_(a: bool, b: bool) -> bool:
    """True if either is."""
    return a or b


@value("Logic")
def not_(a: bool) -> bool:
    """True if `a` is false."""
    return not a


@value("Logic")
def select(condition: bool, if_true: Any, if_false: Any) -> Any:
    """One of two values."""
    return if_true if condition else if_false


@value("Maths")
def add(a: float, b: float) -> float:
    """`a` plus `b`."""
    return as_number(a + b)


@value("Maths")
def subtract(a: float, b: float) -> float:
    """`a` minus `b`."""
    return as_number(a - b)


@value("Maths")
def multiply(a: float = 1, b: float = 1) -> float:
    """`a` times `b`."""
    return as_number(a * b)


@value("Maths")
def divide(a: float = 1, b: float = 1) -> float:
    """`a` divided by `b`."""
    return as_number(a / _divisor(b))


@value("Maths")
def modulo(a: float = 0, b: float = 2) -> float:
    """What is left of `a` after dividing by `b`. It has the sign of `b`."""
    return a % _divisor(b)


@value("Maths")
def power(base: float = 1, exponent: float = 2) -> float:
    """`base` to the power of `exponent`. An exponent of 0.5 gives the square root."""
    try:
        return as_number(math.pow(base, exponent))
    except (ValueError, OverflowError):
        raise SceneError(f"{base:g} to the power of {exponent:g} is no usable number") from None


@value("Maths")
def absolute(number: float) -> float:
    """The number without its sign."""
    return abs(number)


@value("Maths")
def round_(number: float, toward: Literal["Nearest", "Down", "Up"]) -> float:
    """A whole number. Halves go up."""
    return as_number(_ROUNDINGS[toward](number))


@value("Maths")
def minimum(a: float, b: float) -> float:
    """The smaller of two numbers."""
    return min(a, b)


@value("Maths")
def maximum(a: float, b: float) -> float:
    """The larger of two numbers."""
    return max(a, b)


@value("Maths")
def clamp(number: float, low: float = 0, high: float = 1) -> float:
    """The number, kept from `low` to `high`."""
    return min(max(number, low), high)


@value("Maths")
def mix(a: float = 0, b: float = 1, share: float = 0.5) -> float:
    """From `a` at a share of 0 to `b` at 1."""
    return as_number(a + (b - a) * share)


@value("Maths")
def sine(degrees: float) -> float:
    """The sine of an angle."""
    return math.sin(math.radians(degrees))


@value("Maths")
def cosine(degrees: float) -> float:
    """The cosine of an angle."""
    return math.cos(math.radians(degrees))


@value("Maths")
def random_number(
    it: Instance, memory: Memory, low: float = 0, high: float = 1, seed: float = 0
) -> float:
    """A number from `low` up to `high`, new for each node that reads it.

    The series depends only on the seed, the slot's id and the node's id, so every play repeats it.
    """
    return low + (high - low) * _next_random(it, memory, seed)


@value("Maths")
def random_integer(
    it: Instance, memory: Memory, low: float = 1, high: float = 6, seed: float = 0
) -> float:
    """A whole number from `low` to `high`, both included. It is seeded as Random Number is."""
    least, most = math.ceil(low), math.floor(high)
    if least > most:
        raise SceneError(f"there is no whole number from {low:g} to {high:g}")
    return as_number(least + int((most - least + 1) * _next_random(it, memory, seed)))


@value("Maths")
def list_length(items: Items) -> float:
    """How many items a list has."""
    return len(items)


@value("Maths", "item")
def list_item(items: Items, index: float) -> Any:
    """An item of a list, counted from 0, or from the end if `index` is negative."""
    if not -len(items) <= index < len(items):
        raise SceneError(f"index {index:g} is out of range: the list has {len(items)}")
    return items[int(index)]


def _divisor(number: float) -> float:
    if not number:
        raise SceneError("cannot divide by zero")
    return number


def _next_random(it: Instance, memory: Memory, seed: float) -> float:
    if memory.value is None or memory.value[0] != seed:
        memory.value = seed, Random(ascii((float(seed), it.slot_id, memory.key)))
    generator: Random = memory.value[1]
    return generator.random()
