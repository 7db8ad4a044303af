"""Parses and formats the numbers in number boxes."""

import ast
import math
import operator
from collections.abc import Callable
from typing import TypeGuard

_OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_ASSIGNMENTS = {"+=": operator.add, "-=": operator.sub, "*=": operator.mul, "/=": operator.truediv}


def parse_change(text: str) -> Callable[[float], float] | None:
    """What "+=2", "-=2", "*=2" or "/=2" makes of a number."""
    text = text.strip()
    combine, operand = _ASSIGNMENTS.get(text[:2]), parse_number(text[2:])
    if combine is None or operand is None or (combine is operator.truediv and operand == 0):
        return None
    # Fifteen figures drop the noise in 0.1 + 0.2.
    return lambda old: float(f"{combine(old, operand):.15g}")


def is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)


def parse_number(text: str) -> float | None:
    """The value of a number or of a sum such as "2 * (1.5 + 1)". A comma is a decimal point."""
    text = text.strip().replace(",", ".")
    try:
        try:
            value = float(text)
        except ValueError:
            value = _evaluate(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        return None
    return value if math.isfinite(value) else None


def format_number(value: float, digits: int = 3) -> str:
    """Rounds to `digits` decimals, but gives a small number two significant figures."""
    if 1e-6 <= abs(value) < 10 ** (1 - digits):
        return f"{value:.2g}"
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def _evaluate(node: ast.AST) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
    raise ValueError("not arithmetic")
