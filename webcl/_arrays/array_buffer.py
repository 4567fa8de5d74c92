"""JavaScript's ArrayBuffer: the bytes under a typed array."""

import weakref
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from webcl._idl.errors import show
from webcl._idl.values import Number, as_integer


def to_count(what: str, value: object) -> int:
    """A length or offset. JavaScript throws a RangeError where this raises ValueError."""
    count = as_integer(value)
    if count is None or count < 0:
        kind = ValueError if count is not None or isinstance(value, float) else TypeError
        raise kind(f"{what} must be a non-negative number, got {show(value)}")
    return count


def to_slice(begin: Number | None, end: Number | None) -> slice:
    """The range that JavaScript's `slice` and its kin take: truncated, clamped, and from the end if negative."""

    def bound(value: Number | None) -> int | None:
        return None if value is None else int(np.clip(np.nan_to_num(float(value)), -(2.0**62), 2.0**62))

    return slice(bound(begin), bound(end))


class PlainResults(np.ndarray[Any, Any]):
    """An array whose arithmetic gives ordinary NumPy arrays, since a result may be of another element type."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array is self:  # As in `a += 1`.
            return self
        plain = np.asarray(array)
        return plain[()] if return_scalar else plain

    def __bool__(self) -> bool:
        """Always True, as any object is in JavaScript: `if (data)` asks whether there is an array."""
        return True

    def astype(self, *args: Any, **kwargs: Any) -> Any:
        return np.asarray(self).astype(*args, **kwargs)

    def argsort(self, *args: Any, **kwargs: Any) -> Any:
        return np.asarray(self).argsort(*args, **kwargs)


class ArrayBuffer(PlainResults):
    """`byteLength` bytes, zero at first. Typed arrays that are made from it share them."""

    def __new__(cls, byteLength: Number = 0) -> Self:
        return np.zeros(to_count("byteLength", byteLength), np.uint8).view(cls)

    def __array_finalize__(self, source: object) -> None:
        # The first ArrayBuffer over a whole block of memory is the one that its typed arrays give back.
        owner = _owner(self)
        if self.nbytes == owner.nbytes and self.dtype == np.uint8 and self.flags.c_contiguous:
            _buffers.setdefault(id(owner), self)

    @property
    def byteLength(self) -> int:
        return self.nbytes

    def slice(self, begin: Number | None = None, end: Number | None = None) -> "ArrayBuffer":
        """A copy of a range of the bytes."""
        return np.array(self[to_slice(begin, end)]).view(ArrayBuffer)

    @staticmethod
    def isView(value: object) -> bool:
        """Whether `value` is a typed array or DataView."""
        return isinstance(value, np.ndarray) and not isinstance(value, ArrayBuffer)

    def __repr__(self) -> str:
        return f"ArrayBuffer({self.nbytes})"


#: By the `id` of the array that owns the memory, which the ArrayBuffer keeps alive.
_buffers: "weakref.WeakValueDictionary[int, ArrayBuffer]" = weakref.WeakValueDictionary()


def _owner(array: NDArray[np.generic]) -> NDArray[np.generic]:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def buffer_of(array: NDArray[np.generic]) -> ArrayBuffer:
    """The ArrayBuffer over all of the memory that `array` is a view of."""
    owner = _owner(array)
    known = _buffers.get(id(owner))
    return np.asarray(owner).reshape(-1).view(np.uint8).view(ArrayBuffer) if known is None else known


def offset_of(array: NDArray[np.generic]) -> int:
    """Where `array` starts in its ArrayBuffer, in bytes."""
    return array.ctypes.data - _owner(array).ctypes.data
