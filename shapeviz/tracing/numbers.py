"""Arithmetic on the plain numbers and tuples of an expression, within the limits."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from ..engine.dtypes import DType
from ..engine.errors import ShapeError, brief
from ..engine.limits import MAX_ENTRIES, MAX_NESTING

_MOST_BITS = 256

# For each operator: what it does to numbers, and the name of its rule for arrays.
OPERATORS: dict[type, tuple[Callable[..., Any], str]] = {
    ast.Add: (operator.add, "add"),
    ast.Sub: (operator.sub, "subtract"),
    ast.Mult: (operator.mul, "multiply"),
    ast.Div: (operator.truediv, "divide"),
    ast.FloorDiv: (operator.floordiv, "floor_divide"),
    ast.Mod: (operator.mod, "remainder"),
    ast.Pow: (operator.pow, "power"),
    ast.MatMult: (operator.matmul, "matmul"),
    ast.BitAnd: (operator.and_, "bitwise_and"),
    ast.BitOr: (operator.or_, "bitwise_or"),
    ast.BitXor: (operator.xor, "bitwise_xor"),
    ast.Eq: (operator.eq, "equal"),
    ast.NotEq: (operator.ne, "not_equal"),
    ast.Lt: (operator.lt, "less"),
    ast.LtE: (operator.le, "less_equal"),
    ast.Gt: (operator.gt, "greater"),
    ast.GtE: (operator.ge, "greater_equal"),
    ast.USub: (operator.neg, "negative"),
    ast.Invert: (operator.invert, "invert"),
}


class NumPyInt(int):
    """A NumPy scalar. It serves as a number, yet has a type of its own in arithmetic."""

    dtype: DType


class NumPyFloat(float):
    dtype: DType


def typed_number(value: Any, dtype: DType) -> NumPyInt | NumPyFloat:
    number = NumPyInt(value) if "int" in dtype else NumPyFloat(value)
    number.dtype = dtype
    return number


def _span(*ends: int) -> list[int]:
    return list(range(*ends)[: MAX_ENTRIES + 1])


# The functions of plain numbers and tuples, by owner and name.
FUNCTIONS: dict[tuple[str, str], Callable[..., Any]] = {
    **{("math", f.__name__): f for f in (math.sqrt, math.log, math.ceil, math.floor, math.prod)},
    **{("builtins", f.__name__): f for f in (len, abs, min, max, sum, int, float, tuple, list)},
    ("builtins", "range"): _span,
    ("torch", "Size"): tuple,
    ("numpy", "prod"): math.prod,
    ("numpy", "sqrt"): lambda number: typed_number(math.sqrt(number), DType("float64", 8)),
}
CONSTANTS = {"inf": math.inf, "nan": math.nan, "pi": math.pi, "e": math.e}


def evaluate(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Call one of `FUNCTIONS`, or an element type, on plain arguments."""
    if function in (math.prod, sum) and not all(
        isinstance(each, int | float) for argument in arguments for each in _as_tuple(argument)
    ):
        raise ShapeError("Only numbers are summed or multiplied out.")
    try:
        return checked(function(*arguments))
    except ShapeError:
        raise
    except (TypeError, ValueError, ArithmeticError) as error:
        raise ShapeError(f"This call fails: {error}.") from None


def _as_tuple(thing: Any) -> Sequence[Any]:
    return thing if isinstance(thing, tuple | list) else (thing,)


def calculate(function: Callable[..., Any], *operands: Any) -> Any:
    for operand in operands:
        if not isinstance(operand, int | float | complex) and type(operand) not in (tuple, list):
            raise ShapeError(f"There is no arithmetic on {brief(operand)}.")
    numbers = [abs(each) for each in operands if isinstance(each, int)]
    if function is operator.pow and len(numbers) == 2 and numbers[1] > _MOST_BITS:
        raise ShapeError(f"A number is limited to {_MOST_BITS} bits.")
    if function is operator.mul and numbers and max(numbers) > MAX_ENTRIES:
        checked([each * (MAX_ENTRIES + 1) for each in operands if isinstance(each, tuple | list)])
    try:
        return checked(function(*operands))
    except (TypeError, ArithmeticError) as error:
        raise ShapeError(f"This arithmetic fails: {error}.") from None


def checked(thing: Any) -> Any:
    """Refuse a number or a nest of lists that has outgrown the limits."""
    pending, budget = [(thing, 0)], 2 * MAX_ENTRIES
    while pending:
        item, depth = pending.pop()
        if isinstance(item, int) and item.bit_length() > _MOST_BITS:
            raise ShapeError(f"A number is limited to {_MOST_BITS} bits.")
        if isinstance(item, tuple | list):
            if (
                len(item) > MAX_ENTRIES
                or (budget := budget - len(item)) < 0
                or depth >= MAX_NESTING
            ):
                raise ShapeError(
                    f"A list is limited to {MAX_ENTRIES:,} entries, {MAX_NESTING} deep."
                )
            pending += [(each, depth + 1) for each in item]
    return thing
