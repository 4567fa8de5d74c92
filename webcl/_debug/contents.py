"""Finds a host array whose type contradicts the pointer through which a kernel uses the same bytes."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from webcl._arrays.typed_arrays import TypedArray
from webcl._debug.findings import Caller, Findings
from webcl._language import ctype
from webcl._language.usage import Shared

T = TypeVar("T")

#: How many separate spans of one buffer are remembered.
_MOST_SPANS = 64


class HostType(NamedTuple):
    """The elements of the array that a call was given."""

    caller: Caller
    dtype: np.dtype[np.generic]
    is_typed_array: bool

    @classmethod
    def of(cls, caller: Caller, array: np.ndarray) -> "HostType":
        return cls(caller, array.dtype, isinstance(array, TypedArray))

    def __str__(self) -> str:
        order = {">": "big-endian ", "<": "little-endian "}.get(self.dtype.byteorder, "")
        return f"{'' if self.dtype.isnative else order}{self.dtype.name}"


class Pointer(NamedTuple):
    """A kernel's parameter, in a launch."""

    kernel: str
    parameter: Shared
    findings: Findings


class _Spans(Generic[T]):
    """A value for each of some ranges of bytes."""

    def __init__(self) -> None:
        self._spans: list[tuple[int, int, T]] = []

    def set(self, start: int, end: int, value: T | None) -> None:
        parts = ((low, min(high, start), old) for low, high, old in self._spans)
        rest = ((max(low, end), high, old) for low, high, old in self._spans)
        kept = [each for each in (*parts, *rest) if each[0] < each[1]]
        self._spans = ([*kept, (start, end, value)] if value is not None else kept)[-_MOST_SPANS:]

    def within(self, start: int, end: int) -> Iterator[tuple[int, int, T]]:
        clipped = ((max(low, start), min(high, end), value) for low, high, value in self._spans)
        return (each for each in clipped if each[0] < each[1])


class Contents:
    """What the bytes of a buffer have been taken for. Its sub-buffers share this, and an image's stays empty."""

    def __init__(self) -> None:
        self._fills: _Spans[HostType] = _Spans()
        #: The last that used each byte, since it was filled.
        self._pointers: _Spans[Pointer] = _Spans()

    def fill(self, start: int, end: int, source: HostType | None) -> None:
        self._fills.set(start, end, source)
        self._pointers.set(start, end, None)

    def copy(self, start: int, end: int, source: "Contents", origin: int) -> None:
        shift = start - origin
        fills = list(source._fills.within(origin, end - shift))  # noqa: SLF001
        pointers = list(source._pointers.within(origin, end - shift))  # noqa: SLF001
        self.fill(start, end, None)
        for low, high, fill in fills:
            self._fills.set(low + shift, high + shift, fill)
        for low, high, pointer in pointers:
            self._pointers.set(low + shift, high + shift, pointer)

    def use(self, start: int, end: int, pointer: Pointer, writes: bool) -> None:
        """A kernel may write what it likes over bytes that another has had."""
        for low, high, fill in self._fills.within(start, end):
            if not (writes and any(self._pointers.within(low, high))):
                _check(fill, "filled a buffer from", pointer)
        self._pointers.set(start, end, pointer)
        if writes:
            self._fills.set(start, end, None)

    def read(self, start: int, end: int, target: HostType) -> None:
        for _, _, pointer in self._pointers.within(start, end):
            _check(target, "read a buffer into", pointer)


def _check(host: HostType, action: str, pointer: Pointer) -> None:
    parameter = pointer.parameter
    declared = parameter.types[0]
    if not isinstance(declared, ctype.Scalar | ctype.Vector) or any(
        _suits(host, each) for each in parameter.types
    ):
        return
    right = np.dtype((declared.element if isinstance(declared, ctype.Vector) else declared).dtype)
    pointer.findings.add(
        (pointer.kernel, parameter.name, host),
        f"{host.caller} {action} an array of {host}, but kernel {pointer.kernel!r} takes that buffer as "
        f"`{parameter.space} {declared.name}* {parameter.name}`; use an array of {right.name}",
        host.caller,
    )


def _suits(host: HostType, type: ctype.Type) -> bool:
    lane, dtype = ctype.lane(type), host.dtype
    if lane is not None and dtype.kind == "b":
        return lane.size == 1
    if lane is None or dtype.kind not in "iufc" or dtype.itemsize == 1:
        return True
    if not dtype.isnative:
        return False
    size = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize
    if lane.size == 1:  # Any data may be taken as bytes, but NumPy's default types are rarely meant to be.
        return size < 8
    if dtype.kind in "fc":
        return lane.kind == "float" and size == lane.size
    if lane.kind == "float":
        return lane == ctype.HALF and size == 2
    # A short vector may be packed in a word, and JavaScript holds a `long` in two.
    return (
        size == lane.size or size == type.size == 4 or (host.is_typed_array and (size, lane.size) == (4, 8))
    )
