"""The program's daemon threads, at exit.

Python ends such a thread by unwinding its stack, which aborts the process if pyopencl is on it. So once exit has
begun, a WebCL call on one raises SystemExit, which ends it quietly and frees its locks, and exit waits for the
calls that were under way.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from webcl._runtime import lanes
from webcl._runtime.background import PATIENCE, LibraryThread

#: Whether exit has begun.
closed = False
#: The lanes that they were using when exit began, or when they were turned away.
abandoned: set[lanes.Lane] = set()

_inside: set[int] = set()
_turns = threading.Semaphore(os.cpu_count() or 1)


def is_daemon() -> bool:
    """Whether this thread is one of the program's, and one that exit does not wait for."""
    thread = threading.current_thread()
    return thread.daemon and not isinstance(thread, LibraryThread)


def admit(lane: lanes.Lane | None = None) -> None:
    """Ends this thread if it is a daemon and exit has begun. Until then it notes the lanes that daemons use."""
    if not is_daemon():
        return
    if lane is not None:
        lane.daemon = threading.current_thread()
    if closed:
        if threading.get_ident() not in _inside:
            time.sleep(PATIENCE)  # It may catch every exception and call again, and exit needs the GIL.
        _inside.discard(threading.get_ident())
        if lane is not None:
            abandoned.add(lane)
        raise SystemExit


@contextmanager
def turn() -> Iterator[None]:
    """Daemons' builds take turns, one to a processor, so that exit has only a few to wait for."""
    with _turns:
        if closed:
            raise SystemExit
        yield


def close() -> None:
    global closed
    closed = True
    for lane in list(lanes.lanes):
        lane.close()
        if lane.daemon is not None and lane.daemon.is_alive():
            abandoned.add(lane)
    ours = {thread.ident for thread in threading.enumerate() if isinstance(thread, LibraryThread)}
    _inside.update(sys._current_frames().keys() - ours - {threading.get_ident()})  # noqa: SLF001


def any_inside() -> bool:
    """Whether one has been in a WebCL call ever since `close`. Looking at its stack costs the calls nothing."""
    frames = sys._current_frames()  # noqa: SLF001
    _inside.intersection_update([ident for ident, frame in frames.items() if _in_call(frame)])
    return bool(_inside)


def _in_call(frame: FrameType | None) -> bool:
    while frame is not None and not str(frame.f_globals.get("__name__")).startswith("webcl._api."):
        frame = frame.f_back
    return frame is not None
