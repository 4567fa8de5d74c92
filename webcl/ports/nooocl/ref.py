"""Host memory as NOOOCL programs address it: Node's `Buffer`, and the C types of its `ref` module."""

import struct
from collections.abc import Iterable
from types import SimpleNamespace

import numpy as np

from webcl.ports._shared import HostMemory, aligned_bytes
from webcl.strict import Uint8Array

__all__ = ["address", "reinterpret", "types"]

_PAGE = 4096


def Buffer(source: int | Iterable[object]) -> Uint8Array:
    """Zeros of a length, or a copy of bytes, numbers or text. It is aligned, so any device can wrap it."""
    content = Uint8Array(source.encode() if isinstance(source, str) else source)
    buffer = Uint8Array(aligned_bytes(content.length, _PAGE))
    buffer.set(content)
    return buffer


class _Type:
    """A C scalar type. Offsets are in bytes."""

    # NumPy's stubs hide that an array is a buffer before Python 3.12.

    def __init__(self, code: str) -> None:
        self._layout = struct.Struct("=" + code)
        self._whole = code not in "efd"
        self.size = self._layout.size

    def get(self, buffer: HostMemory, offset: int = 0) -> float:
        number: float = self._layout.unpack_from(buffer, int(offset))[0]  # type: ignore[arg-type]
        return number

    def set(self, buffer: HostMemory, offset: int, value: float) -> None:
        self._layout.pack_into(buffer, int(offset), int(value) if self._whole else value)  # type: ignore[arg-type]


_CODES = {
    "b": "int8 char",
    "B": "uint8 uchar byte bool",
    "h": "int16 short",
    "H": "uint16 ushort",
    "i": "int32 int",
    "I": "uint32 uint",
    "q": "int64 long longlong",
    "Q": "uint64 ulong ulonglong size_t",
    "e": "half",
    "f": "float",
    "d": "double",
}

types = SimpleNamespace(**{name: _Type(code) for code, names in _CODES.items() for name in names.split()})


def address(buffer: HostMemory) -> int:
    """Where `buffer` starts in memory."""
    return int(np.frombuffer(buffer, np.uint8).ctypes.data)


def reinterpret(buffer: HostMemory, size: int, offset: int = 0) -> Uint8Array:
    """A view of `size` bytes at `offset`. Like a slice, and unlike Node's, it stops where `buffer` ends."""
    return Uint8Array(np.frombuffer(buffer, np.uint8).data).subarray(offset, offset + size)
