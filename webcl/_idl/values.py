"""Numbers, enums, sequences and dictionaries, converted as Web IDL converts them, except that nothing wraps."""

import dataclasses
import math
import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from webcl import constants as cl
from webcl._idl.coercion import undefined
from webcl._idl.errors import WebCLException, show
from webcl._idl.lists import List as List

T = TypeVar("T")

#: Where the IDL wants an integer, a float is truncated: JavaScript's `/` feeds many a size.
Number: TypeAlias = SupportsIndex | float | np.floating[Any]
Numbers: TypeAlias = Sequence[Number] | np.ndarray[Any, Any]

UINT_MAX = 2**32 - 1

_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class _Omitted:
    def __repr__(self) -> str:
        return "<omitted>"


#: The default of a parameter that some overloads require and others do not have.
OMITTED: Any = _Omitted()


def is_number(value: object) -> bool:
    return isinstance(value, _NUMBERS)


def as_integer(value: object) -> int | None:
    """`value` truncated, or None if it is not a finite number."""
    if isinstance(value, float | np.floating):
        return int(value) if math.isfinite(value) else None
    try:
        return operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        return None


def unsigned(call: str, what: str, value: object, error: str = "INVALID_VALUE") -> int:
    """A size, offset or index. Raises `error` unless it is a number from 0 to 2**63 - 1."""
    number = value if type(value) is int else as_integer(value)
    if number is None or not 0 <= number < 2**63:
        raise WebCLException(
            error, f"{call}: {what} must be a non-negative number in range, got {show(value)}"
        )
    return number


def as_list(value: object) -> list[object] | None:
    """The elements of a sequence or one-dimensional array, or None for anything else."""
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, np.ndarray):
        return list(value.tolist()) if value.ndim == 1 else None
    return list(value) if isinstance(value, Sequence) and not isinstance(value, str | bytes) else None


def members(value: object) -> dict[str, object] | None:
    """The members of a dict or dataclass, with any that a program has added. None for anything else."""
    if isinstance(value, Mapping):
        return {name: each for name, each in value.items() if each is not undefined}
    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        return None
    declared = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    found = {**getattr(value, "__dict__", {}), **declared}
    return {name: each for name, each in found.items() if each is not undefined and not name.startswith("__")}


def unsigneds(
    call: str, what: str, value: object, length: int, error: str = "INVALID_VALUE"
) -> tuple[int, ...]:
    """An origin, region or work size. Raises `error` unless it is a sequence of `length` unsigned numbers."""
    elements = as_list(value)
    if elements is None or len(elements) != length:
        raise WebCLException(
            error, f"{call}: {what} must be a sequence of length {length}, got {show(value)}"
        )
    what = f"each element of {what}"
    return tuple([unsigned(call, what, element, error) for element in elements])


def boolean(call: str, what: str, value: object) -> bool:
    """A CLboolean: anything that has a truth value."""
    try:
        return bool(value)
    except ValueError:
        raise TypeError(f"{call}: {what} must be True or False, got {show(value)}") from None


def enum(call: str, what: str, value: object, names: Collection[str], error: str = "INVALID_VALUE") -> int:
    """One of the constants called `names`. Raises `error` for anything else."""
    number = as_integer(value)
    if number is None or all(number != getattr(cl, name) for name in names):
        raise WebCLException(error, f"{call}: {what} must be one of {', '.join(names)}, got {show(value)}")
    return number


def name_of(number: object, names: Iterable[str]) -> str:
    """The first of the constants called `names` that has this value, or else the value as text."""
    wanted = as_integer(number)
    return next((name for name in names if getattr(cl, name) == wanted), repr(number))


def names_of(bits: int, names: Iterable[str]) -> str:
    """A bit field, as a program would write it with the constants called `names`."""
    return " | ".join(name for name in names if bits & getattr(cl, name))


def answer(call: str, name: object, answers: Mapping[str, T]) -> T:
    """The entry of `answers`, a table by constant name, for the query whose number is `name`."""
    number = name if type(name) is int else as_integer(name)
    for key in answers:
        if getattr(cl, key) == number:
            return answers[key]
    raise WebCLException(
        "INVALID_VALUE", f"{call}: name must be one of {', '.join(answers)}, got {show(name)}"
    )
