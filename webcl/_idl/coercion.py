"""JavaScript's `undefined`, and its conversions of any value to a number or to text.

A number is an int or a float, `null` is None, and an object converts itself with `__str__` and `__float__`.
"""

import math
import re
from decimal import Decimal
from typing import Any, Final

import numpy as np

#: A double holds every whole number up to this one.
EXACT: Final = 2**53

SPACES: Final = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
DECIMAL: Final = re.compile(r"[+-]?(?:Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)", re.ASCII)
_PREFIXED = re.compile(r"0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+")


class Undefined:
    """The type of `undefined`, which is false, NaN in arithmetic, 0 as bits, and in no order with anything."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "undefined"

    def __reduce__(self) -> str:
        return "undefined"

    def __bool__(self) -> bool:
        return False

    def __float__(self) -> float:
        return math.nan

    def __add__(self, other: object) -> str | float:
        return "undefined" + other if isinstance(other, str) else math.nan

    def __radd__(self, other: object) -> str | float:
        return other + "undefined" if isinstance(other, str) else math.nan

    def __sub__(self, other: object) -> float:
        return math.nan

    def __lt__(self, other: object) -> bool:
        return False

    def __and__(self, other: object) -> int:
        return 0

    def __or__(self, other: object) -> object:
        return 0 if other is self else other

    __rand__ = __lshift__ = __rshift__ = __and__
    __ror__ = __xor__ = __rxor__ = __or__
    __neg__ = __pos__ = __float__
    __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __mod__ = __rmod__ = __sub__
    __le__ = __gt__ = __ge__ = __lt__


undefined: Final[Any] = Undefined()


def rounded(number: float) -> float:
    """`number` as a double would hold it. An int stays one while it is exact."""
    if -EXACT <= number <= EXACT:
        return number
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def narrowed(number: float) -> float:
    """A float as an int, if that is the same number."""
    exact = number.is_integer() and -EXACT <= number <= EXACT
    return int(number) if exact and (number or math.copysign(1, number) > 0) else number


def to_number(value: Any) -> float:
    """JavaScript's `Number(value)`."""
    kind = type(value)
    if kind is float:
        return value  # type: ignore[no-any-return]
    if kind is int and -EXACT <= value <= EXACT:
        return value  # type: ignore[no-any-return]
    if isinstance(value, int | np.integer | np.bool_):
        return rounded(int(value))
    if value is None:
        return 0
    if isinstance(value, str | list | np.ndarray):
        return _parsed(to_text(value).strip(SPACES))
    return narrowed(float(value)) if hasattr(kind, "__float__") else math.nan


def _parsed(text: str) -> float:
    if DECIMAL.fullmatch(text):
        return narrowed(float(text))
    if _PREFIXED.fullmatch(text):
        return rounded(int(text, 0))
    return math.nan if text else 0


def to_integer(value: object, default: int = 0) -> int:
    """An index or count: truncated, with 0 for NaN and `default` for `undefined`."""
    if value is undefined:
        return default
    number = to_number(value)
    return int(max(-EXACT, min(number, EXACT))) if number == number else 0


def to_text(value: Any) -> str:
    """JavaScript's `String(value)`."""
    if type(value) is str:
        return value
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, int | float):
        return _number_text(to_number(value))
    if isinstance(value, np.generic):
        return to_text(value.item())
    if isinstance(value, list | tuple | np.ndarray):
        own = getattr(value, "toString", None)
        return joined(value, ",") if own is None else str(own())
    return str(value)


def joined(elements: Any, separator: str) -> str:
    return separator.join("" if each is None or each is undefined else to_text(each) for each in elements)


def _number_text(number: float) -> str:
    text = repr(number)
    if "e" in text:  # JavaScript turns to an exponent later than Python does, and does not pad it.
        digits, exponent = text.split("e")
        return f"{Decimal(text):f}" if -7 < int(exponent) < 21 else f"{digits}e{int(exponent):+d}"
    text = text.removesuffix(".0")
    return _SPELLINGS.get(text, text)


_SPELLINGS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity", "-0": "0"}


def truthy(value: object) -> bool:
    """JavaScript's `Boolean(value)`: NaN is false, and every object is true, even an empty array."""
    if isinstance(value, float | np.floating):
        return bool(value == value and value)
    return (
        bool(value)
        if isinstance(value, str | int | np.generic)
        else not (value is None or value is undefined)
    )


def identical(a: object, b: object) -> bool:
    """JavaScript's `a === b`."""
    if isinstance(a, bool) or isinstance(b, bool):
        return a is b
    if isinstance(a, list | np.ndarray) or isinstance(b, list | np.ndarray):
        return a is b
    return bool(a == b)
