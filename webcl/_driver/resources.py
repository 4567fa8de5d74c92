"""Creating contexts, queues, memory objects and samplers.

All memory is created readable and writable where the driver allows it, whatever the program asked for.
Real kernels read their write-only buffers, which OpenCL leaves undefined.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyopencl

from webcl import constants as cl
from webcl._driver.discovery import VENDOR_EXTENSION
from webcl._driver.handles import Buffer, Context, Device, Image, Queue, Sampler, raw
from webcl._driver.signals import signal_handlers_kept

#: New memory holds old data on most drivers. Up to this size, copying zeros in is quicker than a fill.
_SMALL = 256 << 10
#: NVIDIA's driver has faults in fills of 2 GiB and more.
_LARGEST_FILL = 1 << 30


def create_context(devices: Sequence[Device]) -> Context:
    with signal_handlers_kept():
        return pyopencl.Context(devices)


def create_queue(context: Context, device: Device, properties: int) -> Queue:
    queue: Queue = raw.CommandQueue(context, device, properties)
    return queue


def create_buffer(context: Context, size: int, data: object, spare_queue: Callable[[], Queue]) -> Buffer:
    """A buffer holding a copy of `data`, or zeros if that is None."""
    if data is None and not _fills(context, size):
        data = bytes(size)
    if data is not None and _copies_at_once(context):
        return copied_buffer(context, size, data)
    buffer = Buffer(context, cl.MEM_READ_WRITE | _at_once(context), size)
    if data is None:
        pattern = bytes(min(size & -size, 16))  # The size must be a multiple of it, and wider is faster.
        for start in range(0, size, _LARGEST_FILL):
            raw._enqueue_fill_buffer(
                spare_queue(), buffer, pattern, start, min(size - start, _LARGEST_FILL)
            ).wait()
    else:
        raw._enqueue_write_buffer(spare_queue(), buffer, data, 0, None, True)
    return buffer


def _fills(context: Context, size: int) -> bool:
    """Whether new memory is zeroed by a fill. Apple's driver is reported to fill wrongly."""
    return size > _SMALL and context.devices[0].platform.name != "Apple"


def _copies_at_once(context: Context) -> bool:
    """NVIDIA's driver keeps initial data until its first use. It then waits for every kernel, and takes no call."""
    return not any(VENDOR_EXTENSION in device.extensions for device in context.devices)


def _at_once(context: Context) -> int:
    """The flag that makes a CPU's driver allocate now. PoCL otherwise does so at first use, and ignores a failure."""
    return cl.MEM_ALLOC_HOST_PTR if all(device.type & cl.DEVICE_TYPE_CPU for device in context.devices) else 0


def copied_buffer(context: Context, size: int, data: object) -> Buffer:
    return _with_host_memory(context, cl.MEM_COPY_HOST_PTR, size, data)


def wrap_buffer(context: Context, size: int, memory: object) -> Buffer:
    """A buffer over `memory`. The caller keeps that alive for as long as a command may use it."""
    return _with_host_memory(context, cl.MEM_USE_HOST_PTR, size, memory)


def _with_host_memory(context: Context, host_flag: int, size: int, data: object) -> Buffer:
    buffer: Buffer = raw.Buffer(context, cl.MEM_READ_WRITE | host_flag, size, data)
    return buffer


def scratch_buffer(queue: Queue, size: int) -> Buffer:
    """A buffer of undefined bytes."""
    return Buffer(queue.context, cl.MEM_READ_WRITE | _at_once(queue.context), size)


def context_of(owner: Queue | Buffer | Image) -> Context:
    return owner.context


def size_of(buffer: Buffer) -> int:
    return buffer.size


def free(buffer: Buffer) -> None:
    """Frees a buffer now, whatever still refers to it."""
    buffer.release()


def create_sub_buffer(parent: Buffer, origin: int, size: int) -> Buffer:
    return parent.get_sub_region(origin, size)


def create_image(
    context: Context,
    flags: int,
    image_format: tuple[int, int],
    shape: tuple[int, ...],
    size: int,
    data: object,
    spare_queue: Callable[[], Queue],
) -> Image:
    """An image of `size` bytes holding a copy of the tightly packed `data`, or zeros if that is None."""
    if data is None and not _fills(context, size):
        data = bytes(size)
    create: Callable[..., Image] = pyopencl.create_image
    native_format = raw.ImageFormat(*image_format)
    if data is not None and _copies_at_once(context):
        return create(context, flags | cl.MEM_COPY_HOST_PTR, native_format, shape, hostbuf=data)
    image = create(context, flags | _at_once(context), native_format, shape)
    origin = (0,) * len(shape)
    if data is None:
        raw.enqueue_fill_image(spare_queue(), image, np.zeros(4, np.uint32), origin, shape).wait()
    else:
        raw._enqueue_write_image(spare_queue(), image, origin, shape, data, 0, 0, None, False).wait()
    return image


def wrap_image(
    context: Context, flags: int, image_format: tuple[int, int], shape: tuple[int, ...], memory: object
) -> Image:
    """As `wrap_buffer`. The pixels must be packed: NVIDIA's driver ignores a slice pitch here."""
    create: Callable[..., Image] = pyopencl.create_image
    return create(context, flags | cl.MEM_USE_HOST_PTR, raw.ImageFormat(*image_format), shape, hostbuf=memory)


def image_formats(context: Context, flags: int, image_type: int) -> list[tuple[int, int]]:
    """The supported pairs of channel order and channel type."""
    formats = raw.get_supported_image_formats(context, flags, image_type)
    return [(entry.channel_order, entry.channel_data_type) for entry in formats]


def create_sampler(context: Context, normalized: bool, addressing: int, filtering: int) -> Sampler:
    sampler: Sampler = raw.Sampler(context, normalized, addressing, filtering)
    return sampler
