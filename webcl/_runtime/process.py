"""The end of the process, and fork.

At exit, as in Node, work in flight runs to its end and its callbacks are called. Commands that still wait
for a user event are dropped. Only then do our threads stop: drivers abort if the interpreter goes first. A
program that died of an exception, or of Ctrl-C, has its kernels stopped instead.

Daemon threads are turned away first (`daemons.py`), or their work would never end.

Drivers do not survive a fork. In a child every call raises, and nothing is freed.
"""

import atexit
import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NoReturn, Protocol

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl.errors import WebCLException
from webcl._runtime import background, daemons, idle, lanes, overruns, stopping, waiting
from webcl._runtime.registry import Registry


class Inherited(Protocol):
    def holdings(self) -> object:
        """This object, and all that was made from it."""

    def disown(self) -> object:
        """Makes this object unusable, and returns what must never be freed."""


#: Whether this is the child of a process that had started a driver.
forked = False
#: Whether the program died of an exception or a callback has exited, so that no more callbacks should run.
ending = False
_exit_status = 0
#: Seconds that the main thread is given to run its last lines, which in JavaScript precede every callback.
_LAST_LINES = 1.0
#: Seconds that exit waits for what only daemon threads have a use for.
_GRACE = 1.0
_TICK = 0.001
#: Every context, through which all other driver objects are found.
contexts: Registry[Inherited] = Registry()


def refuse_if_forked(call: str) -> None:
    if forked:
        raise WebCLException(
            "INVALID_OPERATION",
            f"{call}: OpenCL drivers do not work in a forked child; start processes with "
            'multiprocessing.get_context("spawn"), or fork before the first WebCL call',
        )


@cache
def watch() -> None:
    """Installs the handlers for exit and fork. Call it before the drivers start."""
    atexit.register(_at_exit)
    if sys.platform == "win32":
        return
    os.register_at_fork(after_in_child=_in_child)
    # In a child they may wait for threads that are gone. The functions are found here because the loader kills a
    # child that calls it, if a driver was loading a kernel at the fork.
    if skip := _skipper_of_destructors():
        os.register_at_fork(after_in_child=skip)


@cache
def _skipper_of_destructors() -> Callable[[], object] | None:
    """A function that has the process leave once Python has finished, before the drivers' destructors."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "on_exit"):
        return partial(libc.on_exit, libc["_exit"], None)
    return None


def _leak(value: object) -> None:
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _leak_everything() -> None:
    """Kernels may be using the memory, and a driver can make freeing it wait for them."""
    _leak([list(lanes.lanes), idle.put_off, *(context.holdings() for context in contexts.members())])


def _in_child() -> None:
    global forked
    forked = True
    background.forget_threads()
    _leak(list(lanes.lanes))
    _leak([context.disown() for context in contexts.members()])


def _at_exit() -> None:
    global ending
    if forked or background.stopped:
        return
    cause = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    ending = ending or cause is not None
    deadline = time.monotonic() + _GRACE
    daemons.close()
    if cause is not None:
        stopping.stop_everything()
    if isinstance(cause, KeyboardInterrupt):  # Python then ends by the signal.
        _leak_everything()
        while not _is_quiet() and time.monotonic() < deadline:
            time.sleep(_TICK)
        background.stop(join=False)
        return
    try:
        _Drain().run()
    except KeyboardInterrupt:  # Nothing but this gets rid of a native kernel that never ends.
        stopping.stop_everything()
        exit_now(130)
    background.stop(join=True)
    if _exit_status:
        exit_now(_exit_status)


def exit_from_callback(request: SystemExit) -> None:
    """`sys.exit` in a callback ends the program if only callbacks are left of it, as `process.exit` would."""
    global ending, _exit_status
    threading.main_thread().join(_LAST_LINES)
    if threading.main_thread().is_alive():
        print("webcl: sys.exit in a callback is ignored while the main thread runs", file=sys.stderr)
        return
    if not isinstance(request.code, int | None):
        print(request.code, file=sys.stderr)
    ending = True
    _exit_status = request.code if isinstance(request.code, int) else int(request.code is not None)


def exit_now(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()
    os._exit(status)


def _is_quiet() -> bool:
    """Whether no other thread is inside the driver, or about to be."""
    return not daemons.any_inside() and background.idle()


class _Drain:
    """The wait at exit. It stops the kernels that daemon threads have left, unless a callback waits behind them."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._stopped: set[lanes.Lane] = set()

    def run(self) -> None:
        self._wait_until(_is_quiet)
        for lane in list(lanes.lanes):
            with suppress(driver.Error):
                self._finish(lane)
        self._wait_until(background.idle)
        for job in waiting.after_wait:  # For the queues that were gone by now.
            job()
        overruns.warn_of_untold()

    def _finish(self, lane: lanes.Lane) -> None:
        # A marker for what the driver has, ahead of whatever is held.
        last, skip_destructors = lane.adopt(driver.marker(lane.borrow(), None)), _skipper_of_destructors()
        lane.flush()
        self._wait_until(lambda: last.status() <= cl.COMPLETE or (skip_destructors and self._is_stuck(lane)))
        if skip_destructors and last.status() > cl.COMPLETE:
            _leak_everything()
            skip_destructors()
            return
        waiting.wait_quietly("exit", last)

    def _is_stuck(self, lane: lanes.Lane) -> bool:
        """Whether stopping has not helped, as it does not with native kernels, or those still to be linked."""
        return lane in self._stopped and time.monotonic() - self._began > 2 * _GRACE

    def _wait_until(self, condition: Callable[[], object]) -> None:
        began = time.monotonic()
        while not condition():
            time.sleep(min((time.monotonic() - began) / 10, background.PATIENCE))
            if time.monotonic() - self._began > _GRACE:
                for lane in daemons.abandoned - self._stopped:
                    if not lane.has_listeners():
                        self._stopped.add(lane)
                        stopping.raise_flags(lane)
