"""C's operators on integers whose values are known."""

import operator
from collections.abc import Callable

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def fold(symbol: str, left: int, right: int, bits: int) -> int:
    """Integer arithmetic or a comparison, before the result is wrapped to its type."""
    if symbol in ("<<", ">>"):
        return left << right % bits if symbol == "<<" else left >> right % bits
    if symbol in ("/", "%"):
        right = right or 1
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if symbol == "/" else left - quotient * right
    return int(_FOLDS[symbol](left, right))
