"""The commands that move data between the host and the device. Each returns where in the host's array it falls.

The array is used in place. After a non-blocking call, leave it alone until the command has ended.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from numpy import ndarray, uint8

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import translated
from webcl._memory import monitoring, regions, staging
from webcl._memory.host import Array, Bytes, byte_range, host_array
from webcl._memory.objects import Buffer, Image
from webcl._memory.regions import Box, Layout
from webcl._runtime import waiting
from webcl._runtime.lanes import Action, in_sequence
from webcl._runtime.queues import Queue, Request


class Transfer(NamedTuple):
    """A method that moves data, and may block."""

    call: str
    command_type: int
    reads: bool


READ_BUFFER = Transfer("enqueueReadBuffer", cl.COMMAND_READ_BUFFER, True)
WRITE_BUFFER = Transfer("enqueueWriteBuffer", cl.COMMAND_WRITE_BUFFER, False)
READ_RECT = Transfer("enqueueReadBufferRect", cl.COMMAND_READ_BUFFER_RECT, True)
WRITE_RECT = Transfer("enqueueWriteBufferRect", cl.COMMAND_WRITE_BUFFER_RECT, False)
READ_IMAGE = Transfer("enqueueReadImage", cl.COMMAND_READ_IMAGE, True)
WRITE_IMAGE = Transfer("enqueueWriteImage", cl.COMMAND_WRITE_IMAGE, False)
MAP_BUFFER = Transfer("enqueueMapBuffer", cl.COMMAND_MAP_BUFFER, True)
MAP_IMAGE = Transfer("enqueueMapImage", cl.COMMAND_MAP_IMAGE, True)


def move_at_once(
    queue: Queue, reads: bool, buffer: Buffer, offset: object, count: object, host: object
) -> bool:
    """The fast path of `move_span`, for a blocking call with nothing ahead of it in the queue.

    The wait is then bounded, and is left to the driver. For any but a plainly valid call it does nothing and
    returns False, and the full path says what is wrong.
    """
    lane, context = queue.handle, queue.context
    if not (
        lane is not None
        and lane.direct
        and not lane.busy
        and buffer.context is context
        and isinstance(host, ndarray)
        and type(offset) is int
        and type(count) is int
        and count > 0
        and 0 <= offset <= buffer.size - count
        and (host.ndim == 1 or host.flags.c_contiguous)  # The driver refuses gaps, but takes Fortran's order.
        and not host.dtype.hasobject
        and (count < staging.THRESHOLD or not staging.is_worthwhile(queue.device.facts, host))
        and (context.relaxed.blocking_in_callback or not waiting.in_callback())
    ):
        return False
    if count != host.nbytes:
        if count > host.nbytes or count % host.itemsize or not host.flags.c_contiguous:
            return False
        host = byte_range(host, 0, count)
    move, storage = (
        driver.read_buffer if reads else driver.write_buffer,
        buffer.parent_handle if buffer.moves_through_parent else buffer.handle,
    )
    if storage is None:
        return False
    try:
        move(lane.native, storage, host, buffer.start + offset, None, True)
    except (driver.Error, ValueError, BufferError):
        return False
    for job in waiting.after_wait:
        job()
    return True


def move_span(
    request: Request, reads: bool, buffer: Buffer, offset: object, length: object, host: object
) -> Box:
    call = request.call
    start, count = values.unsigned(call, "bufferOffset", offset), values.unsigned(call, "numBytes", length)
    regions.check_span(call, "the buffer", start, count, buffer.size)
    array = host_array(call, host, writing=reads)
    given = array
    if count != array.nbytes:
        regions.check_span(call, "hostPtr", 0, count, array.nbytes)
        regions.check_whole_elements(call, "numBytes", count, array.itemsize)
        array = byte_range(array, 0, count)
    storage = buffer.storage(call)
    if request.lane.monitor is not None:
        monitoring.note_transfer(
            request, reads, buffer, regions.span(count, start), given, regions.span(count)
        )
    start += buffer.start
    if count >= staging.THRESHOLD and staging.is_worthwhile(request.queue.device.facts, array):
        _stage(request, reads, byte_range(array, 0, count), staging.of_buffer(storage, start, reads))
    elif count:
        _move(request, driver.read_buffer if reads else driver.write_buffer, array, storage, array, start)
    else:
        request.submit(driver.marker)
    return regions.span(count)


def move_box(
    request: Request,
    reads: bool,
    buffer: Buffer,
    inside: Layout,
    outside: Layout,
    region: object,
    host: object,
) -> Box:
    """`inside` is the layout in the buffer, and `outside` that in host memory."""
    call = request.call
    sides = regions.read_region(call, "region", region, 3)
    there = regions.read_box(call, "buffer", inside, sides, buffer.size)
    array = host_array(call, host, writing=reads)
    here = regions.read_box(call, "host", outside, sides, array.nbytes)
    for what, pitch in (("hostRowPitch", outside.row_pitch), ("hostSlicePitch", outside.slice_pitch)):
        regions.check_whole_elements(call, what, values.unsigned(call, what, pitch), array.itemsize)
    move, storage = driver.read_buffer_rect if reads else driver.write_buffer_rect, buffer.storage(call)
    steps = [
        request.keeping_alive(move, storage, array, a.origin, b.origin, a.region, a.pitches, b.pitches)
        for a, b in regions.for_driver(there.moved(buffer.start), here, (driver.size_of(storage), None))
    ]
    monitoring.note_transfer(request, reads, buffer, there, array, here)
    request.submit(in_sequence(steps))
    return here


def move_pixels(
    request: Request, reads: bool, image: Image, origin: object, region: object, pitch: object, host: object
) -> Box:
    """For a 3D image, `pitch` may be a pair of the row pitch and the slice pitch."""
    call, flat = request.call, len(image.shape) == 2
    sides = regions.read_region(call, "region", region, len(image.shape))
    corner = regions.read_image_origin(call, "origin", origin, sides, image)
    pair = (
        (pitch, 0)
        if flat or values.as_list(pitch) is None
        else values.unsigneds(call, "hostRowPitch", pitch, 2)
    )
    box = regions.pixel_box(call, image, sides, *pair)
    array = host_array(call, host, writing=reads)
    regions.check_span(call, "hostPtr", 0, box.end, array.nbytes)
    if flat:
        regions.check_whole_elements(
            call, "hostRowPitch", values.unsigned(call, "hostRowPitch", pitch), array.itemsize
        )
    monitoring.note_transfer(request, reads, image, regions.box_in(image, corner, sides), array, box)
    row, height, _ = box.region
    if (
        flat
        and row * height >= staging.THRESHOLD
        and staging.is_worthwhile(request.queue.device.facts, array)
    ):
        rows = ndarray((height, row), uint8, byte_range(array, 0, array.nbytes), strides=(box.row_pitch, 1))
        _stage(request, reads, rows, staging.of_image(image.use(call), corner, sides[0], reads))
    else:
        pitches = (box.row_pitch if height > 1 else 0, 0) if flat else box.pitches
        move = driver.read_image if reads else driver.write_image
        _move(request, move, array, image.use(call), corner, sides, array, *pitches)
    return box


def whole(request: Request, reads: bool, memory: Buffer | Image, data: Bytes) -> Action:
    """The transfer of all of `memory` into the packed `data`, or out of it."""
    handle = memory.use(request.call)
    monitoring.note_use(request, reads, memory, regions.span(memory.size))
    if isinstance(memory, Buffer):
        return request.keeping_alive(driver.read_buffer if reads else driver.write_buffer, handle, data, 0)
    move = driver.read_image if reads else driver.write_image
    return request.keeping_alive(move, handle, (0, 0), memory.shape, data, 0, 0)


def _move(request: Request, move: Callable[..., driver.Event], array: Array, *arguments: object) -> None:
    """Does one of the driver's transfers, whose `arguments` include the host's `array`.

    A discrete GPU's driver cannot leave ordinary memory to the bus. It may then take half as long again over a
    non-blocking transfer, and one that blocks after all would not hear Ctrl-C. So there a blocking transfer is
    kept from the driver until all that precedes it has ended.
    """
    if request.may_work_inline() and request.queue.device.facts.discrete and not driver.is_pinned(array):
        request.submit_on_host(partial(move, request.lane.native, *arguments, None, True))
    else:
        request.submit(request.keeping_alive(move, *arguments))


def _stage(request: Request, reads: bool, rows: Bytes, move: staging.Move) -> None:
    device = request.queue.device
    with translated(request.call):
        # Made from the lane's context, which still works when the program has released its own.
        stager = request.queue.context.cached(
            device, partial(staging.Stager, request.lane.context, device.facts.handle)
        )
    request.submit_on_host(partial(stager.transfer, rows, move, reads))
