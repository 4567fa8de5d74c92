"""Arrays and typed arrays that are indexed as JavaScript's are: outside them a read is `undefined`."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Self

import numpy as np

from webcl._arrays import typed_arrays
from webcl._arrays.array_buffer import PlainResults
from webcl._arrays.conversions import SCALARS
from webcl._idl.coercion import Undefined, to_integer, to_number, to_text, undefined
from webcl._idl.lists import List
from webcl.js._errors import RangeError
from webcl.js._objects import (
    Bound,
    Function,
    Object,
    Untranslated,
    call,
    lookup,
    mark,
    own,
    to_index,
    unbound,
)

#: Stands in an array for an element that was never set.
_HOLE = Undefined()
#: The most elements that may be left unset at once. JavaScript's arrays are sparse, and ours are not.
_MOST_HOLES = 2**27
_element = list.__getitem__
_store = list.__setitem__
_item = np.ndarray.item


def has_index(array: Any, index: int) -> bool:
    return index < len(array) and not (isinstance(array, list) and _element(array, index) is _HOLE)


def is_member(array: "np.ndarray[Any, Any]", name: str) -> bool:
    """Whether JavaScript's class has this member, and not only NumPy's."""
    return (
        not name.startswith("_")
        and name not in ("prototype", "of", "from_")
        and (name in ("fill", "sort") or not hasattr(np.ndarray, name))
        and hasattr(array, name)
    )


def elements_of(source: Any) -> list[Any]:
    """Those of anything that has a `length`."""
    if isinstance(source, Object):
        return [unbound(source[index]) for index in range(to_integer(source.length))]
    return list(source)


class Array(List[Any]):
    """`Array(3)` has three unset elements, and `Array.of(3)` is `[3]`. A store past the end makes it grow."""

    prototype: ClassVar[Object] = Object()

    def __init__(self, *elements: Any) -> None:
        if len(elements) == 1 and type(elements[0]) in (int, float):
            self.length = elements[0]
        else:
            super().__init__(elements)

    @staticmethod
    def of(*elements: object) -> "Array":
        return Array.from_(elements)

    @staticmethod
    def from_(source: Any, mapFn: Callable[..., object] | None = None) -> "Array":
        """JavaScript's `from`."""
        array = Array()
        array.extend(elements_of(source))
        return array.map(mapFn) if mapFn else array  # type: ignore[return-value]

    @staticmethod
    def isArray(value: object) -> bool:
        return isinstance(value, list)

    def _like(self, elements: Iterable[Any]) -> "Array":
        return Array.from_(elements)

    def _has(self, index: int) -> bool:
        return has_index(self, index)

    @property
    def length(self) -> int:
        return len(self)

    @length.setter
    def length(self, value: float) -> None:
        length = to_index(to_number(value))
        if length is None or length >= 2**32:
            raise RangeError("Invalid array length")
        if length - len(self) > _MOST_HOLES:
            raise Untranslated(
                f"an array cannot grow by more than {_MOST_HOLES} at once, to {length}; use an Object"
            )
        self[length:] = [_HOLE] * (length - len(self))

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int and key >= 0:
            try:
                value = _element(self, key)
            except IndexError:
                return undefined
            return undefined if value is _HOLE else value
        if isinstance(key, slice):
            return _element(self, key)
        index = to_index(key)
        if index is not None:
            return self[index]
        name = to_text(key)
        return getattr(self, name) if name in vars(self) or name == "length" else self.__getattr__(name)

    def __setitem__(self, key: Any, value: Any) -> None:
        if (type(key) is int and 0 <= key < len(self)) or isinstance(key, slice):
            _store(self, key, value)
        elif (index := to_index(key)) is None:
            setattr(self, to_text(key), value)
        elif index == len(self):
            self.append(value)
        else:
            self.length = max(index + 1, len(self))
            _store(self, index, value)

    def __delitem__(self, key: Any) -> None:
        if (index := to_index(key)) is not None and index < len(self):
            _store(self, index, _HOLE)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = lookup(Array.prototype, name, self)
        return Bound(value, self) if type(value) is Function else value

    def __iter__(self) -> Iterator[Any]:
        return (undefined if value is _HOLE else value for value in super().__iter__())

    def __bool__(self) -> bool:
        return True

    def pop(self) -> Any:  # type: ignore[override]
        return self.splice(-1).at(0)

    def forEach(self, callback: Callable[..., object]) -> Any:
        super().forEach(callback)
        return undefined

    def reverse(self) -> Self:  # type: ignore[override]
        super().reverse()
        return self

    def fill(self, value: object, begin: float = 0, end: float = undefined) -> Self:
        for index in range(len(self))[to_integer(begin) : to_integer(end, len(self))]:
            self[index] = value
        return self

    def sort(self, compare: Any = undefined) -> Self:  # type: ignore[override]
        """Sorts by `compare(a, b)`, or else as text, so that 10 comes before 9."""
        order: Any = functools.cmp_to_key(lambda a, b: to_number(call(compare, undefined, a, b)))  # type: ignore[arg-type,return-value]
        present = sorted(
            (value for value in self if value is not undefined), key=order if compare else to_text
        )
        self[:] = present + [undefined] * (len(self) - len(present))
        return self


