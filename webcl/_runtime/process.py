"""The end of the process, and fork.

At exit, as in Node, work in flight runs to its end and its callbacks are called. Commands that still wait
for a user event are dropped. Only then do our threads stop: drivers abort if the interpreter goes first. A
program that died of an exception, or of Ctrl-C, has its kernels stopped instead.

Drivers do not survive a fork. In a child every call raises, and nothing is freed.
"""

import atexit
import ctypes
import os
import sys
import threading
import time
from contextlib import suppress
from functools import cache, partial
from typing import NoReturn, Protocol

from webcl import _driver as driver
from webcl._idl.errors import WebCLException, warn
from webcl._runtime import background, lanes, stopping, waiting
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
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_in_child)
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "on_exit"):
        # A child leaves once Python has finished, before the drivers' destructors, which may wait for threads
        # that are gone. The functions are found here because the loader kills a child that calls it, if a
        # driver was loading a kernel at the fork.
        os.register_at_fork(after_in_child=partial(libc.on_exit, libc["_exit"], None))


def _leak(value: object) -> None:
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _in_child() -> None:
    global forked
    forked = True
    background.forget_threads()
    _leak(list(lanes.lanes))
    _leak([context.disown() for context in contexts.members()])


def _at_exit() -> None:
    global ending
    if forked:
        return
    cause = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    ending = ending or cause is not None
    if cause is not None:
        stopping.stop_everything()
    if isinstance(cause, KeyboardInterrupt):
        # Python ends by the signal. Nothing may be freed on the way: a driver can make that wait for the kernel.
        _leak([list(lanes.lanes), *(context.holdings() for context in contexts.members())])
        background.stop(join=False)
        return
    try:
        _drain()
    except KeyboardInterrupt:  # Nothing but this gets rid of a native kernel that never ends.
        stopping.stop_everything()
        exit_now(130)
    background.stop(join=True)
    if _exit_status:
        exit_now(_exit_status)
    if threading.active_count() > 1:
        _shut_out_daemon_threads()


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


def _drain() -> None:
    background.wait_until_idle()
    for lane in list(lanes.lanes):
        with suppress(driver.Error):  # A marker for what the driver has, ahead of whatever is held.
            try:
                waiting.wait("exit", lane.adopt(driver.marker(lane.borrow(), None)))
            except WebCLException as overrun:
                warn(overrun.message, RuntimeWarning)
    background.wait_until_idle()


def _shut_out_daemon_threads() -> None:
    """Stops the program's remaining threads at their next command, and lets those inside the driver leave it."""
    lanes.lock.acquire()  # For good. It is reentrant, so later exit handlers on this thread still work.
    for lane in list(lanes.lanes):
        with suppress(driver.Error):
            lane.close()
    time.sleep(0.02)
