"""`Math`, `Number` and `Boolean`, and numbers to and from text."""

import math
import re
import sys
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from webcl import _repeatable
from webcl._idl import coercion
from webcl._idl.coercion import EXACT, narrowed, rounded, to_integer, to_number, to_text, truthy, undefined
from webcl.js._errors import RangeError
from webcl.js._objects import Namespace, Object, methods
from webcl.js._operators import int32, uint32

NaN = math.nan
Infinity = math.inf

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def _total(quick: Callable[..., float], ieee: np.ufunc) -> "staticmethod[[object], float]":
    """A function of `math` that gives NaN or an infinity where it would raise."""

    def function(x: object = undefined) -> float:
        try:
            return quick(to_number(x))
        except (ValueError, OverflowError):
            with np.errstate(all="ignore"):
                return float(ieee(float(to_number(x))))

    return staticmethod(function)


def _whole(rounding: Callable[[float], int]) -> "staticmethod[[object], float]":
    """A function that gives an int, unless the result is -0, NaN or beyond 2**53."""

    def function(x: object = undefined) -> float:
        number = to_number(x)
        if not -EXACT <= number <= EXACT:
            return number
        return rounding(number) or (0 if math.copysign(1, number) > 0 else -0.0)

    return staticmethod(function)


def _half_up(number: float) -> int:
    below = math.floor(number)
    return below + (number - below >= 0.5)


def _order(number: float) -> tuple[float, float]:
    return number, math.copysign(1, number)


def _extreme(choose: Callable[..., float], values: tuple[object, ...], default: float) -> float:
    numbers = list(map(to_number, values))
    return math.nan if any(map(math.isnan, numbers)) else choose(numbers, default=default, key=_order)


class _Math(Namespace):
    E: float = math.e
    LN2: float = math.log(2)
    LN10: float = math.log(10)
    LOG2E: float = math.log2(math.e)
    LOG10E: float = 0.4342944819032518
    PI: float = math.pi
    SQRT1_2: float = math.sqrt(0.5)
    SQRT2: float = math.sqrt(2)

    floor, ceil, trunc, round = _whole(math.floor), _whole(math.ceil), _whole(math.trunc), _whole(_half_up)
    sqrt, cbrt = _total(math.sqrt, np.sqrt), _total(lambda x: float(np.cbrt(x)), np.cbrt)
    exp, expm1 = _total(math.exp, np.exp), _total(math.expm1, np.expm1)
    log, log1p = _total(math.log, np.log), _total(math.log1p, np.log1p)
    log2, log10 = _total(math.log2, np.log2), _total(math.log10, np.log10)
    sin, cos, tan = _total(math.sin, np.sin), _total(math.cos, np.cos), _total(math.tan, np.tan)
    asin, acos, atan = (
        _total(math.asin, np.arcsin),
        _total(math.acos, np.arccos),
        _total(math.atan, np.arctan),
    )
    sinh, cosh, tanh = _total(math.sinh, np.sinh), _total(math.cosh, np.cosh), _total(math.tanh, np.tanh)
    asinh, acosh = _total(math.asinh, np.arcsinh), _total(math.acosh, np.arccosh)
    atanh = _total(math.atanh, np.arctanh)

    def random(self, *_: object) -> float:
        return _repeatable.random()

    def abs(self, x: object) -> float:
        return abs(to_number(x))

    def sign(self, x: object) -> float:
        number = to_number(x)
        return 1 if number > 0 else -1 if number < 0 else number

    def min(self, *values: object) -> float:
        return _extreme(min, values, math.inf)

    def max(self, *values: object) -> float:
        return _extreme(max, values, -math.inf)

    def pow(self, base: object, exponent: object) -> float:
        x, y = to_number(base), to_number(exponent)
        if abs(x) == 1 and not math.isfinite(y):
            return math.nan
        try:
            return narrowed(math.pow(x, y))
        except (ValueError, OverflowError):
            with np.errstate(all="ignore"):
                return float(np.power(float(x), float(y)))

    def atan2(self, y: object, x: object) -> float:
        return math.atan2(to_number(y), to_number(x))

    def hypot(self, *values: object) -> float:
        return math.hypot(*map(to_number, values))

    def fround(self, x: object) -> float:
        with np.errstate(over="ignore"):
            return float(np.float32(float(to_number(x))))

    def imul(self, a: object, b: object) -> int:
        return int32(uint32(a) * uint32(b) & 0xFFFFFFFF)

    def clz32(self, x: object) -> int:
        return 32 - uint32(x).bit_length()


Math = _Math()


def isNaN(value: object = undefined) -> bool:
    return math.isnan(to_number(value))


def isFinite(value: object = undefined) -> bool:
    return math.isfinite(to_number(value))


def parseFloat(text: object = undefined, *_: object) -> float:
    """The number that `text` starts with, or NaN."""
    found = coercion.DECIMAL.match(to_text(text).lstrip(coercion.SPACES))
    return narrowed(float(found[0])) if found else math.nan


