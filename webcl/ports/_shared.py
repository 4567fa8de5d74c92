"""What more than one of the libraries needs."""

from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Array(list[T]):
    """A JavaScript array: a list with a `length`."""

    length = property(list.__len__)


def aligned_bytes(size: int, alignment: int) -> memoryview:
    """Zeros, at an address that is a multiple of `alignment`. A typed array made from them is a view."""
    room = np.zeros(size + alignment, np.uint8)
    return room[-room.ctypes.data % alignment :][:size].data


def as_bytes(memory: Any) -> Any:
    """Host memory as a flat view of bytes. Anything else is left as it is, for WebCL to refuse."""
    if isinstance(memory, np.ndarray) and (memory.dtype.hasobject or not memory.flags.c_contiguous):
        return memory
    try:
        return np.frombuffer(memory, np.uint8)
    except (TypeError, ValueError, BufferError):
        return memory


def byte_length(memory: Any) -> int:
    return int(getattr(as_bytes(memory), "nbytes", 0))
