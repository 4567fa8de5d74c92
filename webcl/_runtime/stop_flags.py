"""The flag that checked kernels watch, and the status of the launches that it cuts short."""

import weakref
from typing import TYPE_CHECKING

from webcl import _driver as driver
from webcl import constants as cl
from webcl._language import STOP_FLAG_WORD, STOP_FLAGS
from webcl._runtime.interrupts import locked

if TYPE_CHECKING:
    from webcl._runtime.lanes import Command

#: The status of a launch that was stopped. It is what drivers give for one that their own watchdog ends.
STOPPED = cl.OUT_OF_RESOURCES
_FEW = 64


class StopFlag:
    """It is shared by launches that are stopped together, and is never lowered again."""

    def __init__(self, context: driver.Context, device: driver.DeviceFacts) -> None:
        self._context, self._device = context, device
        self._buffer: driver.LiveBuffer | None = None
        self._launches: list[weakref.ref[Command]] = []
        self._room = _FEW
        self.raised = False

    def another(self) -> "StopFlag":
        return StopFlag(self._context, self._device)

    def argument(self) -> driver.Buffer:
        """What a kernel is given."""
        return (self._buffer or self._make_buffer()).handle

    @locked
    def _make_buffer(self) -> driver.LiveBuffer:
        lines = 1 + (STOP_FLAGS if self._device.stack is None else 1)
        if self._buffer is None:
            buffer = driver.LiveBuffer(self._context, self._device, lines * STOP_FLAG_WORD)
            if self.raised:
                buffer.fill_from(STOP_FLAG_WORD, 1)
            self._buffer = buffer
        return self._buffer

    def cover(self, launch: "Command") -> None:
        """Has a launch that watches this flag fail if it is raised before the launch ends."""
        self._launches.append(weakref.ref(launch))
        if self.raised:
            launch.cut_short(STOPPED)
        elif len(self._launches) > self._room:
            self._forget_dropped()

    @locked
    def _forget_dropped(self) -> None:
        """In place, since another thread may be adding one."""
        known = self._launches[:]
        self._launches[: len(known)] = [each for each in known if each() is not None]
        self._room = _FEW + 2 * len(self._launches)

    def raise_(self) -> None:
        """Statuses come first, so that a kernel which sees the flag never passes for complete."""
        self.raised = True
        for launch in [each() for each in self._launches[:]]:
            if launch is not None and launch.status() > cl.COMPLETE:
                launch.cut_short(STOPPED)
        if self._buffer is not None:
            self._buffer.fill_from(STOP_FLAG_WORD, 1)

    def blamed_site(self) -> int | None:
        """The loop that a kernel cut short, once it has ended."""
        tag = self._buffer.first_word() if self._buffer else 0
        return tag - 1 if tag else None
