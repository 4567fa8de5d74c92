"""WebCLCommandQueue."""

from collections.abc import Sequence
from typing import Any, Generic, TypeAlias, overload

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.events import AnyEvent, WaitList, claim, listed_events
from webcl._api.kernel import AnyKernel, WebCLKernel
from webcl._api.memory import AnyBuffer, AnyImage, AnyMemoryObject, WebCLBuffer
from webcl._api.resource import ContextT, DeviceT, R, Resource, unwrap, valid, when_finished
from webcl._arrays.typed_arrays import Uint8Array
from webcl._extensions.gl import sharing
from webcl._extensions.html import image as html_image
from webcl._extensions.html import video as html_video
from webcl._extensions.html.overloads import list_and_event, require_all
from webcl._extensions.html.pictures import Picture, is_picture
from webcl._extensions.native import queries as native
from webcl._idl import queries, values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.functions import Callback
from webcl._idl.values import OMITTED, Number, Numbers
from webcl._kernels import launches
from webcl._kernels.kernels import Kernel
from webcl._memory import copies, mapping, transfers
from webcl._memory.host import HostMemory
from webcl._memory.objects import Buffer, Image, Memory
from webcl._memory.regions import Layout
from webcl._memory.transfers import (
    MAP_BUFFER,
    MAP_IMAGE,
    READ_BUFFER,
    READ_IMAGE,
    READ_RECT,
    WRITE_BUFFER,
    WRITE_IMAGE,
    WRITE_RECT,
    Transfer,
)
from webcl._runtime import callbacks, events, resources
from webcl._runtime.lanes import Order
from webcl._runtime.queues import Queue, Request

#: The IDL's void. Each entry point narrows it: to None, or to the event that Nokia's dialect returns.
Void: TypeAlias = Any
#: After a picture, which stands for several arguments, the wait list and the event come early.
Early: TypeAlias = WaitList | AnyEvent


