"""Page-locked host memory, which a bus moves several times faster than the ordinary kind."""

import numpy as np
from numpy.typing import NDArray

from webcl import constants as cl
from webcl._driver.handles import Buffer, Queue, raw


def pinned_bytes(queue: Queue, size: int) -> NDArray[np.uint8]:
    """An array of `size` undefined bytes. It lasts while any view of it does, whatever else is released."""
    buffer = Buffer(queue.context, cl.MEM_READ_WRITE | cl.MEM_ALLOC_HOST_PTR, size)
    both_ways = cl.MAP_READ | cl.MAP_WRITE
    array: NDArray[np.uint8] = raw.enqueue_map_buffer(queue, buffer, both_ways, 0, (size,), "uint8")[0]
    return array


def is_pinned(array: object) -> bool:
    """Whether `array` is a view of what `pinned_bytes` gave."""
    while isinstance(array, np.ndarray | memoryview):
        array = array.obj if isinstance(array, memoryview) else array.base
    return isinstance(array, raw.MemoryMap)
