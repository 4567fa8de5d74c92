"""Large transfers on a discrete GPU, staged through pinned memory on several threads.

A bus only moves pinned memory. Given an ordinary array, the driver copies it through a pinned area of its
own on one thread, and that copy is the bottleneck. We cut the transfer into pieces instead, and have several
threads copy one piece while the bus moves its neighbour. Two slabs take turns, which bounds the pinned memory.

Only one thread talks to the driver: threads that wait inside NVIDIA's slow each other down.
"""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webcl import _driver as driver
from webcl._core import background
from webcl._core.host_memory import Bytes

#: Smaller transfers are left to the driver.
THRESHOLD = 6 << 20
SLAB_BYTES = 16 << 20
#: A thread is worth waking for this much copying.
SHARE_BYTES = 3 << 19
#: More threads than this only contend for the host's memory, and one is slower than the driver.
THREADS = min(8, os.cpu_count() or 1)

#: Starts the driver's transfer of the given pinned rows, the first of which has the given index.
Move: TypeAlias = Callable[[driver.Queue, Bytes, int], driver.Event]


def pays(device: driver.DeviceFacts, array: NDArray[Any]) -> bool:
    """Whether to stage a transfer, of at least THRESHOLD bytes, to or from `array`."""
    return device.discrete and THREADS > 2 and not background.stopped and not driver.is_pinned(array)


class Stager:
    """The slabs for one device of a context. Transfers take their turn with them."""

    def __init__(self, context: driver.Context, device: driver.Device) -> None:
        self._queue = driver.create_queue(context, device, 0)
        self._slabs = np.split(driver.pinned_bytes(self._queue, 2 * SLAB_BYTES), 2)
        self._lock = threading.Lock()

    def transfer(self, rows: Bytes, move: Move, reads: bool) -> None:
        """Moves the host memory `rows`, whose elements are bytes or rows of them. Returns once all has arrived."""
        step = SLAB_BYTES // rows[:1].size
        with self._lock:
            try:
                (self._read if reads else self._write)(rows, step, move)
            finally:
                self._queue.finish()

    def _slab(self, rows: Bytes, first: int, step: int) -> Bytes:
        piece = rows[first : first + step]
        return self._slabs[first // step % 2][: piece.size].reshape(piece.shape)

    def _start(self, move: Move, slab: Bytes, first: int) -> driver.Event:
        event = move(self._queue, slab, first)
        self._queue.flush()
        return event

    def _write(self, rows: Bytes, step: int, move: Move) -> None:
        moving: list[driver.Event] = []
        for first in range(0, len(rows), step):
            if len(moving) == 2:
                moving.pop(0).wait()
            slab = self._slab(rows, first, step)
            _copy(slab, rows[first : first + step])
            moving.append(self._start(move, slab, first))
        for event in moving:
            event.wait()

    def _read(self, rows: Bytes, step: int, move: Move) -> None:
        moving = [self._start(move, self._slab(rows, 0, step), 0)]
        for first in range(0, len(rows), step):
            if (following := first + step) < len(rows):
                moving.append(self._start(move, self._slab(rows, following, step), following))
            moving.pop(0).wait()
            _copy(rows[first : first + step], self._slab(rows, first, step))


def _copy(target: Bytes, source: Bytes) -> None:
    """Copies on several threads. This one takes every share that a worker is not yet up to take."""
    threads = max(1, min(THREADS, source.size // SHARE_BYTES))
    step = -(-len(source) // threads)
    starts = iter(range(0, len(source), step))
    assisting: list[threading.Lock] = []

    def copy(first: int) -> None:
        np.copyto(target[first : first + step], source[first : first + step])

    def assist() -> None:
        busy = threading.Lock()
        with busy:
            assisting.append(busy)
            for first in starts:
                copy(first)

    try:
        for _ in range(threads - 1):
            background.run(assist)
        for first in starts:
            copy(first)
    finally:  # Even after Ctrl-C, no worker may go on using the slab.
        list(starts)
        for busy in assisting:
            busy.acquire()


def of_buffer(buffer: driver.Buffer, offset: int, reads: bool) -> Move:
    move = driver.read_buffer if reads else driver.write_buffer
    return lambda queue, pinned, first: move(queue, buffer, pinned, offset + first, None, False)


def of_image(image: driver.Image, corner: tuple[int, ...], width: int, reads: bool) -> Move:
    move = driver.read_image if reads else driver.write_image
    x, y = corner
    return lambda queue, pinned, first: move(
        queue, image, (x, y + first), (width, len(pinned)), pinned, 0, 0, None, False
    )
