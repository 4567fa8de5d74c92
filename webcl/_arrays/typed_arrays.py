"""JavaScript's typed arrays, as one-dimensional NumPy arrays."""

import builtins
import functools
import math
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from webcl._arrays import conversions
from webcl._arrays.array_buffer import ArrayBuffer, PlainResults, buffer_of, offset_of, to_count, to_slice
from webcl._idl.coercion import joined
from webcl._idl.errors import is_debugging, warn
from webcl._idl.functions import Callback, arity
from webcl._idl.lists import NOTHING, fold
from webcl._idl.values import Number

_new = np.ndarray.__new__
_fill = np.ndarray.fill
_get = np.ndarray.__getitem__
_set = np.ndarray.__setitem__


class TypedArray(PlainResults):
    """Made from a length, from numbers or another array (a copy), or from `(buffer, byteOffset, length)` (a view).

    Stores convert as in JavaScript, and an element is read as a Python number, so sums do not wrap.
    Where NumPy and JavaScript both have a member, such as `sort`, it takes the arguments of either.
    """

    BYTES_PER_ELEMENT: ClassVar[int]
    _element: ClassVar[np.dtype[np.generic]]
    #: Python numbers of this type and within these bounds are stored without conversion.
    _exact: ClassVar[tuple[type[float], float, float]]
    _convert: Callable[[object, np.dtype[np.generic]], NDArray[np.generic]] = staticmethod(
        conversions.to_integers
    )

    _convert_one: Callable[[Any], float]

    def __new__(
        cls, source: Number | Iterable[object] = 0, byteOffset: Number = 0, length: Number | None = None
    ) -> Self:
        # A short way for what every setArg of a scalar makes.
        if type(source) is list and len(source) == 1:
            kind, lowest, highest = cls._exact
            if type(value := source[0]) in (kind, int) and lowest <= value <= highest:
                array = _new(cls, 1, cls._element)
                _fill(array, value)
                return array
        if isinstance(source, memoryview) and source.format != "B":  # It has elements, which are converted.
            source = np.asarray(source)
        if isinstance(source, ArrayBuffer | bytes | bytearray | memoryview):
            return cls._view_of(source, byteOffset, length)
        if not isinstance(source, Iterable) or isinstance(source, str):
            return np.zeros(to_count("length", source), cls._element).view(cls)
        numbers = source if isinstance(source, np.ndarray) else list(source)
        return np.array(cls._convert(numbers, cls._element), order="C").reshape(-1).view(cls)

    @classmethod
    def _view_of(
        cls, buffer: ArrayBuffer | bytes | bytearray | memoryview, byte_offset: object, length: object
    ) -> Self:
        memory = np.asarray(buffer) if isinstance(buffer, ArrayBuffer) else np.frombuffer(buffer, np.uint8)
        start, size = to_count("byteOffset", byte_offset), cls.BYTES_PER_ELEMENT
        end = memory.size if length is None else start + size * to_count("length", length)
        if start % size or end % size or not start <= end <= memory.size:
            raise ValueError(
                f"bytes {start} to {end} of a buffer of {memory.size} are not whole elements of a {cls.__name__}"
            )
        return memory[start:end].view(cls._element).view(cls)

    @classmethod
    def of(cls, *numbers: Number) -> Self:
        return cls(numbers)

    @classmethod
    def from_(cls, source: Iterable[object], mapFn: Callback | None = None) -> Self:
        """JavaScript's `from`."""
        if mapFn is None:
            return cls(list(source))
        count = arity(mapFn, 2, unknown=1)
        return cls([mapFn(*(element, index)[:count]) for index, element in enumerate(source)])

    def __getitem__(self, index: Any) -> Any:
        found = _get(self, _whole(index) if isinstance(index, float) else index)
        return found.item() if isinstance(found, np.generic) else found

    def __setitem__(self, index: Any, value: Any) -> None:
        kind, lowest, highest = self._exact
        if (type(value) is not kind or not lowest <= value <= highest) and self.dtype == self._element:
            one = type(value) in conversions.SCALARS
            value = self._convert_one(value) if one else self._convert(value, self._element)
        _set(self, index if type(index) is int and index >= 0 else _store_index(index), value)

    def __iadd__(self, other: object) -> Self:  # type: ignore[misc]
        return self._update(np.add, other)

    def __isub__(self, other: object) -> Self:  # type: ignore[override,misc]
        return self._update(np.subtract, other)

    def __imul__(self, other: object) -> Self:  # type: ignore[misc]
        return self._update(np.multiply, other)

    def __itruediv__(self, other: object) -> Self:  # type: ignore[override,misc]
        return self._update(np.true_divide, other)

    def _update(self, operation: np.ufunc, other: object) -> Self:
        """`a += b` does what JavaScript's `a[i] += b` does to each element: it computes in doubles, and stores."""
        self[...] = operation(np.asarray(self), other, dtype=np.float64)
        return self

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        name = type(self).__name__
        if self.dtype != self._element:
            return repr(np.asarray(self))
        return f"{name}({np.array2string(np.asarray(self), separator=', ', prefix=name + '(')})"

    def __str__(self) -> str:
        return str(np.asarray(self))

    @property
    def length(self) -> int:
        return self.size

    @property
    def byteLength(self) -> int:
        return self.nbytes

    @property
    def byteOffset(self) -> int:
        return offset_of(self)

    @property
    def buffer(self) -> ArrayBuffer:
        return buffer_of(self)

    def set(self, source: Collection[object], offset: Number = 0) -> None:
        """Stores the elements of `source` from index `offset` on. Raises ValueError if they do not fit."""
        start = to_count("offset", offset)
        if start + len(source) > self.size:
            raise ValueError(
                f"{len(source)} elements at offset {start} do not fit in an array of {self.size}"
            )
        self[start : start + len(source)] = source

    def subarray(self, begin: Number | None = None, end: Number | None = None) -> Self:
        """A view of a range of the elements."""
        part: Self = self[to_slice(begin, end)]
        return part

    def slice(self, begin: Number | None = None, end: Number | None = None) -> Self:
        """A copy of a range of the elements."""
        return self.subarray(begin, end).copy()

    def fill(self, value: Number, begin: Number | None = None, end: Number | None = None) -> Self:  # type: ignore[override]
        self[to_slice(begin, end)] = value
        return self

    def copyWithin(self, target: Number, begin: Number | None = None, end: Number | None = None) -> Self:
        room = self.subarray(target)
        room.set(self.subarray(begin, end)[: room.size].copy())
        return self

    def reverse(self) -> Self:
        self[:] = self[::-1].copy()
        return self

    def sort(self, *args: Any, **kwargs: Any) -> Self:  # type: ignore[override]
        """Sorts in place, by JavaScript's `compare(a, b)` if one is given."""
        if args and callable(args[0]):
            self[:] = sorted(self.tolist(), key=functools.cmp_to_key(args[0]))
        else:
            super().sort(*args, **kwargs)
        return self

    def indexOf(self, value: Number, fromIndex: Number = 0) -> int:
        rest = self.subarray(fromIndex).tolist()
        return self.size - len(rest) + rest.index(value) if value in rest else -1

    def lastIndexOf(self, value: Number, fromIndex: Number = -1) -> int:
        backwards = self.subarray(0, int(fromIndex) + 1 or None).tolist()[::-1]
        return len(backwards) - 1 - backwards.index(value) if value in backwards else -1

    def includes(self, value: float, fromIndex: Number = 0) -> bool:
        rest = self.subarray(fromIndex)
        return bool(np.isnan(rest).any()) if math.isnan(value) else rest.indexOf(value) >= 0

    def at(self, index: Number) -> float | None:
        return self[int(index)] if -self.size <= int(index) < self.size else None

    def join(self, separator: str = ",") -> str:
        return joined(self.tolist(), separator)

    def toString(self) -> str:
        return self.join()

    def _visit(self, callback: Callback) -> Iterator[object]:
        """The result of `callback(element, index, array)` for each element, given as many as it takes."""
        count = arity(callback, 3, unknown=1)
        return (callback(*(self[index], index, self)[:count]) for index in range(self.size))

    def forEach(self, callback: Callback) -> None:
        for _ in self._visit(callback):
            pass

    def map(self, callback: Callback) -> Self:
        return type(self)(self._visit(callback))

    def filter(self, callback: Callback) -> Self:
        return type(self)(number for number, keep in zip(self, self._visit(callback), strict=True) if keep)

    def every(self, callback: Callback) -> bool:
        return builtins.all(self._visit(callback))

    def some(self, callback: Callback) -> bool:
        return builtins.any(self._visit(callback))

    def findIndex(self, callback: Callback) -> int:
        return next((index for index, found in enumerate(self._visit(callback)) if found), -1)

    def find(self, callback: Callback) -> float | None:
        index = self.findIndex(callback)
        return None if index < 0 else self[index]

    def reduce(self, callback: Callback, initialValue: object = NOTHING) -> Any:
        """Folds the elements with `callback(total, element, index, array)`."""
        return fold(self, callback, initialValue, range(self.size))

    def reduceRight(self, callback: Callback, initialValue: object = NOTHING) -> Any:
        return fold(self, callback, initialValue, range(self.size)[::-1])


