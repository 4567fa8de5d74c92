"""The caller's memory in a transfer: any C-contiguous array or buffer object, used in place."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webcl._idl.errors import WebCLException, show


class SupportsBuffer(Protocol):
    """Python 3.12's `collections.abc.Buffer`."""

    def __buffer__(self, flags: int, /) -> memoryview: ...


Array: TypeAlias = NDArray[np.generic]
Bytes: TypeAlias = NDArray[np.uint8]
HostMemory: TypeAlias = Array | SupportsBuffer


def as_array(value: object) -> Array | None:
    """An array over the memory of `value`, or None if it has no buffer."""
    if isinstance(value, np.ndarray):
        return value
    try:
        return np.asarray(memoryview(value))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def host_array(call: str, value: object, *, writing: bool, error: str = "INVALID_VALUE") -> Array:
    """`value` as an array that the driver may read or, if `writing`, write. Raises `error` if it is not one."""
    array = value if isinstance(value, np.ndarray) else as_array(value)
    if array is None or array.dtype.hasobject or not array.itemsize:
        problem = f"must be a typed array, NumPy array or buffer of numbers, got {show(value)}"
    elif not (flags := array.flags).c_contiguous:
        remedy = (
            "read into a contiguous array, then assign that to this one"
            if writing
            else "pass numpy.ascontiguousarray(hostPtr)"
        )
        problem = f"must be C-contiguous, since it is used in place; {remedy}"
    elif writing and not flags.writeable:
        problem = "is read-only; pass a writable array, such as a typed array or bytearray"
    else:
        return array
    raise WebCLException(error, f"{call}: hostPtr {problem}")


def byte_range(array: Array, start: int, count: int) -> Bytes:
    """A view of `count` bytes of a contiguous array."""
    return np.asarray(array).reshape(-1).view(np.uint8)[start : start + count]
