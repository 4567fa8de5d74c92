"""Keeping the program's signal handlers from the drivers, and its signals from their linker."""

import ctypes
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

#: Those that are sent to a program from outside, and that it may handle.
_NAMES = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGTERM", "SIGPIPE")


@contextmanager
def signals_blocked() -> Iterator[None]:
    """Threads and processes that start within this inherit the block, and so do those that they start.

    A terminal sends Ctrl-C to the whole process group, and PoCL aborts if that kills its linker.
    """
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.Signals[name] for name in _NAMES])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def signal_handlers_kept() -> Iterator[None]:
    """Undoes the handlers that LLVM-based drivers install: PoCL when it lists its devices, Intel's with a context.

    With them in place, the first Ctrl-C resets every handler in the process, PoCL's own for SIGFPE
    included. That one is left alone here: it is what lets a kernel survive a division by zero.
    """
    if sys.platform == "win32":
        yield
        return
    sigaction = ctypes.CDLL(None).sigaction
    saved = {int(signal.Signals[name]): ctypes.create_string_buffer(256) for name in _NAMES}
    for number, action in saved.items():
        sigaction(number, None, action)
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)
