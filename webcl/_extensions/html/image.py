"""WEBCL_html_image: pictures in place of host memory. See `html_pictures` for what a picture is.

Each overload gets at the picture's bytes and hands them to the core's own transfer, which checks the rest.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from webcl._api.context import Context
from webcl._api.queue import CommandQueue
from webcl._extensions.html import pictures
from webcl._extensions.html.overloads import OMITTED, list_and_event, require_all
from webcl._extensions.html.pictures import PIXEL, Picture, is_picture
from webcl._idl import values
from webcl._idl.errors import WebCLException, translated
from webcl._idl.values import Number, Numbers
from webcl._memory import regions
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.host import Bytes, HostMemory
from webcl._memory.objects import Buffer, Image
from webcl._memory.regions import Box
from webcl._memory.transfers import (
    READ_BUFFER,
    READ_IMAGE,
    READ_RECT,
    WRITE_BUFFER,
    WRITE_IMAGE,
    WRITE_RECT,
    Transfer,
)
from webcl._runtime.events import Event, WaitList
from webcl._runtime.resources import valid

NAME = "WEBCL_html_image"

#: Enqueues a transfer, given the picture's bytes, the blocking flag, the wait list and the event.
#: It returns where in those bytes the transfer falls.
_Move = Callable[[Bytes, bool, WaitList, Event | None], Box]


class PictureContext(Context):
    def createBuffer(
        self, memFlags: Number, sizeInBytes: Number | Picture, hostPtr: HostMemory = None
    ) -> Buffer:
        """A buffer that starts as a copy of the first `sizeInBytes` of `hostPtr`, or as zeros.

        With WEBCL_html_image, `createBuffer(memFlags, picture)` holds a picture's RGBA bytes.
        """
        if not is_picture(sizeInBytes):
            return super().createBuffer(memFlags, sizeInBytes, hostPtr)
        call = "createBuffer"
        width, height = self._measure(call, NAME, memFlags, sizeInBytes, hostPtr)
        if width * height * PIXEL > self._max_allocation():
            raise WebCLException(
                "INVALID_IMAGE_SIZE",
                f"{call}: {width} x {height} pixels take more than DEVICE_MAX_MEM_ALLOC_SIZE "
                f"({self._max_allocation()} bytes)",
            )
        pixels = pictures.pixels_of(call, sizeInBytes)
        return super().createBuffer(memFlags, pixels.size, pixels)

    def createImage(self, memFlags: Number, descriptor: Any, hostPtr: HostMemory = None) -> Image:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros.

        With WEBCL_html_image, `createImage(memFlags, picture)` is an RGBA UNORM_INT8 copy of a picture.
        """
        if not is_picture(descriptor):
            return super().createImage(memFlags, descriptor, hostPtr)
        call = "createImage"
        width, height = self._measure(call, NAME, memFlags, descriptor, hostPtr)
        self._check_image_size(call, (width, height), width * height * PIXEL)
        pixels = pictures.pixels_of(call, descriptor)
        return super().createImage(memFlags, WebCLImageDescriptor(width=width, height=height), pixels)

    def _measure(
        self, call: str, extension: str, flags: object, source: object, host: object
    ) -> tuple[int, int]:
        """The first checks of making something from a picture or video. Returns its size."""
        self._use(call)
        self._require(call, extension)
        if host is not None:
            raise TypeError(f"{call}: hostPtr cannot be given beside a picture or video")
        values.memory_flags(call, flags)
        return pictures.size_of(call, source)


