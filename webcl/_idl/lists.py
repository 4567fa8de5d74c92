"""The lists that WebCL returns."""

import builtins
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from webcl._idl.coercion import identical, joined, to_integer, to_text, truthy, undefined
from webcl._idl.functions import Callback, arity

T = TypeVar("T")

#: The default of a parameter for which `undefined` is a value like any other.
NOTHING = object()


class List(list[T]):
    """A list that also has the members of a JavaScript array, except where Python's list has the same name."""

    def _like(self, elements: Iterable[Any]) -> Any:
        return List(elements)

    def _has(self, index: int) -> bool:
        return index < len(self)

    @property
    def length(self) -> int:
        return len(self)

    def at(self, index: float) -> Any:
        return (
            self[place % len(self)] if -len(self) <= (place := to_integer(index)) < len(self) else undefined
        )

    def indexOf(self, value: object, fromIndex: float = 0) -> int:
        places = range(len(self))[to_integer(fromIndex) :]
        return next((index for index in places if identical(self[index], value)), -1)

    def lastIndexOf(self, value: object, fromIndex: float = -1) -> int:
        places = range(len(self))[: to_integer(fromIndex) + 1 or None]
        return next((index for index in reversed(places) if identical(self[index], value)), -1)

    def includes(self, value: object, fromIndex: float = 0) -> bool:
        if isinstance(value, float) and value != value:
            return any(isinstance(each, float) and each != each for each in self.slice(fromIndex))
        return self.indexOf(value, fromIndex) >= 0

    def join(self, separator: str = ",") -> str:
        return joined(self, "," if separator is undefined else to_text(separator))

    def toString(self) -> str:
        return self.join()

    def slice(self, begin: float = 0, end: float = undefined) -> "List[T]":
        return self._like(self[to_integer(begin) : to_integer(end, len(self))])  # type: ignore[no-any-return]

    def concat(self, *others: object) -> "List[Any]":
        parts = (part if isinstance(part, list) else [part] for part in (self, *others))
        return self._like(element for part in parts for element in part)  # type: ignore[no-any-return]

    def push(self, *elements: T) -> int:
        self.extend(elements)
        return len(self)

    def shift(self) -> Any:
        return self.splice(0, 1).at(0)

    def unshift(self, *elements: T) -> int:
        self[:0] = elements
        return len(self)

    def splice(self, start: float, count: Any = NOTHING, *elements: T) -> "List[T]":
        first = builtins.slice(to_integer(start), None).indices(len(self))[0]
        last = len(self) if count is NOTHING else first + max(to_integer(count), 0)
        removed = self.slice(first, last)
        self[first:last] = elements
        return removed

    def _visit(self, callback: Callback) -> Iterator[tuple[int, T, object]]:
        """Each index and element, with `callback(element, index, array)`, given as many as it takes."""
        count = arity(callback, 3, unknown=1)
        for index in range(len(self)):
            if self._has(index):
                element = self[index]
                yield index, element, callback(*(element, index, self)[:count])

    def forEach(self, callback: Callback) -> None:
        for _ in self._visit(callback):
            pass

    def map(self, callback: Callback) -> "List[Any]":
        results: List[Any] = self.slice()
        for index, _, result in self._visit(callback):
            results[index] = result
        return results

    def filter(self, callback: Callback) -> "List[T]":
        return self._like(element for _, element, keep in self._visit(callback) if truthy(keep))  # type: ignore[no-any-return]

    def every(self, callback: Callback) -> bool:
        return all(truthy(result) for _, _, result in self._visit(callback))

    def some(self, callback: Callback) -> bool:
        return self.findIndex(callback) >= 0

    def findIndex(self, callback: Callback) -> int:
        return next((index for index, _, found in self._visit(callback) if truthy(found)), -1)

    def find(self, callback: Callback) -> Any:
        return next((element for _, element, found in self._visit(callback) if truthy(found)), undefined)

    def reduce(self, callback: Callback, initialValue: object = NOTHING) -> Any:
        """Folds the elements with `callback(total, element, index, array)`."""
        return fold(self, callback, initialValue, list(filter(self._has, range(len(self)))))

    def reduceRight(self, callback: Callback, initialValue: object = NOTHING) -> Any:
        return fold(self, callback, initialValue, list(filter(self._has, range(len(self))))[::-1])


def fold(array: Any, callback: Callback, total: object, indices: Sequence[int]) -> object:
    if total is NOTHING:
        if not indices:
            raise TypeError("reduce of an empty array needs an initialValue")
        total, indices = array[indices[0]], indices[1:]
    count = arity(callback, 4, unknown=2)
    for index in indices:
        total = callback(*(total, array[index], index, array)[:count])
    return total
