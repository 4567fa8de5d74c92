"""`scope`: releasing objects when the work that made them has ended."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from typing import Any, TypeVar

from webcl.ports.nooocl._base import Members, Wrapper, scoped
from webcl.ports.nooocl._promise import Promise

T = TypeVar("T")

#: The scopes that `begin` has put aside, outermost first.
_outer: "ContextVar[tuple[Members | None, ...]]" = ContextVar("outer", default=())


class _Scope:
    def __call__(self, body: Callable[[], Any]) -> Any:
        """Calls `body`, and releases what it and its handlers made once it, or the promise it returns, has ended.

        The result is passed on. Objects in it, alone or in a list or dict, move to the enclosing scope.
        """
        members: Members = []
        outer, token = scoped.get(), scoped.set(members)
        try:
            result = body()
        except BaseException:
            _release(members)
            raise
        finally:
            scoped.reset(token)
        if isinstance(result, Promise):
            return result.then(lambda value: _escape(value, members, outer)).finally_(
                lambda: _release(members)
            )
        if inspect.isawaitable(result):
            return _awaited(result, members, outer)
        _escape(result, members, outer)
        _release(members)
        return result

    def begin(self) -> None:
        """Opens a scope that lasts until `end`."""
        _outer.set((*_outer.get(), scoped.get()))
        scoped.set([])

    def end(self) -> None:
        """Releases what was made since the matching `begin`."""
        if not _outer.get():
            raise RuntimeError("scope.end: there is no open scope; call scope.begin first")
        _release(scoped.get() or [])
        scoped.set(_outer.get()[-1])
        _outer.set(_outer.get()[:-1])

    def escape(self, value: T) -> T:
        """Keeps the objects in `value` from being released by the current scope."""
        return _escape(value, scoped.get() or [], None)


scope = _Scope()


async def _awaited(work: Awaitable[T], members: Members, outer: Members | None) -> T:
    token = scoped.set(members)
    try:
        return _escape(await work, members, outer)
    finally:
        scoped.reset(token)
        _release(members)


def _escape(value: T, members: Members, outer: Members | None) -> T:
    parts: object = list(value.values()) if isinstance(value, Mapping) else value
    for part in parts if isinstance(parts, list | tuple) else [parts]:
        if isinstance(part, Wrapper) and part in members:
            members.remove(part)
            if outer is not None:
                outer.append(part)
    return value


def _release(members: Members) -> None:
    while members:
        members.pop().release()
