"""The operators whose meaning in Python is not JavaScript's."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from webcl._idl.coercion import EXACT, identical, narrowed, rounded, to_number, to_text, undefined
from webcl.js._dates import Date
from webcl.js._objects import Untranslated, is_primitive, primitive


def uint32(value: Any) -> int:
    """JavaScript's `value >>> 0`."""
    if type(value) is not int or not -EXACT <= value <= EXACT:
        number = to_number(value)
        value = int(number) if math.isfinite(number) else 0
    return value & 0xFFFFFFFF  # type: ignore[no-any-return]


def int32(value: Any) -> int:
    """JavaScript's `value | 0`. So `a << n` is `int32(a << n)` for a whole `a`, and `a >> n` is `int32(a) >> n`."""
    if type(value) is int and -0x80000000 <= value <= 0x7FFFFFFF:
        return value
    return (uint32(value) ^ 0x80000000) - 0x80000000


def _operand(value: object) -> Any:
    return to_text(value) if isinstance(value, Date) else primitive(value, "valueOf", "toString")


def add(a: Any, b: Any) -> Any:
    """JavaScript's `a + b`, which joins text if either is no number."""
    if type(a) is float is type(b):
        return a + b
    a, b = _operand(a), _operand(b)
    if isinstance(a, str) or isinstance(b, str):
        return to_text(a) + to_text(b)
    return rounded(to_number(a) + to_number(b))


def mul(a: Any, b: Any) -> float:
    """JavaScript's `a * b`, which rounds a product beyond 2**53, and may be -0."""
    a, b = to_number(a), to_number(b)
    return rounded(a * b) or narrowed(float(a) * b)


def div(a: Any, b: Any) -> float:
    """JavaScript's `a / b`, which is infinite or NaN if `b` is 0."""
    a, b = to_number(a), to_number(b)
    return a / b if b else a * math.copysign(math.inf, b)  # type: ignore[no-any-return]


def rem(a: Any, b: Any) -> float:
    """JavaScript's `a % b`, which has the sign of `a`, and is NaN if `b` is 0."""
    a, b = to_number(a), to_number(b)
    return narrowed(math.fmod(a, b)) if b and math.isfinite(a) else math.nan


def compare(a: object, b: object) -> float:
    """-1, 0 or 1, or NaN if there is no order: JavaScript's `a < b` is `compare(a, b) < 0`."""
    x, y = primitive(a, "valueOf", "toString"), primitive(b, "valueOf", "toString")
    if not (isinstance(x, str) and isinstance(y, str)):
        x, y = to_number(x), to_number(y)
    return -1 if x < y else 1 if x > y else 0 if x == y else math.nan


def equal(a: object, b: object) -> bool:
    """JavaScript's `a == b`."""
    absent = [value is None or value is undefined for value in (a, b)]
    if any(absent):
        return all(absent)
    if not is_primitive(a) and not is_primitive(b):
        return identical(a, b)
    return compare(_operand(a), _operand(b)) == 0


def span(start: Any, stop: Any, step: int = 1, *, inclusive: bool = False) -> Iterable[int]:
    """The values of `i` in `for (i = start; i < stop; i += step)`, where `stop` may be a fraction or no number.

    A negative step counts down while `i > stop`, and `inclusive` makes the test `<=` or `>=`.
    """
    start, stop, sign = to_number(start), to_number(stop), 1 if step > 0 else -1
    if type(start) is int and math.isfinite(stop):
        end = math.floor(sign * stop) + 1 if inclusive else math.ceil(sign * stop)
        return range(start, sign * end, step)

    def count(value: Any) -> Iterator[Any]:
        while sign * value < sign * stop or (inclusive and value == stop):
            yield value
            value += step

    return count(start)


def untranslated(what: str) -> Any:
    """Stands where `webcl port` could not translate something, and raises."""
    raise Untranslated(f"not translated: {what}")
