"""Plain numbers and lists as kernel arguments, and `WebCL.type`, which names their type."""

import math
import struct
from enum import IntEnum
from typing import Any

import numpy as np

from webcl._core import values
from webcl._core.arguments import LocalSlot, Packed, Slot, ValueSlot
from webcl._core.conversions import to_floats


class ArgumentType(IntEnum):
    """`WebCL.type`, with node-webcl's values. A vector is a scalar type OR-ed with a width."""

    CHAR = 0
    UCHAR = 1
    SHORT = 2
    USHORT = 3
    INT = 4
    UINT = 5
    LONG = 6
    ULONG = 7
    FLOAT = 8
    HALF = 9
    DOUBLE = 10
    LOCAL_MEMORY_SIZE = 255
    VEC2 = 1 << 16
    VEC3 = 1 << 17
    VEC4 = 1 << 18
    VEC8 = 1 << 19
    VEC16 = 1 << 20


_pack_float = struct.Struct("=f").pack


def declared_type(slot: Slot) -> int | None:
    """The `WebCL.type` of a parameter, if it has one."""
    if not isinstance(slot, ValueSlot):
        return ArgumentType.LOCAL_MEMORY_SIZE if isinstance(slot, LocalSlot) else None
    return ArgumentType[slot.base.upper()] | (ArgumentType[f"VEC{slot.width}"] if slot.width > 1 else 0)


def pack_numbers(slot: Slot, value: Any) -> Packed:
    """A number, or a list of them, converted to the parameter's own type as a C cast would."""
    if isinstance(slot, LocalSlot):
        size = values.as_integer(value)
        return slot.pack(value) if size is None else slot.pack_size(size)
    if not isinstance(slot, ValueSlot):
        return slot.pack(value)
    if slot.base == "float" and type(value) is float and -3.4e38 < value < 3.4e38:
        return slot.pack_bytes(_pack_float(value), value)
    numbers = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(number, int | float | np.integer | np.floating | np.bool_) for number in numbers):
        return slot.pack(value)
    if slot.dtype.kind == "f":
        return slot.pack_bytes(to_floats(numbers, slot.dtype).tobytes(), value)
    whole = [
        0 if isinstance(n, float | np.floating) and not math.isfinite(n) else int(n) % 2**64 for n in numbers
    ]
    return slot.pack_bytes(np.array(whole, np.uint64).astype(slot.dtype).tobytes(), value)