def _store_index(index: Any) -> Any:
    """JavaScript drops a store at a negative index or at `undefined`, where NumPy makes it."""
    index = _whole(index) if isinstance(index, float) else index
    if (index is None or (isinstance(index, int | np.integer) and index < 0)) and is_debugging():
        effect = "sets every element" if index is None else "counts from the end"
        warn(
            f"a store into a typed array at index {index} {effect}, where JavaScript would ignore it; "
            "test the index first",
            RuntimeWarning,
        )
    return index


def _whole(index: float) -> int:
    """An index such as `n / 2`, which is a float in Python."""
    if not index.is_integer():
        raise IndexError(f"an index must be a whole number, got {index}")
    return int(index)


class Int8Array(TypedArray):
    BYTES_PER_ELEMENT = 1
    _element = np.dtype(np.int8)
    _exact = (int, -(2**7), 2**7 - 1)
    _convert_one = staticmethod(conversions.wrapper(8, signed=True))


class Uint8Array(TypedArray):
    BYTES_PER_ELEMENT = 1
    _element = np.dtype(np.uint8)
    _exact = (int, 0, 2**8 - 1)
    _convert_one = staticmethod(conversions.wrapper(8, signed=False))


class Uint8ClampedArray(TypedArray):
    """Bytes that clamp to 0..255, and round half to even, where the others wrap and truncate."""

    BYTES_PER_ELEMENT = 1
    _element = np.dtype(np.uint8)
    _exact = (int, 0, 2**8 - 1)
    _convert = staticmethod(conversions.to_clamped_bytes)
    _convert_one = staticmethod(conversions.to_clamped_byte)


