"""Puts off freeing a driver's objects until no kernel is running.

To free memory or a program, NVIDIA's driver waits for every kernel, and meanwhile takes no other call. So nothing
could raise the flag that stops an endless one.
"""

import threading
import weakref
from collections.abc import Callable
from contextlib import suppress

from webcl import _driver as driver
from webcl._runtime import background, lanes, waiting

#: With more bytes than this put off, an allocation first waits for the kernels.
MOST_BYTES = 256 << 20

_wanted = False
put_off: list[object] = []
_bytes = 0


def begin() -> None:
    """Call this once a device with memory of its own is in use. Until then, all is freed at once."""
    global _wanted
    _wanted = True
    waiting.call_after_waits(_free_if_idle)


def keep_until_idle(handle: object, size: int = 0) -> None:
    global _bytes
    if _wanted:
        put_off.append(handle)
        _bytes += size


def tie(owner: object, handle: object, size: int = 0) -> Callable[[], object]:
    """Keeps `handle` until `owner` has gone, or the result is called, and then until no kernel is running."""
    if not _wanted:
        return _free_if_idle
    finalizer = weakref.finalize(owner, _dispose, handle, size)
    finalizer.atexit = False
    return finalizer


def _dispose(handle: object, size: int) -> None:
    keep_until_idle(handle, size)
    _free_if_idle()


def make_room(call: str) -> None:
    """Comes before an allocation, so that a loop which never waits cannot fill the device."""
    if _bytes > MOST_BYTES:
        for lane in list(lanes.lanes):
            for launch in list(lane.launched.values()):
                waiting.wait_quietly(call, lane.adopt(launch))
    _free_if_idle()


def _free_if_idle() -> None:
    """Not on our own threads: the program's could launch a kernel between the look and the freeing."""
    global _bytes
    if not put_off or background.stopped or isinstance(threading.current_thread(), background.LibraryThread):
        return
    with suppress(driver.Error):
        if any(lane.unfinished_kernels() for lane in list(lanes.lanes)):
            return
    _bytes = 0
    put_off.clear()
