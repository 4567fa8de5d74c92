"""The second half of a release: writing into a GL object what a queue has read for it.

That can only be done where the GL context is current, so no worker thread can do it. It is done whenever
a blocking wait ends on such a thread: normally the wait inside the release itself, and for a release that
is held behind a user event, a later one.
"""

import threading
from contextlib import suppress
from typing import NamedTuple

from webcl import constants as cl
from webcl._extensions.gl.backend import Shared
from webcl._idl.errors import WebCLException, translated
from webcl._memory.host import Bytes
from webcl._runtime import waiting
from webcl._runtime.interrupts import holding
from webcl._runtime.lanes import Command


class _Delivery(NamedTuple):
    target: Shared
    data: Bytes
    command: Command


_pending: list[_Delivery] = []
_lock = threading.RLock()


def expect(target: Shared, data: Bytes, command: Command) -> None:
    """Has `data` written to `target` once `command`, which fills it, has completed."""
    waiting.call_after_waits(deliver)
    holding(_lock, _pending.append, _Delivery(target, data, command))


def is_expected(target: Shared) -> bool:
    """Whether `target` is out of date, because a release has yet to reach it."""
    return holding(_lock, lambda: any(delivery.target is target for delivery in _pending))


def deliver() -> None:
    """Writes, oldest first, whatever is ready and can be written from this thread."""
    if _pending:
        with translated("enqueueReleaseGLObjects"):
            holding(_lock, _settle_all)


def _settle_all() -> None:
    _pending[:] = [delivery for delivery in _pending if not _settle(*delivery)]


def _settle(target: Shared, data: Bytes, command: Command) -> bool:
    """Makes one delivery if it can be made. Returns whether there is no more to do about it."""
    status = command.status()
    if status < cl.COMPLETE or target.gl.has_gone():
        return True
    if status > cl.COMPLETE or not target.gl.is_current():
        return False
    with suppress(WebCLException):  # The program has deleted or replaced the contents since the release.
        target.write(data)
    return True
