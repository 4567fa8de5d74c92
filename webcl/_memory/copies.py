"""The commands of WebCLCommandQueue that copy within the device."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException
from webcl._idl.values import Number, Numbers
from webcl._memory import regions
from webcl._memory.formats import format_name
from webcl._memory.objects import Buffer, Image
from webcl._memory.regions import Box
from webcl._runtime.events import Event, WaitList
from webcl._runtime.lanes import Action
from webcl._runtime.queues import QueueBase
from webcl._runtime.resources import valid


class Copies(QueueBase):
    def enqueueCopyBuffer(
        self,
        srcBuffer: Buffer,
        dstBuffer: Buffer,
        srcOffset: Number,
        dstOffset: Number,
        numBytes: Number,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Copies `numBytes` between byte offsets. Within one buffer, the two ranges may not overlap."""
        call = "enqueueCopyBuffer"
        buffers = valid(call, "srcBuffer", srcBuffer, Buffer), valid(call, "dstBuffer", dstBuffer, Buffer)
        needs = self._begin(call, buffers, eventWaitList, event)
        count = values.unsigned(call, "numBytes", numBytes)
        source, start = _span(call, "src", srcBuffer, srcOffset, count)
        target, end = _span(call, "dst", dstBuffer, dstOffset, count)
        if source is target and abs(start - end) < count:
            _refuse_overlap(call)

        def copy(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
            return driver.copy_buffer(queue, source, target, count, start, end, wait_for)

        self._submit(call, cl.COMMAND_COPY_BUFFER, copy if count else driver.marker, needs, event)

    def enqueueCopyBufferRect(
        self,
        srcBuffer: Buffer,
        dstBuffer: Buffer,
        srcOrigin: Numbers,
        dstOrigin: Numbers,
        region: Numbers,
        srcRowPitch: Number,
        srcSlicePitch: Number,
        dstRowPitch: Number,
        dstSlicePitch: Number,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Copies a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed."""
        call = "enqueueCopyBufferRect"
        buffers = valid(call, "srcBuffer", srcBuffer, Buffer), valid(call, "dstBuffer", dstBuffer, Buffer)
        needs = self._begin(call, buffers, eventWaitList, event)
        sides = regions.read_region(call, "region", region, 3)
        start = regions.read_box(call, "src", srcOrigin, sides, (srcRowPitch, srcSlicePitch), srcBuffer._size)
        end = regions.read_box(call, "dst", dstOrigin, sides, (dstRowPitch, dstSlicePitch), dstBuffer._size)
        start, end = start.moved(srcBuffer._offset), end.moved(dstBuffer._offset)
        source, target = srcBuffer._storage(call), dstBuffer._storage(call)
        if source is not target:
            action = in_turn(_box_copies(source, start, target, end))
        elif regions.boxes_overlap(start, end):
            _refuse_overlap(call)
        else:
            action = partial(_copy_within, source, start, end)
        self._submit(call, cl.COMMAND_COPY_BUFFER_RECT, action, needs, event)

    def enqueueCopyImage(
        self,
        srcImage: Image,
        dstImage: Image,
        srcOrigin: Numbers,
        dstOrigin: Numbers,
        region: Numbers,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Copies a rectangle of pixels between images of one format."""
        call = "enqueueCopyImage"
        images = valid(call, "srcImage", srcImage, Image), valid(call, "dstImage", dstImage, Image)
        needs = self._begin(call, images, eventWaitList, event)
        if srcImage._format != dstImage._format:
            raise WebCLException(
                "IMAGE_FORMAT_MISMATCH",
                f"{call}: srcImage is {format_name(srcImage._format)}, but dstImage is {format_name(dstImage._format)}",
            )
        sides = regions.read_region(call, "region", region, len(srcImage._shape))
        start = regions.read_image_origin(call, "srcOrigin", srcOrigin, sides, srcImage)
        end = regions.read_image_origin(call, "dstOrigin", dstOrigin, sides, dstImage)
        if srcImage is dstImage and all(
            abs(a - b) < side for a, b, side in zip(start, end, sides, strict=True)
        ):
            _refuse_overlap(call)
        action = with_arguments(
            driver.copy_image, srcImage._use(call), dstImage._use(call), start, end, sides
        )
        self._submit(call, cl.COMMAND_COPY_IMAGE, action, needs, event)

    def enqueueCopyImageToBuffer(
        self,
        srcImage: Image,
        dstBuffer: Buffer,
        srcOrigin: Numbers,
        srcRegion: Numbers,
        dstOffset: Number,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Copies a rectangle of pixels, tightly packed, to a byte offset in a buffer."""
        call = "enqueueCopyImageToBuffer"
        objects = valid(call, "srcImage", srcImage, Image), valid(call, "dstBuffer", dstBuffer, Buffer)
        needs = self._begin(call, objects, eventWaitList, event)
        sides = regions.read_region(call, "srcRegion", srcRegion, len(srcImage._shape))
        origin = regions.read_image_origin(call, "srcOrigin", srcOrigin, sides, srcImage)
        target, offset = _span(call, "dst", dstBuffer, dstOffset, math.prod(sides) * srcImage._pixel_size)
        action = with_arguments(
            driver.copy_image_to_buffer, srcImage._use(call), target, origin, sides, offset
        )
        self._submit(call, cl.COMMAND_COPY_IMAGE_TO_BUFFER, action, needs, event)

    def enqueueCopyBufferToImage(
        self,
        srcBuffer: Buffer,
        dstImage: Image,
        srcOffset: Number,
        dstOrigin: Numbers,
        dstRegion: Numbers,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Copies tightly packed pixels, from a byte offset in a buffer, to a rectangle of an image."""
        call = "enqueueCopyBufferToImage"
        objects = valid(call, "srcBuffer", srcBuffer, Buffer), valid(call, "dstImage", dstImage, Image)
        needs = self._begin(call, objects, eventWaitList, event)
        sides = regions.read_region(call, "dstRegion", dstRegion, len(dstImage._shape))
        origin = regions.read_image_origin(call, "dstOrigin", dstOrigin, sides, dstImage)
        source, offset = _span(call, "src", srcBuffer, srcOffset, math.prod(sides) * dstImage._pixel_size)
        action = with_arguments(
            driver.copy_buffer_to_image, source, dstImage._use(call), offset, origin, sides
        )
        self._submit(call, cl.COMMAND_COPY_BUFFER_TO_IMAGE, action, needs, event)


def with_arguments(command: Callable[..., driver.Event], *arguments: object) -> Action:
    """The action that calls one of the driver's commands with `arguments` between its queue and wait list."""
    return lambda queue, wait_for: command(queue, *arguments, wait_for)


def in_turn(actions: Sequence[Action]) -> Action:
    """One action that runs each of `actions` after the one before, even in an out-of-order queue."""

    def run(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
        for action in actions[:-1]:
            wait_for = [action(queue, wait_for)]
        return actions[-1](queue, wait_for)

    return run


def _span(call: str, side: str, buffer: Buffer, offset: object, count: int) -> tuple[driver.Buffer, int]:
    """The storage of `buffer`, and the place in it of `count` bytes at `offset`."""
    start = values.unsigned(call, f"{side}Offset", offset)
    regions.check_span(call, f"{side}Buffer", start, count, buffer._size)
    return buffer._storage(call), buffer._offset + start


def _box_copies(source: driver.Buffer, start: Box, target: driver.Buffer, end: Box) -> list[Action]:
    return [
        with_arguments(
            driver.copy_buffer_rect, source, target, a.origin, b.origin, a.region, a.pitches, b.pitches
        )
        for a, b in regions.for_driver(start, end, (source.size, target.size))
    ]


def _copy_within(
    buffer: driver.Buffer, start: Box, end: Box, queue: driver.Queue, wait_for: list[driver.Event] | None
) -> driver.Event:
    """Goes by way of a second buffer: drivers refuse unequal pitches, and see overlaps that are not there."""
    width, height, depth = start.region
    packed = Box(0, start.region, width, width * height)
    spare = driver.Buffer(queue.context, cl.MEM_READ_WRITE, width * height * depth)
    return in_turn(_box_copies(buffer, start, spare, packed) + _box_copies(spare, packed, buffer, end))(
        queue, wait_for
    )


def _refuse_overlap(call: str) -> NoReturn:
    raise WebCLException(
        "MEM_COPY_OVERLAP", f"{call}: source and destination overlap; copy by way of another object"
    )