def _generic(name: str) -> Function:
    """A method of `Array.prototype`, which also works on whatever is like an array."""

    def method(this: Any, *arguments: object) -> Any:
        array = this if isinstance(this, Array) else Array.from_(this)
        result = call(getattr(Array, name), undefined, array, *arguments)
        if array is this or name not in _CHANGING:
            return result
        if isinstance(this, Object):
            raise Untranslated(f"webcl.js cannot {name} what is only like an array")
        this[:] = array
        return this if result is array else result

    return Function(method)


_CHANGING = ("push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill")
METHODS = frozenset(
    {*vars(List), *_CHANGING} - {"length"} - {name for name in vars(List) if name.startswith("_")}
)
own(Array.prototype).update({name: _generic(name) for name in METHODS}, constructor=Array)
mark(Array.prototype, "__hidden__", *own(Array.prototype))


def _numbers(source: Any) -> Any:
    if isinstance(source, Object | list | tuple):
        return [value if type(value) is float else to_number(value) for value in elements_of(source)]
    return source


class _Indexed(PlainResults):
    """Comes before a typed array of `webcl`, and drops the stores that NumPy would refuse or put at the end."""

    prototype: ClassVar[Object]

    def __new__(cls, source: Any = 0, byteOffset: Any = 0, length: Any = undefined) -> Self:
        if source is None or isinstance(source, str | float | Undefined):
            source = to_integer(source)
        length = None if length is undefined else to_integer(length)
        return super().__new__(cls, _numbers(source), to_integer(byteOffset), length)  # type: ignore[arg-type]

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int:
            try:
                return _item(self, key) if key >= 0 else undefined
            except (IndexError, OverflowError):
                return undefined
        if isinstance(key, _NUMPY_KEYS):
            return super().__getitem__(key)
        if (index := to_index(key)) is not None:
            return self[index]
        name = to_text(key)
        return (
            getattr(self, name)
            if is_member(self, name) and name not in vars(self)
            else vars(self).get(name, undefined)
        )

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is int:
            if 0 <= key < len(self):
                kind, lowest, highest = self._exact  # type: ignore[attr-defined]
                if type(value) is not kind or not lowest <= value <= highest:
                    value = self._convert_one(value if type(value) in SCALARS else to_number(value))  # type: ignore[attr-defined]
                _set(self, key, value)
        elif isinstance(key, _NUMPY_KEYS):
            super().__setitem__(key, _numbers(value))
        elif (index := to_index(key)) is not None:
            self[index] = value
        elif isinstance(key, str):
            vars(self)[key] = value

    def subarray(self, begin: Any = 0, end: Any = undefined) -> Self:
        return self[to_integer(begin) : to_integer(undefined if end is None else end, len(self))]  # type: ignore[no-any-return]

    def fill(self, value: Any, begin: Any = 0, end: Any = undefined) -> Self:  # type: ignore[override]
        self.subarray(begin, end)[:] = to_number(value)
        return self

    def slice(self, begin: Any = 0, end: Any = undefined) -> Self:
        return self.subarray(begin, end).copy()


_set = np.ndarray.__setitem__
_NUMPY_KEYS = (slice, tuple, np.ndarray, type(...))


class Int8Array(_Indexed, typed_arrays.Int8Array):
    pass


class Uint8Array(_Indexed, typed_arrays.Uint8Array):
    pass


class Uint8ClampedArray(_Indexed, typed_arrays.Uint8ClampedArray):
    pass


class Int16Array(_Indexed, typed_arrays.Int16Array):
    pass


class Uint16Array(_Indexed, typed_arrays.Uint16Array):
    pass


class Int32Array(_Indexed, typed_arrays.Int32Array):
    pass


class Uint32Array(_Indexed, typed_arrays.Uint32Array):
    pass


class Float32Array(_Indexed, typed_arrays.Float32Array):
    pass


class Float64Array(_Indexed, typed_arrays.Float64Array):
    pass


def _own_method(name: str) -> Function:
    return Function(lambda this, *arguments: call(getattr(this, name), this, *arguments))


def _give_prototype(kind: type[_Indexed]) -> None:
    sample = kind()
    names = [name for name in dir(kind) if is_member(sample, name) and inspect.isroutine(getattr(kind, name))]
    kind.prototype = Object({name: _own_method(name) for name in names}, constructor=kind)
    mark(kind.prototype, "__hidden__", *own(kind.prototype))


TYPED = {kind.__name__: kind for kind in _Indexed.__subclasses__()}
for _kind in TYPED.values():
    _give_prototype(_kind)
