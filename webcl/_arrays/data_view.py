"""JavaScript's DataView: numbers of any type and byte order, at any offset of an ArrayBuffer."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from webcl._arrays import conversions
from webcl._arrays.array_buffer import ArrayBuffer, PlainResults, buffer_of, offset_of, to_count
from webcl._arrays.typed_arrays import Uint8Array
from webcl._idl.errors import show
from webcl._idl.values import Number


class DataView(PlainResults):
    """A view of `byteLength` bytes of a buffer, which serves as host memory too.

    As in JavaScript, it is big-endian unless a call says otherwise. Devices are mostly little-endian.
    """

    def __new__(
        cls,
        buffer: ArrayBuffer | bytes | bytearray | memoryview,
        byteOffset: Number = 0,
        byteLength: Number | None = None,
    ) -> Self:
        if not isinstance(buffer, ArrayBuffer | bytes | bytearray | memoryview):
            raise TypeError(
                f"a DataView needs an ArrayBuffer, such as a typed array's .buffer; got {show(buffer)}"
            )
        return Uint8Array(buffer, byteOffset, byteLength).view(cls)

    @property
    def buffer(self) -> ArrayBuffer:
        return buffer_of(self)

    @property
    def byteLength(self) -> int:
        return self.nbytes

    @property
    def byteOffset(self) -> int:
        return offset_of(self)

    def _cell(self, code: str, offset: Number, little_endian: bool) -> NDArray[np.number]:
        """An array of one element of NumPy's type `code`, over the bytes at `offset`."""
        dtype, start = np.dtype(("<" if little_endian else ">") + code), to_count("byteOffset", offset)
        if start + dtype.itemsize > self.nbytes:
            raise ValueError(f"{dtype.itemsize} bytes at {start} are outside a DataView of {self.nbytes}")
        return np.asarray(self)[start : start + dtype.itemsize].view(dtype)

    def _store(self, code: str, offset: Number, value: Number, little_endian: bool) -> None:
        convert = conversions.to_floats if code.startswith("f") else conversions.to_integers
        self._cell(code, offset, little_endian)[0] = convert(value, np.dtype(code))

    def getInt8(self, byteOffset: Number) -> int:
        return int(self._cell("i1", byteOffset, False)[0])

    def setInt8(self, byteOffset: Number, value: Number) -> None:
        self._store("i1", byteOffset, value, False)

    def getUint8(self, byteOffset: Number) -> int:
        return int(self._cell("u1", byteOffset, False)[0])

    def setUint8(self, byteOffset: Number, value: Number) -> None:
        self._store("u1", byteOffset, value, False)

    def getInt16(self, byteOffset: Number, littleEndian: bool = False) -> int:
        return int(self._cell("i2", byteOffset, littleEndian)[0])

    def setInt16(self, byteOffset: Number, value: Number, littleEndian: bool = False) -> None:
        self._store("i2", byteOffset, value, littleEndian)

    def getUint16(self, byteOffset: Number, littleEndian: bool = False) -> int:
        return int(self._cell("u2", byteOffset, littleEndian)[0])

    def setUint16(self, byteOffset: Number, value: Number, littleEndian: bool = False) -> None:
        self._store("u2", byteOffset, value, littleEndian)

    def getInt32(self, byteOffset: Number, littleEndian: bool = False) -> int:
        return int(self._cell("i4", byteOffset, littleEndian)[0])

    def setInt32(self, byteOffset: Number, value: Number, littleEndian: bool = False) -> None:
        self._store("i4", byteOffset, value, littleEndian)

    def getUint32(self, byteOffset: Number, littleEndian: bool = False) -> int:
        return int(self._cell("u4", byteOffset, littleEndian)[0])

    def setUint32(self, byteOffset: Number, value: Number, littleEndian: bool = False) -> None:
        self._store("u4", byteOffset, value, littleEndian)

    def getFloat32(self, byteOffset: Number, littleEndian: bool = False) -> float:
        return float(self._cell("f4", byteOffset, littleEndian)[0])

    def setFloat32(self, byteOffset: Number, value: Number, littleEndian: bool = False) -> None:
        self._store("f4", byteOffset, value, littleEndian)

    def getFloat64(self, byteOffset: Number, littleEndian: bool = False) -> float:
        return float(self._cell("f8", byteOffset, littleEndian)[0])

    def setFloat64(self, byteOffset: Number, value: Number, littleEndian: bool = False) -> None:
        self._store("f8", byteOffset, value, littleEndian)
