"""Calling the user's callbacks: on the one callback thread, never inline, with no lock held."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from webcl._idl.errors import show
from webcl._runtime import background, process, waiting
from webcl._runtime.lanes import Listener

Callback: TypeAlias = Callable[..., object]

#: While a callback runs: whether it is still wanted. One that only passes the news on asks again on delivery.
still_wanted: Callable[[], bool] = bool


def require_callable(call: str, what: str, value: object) -> None:
    if not callable(value):
        raise TypeError(f"{call}: {what} must be callable, got {show(value)}")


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


def fitted(callback: Callback, *arguments: Any) -> background.Job:
    """`callback` with its arguments bound as JavaScript would: spare ones dropped, missing ones None."""
    count = arity(callback, len(arguments), unknown=len(arguments))
    return partial(callback, *arguments[:count], *[None] * (count - len(arguments)))


def notifier(job: background.Job, wanted: Callable[[], bool]) -> Listener:
    """A listener that has `job` run on the callback thread, unless it is no longer `wanted` by then."""

    def deliver() -> None:
        global still_wanted
        if wanted() and not process.ending:
            try:
                for report in waiting.after_wait:
                    report()
            finally:  # A warning may have been made an error.
                still_wanted = wanted
            try:
                job()
            except SystemExit as request:
                process.exit_from_callback(request)
            finally:
                still_wanted = bool  # Or it would keep the callback's objects alive.

    return partial(background.post, deliver)
