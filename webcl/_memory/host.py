"""The caller's memory in a transfer: any C-contiguous array, tensor or buffer object, used in place."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webcl._idl.errors import WebCLException, show


class SupportsBuffer(Protocol):
    """Python 3.12's `collections.abc.Buffer`."""

    def __buffer__(self, flags: int, /) -> memoryview: ...


class SupportsDLPack(Protocol):
    """A tensor, such as PyTorch's."""

    def __dlpack_device__(self) -> tuple[int, int]: ...


class SupportsArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Mapping[str, object]: ...


Array: TypeAlias = NDArray[np.generic]
Bytes: TypeAlias = NDArray[np.uint8]
HostMemory: TypeAlias = Array | SupportsBuffer | SupportsDLPack | SupportsArrayInterface


#: What libraries raise when they will not share their memory.
_REFUSALS = (TypeError, ValueError, BufferError, RuntimeError)


def as_array(value: object) -> Array | None:
    """An array over the memory of `value`, or None if it shares none."""
    try:
        return value if isinstance(value, np.ndarray) else _shared(value)
    except _REFUSALS:
        return None


def _shared(value: Any) -> Array | None:
    """Never a copy, into which a read would be lost."""
    with suppress(TypeError, ValueError):
        return np.asarray(memoryview(value))
    if hasattr(value, "__dlpack__"):
        if hasattr(value, "is_neg") and value.is_neg():  # PyTorch keeps the sign apart, and DLPack drops it.
            raise BufferError("it is a negated view, which needs .resolve_neg()")
        array: Array = np.from_dlpack(value)
        # Before its version 1, DLPack could not say that memory is writable.
        again = array if array.flags.writeable or not hasattr(value, "__array__") else np.asarray(value)
        return again if again.ctypes.data == array.ctypes.data else array
    # Pillow's images have this too, but its `data` is then a copy and not an address.
    lent = isinstance(getattr(value, "__array_interface__", {}).get("data"), tuple)
    return np.asarray(value) if lent else None


def host_array(call: str, value: object, *, writing: bool, error: str = "INVALID_VALUE") -> Array:
    """`value` as an array that the driver may read or, if `writing`, write. Raises `error` if it is not one."""
    try:
        array = value if isinstance(value, np.ndarray) else _shared(value)
    except _REFUSALS as refusal:
        remedy = (
            "pass a plain array in the host's memory, of a type that NumPy has, such as tensor.detach().cpu(), "
            "with .float() if it is bfloat16"
        )
        raise WebCLException(
            error, f"{call}: hostPtr cannot be used in place ({refusal}); {remedy}"
        ) from refusal
    if array is None or array.dtype.hasobject or not array.itemsize:
        problem = f"must be a typed array, NumPy array, tensor or buffer of numbers, got {show(value)}"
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
