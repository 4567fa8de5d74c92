"""Numbers as JavaScript stores them in a typed array: integers truncate and wrap, and nothing overflows."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: The types of a single number, which is converted several times faster without NumPy.
SCALARS = frozenset({int, float, bool, *(np.dtype(code).type for code in "?bBhHiIlLqQefd")})
#: From here on a double rounds to the infinity of single precision.
_SINGLE_OVERFLOW = 2.0**128 - 2.0**103


def _numbers(values: object) -> NDArray[np.generic]:
    array = np.asarray(values)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"a typed array holds real numbers, got {array.dtype.name} values")
    return array


def _wrapped_integer(value: float | None) -> int:
    """`value` modulo 2**32. NaN, infinity and None are 0."""
    if isinstance(value, int | np.integer):
        return int(value) % 2**32
    return math.trunc(value) % 2**32 if value is not None and math.isfinite(value) else 0


def to_integers(values: object, dtype: np.dtype[np.generic]) -> NDArray[np.generic]:
    """For types of up to 32 bits."""
    array = _numbers(values)
    if array.dtype.kind == "O":
        array = np.array(list(map(_wrapped_integer, array.ravel().tolist())), np.uint32).reshape(array.shape)
    elif array.dtype.kind == "f":
        whole = np.nan_to_num(array.astype(np.float64), nan=0, posinf=0, neginf=0)
        array = np.asarray(np.fmod(whole, 2.0**32)).astype(np.int64)
    return array.astype(dtype, copy=False)


def to_floats(values: object, dtype: np.dtype[np.generic]) -> NDArray[np.generic]:
    with np.errstate(over="ignore"):
        return _numbers(values).astype(dtype, copy=False)


def to_clamped_bytes(values: object, dtype: np.dtype[np.generic]) -> NDArray[np.generic]:
    """Clamped to 0..255 and rounded half to even. NaN is 0."""
    array = _numbers(values)
    if array.dtype == dtype:
        return array
    return np.asarray(np.rint(np.nan_to_num(array.astype(np.float64)).clip(0, 255)), dtype)


def wrapper(bits: int, *, signed: bool) -> Callable[[Any], int]:
    """What converts one number to an integer type."""
    mask, half = 2**bits - 1, 2 ** (bits - 1) if signed else 0

    def wrap(value: Any) -> int:
        try:
            return ((int(value) + half) & mask) - half  # type: ignore[no-any-return]
        except (ValueError, OverflowError):
            return 0

    return wrap


def to_clamped_byte(value: Any) -> int:
    number = value if type(value) is int else float(value)
    return 255 if number >= 255 else round(number) if number > 0 else 0


def to_single(value: Any) -> float:
    number = float(value)
    return number if -_SINGLE_OVERFLOW < number < _SINGLE_OVERFLOW else number * math.inf