class WebCLCommandQueue(Resource, Generic[ContextT, DeviceT]):
    """Commands for one device. From `createCommandQueue`.

    Each `enqueue` method takes events to wait for, and an empty one to fill. A host array is used in place: after
    a non-blocking call, leave it alone until the command has ended.
    """

    _state: Queue

    def __init__(self, state: Queue, context: ContextT, device: DeviceT) -> None:
        self._state = state
        self._context = context
        self._device = device

    def enqueueCopyBuffer(
        self,
        srcBuffer: AnyBuffer,
        dstBuffer: AnyBuffer,
        srcOffset: Number,
        dstOffset: Number,
        numBytes: Number,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Copies `numBytes` between byte offsets. Within one buffer, the two ranges may not overlap."""
        call = "enqueueCopyBuffer"
        ends = valid(call, "srcBuffer", srcBuffer, Buffer), valid(call, "dstBuffer", dstBuffer, Buffer)
        request = self._request(call, cl.COMMAND_COPY_BUFFER, ends, eventWaitList, event)
        copies.copy_span(request, *ends, srcOffset, dstOffset, numBytes)

    def enqueueCopyBufferRect(
        self,
        srcBuffer: AnyBuffer,
        dstBuffer: AnyBuffer,
        srcOrigin: Numbers,
        dstOrigin: Numbers,
        region: Numbers,
        srcRowPitch: Number,
        srcSlicePitch: Number,
        dstRowPitch: Number,
        dstSlicePitch: Number,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Copies a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed."""
        call = "enqueueCopyBufferRect"
        ends = valid(call, "srcBuffer", srcBuffer, Buffer), valid(call, "dstBuffer", dstBuffer, Buffer)
        request = self._request(call, cl.COMMAND_COPY_BUFFER_RECT, ends, eventWaitList, event)
        layouts = Layout(srcOrigin, srcRowPitch, srcSlicePitch), Layout(dstOrigin, dstRowPitch, dstSlicePitch)
        copies.copy_box(request, *ends, *layouts, region)

    def enqueueCopyImage(
        self,
        srcImage: AnyImage,
        dstImage: AnyImage,
        srcOrigin: Numbers,
        dstOrigin: Numbers,
        region: Numbers,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Copies a rectangle of pixels between images of one format."""
        call = "enqueueCopyImage"
        ends = valid(call, "srcImage", srcImage, Image), valid(call, "dstImage", dstImage, Image)
        request = self._request(call, cl.COMMAND_COPY_IMAGE, ends, eventWaitList, event)
        copies.copy_pixels(request, *ends, srcOrigin, dstOrigin, region)

    def enqueueCopyImageToBuffer(
        self,
        srcImage: AnyImage,
        dstBuffer: AnyBuffer,
        srcOrigin: Numbers,
        srcRegion: Numbers,
        dstOffset: Number,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Copies a rectangle of pixels, tightly packed, to a byte offset in a buffer."""
        call = "enqueueCopyImageToBuffer"
        ends = valid(call, "srcImage", srcImage, Image), valid(call, "dstBuffer", dstBuffer, Buffer)
        request = self._request(call, cl.COMMAND_COPY_IMAGE_TO_BUFFER, ends, eventWaitList, event)
        copies.image_to_buffer(request, *ends, srcOrigin, srcRegion, dstOffset)

    def enqueueCopyBufferToImage(
        self,
        srcBuffer: AnyBuffer,
        dstImage: AnyImage,
        srcOffset: Number,
        dstOrigin: Numbers,
        dstRegion: Numbers,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Copies tightly packed pixels, from a byte offset in a buffer, to a rectangle of an image."""
        call = "enqueueCopyBufferToImage"
        ends = valid(call, "srcBuffer", srcBuffer, Buffer), valid(call, "dstImage", dstImage, Image)
        request = self._request(call, cl.COMMAND_COPY_BUFFER_TO_IMAGE, ends, eventWaitList, event)
        copies.buffer_to_image(request, *ends, srcOffset, dstOrigin, dstRegion)

    def enqueueReadBuffer(
        self,
        buffer: AnyBuffer,
        blockingRead: bool | int,
        bufferOffset: Number,
        numBytes: Number,
        hostPtr: HostMemory | Picture,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Reads `numBytes`, a whole number of `hostPtr`'s elements, from a byte offset into its start.

        With WEBCL_html_image, `hostPtr` may be a canvas.
        """
        self._move_span(
            READ_BUFFER, buffer, blockingRead, bufferOffset, numBytes, hostPtr, eventWaitList, event
        )

    def enqueueWriteBuffer(
        self,
        buffer: AnyBuffer,
        blockingWrite: bool | int,
        bufferOffset: Number,
        numBytes: Number | Picture,
        hostPtr: HostMemory | WaitList = OMITTED,
        eventWaitList: Early = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Writes the first `numBytes` of `hostPtr`, a whole number of its elements, to a byte offset.

        With WEBCL_html_image, a picture may stand for `numBytes, hostPtr`.
        """
        self._move_span(
            WRITE_BUFFER, buffer, blockingWrite, bufferOffset, numBytes, hostPtr, eventWaitList, event
        )

    def enqueueReadBufferRect(
        self,
        buffer: AnyBuffer,
        blockingRead: bool | int,
        bufferOrigin: Numbers,
        hostOrigin: Numbers,
        region: Numbers,
        bufferRowPitch: Number,
        bufferSlicePitch: Number,
        hostRowPitch: Number | Picture,
        hostSlicePitch: Number | WaitList = OMITTED,
        hostPtr: HostMemory | AnyEvent = OMITTED,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Reads a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed.

        With WEBCL_html_image, a canvas may stand for `hostRowPitch, hostSlicePitch, hostPtr`.
        """
        inside = Layout(bufferOrigin, bufferRowPitch, bufferSlicePitch)
        outside = Layout(hostOrigin, hostRowPitch, hostSlicePitch)
        self._move_box(
            READ_RECT, buffer, blockingRead, inside, outside, region, hostPtr, eventWaitList, event
        )

    def enqueueWriteBufferRect(
        self,
        buffer: AnyBuffer,
        blockingWrite: bool | int,
        bufferOrigin: Numbers,
        hostOrigin: Numbers,
        region: Numbers,
        bufferRowPitch: Number,
        bufferSlicePitch: Number,
        hostRowPitch: Number | Picture,
        hostSlicePitch: Number | WaitList = OMITTED,
        hostPtr: HostMemory | AnyEvent = OMITTED,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Writes a box. Origins and `region` are (bytes, rows, slices); a pitch is in bytes, or 0 for packed.

        With WEBCL_html_image, a picture may stand for `hostRowPitch, hostSlicePitch, hostPtr`.
        """
        inside = Layout(bufferOrigin, bufferRowPitch, bufferSlicePitch)
        outside = Layout(hostOrigin, hostRowPitch, hostSlicePitch)
        self._move_box(
            WRITE_RECT, buffer, blockingWrite, inside, outside, region, hostPtr, eventWaitList, event
        )

    def enqueueReadImage(
        self,
        image: AnyImage,
        blockingRead: bool | int,
        origin: Numbers,
        region: Numbers,
        hostRowPitch: Number | Numbers | Picture,
        hostPtr: HostMemory | WaitList = OMITTED,
        eventWaitList: Early = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Reads a rectangle of pixels into rows that are `hostRowPitch` bytes apart, or packed if that is 0.

        With WEBCL_html_image, a canvas may stand for `hostRowPitch, hostPtr`. Its top left corner is filled.
        For a 3D image of WEBCL_native, `hostRowPitch` may be a pair of the row pitch and the slice pitch.
        """
        self._move_pixels(
            READ_IMAGE, image, blockingRead, origin, region, hostRowPitch, hostPtr, eventWaitList, event
        )

    def enqueueWriteImage(
        self,
        image: AnyImage,
        blockingWrite: bool | int,
        origin: Numbers | Picture,
        region: Numbers | WaitList = OMITTED,
        hostRowPitch: Number | Numbers | Picture | AnyEvent = OMITTED,
        hostPtr: HostMemory | WaitList = OMITTED,
        eventWaitList: Early = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Writes a rectangle of pixels from rows that are `hostRowPitch` bytes apart, or packed if that is 0.

        With WEBCL_html_image, a picture may stand for `hostRowPitch, hostPtr`. Its top left corner is taken.
        With WEBCL_html_video, a video may stand for `origin, region, hostRowPitch, hostPtr`.
        For a 3D image of WEBCL_native, `hostRowPitch` may be a pair of the row pitch and the slice pitch.
        """
        if (region is OMITTED and values.as_list(origin) is None) or html_video.is_video(origin):
            last = list_and_event(WRITE_IMAGE.call, (region, hostRowPitch, hostPtr), eventWaitList, event)
            request, target = self._transfer(WRITE_IMAGE, image, Image, blockingWrite, *last, html_video.NAME)
            html_video.write_frame(request, target, origin)
        else:
            self._move_pixels(
                WRITE_IMAGE, image, blockingWrite, origin, region, hostRowPitch, hostPtr, eventWaitList, event
            )

    def enqueueNDRangeKernel(
        self,
        kernel: AnyKernel,
        workDim: Number,
        globalWorkOffset: Numbers | None = None,
        globalWorkSize: Numbers | None = None,
        localWorkSize: Numbers | None = None,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Runs `kernel`, with the arguments it has now, over a range of `workDim` dimensions.

        `globalWorkSize` is required, and must be a multiple of `localWorkSize`. Without that, the driver chooses.
        """
        filled = None if event is None else claim(event, self._context, self)
        if (
            (eventWaitList is None or (type(eventWaitList) is list and not eventWaitList))
            and (event is None or filled is not None)
            and isinstance(kernel, WebCLKernel)
            and launches.repeat(
                self._state,
                kernel._state,  # noqa: SLF001
                workDim,
                globalWorkOffset,
                globalWorkSize,
                localWorkSize,
                filled,
            )
        ):
            return
        call = "enqueueNDRangeKernel"
        if globalWorkSize is None:
            raise TypeError(
                f"{call}: globalWorkSize is required; the arguments are "
                "(kernel, workDim, globalWorkOffset, globalWorkSize, localWorkSize)"
            )
        state = valid(call, "kernel", kernel, Kernel)
        request = self._request(call, cl.COMMAND_NDRANGE_KERNEL, (state,), eventWaitList, event)
        launches.launch(request, state, workDim, globalWorkOffset, globalWorkSize, localWorkSize)

    def enqueueMarker(self, event: AnyEvent) -> Void:
        """Fills `event` with a command that completes once all earlier ones have."""
        request = self._request("enqueueMarker", cl.COMMAND_MARKER)
        request.event = self._empty_event(request.call, event)
        request.submit(request.lane.marker, Order.MARKER)

    def enqueueBarrier(self) -> None:
        """Makes later commands wait for all earlier ones, as they do anyway in an in-order queue."""
        self._request("enqueueBarrier", cl.COMMAND_MARKER).submit(driver.barrier, Order.BARRIER)

    def enqueueWaitForEvents(self, eventWaitList: Sequence[AnyEvent]) -> None:
        """Makes later commands wait for the events. If one of them fails, so do the commands waiting by then."""
        request = self._request("enqueueWaitForEvents", cl.COMMAND_MARKER, (), eventWaitList)
        events.refuse_empty(request.call, request.needs)
        request.submit(driver.barrier, Order.GATE)

    def finish(self, whenFinished: Callback | None = None) -> None:
        """Blocks until every command so far has ended or, given `whenFinished`, calls that once they have."""
        request = self._request("finish", cl.COMMAND_MARKER, blocking=whenFinished is None)
        then = when_finished(request.call, whenFinished)
        request.submit(driver.marker, Order.MARKER)
        if then is not None:
            request.command.when_done(callbacks.notifier(then, self._state.alive))

    def abort(self) -> None:
        """Stops this queue's kernels, running or waiting, and returns once it is idle.

        Each has a negative status, as has each command that was waiting for a user event. Every object stays
        usable, but what a stopped kernel wrote is incomplete. A context of WEBCL_native raises INVALID_OPERATION.
        """
        self._state.abort("abort")

    def flush(self) -> None:
        """Has the device start on the commands so far."""
        with translated("flush"):
            self._state.use("flush").flush()

    @overload
    def getInfo(self, name: queries.CommandQueueNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.CommandQueueContext) -> ContextT: ...
    @overload
    def getInfo(self, name: queries.CommandQueueDevice) -> DeviceT: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The QUEUE_* property `name`."""
        self._state.use("getInfo")
        answers = {
            "QUEUE_CONTEXT": self._context,
            "QUEUE_DEVICE": self._device,
            "QUEUE_PROPERTIES": self._state.properties,
        }
        return values.answer("getInfo", name, answers)

    def enqueueAcquireGLObjects(
        self,
        memObjects: Sequence[AnyMemoryObject],
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Gives the memory objects the contents that their GL objects have now.

        Write-only ones are filled too, so that what a kernel skips is still there after the release.
        """
        call = "enqueueAcquireGLObjects"
        objects = self._shared_objects(call, memObjects)
        sharing.acquire(
            self._request(call, cl.COMMAND_ACQUIRE_GL_OBJECTS, objects, eventWaitList, event), objects
        )

    def enqueueReleaseGLObjects(
        self,
        memObjects: Sequence[AnyMemoryObject],
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Waits for its turn in the queue, then writes the memory objects' contents to their GL objects.

        Behind an unset user event it returns at once. The GL objects are then written by the first blocking
        `finish` or `waitForEvents` on this thread that finds the command complete.
        """
        call = "enqueueReleaseGLObjects"
        objects = self._shared_objects(call, memObjects)
        sharing.release(
            self._request(call, cl.COMMAND_RELEASE_GL_OBJECTS, objects, eventWaitList, event), objects
        )

    def enqueueMapBuffer(
        self,
        buffer: AnyBuffer,
        blocking: bool | int,
        flags: Number,
        offset: Number,
        size: Number,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Uint8Array:
        """A view that holds `size` bytes of `buffer` once the command has ended.

        With MAP_WRITE in `flags`, what is stored in it reaches the buffer through `enqueueUnmapMemObject`.
        """
        mapping.require_mapping(MAP_BUFFER.call, self._state.context)
        request, source = self._transfer(MAP_BUFFER, buffer, Buffer, blocking, eventWaitList, event)
        return mapping.map_buffer(request, source, flags, offset, size)

    def enqueueMapImage(
        self,
        image: AnyImage,
        blocking: bool | int,
        flags: Number,
        origin: Numbers,
        region: Numbers,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> tuple[Uint8Array, int, int]:
        """As `enqueueMapBuffer`. Returns the view, its row pitch, and its slice pitch, which is 0 in two dimensions."""
        mapping.require_mapping(MAP_IMAGE.call, self._state.context)
        request, source = self._transfer(MAP_IMAGE, image, Image, blocking, eventWaitList, event)
        return mapping.map_image(request, source, flags, origin, region)

    def enqueueUnmapMemObject(
        self,
        memObject: AnyMemoryObject,
        view: HostMemory,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Void:
        """Ends a mapping. `view` stays valid memory, but no longer stands for the object."""
        call = "enqueueUnmapMemObject"
        mapping.require_mapping(call, self._state.context)
        memory = valid(call, "memObject", memObject, Memory)
        mapping.unmap(
            self._request(call, cl.COMMAND_UNMAP_MEM_OBJECT, (memory,), eventWaitList, event), memory, view
        )

    def getNativeObject(self) -> driver.Queue:
        """WEBCL_native: the `pyopencl.CommandQueue`. It has yet to get the commands that wait for a user event."""
        return native.handle_of("getNativeObject", self._state).borrow()

    def _request(
        self,
        call: str,
        command_type: int,
        objects: Sequence[resources.Resource[object]] = (),
        wait_list: object = None,
        event: object = None,
        blocking: bool = False,
    ) -> Request:
        """Checks this queue, the objects' context, the wait list and the event."""
        request = Request(call, command_type, self._state, objects, blocking)
        if wait_list is not None:
            request.wait_for(listed_events(call, wait_list))
        if event is not None:
            request.event = self._empty_event(call, event)
        return request

    def _empty_event(self, call: str, event: object) -> events.Event:
        state = claim(event, self._context, self)
        if state is None:
            raise WebCLException(
                "INVALID_EVENT",
                f"{call}: event must be a new WebCLEvent(), which serves one command; got {show(event)}",
            )
        return state

    def _transfer(
        self,
        transfer: Transfer,
        memory: object,
        kind: type[R],
        blocks: object,
        wait_list: object,
        event: object,
        extension: str | None = None,
    ) -> tuple[Request, R]:
        call = transfer.call
        if extension is not None:
            self._state.use(call)
            self._state.context.require(call, extension)
        blocking = values.boolean(call, "the blocking flag", blocks)
        state = valid(call, kind.__name__.lower(), memory, kind)
        return self._request(call, transfer.command_type, (state,), wait_list, event, blocking), state

    def _move_span(
        self,
        transfer: Transfer,
        buffer: object,
        blocks: object,
        offset: object,
        count: object,
        host: object,
        wait_list: object,
        event: object,
    ) -> Void:
        reads = transfer.reads
        if (
            (blocks is True or (type(blocks) is int and blocks))
            and wait_list is None
            and event is None
            and isinstance(buffer, WebCLBuffer)
            and transfers.move_at_once(self._state, reads, buffer._state, offset, count, host)  # noqa: SLF001
        ):
            return
        if is_picture(picture := host if reads else count):
            if not reads:
                count, (wait_list, event) = OMITTED, list_and_event(transfer.call, (host,), wait_list, event)
            request, state = self._transfer(
                transfer, buffer, Buffer, blocks, wait_list, event, html_image.NAME
            )
            html_image.move_span(request, reads, state, offset, count, picture)
        else:
            require_all(transfer.call, hostPtr=host)
            request, state = self._transfer(transfer, buffer, Buffer, blocks, wait_list, event)
            transfers.move_span(request, reads, state, offset, count, host)

    def _move_box(
        self,
        transfer: Transfer,
        buffer: object,
        blocks: object,
        inside: Layout,
        outside: Layout,
        region: object,
        host: object,
        wait_list: object,
        event: object,
    ) -> None:
        if is_picture(picture := outside.row_pitch):
            last = list_and_event(transfer.call, (outside.slice_pitch, host), wait_list, event)
            request, state = self._transfer(transfer, buffer, Buffer, blocks, *last, html_image.NAME)
            html_image.move_box(request, transfer.reads, state, inside, outside.origin, region, picture)
        else:
            require_all(transfer.call, hostSlicePitch=outside.slice_pitch, hostPtr=host)
            request, state = self._transfer(transfer, buffer, Buffer, blocks, wait_list, event)
            transfers.move_box(request, transfer.reads, state, inside, outside, region, host)

    def _move_pixels(
        self,
        transfer: Transfer,
        image: object,
        blocks: object,
        origin: object,
        region: object,
        pitch: object,
        host: object,
        wait_list: object,
        event: object,
    ) -> None:
        if is_picture(pitch):
            last = list_and_event(transfer.call, (host,), wait_list, event)
            request, state = self._transfer(transfer, image, Image, blocks, *last, html_image.NAME)
            html_image.move_pixels(request, transfer.reads, state, origin, region, pitch)
        else:
            require_all(transfer.call, region=region, hostRowPitch=pitch, hostPtr=host)
            request, state = self._transfer(transfer, image, Image, blocks, wait_list, event)
            transfers.move_pixels(request, transfer.reads, state, origin, region, pitch, host)

    def _shared_objects(self, call: str, objects: object) -> list[Buffer | Image]:
        self._state.use(call)
        sharing.require_gl(call, self._state.context)
        listed = values.as_list(objects)
        if listed is None:
            raise TypeError(
                f"{call}: memObjects must be a sequence, as in {call}([memObject]); got {show(objects)}"
            )
        return [
            sharing.shared_memory(call, f"memObjects[{index}]", unwrap(each))
            for index, each in enumerate(listed)
        ]
