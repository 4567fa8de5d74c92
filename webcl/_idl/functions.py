"""Calling a program's functions as JavaScript would, with spare arguments dropped and missing ones None."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from webcl._idl.errors import show, warn

Callback: TypeAlias = Callable[..., object]


def require_callback(call: str, what: str, value: object) -> Callback:
    if not callable(value):
        raise TypeError(f"{call}: {what} must be callable, got {show(value)}")
    if inspect.iscoroutinefunction(value) or inspect.iscoroutinefunction(type(value).__call__):
        warn(
            f"{call}: {what} is an `async def`, whose body will never run, since callbacks are called outside any "
            "event loop; pass a plain function, or `await` the event",
            RuntimeWarning,
        )
    return value


def arity(callback: Callback, offered: int, unknown: int) -> int:
    """How many arguments to call `callback` with, of `offered`: JavaScript lets it take fewer, or more.

    `unknown` is the answer for a built-in function that does not tell.
    """
    try:
        parameters = inspect.signature(callback).parameters.values()
    except (TypeError, ValueError):
        return unknown
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    most = offered if any(p.kind is p.VAR_POSITIONAL for p in parameters) else len(positional)
    return max(min(offered, most), sum(p.default is p.empty for p in positional))


def fitted(callback: Callback, *arguments: object) -> Callable[[], object]:
    """`callback` with as many of `arguments` bound as it takes."""
    count = arity(callback, len(arguments), unknown=len(arguments))
    return partial(callback, *arguments[:count], *[None] * (count - len(arguments)))
