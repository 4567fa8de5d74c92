"""Kernel arguments in the older forms, as the arrays that 1.0 takes.

The parameter's declared type decides the conversion. A stated type is a check, since the old implementations
passed its bits on unconverted, and a float's bits read as an integer are never what was meant.
"""

import math
from collections.abc import Iterable, Sequence
from typing import SupportsFloat

import numpy as np

from webcl._arrays.conversions import to_floats
from webcl._debug import findings
from webcl._dialects.argument_types import Stated
from webcl._idl import values
from webcl._idl.errors import show, warn
from webcl._kernels.arguments import SCALARS, LocalSlot, ObjectSlot, Slot, ValueSlot, declaration
from webcl._memory.host import Array
from webcl._memory.objects import Sampler

_LOCAL = Stated("local_memory_size")


def check_type(slot: Slot, value: object, stated: Stated | None, code: object) -> None:
    """Raises INVALID_ARG_VALUE unless the type `code`, which says `stated`, suits the parameter."""
    if stated is None:
        slot.refuse(value, f"no type, or one of WebCL.type; {code!r} is none of them")
    if stated.base != "unknown" and not _suits(slot, stated):
        slot.refuse(value, f"no type, or the parameter's own; {stated.base}{stated.width or ''} is another")


def _suits(slot: Slot, stated: Stated) -> bool:
    if isinstance(slot, ValueSlot):
        integers = all(base in SCALARS and SCALARS[base].is_integer for base in (stated.base, slot.base))
        return (integers or stated.base == slot.base) and stated.width in (None, slot.width)
    if isinstance(slot, ObjectSlot):
        return stated == Stated("sampler" if slot.kind is Sampler else "mem")
    if isinstance(slot, LocalSlot):
        return stated == _LOCAL
    return True  # Under WEBCL_native, only the driver may know what a typedef stands for.


def is_plain(value: object) -> bool:
    """Whether `value` is a number or a list of them."""
    return all(map(values.is_number, value)) if isinstance(value, list | tuple) else values.is_number(value)


def from_plain(
    slot: Slot, value: SupportsFloat | Sequence[SupportsFloat], stated: Stated | None = None
) -> object:
    """A number or list, cast as in C: to the stated type if there is one, and then to the parameter's."""
    numbers = value if isinstance(value, Sequence) else [value]
    by_way_of = SCALARS[stated.base].dtype if stated is not None and stated.base in SCALARS else None
    if isinstance(slot, ValueSlot):
        _check_count(slot, numbers, slot.width)
        return checked(slot, numbers, _cast(numbers, by_way_of or slot.dtype).astype(slot.dtype))
    if isinstance(slot, LocalSlot) and (size := values.as_integer(value)) is not None:
        return checked(slot, numbers, np.array([slot.checked_local_size(size)], np.uint32))
    # What is left is a parameter of which the driver says too little, so the stated type is all that there is.
    if stated is None or by_way_of is None:
        return {"local": value} if stated == _LOCAL else value
    _check_count(slot, numbers, stated.width or 1)
    return _cast([*numbers, 0] if len(numbers) == 3 else numbers, by_way_of)


def checked(slot: Slot, numbers: Iterable[SupportsFloat], result: Array) -> Array:
    """The `result` of casting `numbers`. Under WEBCL_DEBUG it is a finding if one was wrapped or truncated."""
    if slot.findings is not None:
        for given, got in zip(numbers, result.ravel().tolist(), strict=False):
            given = given.item() if isinstance(given, np.generic) else given
            if got != given and (result.dtype.kind != "f" or math.isinf(got)):
                at = findings.caller("setArg")
                slot.findings.add(
                    (slot.kernel_name, slot.index, at),
                    f"{at}: argument {slot.index} of {slot.kernel_name!r} is `{declaration(slot.parameter)}`, so "
                    f"{show(given)} became {got}; pass a number that fits, or change the parameter's type",
                    at,
                )
        findings.tell()
    return result


def _check_count(slot: Slot, numbers: Sequence[SupportsFloat], width: int) -> None:
    if len(numbers) not in (width, 4 if width == 3 else width):
        slot.refuse(numbers, "one number" if width == 1 else f"{width} numbers", "INVALID_ARG_SIZE")


def _cast(numbers: Sequence[SupportsFloat], dtype: np.dtype[np.generic]) -> Array:
    if dtype.kind == "f":
        return to_floats([_as_float(number) for number in numbers], dtype)
    whole = [values.as_integer(bool(each) if isinstance(each, np.bool_) else each) or 0 for each in numbers]
    return np.array([each % 2**64 for each in whole], np.uint64).astype(dtype)


def _as_float(number: SupportsFloat) -> float:
    try:
        return float(number)
    except OverflowError:  # Only an integer is too large to be a float.
        return math.inf if isinstance(number, int) and number > 0 else -math.inf


def is_too_long(slot: Slot | None, value: object) -> bool:
    """Whether `value` is an array of the parameter's type, but perhaps for its sign, with elements to spare."""
    if not isinstance(slot, ValueSlot) or not isinstance(value, np.ndarray):
        return False
    kinds = (value.dtype.str.replace("u", "i"), slot.dtype.str.replace("u", "i"))
    return kinds[0] == kinds[1] and value.nbytes > slot.size


def leading_elements(slot: Slot, value: Array) -> Array:
    """As much of an array that `is_too_long` as node-webcl read. It is often a mistake, so it is not silent."""
    width = slot.width if isinstance(slot, ValueSlot) else 1
    warn(
        f"setArg: argument {slot.index} of {slot.kernel_name!r} is a {slot.parameter.type_name}, so only the first "
        f"{width} of these {value.size} elements are used"
    )
    return value.reshape(-1)[:width]


def recast(slot: Slot | None, value: object) -> Array | None:
    """An integer array of the wrong sign, or of a narrower type, in the parameter's. None for anything else."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "iu" or not value.dtype.isnative:
        return None
    if isinstance(slot, LocalSlot):
        return value.astype(np.uint32) if value.size == 1 and 0 < value.item() < 2**32 else None
    if (
        not isinstance(slot, ValueSlot)
        or not SCALARS[slot.base].is_integer
        or value.itemsize > slot.dtype.itemsize
    ):
        return None
    counts = (slot.width, slot.size // slot.dtype.itemsize)
    if value.size in counts:
        return value.astype(slot.dtype)
    if (value.itemsize, slot.dtype.itemsize) == (4, 8) and value.size / 2 in counts:  # Pairs of halves.
        return np.frombuffer(value.tobytes(), slot.dtype)
    return None


def from_integers(slot: Slot, value: Array) -> Array:
    """`recast`, for an array that it takes."""
    result = recast(slot, value)
    assert result is not None
    return checked(slot, value.flat, result) if result.size == value.size else result
