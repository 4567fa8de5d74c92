"""A buffer whose words the host can read and write while a kernel that uses it is running."""

import numpy as np

from webcl._driver import commands, resources
from webcl._driver.discovery import DeviceFacts
from webcl._driver.handles import Context, Queue


class LiveBuffer:
    """It starts as zeros. Keep it until every kernel that was given its `handle` has ended.

    A CPU's kernels use our own memory: a command to write it would wait for the threads that run them. Any other
    device may work on a copy of the host's memory, but takes a command from a second queue at once.
    """

    def __init__(self, context: Context, device: DeviceFacts, words: int) -> None:
        self._context, self._device, self._words = context, device, words
        self._shared = None
        if device.stack is None:
            self.handle = resources.create_buffer(context, 4 * words, None, self._new_queue)
        else:
            room = np.zeros(4 * words + device.alignment, np.uint8)
            self._shared = room[-room.ctypes.data % device.alignment :][: 4 * words].view(np.uint32)
            self.handle = resources.wrap_buffer(context, 4 * words, self._shared)

    def _new_queue(self) -> Queue:
        return resources.create_queue(self._context, self._device.handle, 0)

    def fill_from(self, first: int, value: int) -> None:
        if self._shared is not None:
            self._shared[first:] = value
        else:
            data = np.full(self._words - first, value, np.uint32)
            commands.write_buffer(self._new_queue(), self.handle, data, 4 * first, None, True)

    def first_word(self) -> int:
        word = self._shared
        if word is None:
            word = np.zeros(1, np.uint32)
            commands.read_buffer(self._new_queue(), self.handle, word, 0, None, True)
        return int(word[0])
