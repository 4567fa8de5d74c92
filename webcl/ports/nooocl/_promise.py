"""Promises whose handlers run, one at a time, on WebCL's callback thread.

WebCL lets that thread finish its work before the process ends, so a program may end with promises pending.

JavaScript calls a rejection unhandled once the current script has run. Here the program's own thread may attach
a handler at any time, so one is reported only when none can come: when its promise is dropped, or at exit.
"""

import atexit
import contextvars
import inspect
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from webcl import strict as webcl
from webcl.ports._shared import Array
from webcl.ports.nooocl._base import root

Handler: TypeAlias = Callable[..., object]

_lock = threading.RLock()
_unhandled: "weakref.WeakValueDictionary[int, Promise]" = weakref.WeakValueDictionary()
_exiting = threading.Event()
#: A completed user event, once there is one. Its callbacks are the public way onto the callback thread.
_completed: list[webcl.WebCLUserEvent] = []


def use_context(context: webcl.WebCLContext) -> None:
    """Offers a context for `_post`, which saves making one for it alone."""
    if not _completed:
        event = context.createUserEvent()
        event.setStatus(webcl.COMPLETE)
        _completed.append(event)
        atexit.register(_report_all)  # Later than WebCL's handler, so it runs while callbacks still do.


def _post(job: Callable[[], object]) -> None:
    if not _completed:
        use_context(root().createContext())
    _completed[0].setCallback(webcl.COMPLETE, lambda: job())


def _call(handler: Handler, value: object) -> object:
    """Calls `handler` with `value`, or without if it has no parameter, as JavaScript allows."""
    try:
        inspect.signature(handler).bind(value)
    except TypeError:
        return handler()
    except ValueError:  # A built-in function that does not tell.
        pass
    return handler(value)


class Promise:
    """A result that comes later. Continue with `then`, or `await` it in asyncio.

    `Promise(executor)` calls `executor(resolve, reject)` at once, as in JavaScript.
    """

    def __init__(self, executor: Handler | None = None) -> None:
        #: None while pending, then whether it was fulfilled, and with what.
        self._outcome: tuple[bool, Any] | None = None
        self._listeners: list[Callable[[bool, object], object]] = []
        self._claimed = self._handled = False
        if executor is not None:
            try:
                executor(self._resolve, self._reject)
            except Exception as error:
                self._reject(error)

    @staticmethod
    def resolve(value: object = None) -> "Promise":
        """A promise of `value`, or of its result if it is a promise."""
        return Promise(lambda resolve, _: resolve(value))

    @staticmethod
    def all(promises: Iterable[object]) -> "Promise":
        """A promise of the list of their results, or of the first rejection."""
        waiting, results, combined = [Promise.resolve(each) for each in promises], Array[object](), Promise()
        pending = set(range(len(waiting)))
        results += [None] * len(waiting)

        def fulfilled(index: int, value: object) -> None:
            results[index] = value
            pending.remove(index)
            if not pending:
                combined._resolve(results)

        for index, promise in enumerate(waiting):
            promise.then(partial(fulfilled, index), combined._reject)
        return combined if waiting else Promise.resolve(results)

    def then(self, onFulfilled: Handler | None = None, onRejected: Handler | None = None) -> "Promise":
        """A promise of what the handler returns or raises. It runs inside the `scope` that is current now."""
        following, context = Promise(), contextvars.copy_context()

        def react(fulfilled: bool, value: object) -> None:
            handler = onFulfilled if fulfilled else onRejected
            if handler is None:
                following._settle(fulfilled, value)
                return
            try:
                following._resolve(context.run(_call, handler, value))
            except Exception as error:
                following._reject(error)

        for handler in (onFulfilled, onRejected):
            if handler is not None and not callable(handler):
                raise TypeError(f"then: a handler must be callable or None, got {handler!r}")
        self._listen(react)
        return following

    def catch(self, onRejected: Handler) -> "Promise":
        return self.then(None, onRejected)

    def finally_(self, handler: Callable[[], object]) -> "Promise":
        """Calls `handler()` either way, and passes the outcome on. JavaScript's `finally`."""

        def after() -> Promise:
            return Promise.resolve(handler()).then(lambda: self)

        return self.then(after, after)

    def __await__(self) -> Generator[object, None, Any]:
        import asyncio

        loop, settled = asyncio.get_running_loop(), asyncio.Event()

        def wake(*outcome: object) -> None:
            with suppress(RuntimeError):  # The loop has been closed.
                loop.call_soon_threadsafe(settled.set)

        self._listen(wake)
        yield from settled.wait().__await__()
        assert self._outcome is not None
        fulfilled, value = self._outcome
        if not fulfilled:
            raise value
        return value

    def _listen(self, listener: Callable[[bool, object], object]) -> None:
        with _lock:
            self._handled = True
            if self._outcome is None:
                self._listeners.append(listener)
            else:
                _post(partial(listener, *self._outcome))

    def _claim(self) -> bool:
        """Only the first call of `resolve` or `reject` counts."""
        with _lock:
            first, self._claimed = not self._claimed, True
            return first

    def _resolve(self, value: object = None) -> None:
        if not self._claim():
            return
        if value is self:
            self._settle(False, TypeError("a promise cannot wait for itself"))
        elif inspect.iscoroutine(value):
            value.close()
            self._settle(False, TypeError("a handler cannot be `async def`; await the promise instead"))
        elif isinstance(value, Promise):
            value._listen(self._settle)
        else:
            self._settle(True, value)

    def _reject(self, reason: object = None) -> None:
        if self._claim():
            self._settle(False, reason if isinstance(reason, BaseException) else Exception(reason))

    def _settle(self, fulfilled: bool, value: object) -> None:
        with _lock:
            self._outcome = (fulfilled, value)
            listeners, self._listeners = self._listeners, []
            for listener in listeners:
                _post(partial(listener, fulfilled, value))
            if not fulfilled and not self._handled:
                _unhandled[id(self)] = self
                if _exiting.is_set():
                    _post(self._report)

    def _report(self) -> None:
        if self._outcome is not None and not self._outcome[0] and not self._handled:
            self._handled = True
            trace = "".join(traceback.format_exception(self._outcome[1]))
            print(f"Unhandled rejection of a promise:\n{trace}", end="", file=sys.stderr)

    def __del__(self) -> None:
        self._report()


def _report_all() -> None:
    """At exit, before the last handlers run. Their rejections are reported as they come."""
    with _lock:
        _exiting.set()
        for promise in list(_unhandled.values()):
            # Behind a handler that is running, which may be about to attach another to this promise.
            _post(promise._report)
