"""Keeping the program's signal handlers from the drivers."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def signal_handlers_kept() -> Iterator[None]:
    """Undoes the handlers that LLVM-based drivers install: PoCL when it lists its devices, Intel's with a context.

    With them in place, the first Ctrl-C resets every handler in the process, PoCL's own for SIGFPE
    included. That one is left alone here: it is what lets a kernel survive a division by zero.
    """
    if os.name != "posix":
        yield
        return
    sigaction = ctypes.CDLL(None).sigaction
    names = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGTERM", "SIGPIPE")
    saved = {int(signal.Signals[name]): ctypes.create_string_buffer(256) for name in names}
    for number, action in saved.items():
        sigaction(number, None, action)
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)
