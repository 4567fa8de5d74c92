"""Changing state on the main thread, where a signal handler may raise between any two instructions.

A change of several steps is made safe in one of four ways, of which the first is the cheapest:

1. its last step is the one that makes it count, and the earlier ones are harmless alone;
2. it can be done twice, and goes through `redo_if_interrupted`;
3. its steps are built-in functions, and go through `at_once`;
4. it goes to another thread, through `background.run_to_the_end`.

Not even `with lock:` is safe, since the exception may come between the block and the release. Use `holding`.
"""

import operator
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeAlias, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Lock: TypeAlias = "threading.RLock"

#: Guards the order of commands and their listeners, in every lane. No caller's code runs under it.
lanes_lock = threading.RLock()


def is_held(lock: Lock) -> bool:
    """Whether this thread holds `lock`."""
    return lock._is_owned()  # type: ignore[attr-defined, no-any-return]  # noqa: SLF001


def let_go(lock: Lock) -> None:
    """Releases `lock` if this thread holds it, for an exception handler that cannot know."""
    with suppress(RuntimeError):
        lock.release()


def holding(lock: Lock, job: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    """Calls `job` with `lock` held, and never leaves it held."""
    if is_held(lock):
        return job(*arguments, **named)
    try:
        with lock:
            return job(*arguments, **named)
    except BaseException:
        let_go(lock)
        raise


def locked(function: Callable[P, T]) -> Callable[P, T]:
    """Has a function always run under `lanes_lock`."""

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        return holding(lanes_lock, function, *arguments, **named)

    return call


def redo_if_interrupted(job: Callable[..., T], *arguments: object) -> T:
    """Calls a brief `job`, which does no harm if it is repeated, so that it is never left half done."""
    try:
        return job(*arguments)
    except BaseException:
        job(*arguments)
        raise


def at_once(*steps: Callable[[], object]) -> None:
    """Calls built-in functions in turn. No Python runs between them, so nothing can interrupt."""
    list(map(operator.call, steps))