class PictureCommandQueue(CommandQueue):
    def enqueueReadBuffer(
        self,
        buffer: Buffer,
        blockingRead: bool | int,
        bufferOffset: Number,
        numBytes: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Reads `numBytes`, a whole number of `hostPtr`'s elements, from a byte offset into its start.

        With WEBCL_html_image, `hostPtr` may be a canvas.
        """
        if hasattr(hostPtr, "width") and is_picture(hostPtr):
            self._picture_span(
                READ_BUFFER, buffer, blockingRead, bufferOffset, numBytes, hostPtr, (eventWaitList, event)
            )
        else:  # Not through `super()`, which would be most of what this override costs.
            CommandQueue.enqueueReadBuffer(
                self, buffer, blockingRead, bufferOffset, numBytes, hostPtr, eventWaitList, event
            )

    def enqueueWriteBuffer(
        self,
        buffer: Buffer,
        blockingWrite: bool | int,
        bufferOffset: Number,
        numBytes: Number | Picture,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: Any = None,
        event: Event | None = None,
    ) -> None:
        """Writes the first `numBytes` of `hostPtr`, a whole number of its elements, to a byte offset.

        With WEBCL_html_image, a picture may stand for `numBytes, hostPtr`.
        """
        if type(numBytes) is not int and is_picture(numBytes):
            tail = list_and_event(WRITE_BUFFER.call, (hostPtr,), eventWaitList, event)
            self._picture_span(WRITE_BUFFER, buffer, blockingWrite, bufferOffset, OMITTED, numBytes, tail)
            return
        if hostPtr is OMITTED:
            require_all(WRITE_BUFFER.call, hostPtr=hostPtr)
        CommandQueue.enqueueWriteBuffer(
            self, buffer, blockingWrite, bufferOffset, numBytes, hostPtr, eventWaitList, event
        )

    def enqueueReadBufferRect(
        self,
        buffer: Buffer,
        blockingRead: bool | int,
        bufferOrigin: Numbers,
        hostOrigin: Numbers,
        region: Numbers,
        bufferRowPitch: Number,
        bufferSlicePitch: Number,
        hostRowPitch: Number | Picture,
        hostSlicePitch: Any = OMITTED,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Reads a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed.

        With WEBCL_html_image, a canvas may stand for `hostRowPitch, hostSlicePitch, hostPtr`.
        """
        inside = (bufferOrigin, bufferRowPitch, bufferSlicePitch)
        rest = (hostRowPitch, hostSlicePitch, hostPtr, eventWaitList, event)
        self._either_box(READ_RECT, buffer, blockingRead, inside, hostOrigin, region, rest)

    def enqueueWriteBufferRect(
        self,
        buffer: Buffer,
        blockingWrite: bool | int,
        bufferOrigin: Numbers,
        hostOrigin: Numbers,
        region: Numbers,
        bufferRowPitch: Number,
        bufferSlicePitch: Number,
        hostRowPitch: Number | Picture,
        hostSlicePitch: Any = OMITTED,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Writes a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed.

        With WEBCL_html_image, a picture may stand for `hostRowPitch, hostSlicePitch, hostPtr`.
        """
        inside = (bufferOrigin, bufferRowPitch, bufferSlicePitch)
        rest = (hostRowPitch, hostSlicePitch, hostPtr, eventWaitList, event)
        self._either_box(WRITE_RECT, buffer, blockingWrite, inside, hostOrigin, region, rest)

    def enqueueReadImage(
        self,
        image: Image,
        blockingRead: bool | int,
        origin: Numbers,
        region: Numbers,
        hostRowPitch: Number | Picture,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: Any = None,
        event: Event | None = None,
    ) -> None:
        """Reads a rectangle of pixels into rows that are `hostRowPitch` bytes apart, or packed if that is 0.

        With WEBCL_html_image, a canvas may stand for `hostRowPitch, hostPtr`. Its top left corner is filled.
        """
        rest = (hostRowPitch, hostPtr, eventWaitList, event)
        if is_picture(hostRowPitch):
            self._picture_pixels(READ_IMAGE, image, blockingRead, origin, region, rest)
        else:
            require_all(READ_IMAGE.call, hostPtr=hostPtr)
            super().enqueueReadImage(image, blockingRead, origin, region, *rest)

    def enqueueWriteImage(
        self,
        image: Image,
        blockingWrite: bool | int,
        origin: Numbers,
        region: Numbers,
        hostRowPitch: Number | Picture,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: Any = None,
        event: Event | None = None,
    ) -> None:
        """Writes a rectangle of pixels from rows that are `hostRowPitch` bytes apart, or packed if that is 0.

        With WEBCL_html_image, a picture may stand for `hostRowPitch, hostPtr`. Its top left corner is taken.
        """
        rest = (hostRowPitch, hostPtr, eventWaitList, event)
        if is_picture(hostRowPitch):
            self._picture_pixels(WRITE_IMAGE, image, blockingWrite, origin, region, rest)
        else:
            require_all(WRITE_IMAGE.call, region=region, hostRowPitch=hostRowPitch, hostPtr=hostPtr)
            super().enqueueWriteImage(image, blockingWrite, origin, region, *rest)

    def _picture_span(
        self,
        transfer: Transfer,
        buffer: Buffer,
        blocks: object,
        offset: object,
        length: object,
        picture: Picture,
        tail: tuple[Any, Any],
    ) -> None:
        def move(pixels: Bytes, blocking: bool, wait_list: WaitList, event: Event | None) -> Box:
            count = pixels.size if length is OMITTED else values.unsigned(transfer.call, "numBytes", length)
            self._move_span(transfer, buffer, blocking, offset, count, pixels, wait_list, event)
            return Box(0, (count, 1, 1), count, count)

        self._move_picture(transfer, buffer, Buffer, blocks, picture, tail, move)

    def _either_box(
        self,
        transfer: Transfer,
        buffer: Buffer,
        blocks: object,
        inside: tuple[object, object, object],
        origin: object,
        region: object,
        rest: tuple[Any, ...],
    ) -> None:
        """A rectangle call in either form. `rest` is the arguments from `hostRowPitch` on."""
        call, picture = transfer.call, rest[0]
        if not is_picture(picture):
            require_all(call, hostSlicePitch=rest[1], hostPtr=rest[2])
            self._move_box(transfer, buffer, blocks, inside, (origin, rest[0], rest[1]), region, *rest[2:])
            return

        def move(pixels: Bytes, blocking: bool, wait_list: WaitList, event: Event | None) -> Box:
            box = _box_in(call, picture, origin, region)
            outside = (origin, *box.pitches)
            self._move_box(transfer, buffer, blocking, inside, outside, region, pixels, wait_list, event)
            return box

        tail = list_and_event(call, rest[1:3], *rest[3:])
        self._move_picture(transfer, buffer, Buffer, blocks, picture, tail, move)

    def _picture_pixels(
        self,
        transfer: Transfer,
        image: Image,
        blocks: object,
        origin: object,
        region: object,
        rest: tuple[Any, ...],
    ) -> None:
        call, picture = transfer.call, rest[0]

        def move(pixels: Bytes, blocking: bool, wait_list: WaitList, event: Event | None) -> Box:
            width, height = pictures.size_of(call, picture)
            columns, rows = regions.read_region(call, "region", region, 2)
            if columns * image._pixel_size > width * PIXEL or rows > height:
                raise WebCLException(
                    "INVALID_VALUE",
                    f"{call}: a region of {columns} x {rows} pixels of {image._pixel_size} bytes does not fit "
                    f"a picture of {width} x {height} pixels of {PIXEL}",
                )
            self._move_pixels(
                transfer, image, blocking, origin, region, width * PIXEL, pixels, wait_list, event
            )
            return Box(0, (columns * image._pixel_size, rows, 1), width * PIXEL, pixels.size)

        tail = list_and_event(call, rest[1:2], *rest[2:])
        self._move_picture(transfer, image, Image, blocks, picture, tail, move)

    def _move_picture(
        self,
        transfer: Transfer,
        memory: object,
        kind: type[Buffer] | type[Image],
        blocks: object,
        picture: Picture,
        tail: tuple[Any, Any],
        move: _Move,
    ) -> None:
        """What all six transfers share. A Pillow image lends no memory, so it is painted after the read."""
        (call, command_type, reads), (wait_list, event) = transfer, tail
        lane = self._use(call)
        self._context._require(call, NAME)
        blocking = values.boolean(call, "the blocking flag", blocks)
        self._begin(call, (valid(call, kind.__name__.lower(), memory, kind),), wait_list, event, blocking)
        with translated(call):
            pixels = pictures.landing_for(call, picture) if reads else pictures.pixels_of(call, picture)
            if not reads or not pictures.is_pillow(picture):
                move(pixels, blocking, wait_list, event)
            elif blocking:
                pictures.paint(picture, pixels, move(pixels, True, wait_list, event))
            else:
                read = Event()
                paint = partial(pictures.paint, picture, pixels, move(pixels, False, wait_list, read))
                painted = lane.enqueue_on_host(paint, [read._use(call)])
                self._conclude(call, command_type, painted, event, False)


def _box_in(call: str, picture: Picture, origin: object, region: object) -> Box:
    """A rectangle of a picture. The Khronos suite also asks for boxes that are none, as packed bytes."""
    width, height = pictures.size_of(call, picture)
    x, y, z = values.unsigneds(call, "hostOrigin", origin, 3)
    sides = regions.read_region(call, "region", region, 3)
    is_rectangle = x + sides[0] <= width * PIXEL and y + sides[1] <= height and z + sides[2] == 1
    pitches = (width * PIXEL if is_rectangle else 0, 0)
    return regions.read_box(call, "host", origin, sides, pitches, width * height * PIXEL)