def parseInt(text: object = undefined, radix: object = 0) -> float:
    """The whole number that `text` starts with, or NaN."""
    rest, base = to_text(text).lstrip(coercion.SPACES).lower(), int32(radix)
    sign = -1 if rest.startswith("-") else 1
    rest = rest[1:] if rest.startswith(("+", "-")) else rest
    if base in (0, 16) and rest.startswith("0x"):
        rest, base = rest[2:], 16
    base = base or 10
    found = re.match(f"[{_DIGITS[:base]}]+", rest) if 2 <= base <= 36 else None
    if not found:
        return math.nan
    return rounded(sign * int(found[0].lstrip("0")[:1100] or "0", base)) or narrowed(sign * 0.0)


def _places(what: str, count: object, least: int) -> int:
    if not least <= (places := to_integer(count)) <= 100:
        raise RangeError(f"{what}() argument must be between {least} and 100")
    return places


def toFixed(value: object, digits: object = 0) -> str:
    """JavaScript's `value.toFixed(digits)`, which rounds an exact half away from zero."""
    number, places = to_number(value), _places("toFixed", digits, 0)
    if not abs(number) < 1e21:
        return to_text(number)
    unit = Decimal(1).scaleb(-places)
    return f"{Decimal(number or 0).quantize(unit, context=Context(130, ROUND_HALF_UP)):f}"


def _scientific(number: float, digits: int | None) -> tuple[Decimal, int]:
    """`number` rounded to some significant digits, or to as few as identify it, and how many those are."""
    if digits is None:
        shortest = Decimal(repr(number or 0)).normalize()
        return shortest, len(shortest.as_tuple().digits)
    return Context(digits, ROUND_HALF_UP).create_decimal(Decimal(number or 0)), digits


def _exponential(number: Decimal, digits: int) -> str:
    exponent = number.adjusted() if number else 0
    return f"{number.scaleb(-exponent, Context(130)):.{digits - 1}f}e{exponent:+d}"


def _in_base(number: float, base: int) -> str:
    whole, fraction = divmod(Fraction(abs(number)), 1)
    digits = []
    uncertainty = Fraction(math.ulp(number)) / 2
    while fraction >= uncertainty:  # Until the digits tell this double from its neighbours.
        uncertainty *= base
        digit, fraction = divmod(fraction * base, 1)
        digits.append(digit)
        if (fraction, digit & 1) > (Fraction(1, 2), 0) and fraction + uncertainty > 1:
            while digits and digits[-1] == base - 1:
                digits.pop()
            whole, digits = (whole, [*digits[:-1], digits[-1] + 1]) if digits else (whole + 1, [])
            break
    point = "." + "".join(_DIGITS[digit] for digit in digits) if digits else ""
    return ("-" if number < 0 else "") + np.base_repr(whole, base).lower() + point


class _Number(Namespace):
    """`Number(value)` converts anything to a number."""

    prototype = Object()
    EPSILON: float = sys.float_info.epsilon
    MAX_VALUE: float = sys.float_info.max
    MIN_VALUE: float = math.ulp(0)
    MAX_SAFE_INTEGER: int = EXACT - 1
    MIN_SAFE_INTEGER: int = 1 - EXACT
    POSITIVE_INFINITY: float = math.inf
    NEGATIVE_INFINITY: float = -math.inf
    NaN: float = math.nan
    parseInt, parseFloat = staticmethod(parseInt), staticmethod(parseFloat)

    def __call__(self, value: object = 0) -> float:
        return to_number(value)

    def isFinite(self, value: object) -> bool:
        return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)

    def isNaN(self, value: object) -> bool:
        return isinstance(value, float) and math.isnan(value)

    def isInteger(self, value: Any) -> bool:
        return self.isFinite(value) and value == int(value)

    def isSafeInteger(self, value: Any) -> bool:
        return self.isInteger(value) and abs(value) < EXACT


Number = _Number()


@methods(Number.prototype)
class _NumberMethods:
    def toFixed(this: Any, digits: object) -> str:
        return toFixed(this, digits)

    def toExponential(this: Any, digits: object) -> str:
        if not math.isfinite(this):
            return to_text(this)
        return _exponential(
            *_scientific(this, None if digits is undefined else _places("toExponential", digits, 0) + 1)
        )

    def toPrecision(this: Any, digits: object) -> str:
        if digits is undefined or not math.isfinite(this):
            return to_text(this)
        number, count = _scientific(this, _places("toPrecision", digits, 1))
        exponent = number.adjusted() if number else 0
        return f"{number:.{count - 1 - exponent}f}" if -7 < exponent < count else _exponential(number, count)

    def toString(this: Any, radix: object) -> str:
        if not 2 <= (base := to_integer(radix, 10)) <= 36:
            raise RangeError("toString() radix must be between 2 and 36")
        return to_text(this) if base == 10 or not math.isfinite(this) else _in_base(this, base)

    def toLocaleString(this: Any) -> str:
        """As in the United States."""
        return (
            f"{Decimal(toFixed(this, 3)):,f}".rstrip("0").rstrip(".") if abs(this) < 1e21 else to_text(this)
        )


class _Boolean(Namespace):
    """`Boolean(value)` is whether an `if` would take it: NaN is false, and an empty array is true."""

    prototype = Object()

    def __call__(self, value: object = False) -> bool:
        return truthy(value)


Boolean = _Boolean()


@methods(Boolean.prototype)
class _BooleanMethods:
    def toString(this: Any) -> str:
        return to_text(this)
