"""Arithmetic on evenly spaced sets of whole numbers.

Each operation gives a set that holds every exact result; `wrap` then fits it to a type. The spacing is what
shows that a counter stepping by 16 stays 16 short of its limit, and that an offset is aligned.
"""

from collections.abc import Callable
from functools import cache
from math import gcd
from typing import NamedTuple

from webcl._language.ctype import Scalar


class Interval(NamedTuple):
    """The numbers low, low + step, ... high. The step is 0 exactly when low equals high."""

    low: int
    high: int
    step: int

    def within(self, low: int, high: int) -> bool:
        """Whether every member lies between two bounds."""
        return low <= self.low and self.high <= high

    def holds(self, value: int) -> bool:
        """Whether a number is a member."""
        return self.low <= value <= self.high and (value - self.low) % (self.step or 1) == 0


def point(value: int) -> Interval:
    """One number."""
    return Interval(value, value, 0)


def between(low: int, high: int) -> Interval:
    """Every number from `low` to `high`."""
    return Interval(low, high, int(low != high))


FALSE, TRUE, EITHER = point(0), point(1), between(0, 1)


@cache
def whole(type: Scalar) -> Interval:
    """Every value of a type."""
    return between(*type.limits)


def hull(a: Interval, b: Interval) -> Interval:
    """The least interval that holds both."""
    return Interval(min(a.low, b.low), max(a.high, b.high), gcd(a.step, b.step, a.low - b.low))


def spread(origin: int, step: int, low: int, high: int) -> Interval:
    """The numbers between two bounds that are whole steps from `origin`. There must be one."""
    low += (origin - low) % step
    high -= (high - origin) % step
    return Interval(low, high, step if low != high else 0)


def clip(a: Interval, low: int, high: int) -> Interval | None:
    """The members between two bounds, or None if there are none."""
    if low <= a.low and a.high <= high:
        return a
    clipped = spread(a.low, a.step or 1, max(low, a.low), min(high, a.high))
    return clipped if clipped.low <= clipped.high else None


def wrap(a: Interval, type: Scalar) -> Interval:
    """Convert to an integer type other than bool."""
    low, high, _ = whole(type)
    if low <= a.low and a.high <= high:
        return a
    shift = type.wrap(a.low) - a.low
    if a.high + shift <= high:
        return Interval(a.low + shift, a.high + shift, a.step)
    return spread(a.low, gcd(a.step, high - low + 1), low, high)


def unwrap(exact: Interval, wrapped: Interval, type: Scalar) -> Interval | None:
    """The members of `exact` that can wrap into `wrapped`, or None if there are none."""
    span = 1 << 8 * type.size
    first = -((wrapped.high - exact.low) // span)
    last = (exact.high - wrapped.low) // span
    return clip(exact, wrapped.low + first * span, wrapped.high + last * span)


def add(a: Interval, b: Interval) -> Interval:
    return Interval(a.low + b.low, a.high + b.high, gcd(a.step, b.step))


def subtract(a: Interval, b: Interval) -> Interval:
    return Interval(a.low - b.high, a.high - b.low, gcd(a.step, b.step))


def multiply(a: Interval, b: Interval) -> Interval:
    corners = (a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high)
    return Interval(min(corners), max(corners), gcd(a.low * b.step, b.low * a.step, a.step * b.step))


def _truncated(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def divide(a: Interval, b: Interval) -> Interval:
    """C's division, with 1 in place of a divisor of 0."""
    divisors = [value or 1 for value in (b.low, b.high, -1, 0, 1) if b.low <= value <= b.high]
    corners = [_truncated(value, divisor) for value in (a.low, a.high) for divisor in divisors]
    return between(min(corners), max(corners))


def remainder(a: Interval, b: Interval) -> Interval:
    """C's remainder, with 1 in place of a divisor of 0."""
    quotient = divide(a, b)
    if not b.step and not quotient.step:
        return subtract(a, point(quotient.low * (b.low or 1)))
    largest = max(abs(b.low), abs(b.high), 1) - 1
    return between(max(min(a.low, 0), -largest), min(max(a.high, 0), largest))


def _covering_bits(a: Interval, b: Interval) -> Interval:
    """Every number that needs no more bits than the members of `a` and `b` do."""
    size = 1 << max(a.high, b.high, ~a.low, ~b.low).bit_length()
    return between(-size if min(a.low, b.low) < 0 else 0, size - 1)


def _power_dividing(a: Interval) -> int:
    common = gcd(a.low, a.step)
    return common & -common or 1


def bit_and(a: Interval, b: Interval) -> Interval:
    if not a.step and not b.step:
        return point(a.low & b.low)
    low, high, _ = _covering_bits(a, b)
    for operand in (a, b):
        if operand.low >= 0:
            low, high = 0, min(high, operand.high)
    return spread(0, max(_power_dividing(a), _power_dividing(b)), low, high)


def bit_xor(a: Interval, b: Interval) -> Interval:
    if not a.step and not b.step:
        return point(a.low ^ b.low)
    bits = _covering_bits(a, b)
    return bits if bits.low < 0 else between(0, min(bits.high, a.high + b.high))


def bit_or(a: Interval, b: Interval) -> Interval:
    if not a.step and not b.step:
        return point(a.low | b.low)
    bits = bit_xor(a, b)
    return bits if bits.low < 0 else between(max(a.low, b.low), bits.high)


def shift_count(count: Interval, type: Scalar) -> Interval:
    """A shift's count, modulo the width of the type shifted."""
    width = 8 * type.size
    if not count.step:
        return point(count.low % width)
    return count if count.within(0, width - 1) else between(0, width - 1)


def shift_left(a: Interval, count: Interval) -> Interval:
    return multiply(a, spread(0, 1 << count.low, 1 << count.low, 1 << count.high))


def shift_right(a: Interval, count: Interval) -> Interval:
    corners = (a.low >> count.low, a.low >> count.high, a.high >> count.low, a.high >> count.high)
    return between(min(corners), max(corners))


def minimum(a: Interval, b: Interval) -> Interval:
    return between(min(a.low, b.low), min(a.high, b.high))


def maximum(a: Interval, b: Interval) -> Interval:
    return between(max(a.low, b.low), max(a.high, b.high))


def less(a: Interval, b: Interval) -> Interval:
    return TRUE if a.high < b.low else FALSE if a.low >= b.high else EITHER


def at_most(a: Interval, b: Interval) -> Interval:
    return subtract(TRUE, less(b, a))


def equal(a: Interval, b: Interval) -> Interval:
    difference = subtract(a, b)
    return TRUE if difference == FALSE else EITHER if difference.holds(0) else FALSE


def unequal(a: Interval, b: Interval) -> Interval:
    return subtract(TRUE, equal(a, b))


_OPERATIONS: dict[str, Callable[[Interval, Interval], Interval]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "%": remainder,
    "&": bit_and,
    "|": bit_or,
    "^": bit_xor,
    "<<": shift_left,
    ">>": shift_right,
    "min": minimum,
    "max": maximum,
    "<": less,
    "<=": at_most,
    "==": equal,
    "!=": unequal,
}


def operate(operator: str, type: Scalar, a: Interval, b: Interval) -> Interval:
    """The exact results of an operator, before they wrap to `type`."""
    if operator in ("<<", ">>"):
        b = shift_count(b, type)
    return _OPERATIONS[operator](a, b)
