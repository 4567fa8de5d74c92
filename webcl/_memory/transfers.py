"""The commands of WebCLCommandQueue that move data between the host and the device.

The host array is used in place. After a non-blocking call, leave it alone until the command has ended.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from numpy import ndarray, uint8

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import translated
from webcl._idl.values import Number, Numbers
from webcl._memory import regions, staging
from webcl._memory.copies import in_turn
from webcl._memory.host import Bytes, HostMemory, byte_range, host_array
from webcl._memory.objects import Buffer, Image
from webcl._runtime import background, waiting
from webcl._runtime.events import Event, WaitList
from webcl._runtime.lanes import Action, Command
from webcl._runtime.queues import QueueBase
from webcl._runtime.resources import valid


class Transfer(NamedTuple):
    """One of the six transfer methods."""

    call: str
    command_type: int
    reads: bool


READ_BUFFER = Transfer("enqueueReadBuffer", cl.COMMAND_READ_BUFFER, True)
WRITE_BUFFER = Transfer("enqueueWriteBuffer", cl.COMMAND_WRITE_BUFFER, False)
READ_RECT = Transfer("enqueueReadBufferRect", cl.COMMAND_READ_BUFFER_RECT, True)
WRITE_RECT = Transfer("enqueueWriteBufferRect", cl.COMMAND_WRITE_BUFFER_RECT, False)
READ_IMAGE = Transfer("enqueueReadImage", cl.COMMAND_READ_IMAGE, True)
WRITE_IMAGE = Transfer("enqueueWriteImage", cl.COMMAND_WRITE_IMAGE, False)


class Transfers(QueueBase):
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
        """Reads `numBytes`, a whole number of `hostPtr`'s elements, from a byte offset into its start."""
        self._move_span(
            READ_BUFFER, buffer, blockingRead, bufferOffset, numBytes, hostPtr, eventWaitList, event
        )

    def enqueueWriteBuffer(
        self,
        buffer: Buffer,
        blockingWrite: bool | int,
        bufferOffset: Number,
        numBytes: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Writes the first `numBytes` of `hostPtr`, a whole number of its elements, to a byte offset."""
        self._move_span(
            WRITE_BUFFER, buffer, blockingWrite, bufferOffset, numBytes, hostPtr, eventWaitList, event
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
        hostRowPitch: Number,
        hostSlicePitch: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Reads a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed."""
        inside, outside = (
            (bufferOrigin, bufferRowPitch, bufferSlicePitch),
            (hostOrigin, hostRowPitch, hostSlicePitch),
        )
        self._move_box(
            READ_RECT, buffer, blockingRead, inside, outside, region, hostPtr, eventWaitList, event
        )

    def enqueueWriteBufferRect(
        self,
        buffer: Buffer,
        blockingWrite: bool | int,
        bufferOrigin: Numbers,
        hostOrigin: Numbers,
        region: Numbers,
        bufferRowPitch: Number,
        bufferSlicePitch: Number,
        hostRowPitch: Number,
        hostSlicePitch: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Writes a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed."""
        inside, outside = (
            (bufferOrigin, bufferRowPitch, bufferSlicePitch),
            (hostOrigin, hostRowPitch, hostSlicePitch),
        )
        self._move_box(
            WRITE_RECT, buffer, blockingWrite, inside, outside, region, hostPtr, eventWaitList, event
        )

    def enqueueReadImage(
        self,
        image: Image,
        blockingRead: bool | int,
        origin: Numbers,
        region: Numbers,
        hostRowPitch: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Reads a rectangle of pixels into rows that are `hostRowPitch` bytes apart, or packed if that is 0."""
        self._move_pixels(
            READ_IMAGE, image, blockingRead, origin, region, hostRowPitch, hostPtr, eventWaitList, event
        )

    def enqueueWriteImage(
        self,
        image: Image,
        blockingWrite: bool | int,
        origin: Numbers,
        region: Numbers,
        hostRowPitch: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Writes a rectangle of pixels from rows that are `hostRowPitch` bytes apart, or packed if that is 0."""
        self._move_pixels(
            WRITE_IMAGE, image, blockingWrite, origin, region, hostRowPitch, hostPtr, eventWaitList, event
        )

    def _move_span(
        self,
        transfer: Transfer,
        buffer: Buffer,
        blocks: object,
        offset: object,
        length: object,
        host: object,
        wait_list: WaitList,
        event: Event | None,
    ) -> None:
        call, _, reads = transfer
        blocking = blocks is True or values.boolean(call, "the blocking flag", blocks)
        needs = self._begin(call, (valid(call, "buffer", buffer, Buffer),), wait_list, event, blocking)
        start = values.unsigned(call, "bufferOffset", offset)
        count = values.unsigned(call, "numBytes", length)
        regions.check_span(call, "the buffer", start, count, buffer._size)
        array = host_array(call, host, writing=reads)
        if count != array.nbytes:
            regions.check_span(call, "hostPtr", 0, count, array.nbytes)
            regions.check_whole_elements(call, "numBytes", count, array.itemsize)
            array = byte_range(array, 0, count)
        move = driver.read_buffer if reads else driver.write_buffer
        storage, start = buffer._storage(call), buffer._offset + start
        if count >= staging.THRESHOLD and staging.pays(self._device._facts, array):
            rows = byte_range(array, 0, count)
            self._stage(transfer, rows, staging.of_buffer(storage, start, reads), needs, event, blocking)
            return
        if (
            blocking
            and not needs
            and event is None
            and self._move_at_once(move, buffer, offset, count, array)
        ):
            return
        if count:
            self._move(transfer, move, (storage, array, start), array, needs, event, blocking)
        else:
            self._transfer(transfer, driver.marker, needs, event, blocking)

    def _move_at_once(self, move: Any, buffer: Any, offset: Any, count: Any, host: Any) -> bool:
        """The shortest way for a blocking transfer of a whole array with nothing ahead of it in the queue.

        The wait is then bounded, and is left to the driver. It may be given unchecked arguments: for any but
        a plainly valid call it does nothing and returns False, and the full checks say what is wrong.
        Whether a callback may block is for the caller to decide.
        """
        lane = self._handle
        if (
            lane is not None
            and lane.direct
            and not lane.busy
            and isinstance(buffer, Buffer)
            and buffer._context is self._context
            and isinstance(host, ndarray)
            and offset.__class__ is count.__class__ is int
            and 0 < count == host.nbytes
            and 0 <= offset <= buffer._size - count
            and host.flags.c_contiguous
            and not host.dtype.hasobject
            and (count < staging.THRESHOLD or not staging.pays(self._device._facts, host))
        ):
            try:
                move(lane.native, buffer._handle, host, offset)
            except (driver.Error, TypeError, ValueError, BufferError):  # Such as a released buffer's None.
                return False
            return True
        return False

    def _move_box(
        self,
        transfer: Transfer,
        buffer: Buffer,
        blocks: object,
        inside: tuple[object, object, object],
        outside: tuple[object, object, object],
        region: object,
        host: object,
        wait_list: WaitList,
        event: Event | None,
    ) -> None:
        """`inside` and `outside` are the origin and pitches in the buffer and in host memory."""
        call, _, reads = transfer
        blocking = values.boolean(call, "the blocking flag", blocks)
        needs = self._begin(call, (valid(call, "buffer", buffer, Buffer),), wait_list, event, blocking)
        sides = regions.read_region(call, "region", region, 3)
        there = regions.read_box(call, "buffer", inside[0], sides, inside[1:], buffer._size)
        array = host_array(call, host, writing=reads)
        here = regions.read_box(call, "host", outside[0], sides, outside[1:], array.nbytes)
        for what, pitch in zip(("hostRowPitch", "hostSlicePitch"), outside[1:], strict=True):
            regions.check_whole_elements(call, what, values.unsigned(call, what, pitch), array.itemsize)
        move = driver.read_buffer_rect if reads else driver.write_buffer_rect
        storage = buffer._storage(call)
        steps = [
            self._kept(call, move, storage, array, a.origin, b.origin, a.region, a.pitches, b.pitches)
            for a, b in regions.for_driver(there.moved(buffer._offset), here, (storage.size, None))
        ]
        self._transfer(transfer, in_turn(steps), needs, event, blocking)

    def _move_pixels(
        self,
        transfer: Transfer,
        image: Image,
        blocks: object,
        origin: object,
        region: object,
        row_pitch: object,
        host: object,
        wait_list: WaitList,
        event: Event | None,
    ) -> None:
        call, _, reads = transfer
        blocking = values.boolean(call, "the blocking flag", blocks)
        needs = self._begin(call, (valid(call, "image", image, Image),), wait_list, event, blocking)
        sides = regions.read_region(call, "region", region, 2)
        corner = regions.read_image_origin(call, "origin", origin, sides, image)
        row = sides[0] * image._pixel_size
        pitch = regions.read_pitch(call, "hostRowPitch", row_pitch, row)
        array = host_array(call, host, writing=reads)
        regions.check_span(call, "hostPtr", 0, (sides[1] - 1) * pitch + row, array.nbytes)
        regions.check_whole_elements(
            call, "hostRowPitch", values.unsigned(call, "hostRowPitch", row_pitch), array.itemsize
        )
        if row * sides[1] >= staging.THRESHOLD and staging.pays(self._device._facts, array):
            rows = ndarray((sides[1], row), uint8, byte_range(array, 0, array.nbytes), strides=(pitch, 1))
            piece = staging.of_image(image._use(call), corner, sides[0], reads)
            self._stage(transfer, rows, piece, needs, event, blocking)
            return
        move = driver.read_image if reads else driver.write_image
        arguments = (image._use(call), corner, sides, array, pitch if sides[1] > 1 else 0, 0)
        self._move(transfer, move, arguments, array, needs, event, blocking)

    def _move(
        self,
        transfer: Transfer,
        move: Callable[..., driver.Event],
        arguments: tuple[object, ...],
        array: ndarray[Any, Any],
        needs: Sequence[Command],
        event: Event | None,
        blocking: bool,
    ) -> None:
        """Does one of the driver's transfers, whose `arguments` include the host's `array`.

        A discrete GPU's driver cannot leave ordinary memory to the bus. NVIDIA's then takes half as long again
        over a non-blocking transfer, and one that blocks after all would not hear Ctrl-C. So there a blocking
        transfer is kept from the driver until its turn has come.
        """
        lane = self._use(transfer.call)
        may_wait = blocking and event is None and lane.in_order
        if may_wait and self._device._facts.discrete and not driver.is_pinned(array):
            self._in_its_turn(transfer, needs, partial(move, lane.native, *arguments, None, True))
        else:
            self._transfer(transfer, self._kept(transfer.call, move, *arguments), needs, event, blocking)

    def _in_its_turn(self, transfer: Transfer, needs: Sequence[Command], work: background.Job) -> None:
        """Waits, open to Ctrl-C, for all that precedes a transfer in an in-order queue, and then does it here."""
        self._transfer(transfer, driver.barrier, needs, None, True)
        with translated(transfer.call):
            work()

    def _stage(
        self,
        transfer: Transfer,
        rows: Bytes,
        move: staging.Move,
        needs: Sequence[Command],
        event: Event | None,
        blocking: bool,
    ) -> None:
        """Has the transfer done by the stager, at its place in this queue's order."""
        call, command_type, reads = transfer
        lane = self._use(call)
        with translated(call):
            work = partial(self._context._stager(lane.native, self._device).transfer, rows, move, reads)
            if blocking and lane.in_order and event is None:
                self._in_its_turn(transfer, needs, work)
                return
            if blocking:
                waiting.wait_until_submitted(call, [lane.fence, *needs])
            self._conclude(call, command_type, lane.enqueue_on_host(work, needs), event, blocking)

    def _kept(self, call: str, move: Callable[..., driver.Event], *arguments: object) -> Action:
        """The non-blocking form of one of the driver's transfers, whose event the lane keeps until it ends."""
        keep = self._use(call).keep
        return lambda queue, wait_for: keep(move(queue, *arguments, wait_for, False))

    def _transfer(
        self,
        transfer: Transfer,
        action: Action,
        needs: Sequence[Command],
        event: Event | None,
        blocking: bool,
    ) -> None:
        self._submit(transfer.call, transfer.command_type, action, needs, event, blocking=blocking)
