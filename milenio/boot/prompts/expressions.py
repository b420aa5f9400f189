"""The sums and texts that can be typed after PRINT: numbers, strings, brackets and + - * / ^."""

import ast
import operator
import re
from collections.abc import Callable

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_TOKEN = re.compile(
    r'"([^"]*)"?|((?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)|([A-Z]\w*\$?)|([-+*/^() ])', re.IGNORECASE | re.ASCII
)
_LARGEST = 1.7e38
"""What the Spectrum's and the CPC's numbers can hold."""


def _value(node: ast.expr) -> float | str:
    match node:
        case ast.Constant(float() | str() as value):
            return value
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand) if isinstance(number := _value(operand), float):
            return -number if isinstance(sign, ast.USub) else number
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            first, second = _value(left), _value(right)
            if isinstance(first, str) and isinstance(second, str) and isinstance(sign, ast.Add):
                return first + second
            if isinstance(first, float) and isinstance(second, float):
                if isinstance(result := _OPERATORS[type(sign)](first, second), float):
                    return result
                raise ValueError("a root of a negative number")
    raise SyntaxError


def evaluate(text: str, variable: Callable[[str], float | str]) -> float | str:
    """Return the value of an expression. Raises SyntaxError, ValueError, ZeroDivisionError and OverflowError."""

    def as_python(token: re.Match[str]) -> str:
        string, number, name, sign = token.groups()
        if number and float(number) > _LARGEST:
            raise OverflowError
        return (
            sign.replace("^", "**")
            if sign
            else f" {float(number) if number else variable(name) if name else string!r} "
        )

    if _TOKEN.sub("", text) or "**" in text.split('"')[0]:
        raise SyntaxError
    value = _value(ast.parse(_TOKEN.sub(as_python, text).strip(), mode="eval").body)
    if isinstance(value, float) and not abs(value) <= _LARGEST:
        raise OverflowError
    return value
