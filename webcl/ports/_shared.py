"""What more than one of the libraries needs."""

from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


HostMemory: TypeAlias = NDArray[np.generic] | bytes | bytearray | memoryview


class Array(list[T]):
    """A JavaScript array: a list with a `length`."""

    length = property(list.__len__)


def aligned_bytes(size: int, alignment: int) -> memoryview:
    """Zeros, at an address that is a multiple of `alignment`. A typed array made from them is a view."""
    room = np.zeros(size + alignment, np.uint8)
    return room[-room.ctypes.data % alignment :][:size].data


def as_bytes(memory: HostMemory) -> HostMemory:
    """Host memory as a flat view of bytes. Anything else is left as it is, for WebCL to refuse."""
    if isinstance(memory, np.ndarray) and (memory.dtype.hasobject or not memory.flags.c_contiguous):
        return memory
    try:
        return np.frombuffer(memory, np.uint8)
    except (TypeError, ValueError, BufferError):
        return memory


def byte_length(memory: HostMemory) -> int:
    return int(getattr(as_bytes(memory), "nbytes", 0))
