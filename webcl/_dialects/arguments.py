"""Kernel arguments in the older forms: plain numbers and lists, a stated type, an array of another integer.

The parameter's declared type decides the conversion. A stated type is a check, since the old implementations
passed its bits on unconverted, and a float's bits read as an integer are never what was meant.
"""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webcl._api.sampler import Sampler
from webcl._arrays.conversions import to_floats
from webcl._dialects.argument_types import Stated
from webcl._dialects.shapes import is_number
from webcl._idl import values
from webcl._kernels.arguments import SCALARS, LocalSlot, ObjectSlot, Packed, Slot, ValueSlot


def check_type(slot: Slot, value: object, stated: Stated | None, code: object) -> None:
    """Raises INVALID_ARG_VALUE unless the type `code`, which says `stated`, suits the parameter."""
    if stated is None:
        slot.refuse(value, f"no type, or one of WebCL.type; {code!r} is none of them")
    if stated.base != "unknown" and not _suits(slot, stated):
        slot.refuse(value, f"no type, or the parameter's own; {stated.base}{stated.width or ''} is another")


def _suits(slot: Slot, stated: Stated) -> bool:
    if isinstance(slot, ValueSlot):
        integers = _is_integer(stated.base) and _is_integer(slot.base)
        return (integers or stated.base == slot.base) and stated.width in (None, slot.width)
    if isinstance(slot, ObjectSlot):
        return stated == Stated("sampler" if slot.kind is Sampler else "mem")
    if isinstance(slot, LocalSlot):
        return stated == Stated("local_memory_size")
    return True  # Under WEBCL_native, only the driver may know what a typedef stands for.


def _is_integer(base: str) -> bool:
    return base in SCALARS and SCALARS[base][0].kind in "iu"


def is_plain(value: object) -> bool:
    """Whether `value` is a number or a list of them."""
    return all(map(is_number, value)) if isinstance(value, list | tuple) else is_number(value)


def pack_plain(slot: Slot, value: Any, stated: Stated | None) -> Packed:
    """A number or list, cast as in C: to the stated type if there is one, and then to the parameter's."""
    if isinstance(slot, LocalSlot) and (size := values.as_integer(value)) is not None:
        return slot.pack_size(size)
    if not isinstance(slot, ValueSlot):
        if stated == Stated("local_memory_size"):  # For a parameter that a native binary does not describe.
            return slot.pack({"local": value})
        if stated is None or stated.base not in SCALARS:
            return slot.pack(value)
        as_stated = ValueSlot(
            slot.kernel_name, slot.index, slot.parameter, stated.base, stated.width or 1, False
        )
        return slot.pack(pack_plain(as_stated, value, stated)[0])
    numbers = value if isinstance(value, list | tuple) else [value]
    if slot.dtype.kind == "f":
        return slot.pack_bytes(to_floats([_as_float(n) for n in numbers], slot.dtype).tobytes(), value)
    array = np.array([(values.as_integer(n + 0) or 0) % 2**64 for n in numbers], np.uint64)
    if stated is not None and stated.base in SCALARS:
        array = array.astype(SCALARS[stated.base][0])
    return slot.pack_bytes(array.astype(slot.dtype).tobytes(), value)


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def is_too_long(slot: Slot, value: object) -> bool:
    """Whether `value` is an array of the parameter's type, with elements to spare."""
    if not isinstance(slot, ValueSlot) or not isinstance(value, np.ndarray):
        return False
    return bool(value.dtype == slot.dtype and value.nbytes > slot.size)


def leading_elements(slot: ValueSlot, value: NDArray[Any]) -> NDArray[Any]:
    """As much of an array that `is_too_long` as node-webcl read. It is often a mistake, so it is not silent."""
    warnings.warn(
        f"setArg: argument {slot.index} of {slot.kernel_name!r} is a {slot.parameter.type_name}, so only the first "
        f"{slot.width} of these {value.size} elements are used",
        stacklevel=4,
    )
    return value.reshape(-1)[: slot.width]


def recast(slot: Slot, value: object) -> Packed | None:
    """An integer array of the wrong sign, or of a narrower type, as the argument. None for anything else."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "iu" or not value.dtype.isnative:
        return None
    if isinstance(slot, LocalSlot):
        return slot.pack_size(value.item()) if value.size == 1 and 0 < value.item() < 2**32 else None
    if not isinstance(slot, ValueSlot) or not _is_integer(slot.base) or value.itemsize > slot.dtype.itemsize:
        return None
    counts = (slot.width, slot.size // slot.dtype.itemsize)
    if value.size in counts:
        return slot.pack_bytes(value.astype(slot.dtype).tobytes(), value)
    if (value.itemsize, slot.dtype.itemsize) == (4, 8) and value.size / 2 in counts:  # Pairs of halves.
        return slot.pack_bytes(value.tobytes(), value)
    return None
