"""The sub-buffers of one buffer, for a driver that crashes unless they are freed newest first."""

import ctypes
from functools import partial

from webcl import _driver as driver
from webcl._memory.lease import Lease
from webcl._runtime import idle


class SubBuffers:
    """Keeps every region's handle, for reuse, until the buffer, its sub-buffers and their commands have all gone."""

    def __init__(self, parent: driver.Buffer) -> None:
        self._parent = parent
        self._regions: dict[tuple[int, int], driver.Buffer] = {}
        self._lease = Lease(driver.context_of(parent))
        self._lease.keep_alive.append(parent)
        idle.tie(self, self._lease)

    def region(self, start: int, size: int) -> driver.Buffer:
        handle = self._regions.get((start, size))
        if handle is None:
            handle = self._regions[start, size] = driver.create_sub_buffer(self._parent, start, size)
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(handle))  # Or exit would free them in any order.
            self._lease.listeners.append(partial(_free, handle))
        return handle


def _free(handle: driver.Buffer) -> None:
    driver.free(handle)
    ctypes.pythonapi.Py_DecRef(ctypes.py_object(handle))
