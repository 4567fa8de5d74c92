"""Large transfers on a discrete GPU, staged through pinned memory on several threads.

A bus only moves pinned memory. Given an ordinary array, the driver copies it through a pinned area of its
own on one thread, and that copy is the bottleneck. We cut the transfer into pieces instead, and let several
threads each copy one while the bus moves another's. The pinned memory is bounded: one staging buffer per thread.
"""

import os
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple, TypeAlias

import numpy as np

from webcl import _driver as driver
from webcl._memory.host import Array, Bytes
from webcl._runtime import background

#: Smaller transfers are left to the driver: on a busy host, waking the threads costs more than they save.
THRESHOLD = 32 << 20
PIECE_BYTES = 4 << 20
#: More threads than this only contend for the host's memory, and one is slower than the driver.
THREADS = min(8, os.cpu_count() or 1)

#: Starts the driver's transfer of rows `first` to `first + count`, to or from the given pinned bytes.
Move: TypeAlias = Callable[[driver.Queue, Bytes, int, int], driver.Event]


class _StagingBuffer(NamedTuple):
    queue: driver.Queue
    memory: Bytes


def is_worthwhile(device: driver.DeviceFacts, array: Array) -> bool:
    """Whether to stage a transfer, of at least THRESHOLD bytes, to or from `array`."""
    return device.discrete and THREADS > 2 and not background.stopped and not driver.is_pinned(array)


class Stager:
    """The staging buffers for one device of a context."""

    def __init__(self, context: driver.Context, device: driver.Device) -> None:
        self._buffers: SimpleQueue[_StagingBuffer] = SimpleQueue()
        memory = driver.pinned_bytes(driver.create_queue(context, device, 0), THREADS * PIECE_BYTES)
        for part in np.split(memory, THREADS):
            self._buffers.put(_StagingBuffer(driver.create_queue(context, device, 0), part))

    def transfer(self, rows: Bytes, move: Move, reads: bool) -> None:
        """Moves the host memory `rows`, whose elements are bytes or rows of them. Returns once all has arrived."""
        background.run_to_the_end(partial(self._transfer, rows, move, reads))

    def _transfer(self, rows: Bytes, move: Move, reads: bool) -> None:
        step = PIECE_BYTES // rows[:1].size
        starts = range(0, len(rows), step)
        pieces = iter(starts)
        results: SimpleQueue[driver.Error | None] = SimpleQueue()

        def work() -> None:
            for first in pieces:
                results.put(self._move_piece(rows[first : first + step], first, move, reads))

        for _ in range(THREADS - 1):
            background.run(work)
        work()
        failures = [failure for _ in starts if (failure := results.get()) is not None]
        if failures:
            raise failures[0]

    def _move_piece(self, rows: Bytes, first: int, move: Move, reads: bool) -> driver.Error | None:
        buffer = self._buffers.get()
        try:
            pinned = buffer.memory[: rows.size]
            if not reads:
                np.copyto(pinned.reshape(rows.shape), rows)
            driver.wait(move(buffer.queue, pinned, first, len(rows)))
            if reads:
                np.copyto(rows, pinned.reshape(rows.shape))
        except driver.Error as error:
            return error
        finally:
            self._buffers.put(buffer)
        return None


def of_buffer(buffer: driver.Buffer, offset: int, reads: bool) -> Move:
    move = driver.read_buffer if reads else driver.write_buffer
    return lambda queue, pinned, first, _: move(queue, buffer, pinned, offset + first, None, False)


def of_image(image: driver.Image, corner: tuple[int, ...], width: int, reads: bool) -> Move:
    move = driver.read_image if reads else driver.write_image
    x, y = corner
    return lambda queue, pinned, first, count: move(
        queue, image, (x, y + first), (width, count), pinned, 0, 0, None, False
    )