class Int16Array(TypedArray):
    BYTES_PER_ELEMENT = 2
    _element = np.dtype(np.int16)
    _exact = (int, -(2**15), 2**15 - 1)
    _convert_one = staticmethod(conversions.wrapper(16, signed=True))


class Uint16Array(TypedArray):
    BYTES_PER_ELEMENT = 2
    _element = np.dtype(np.uint16)
    _exact = (int, 0, 2**16 - 1)
    _convert_one = staticmethod(conversions.wrapper(16, signed=False))


class Int32Array(TypedArray):
    BYTES_PER_ELEMENT = 4
    _element = np.dtype(np.int32)
    _exact = (int, -(2**31), 2**31 - 1)
    _convert_one = staticmethod(conversions.wrapper(32, signed=True))


class Uint32Array(TypedArray):
    BYTES_PER_ELEMENT = 4
    _element = np.dtype(np.uint32)
    _exact = (int, 0, 2**32 - 1)
    _convert_one = staticmethod(conversions.wrapper(32, signed=False))


class Float32Array(TypedArray):
    BYTES_PER_ELEMENT = 4
    _element = np.dtype(np.float32)
    _exact = (float, -3.4e38, 3.4e38)
    _convert_one = staticmethod(conversions.to_single)
    _convert = staticmethod(conversions.to_floats)


class Float64Array(TypedArray):
    BYTES_PER_ELEMENT = 8
    _element = np.dtype(np.float64)
    _exact = (float, -1.7e308, 1.7e308)
    _convert_one = float
    _convert = staticmethod(conversions.to_floats)
