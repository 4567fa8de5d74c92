"""A set of objects that does not keep them alive."""

import weakref
from typing import Generic, TypeVar

T = TypeVar("T")


class Registry(Generic[T]):
    """Like `weakref.WeakSet`, but safe to list while another thread adds to it, and in order of adding."""

    def __init__(self) -> None:
        self._references: dict[weakref.ref[T], None] = {}

    def add(self, member: T) -> None:
        self._references[weakref.ref(member, self._references.pop)] = None

    def members(self) -> list[T]:
        return [member for reference in self._references.copy() if (member := reference()) is not None]
