"""What has to wait until no kernel is running: freeing a driver's objects, and building a program.

For either, NVIDIA's driver waits for every kernel, and meanwhile takes no other call. So nothing could raise the
flag that stops an endless one. We put off the freeing, and do the waiting ourselves.
"""

import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress

from webcl import _driver as driver
from webcl._runtime import background, lanes, waiting

#: With more bytes than this put off, an allocation first waits for the kernels.
MOST_BYTES = 256 << 20
_SOON, _TICK = 0.5, 0.001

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
        wait_for_kernels(call)
    _free_if_idle()


def wait_for_kernels(call: str) -> None:
    for lane in list(lanes.lanes) if _wanted else ():
        for launch in list(lane.launched.values()):
            waiting.wait_quietly(call, lane.adopt(launch))


def comes_soon() -> bool:
    """Waits a little for the kernels to end, and tells whether they have."""
    deadline = time.monotonic() + _SOON
    while _wanted and _any_running():
        if time.monotonic() > deadline:
            return False
        time.sleep(_TICK)
    return True


def _any_running() -> bool:
    with suppress(driver.Error):
        for lane in list(lanes.lanes):
            if lane.unfinished_kernels():
                lane.flush()
                return True
    return False


def _free_if_idle() -> None:
    """Not on our workers: the program could launch a kernel between the look and the freeing."""
    global _bytes
    if not put_off or background.stopped:
        return
    is_worker = isinstance(threading.current_thread(), background.LibraryThread) and not waiting.in_callback()
    if not is_worker and not _any_running():
        _bytes = 0
        put_off.clear()
