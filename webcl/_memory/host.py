"""The caller's memory in a transfer: any C-contiguous array or buffer object, used in place."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webcl._idl.errors import WebCLException, show

#: A NumPy array, or any object with the buffer protocol, which has no type of its own before Python 3.12.
HostMemory: TypeAlias = Any
Bytes: TypeAlias = NDArray[np.uint8]


def as_array(value: Any) -> NDArray[Any] | None:
    """An array over the memory of `value`, or None if it has no buffer."""
    if isinstance(value, np.ndarray):
        return value
    try:
        return np.asarray(memoryview(value))
    except (TypeError, ValueError):
        return None


def host_array(call: str, value: object, *, writing: bool, error: str = "INVALID_VALUE") -> NDArray[Any]:
    """`value` as an array that the driver may read or, if `writing`, write. Raises `error` if it is not one."""
    array = value if isinstance(value, np.ndarray) else as_array(value)
    if array is None or array.dtype.hasobject or not array.itemsize:
        problem = f"must be a typed array, NumPy array or buffer of numbers, got {show(value)}"
    elif not (flags := array.flags).c_contiguous:
        problem = "must be C-contiguous, since it is used in place; pass numpy.ascontiguousarray(hostPtr)"
    elif writing and not flags.writeable:
        problem = "is read-only; pass a writable array, such as a typed array or bytearray"
    else:
        return array
    raise WebCLException(error, f"{call}: hostPtr {problem}")


def byte_range(array: NDArray[Any], start: int, count: int) -> Bytes:
    """A view of `count` bytes of a contiguous array."""
    return np.asarray(array).reshape(-1).view(np.uint8)[start : start + count]
