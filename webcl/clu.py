"""The helpers of node-webcl's `lib/clUtils`, which its programs know as `clu`.

Each gives the result the original gives, oddities included: ports compute work sizes with them, and a
kernel that takes its resolution from the work size would draw another picture after a "correction".
"""

import math
import random
import re
from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

__all__ = ["DivUp", "clamp", "fillArray", "max", "min", "printArray", "roundUp", "sprintf"]

_Number = TypeVar("_Number", bound=float)

_DIRECTIVE = re.compile(
    r"%%|%(?:(?P<position>[1-9]\d*)\$)?(?P<flags>(?:[-+#0 ]|'.)*)(?P<width>\*|\d+)?"
    r"(?:\.(?P<precision>\*|\d+))?(?P<kind>[scboxXuidfeEgG])"
)
_BASE_PREFIXES = {"b": "0b", "o": "0", "x": "0x", "X": "0X", "u": ""}


def DivUp(dividend: float, divisor: float) -> int:
    """Return the quotient if it is exact, else the quotient rounded half up, plus 1.

    This is not a ceiling: `DivUp(100, 8)` is 14. `roundUp` pads no more than it must.
    """
    dividend, divisor = _number(dividend), _number(divisor)
    return math.floor(dividend / divisor + 0.5) + (dividend % divisor != 0)


def roundUp(group_size: float | Iterable[float], global_size: float | Iterable[float]) -> int:
    """Return the smallest multiple of `group_size` that is at least `global_size`.

    Either may be a list of one number, such as a one-dimensional local size.
    """
    group = _number(group_size)
    return int(math.ceil(_number(global_size) / group) * group)


def min(a: _Number, b: _Number) -> _Number:
    """Return the smaller of two numbers."""
    return a if a < b else b


def max(a: _Number, b: _Number) -> _Number:
    """Return the larger of two numbers."""
    return a if a > b else b


def clamp(value: _Number, low: _Number, high: _Number) -> _Number:
    """Return the number nearest to `value` from `low` to `high`."""
    return min(max(value, low), high)


def fillArray(array: list[int] | list[float] | NDArray[np.number], max: float | None = 100) -> None:
    """Fill a list or typed array with random whole numbers below `max`; `random.seed` repeats them."""
    limit = 100 if max is None else max
    array[:] = [math.floor(random.random() * limit) for _ in range(len(array))]


def printArray(array: Iterable[float]) -> None:
    """Print one line `index: value` for each element, with the value as a 32-bit integer."""
    for index, value in enumerate(array):
        print(sprintf("%d: %d", index, value))


def sprintf(format: str, *values: object) -> str:
    """Format `values` as C does, with JavaScript's conversions.

    `%d` and `%u` wrap to 32 bits, `%s` spells 2.0 as "2", and ties round away from zero. Beyond C are
    `%b` for binary and the flag `'c`, which pads with the character c. `%2$s` picks the second value.
    """
    remaining = iter(values)
    try:
        return _DIRECTIVE.sub(lambda directive: _expand(directive, values, remaining), format)
    except (StopIteration, IndexError):
        raise TypeError(f"sprintf: {format!r} needs more than the {len(values)} values given") from None


def _number(value: object) -> float:
    """Read a number as JavaScript does, for which a list of one number is that number."""
    array = np.asarray(value)
    if array.size != 1:
        raise TypeError(f"clu: expected a number or a list of one number, got {value!r}")
    return float(array.item())


def _expand(directive: re.Match[str], values: tuple[object, ...], remaining: Iterator[object]) -> str:
    if directive[0] == "%%":
        return "%"
    width = _count(directive["width"], remaining) or 0
    precision = _count(directive["precision"], remaining)
    value = values[int(directive["position"]) - 1] if directive["position"] else next(remaining)
    padding = re.search("'(.)", directive["flags"])
    flags = re.sub("'.", "", directive["flags"])
    prefix, body = _convert(value, directive["kind"], precision, flags)

    fill = padding[1] if padding else " "
    if "-" in flags or width < 0:
        return (prefix + body).ljust(abs(width), fill)
    if "0" in flags:
        return prefix + body.rjust(width - len(prefix), "0")
    return (prefix + body).rjust(width, fill)


def _count(field: str | None, remaining: Iterator[object]) -> int | None:
    """Read a width or a precision, which `*` takes from the values."""
    return None if field is None else int(_number(next(remaining)) if field == "*" else field)


def _convert(value: object, kind: str, precision: int | None, flags: str) -> tuple[str, str]:
    """Return the sign or base prefix and the text after it; zeros that pad go between the two."""
    if kind == "s":
        return "", _text(value)[:precision]
    number = _number(value)
    bits = int(number) % 2**32 if math.isfinite(number) else 0
    if kind == "c":
        return "", chr(bits % 2**16)
    if kind in _BASE_PREFIXES:
        prefix = _BASE_PREFIXES[kind] if "#" in flags and bits else ""
        return prefix, f"{bits:{kind.replace('u', 'd')}}".zfill(precision or 0)
    if kind in "di":
        number = bits - 2**32 if bits >= 2**31 else bits
        body = str(abs(number)).zfill(precision or 0)
    else:
        body = _decimal(abs(number), kind.lower(), precision)
    sign = "-" if number < 0 else "+" if "+" in flags else " " if " " in flags else ""
    return sign, body.upper() if kind.isupper() else body


def _decimal(number: float, kind: str, precision: int | None) -> str:
    """JavaScript's `toFixed`, `toExponential` and `toPrecision`, for the kinds f, e and g."""
    if not math.isfinite(number) or (kind == "g" and not precision):
        return _text(number)
    digits = 6 if precision is None else precision
    with localcontext(rounding=ROUND_HALF_UP, prec=digits if kind == "g" else digits + 1) as context:
        if kind == "f":
            return f"{Decimal(number):.{digits}f}"
        rounded = context.plus(Decimal(number))
        exponent = rounded.adjusted()
        if kind == "g" and -6 <= exponent < digits:
            return f"{rounded:.{digits - 1 - exponent}f}"
        return f"{rounded.scaleb(-exponent):.{context.prec - 1}f}e{exponent:+d}"


def _text(value: object) -> str:
    """JavaScript's `String(value)`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("inf", "Infinity").replace("nan", "NaN")
    if isinstance(value, list | tuple):
        return ",".join(_text(element) for element in value)
    return str(value)
