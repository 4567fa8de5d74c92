"""The enqueue calls, at pyopencl's lowest level: `enqueue_copy` takes longer to choose one than to run it.

Two things that callers must know:

- The event of a non-blocking read or write waits in its destructor, holding the GIL. Keep it until it ends.
- Rectangle and image transfers get no length, so the driver overruns a host array that is too small.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from webcl import constants as cl
from webcl._driver.handles import Buffer, Event, Image, Queue, raw

Sizes: TypeAlias = Sequence[int]
Events: TypeAlias = Sequence[Event] | None

#: (queue, kernel, global size, local size, offset[, wait list])
launch: Callable[..., Event] = raw.enqueue_nd_range_kernel

#: (queue, buffer, host array, offset, wait list, blocking)
read_buffer: Callable[[Queue, Buffer, object, int, Events, bool], Event] = raw._enqueue_read_buffer
write_buffer: Callable[[Queue, Buffer, object, int, Events, bool], Event] = raw._enqueue_write_buffer

#: (queue, buffer, host array, buffer origin, host origin, region, buffer pitches, host pitches,
#: wait list, blocking)
_RectTransfer: TypeAlias = Callable[
    [Queue, Buffer, object, Sizes, Sizes, Sizes, Sizes, Sizes, Events, bool], Event
]
read_buffer_rect: _RectTransfer = raw._enqueue_read_buffer_rect
write_buffer_rect: _RectTransfer = raw._enqueue_write_buffer_rect

#: (queue, image, origin, region, host array, row pitch, slice pitch, wait list, blocking).
#: The blocking forms hold the GIL: enqueue, then wait.
_ImageTransfer: TypeAlias = Callable[[Queue, Image, Sizes, Sizes, object, int, int, Events, bool], Event]
read_image: _ImageTransfer = raw._enqueue_read_image
write_image: _ImageTransfer = raw._enqueue_write_image

#: (queue, source, target, byte count, source offset, target offset, wait list)
copy_buffer: Callable[[Queue, Buffer, Buffer, int, int, int, Events], Event] = raw._enqueue_copy_buffer

#: (queue, source, target, source origin, target origin, region, source pitches, target pitches, wait list)
copy_buffer_rect: Callable[[Queue, Buffer, Buffer, Sizes, Sizes, Sizes, Sizes, Sizes, Events], Event]
copy_buffer_rect = raw._enqueue_copy_buffer_rect

#: (queue, source, target, source origin, target origin, region, wait list)
copy_image: Callable[[Queue, Image, Image, Sizes, Sizes, Sizes, Events], Event] = raw._enqueue_copy_image

#: (queue, source, target, origin, region, offset, wait list)
copy_image_to_buffer: Callable[[Queue, Image, Buffer, Sizes, Sizes, int, Events], Event]
copy_image_to_buffer = raw._enqueue_copy_image_to_buffer

#: (queue, source, target, offset, origin, region, wait list)
copy_buffer_to_image: Callable[[Queue, Buffer, Image, int, Sizes, Sizes, Events], Event]
copy_buffer_to_image = raw._enqueue_copy_buffer_to_image

#: (queue, buffer, pattern, offset, byte count, wait list)
fill_buffer: Callable[[Queue, Buffer, bytes, int, int, Events], Event] = raw._enqueue_fill_buffer

#: Both wait for the list or, given none, for every earlier command. A barrier also holds up later ones.
#: The barrier stands in for clEnqueueWaitForEvents, on which PoCL 3 exits the process.
marker: Callable[[Queue, Events], Event] = raw._enqueue_marker_with_wait_list
barrier: Callable[[Queue, Events], Event] = raw._enqueue_barrier_with_wait_list

flush: Callable[[Queue], None] = raw.CommandQueue.flush
finish: Callable[[Queue], None] = raw.CommandQueue.finish
#: For a transfer, this also lets go of the host array, though the event lives on.
wait: Callable[[Event], None] = raw.Event.wait
event_time: Callable[[Event, int], int] = raw.Event.get_profiling_info


def timed_marker(queue: Queue, wait_for: Events) -> Event:
    """A marker whose profiling times are real. On NVIDIA's driver those of `marker` may be zero."""
    scratch = Buffer(queue.context, cl.MEM_READ_WRITE, 4)
    event: Event = raw._enqueue_fill_buffer(queue, scratch, bytes(4), 0, 4, [marker(queue, wait_for)])
    return event


def event_status(event: Event) -> int:
    """QUEUED, SUBMITTED, RUNNING or COMPLETE, or negative if the command failed."""
    status: int = raw.Event.get_info(event, cl.EVENT_COMMAND_EXECUTION_STATUS)
    return status
