"""CLCommandQueue and NDRange."""

import copy
from collections.abc import Callable, MutableMapping, Sequence
from typing import ClassVar, TypeAlias, TypeVar, cast

from webcl import constants as cl
from webcl.ports._shared import HostMemory, as_bytes
from webcl.ports.nooocl._base import CLError, Info, Resource, defs, handle_of, handles_of, translated
from webcl.ports.nooocl._context import CLContext, library_for
from webcl.ports.nooocl._devices import CLDevice
from webcl.ports.nooocl._events import CLEvent
from webcl.ports.nooocl._memory import CLBuffer, CLImage, CLMemory
from webcl.ports.nooocl._programs import CLKernel
from webcl.strict import WebCLCommandQueue, WebCLEvent

R = TypeVar("R")


class NDRange:
    """Up to three sizes or coordinates. Those left out are 0, and trailing zeros are no dimensions."""

    nullRange: ClassVar["NDRange"]

    def __init__(self, xSize: float = 0, ySize: float = 0, zSize: float = 0) -> None:
        self.xSize, self.ySize, self.zSize = xSize, ySize, zSize

    @property
    def dimensions(self) -> int:
        return 3 if self.zSize else 2 if self.ySize else 1 if self.xSize else 0

    def __repr__(self) -> str:
        return f"NDRange({self.xSize}, {self.ySize}, {self.zSize})"


NDRange.nullRange = NDRange()

Range: TypeAlias = NDRange | Sequence[int] | None
Events: TypeAlias = Sequence[CLEvent] | None


def _sizes(value: Range, count: int = 0, missing: int = 0) -> list[float]:
    """The numbers of a range, padded to `count` with `missing`. WebCL refuses any that are too many."""
    given = (
        NDRange(*value or ()) if isinstance(value, list | tuple | None) and len(value or ()) < 4 else value
    )
    if not isinstance(given, NDRange):
        raise CLError(cl.INVALID_VALUE, f"a range must be an NDRange or up to 3 numbers, got {value!r}")
    sizes = [given.xSize, given.ySize, given.zSize][: given.dimensions]
    while len(sizes) > count > 0 and sizes[-1] == missing:
        sizes.pop()
    return sizes + [missing] * (count - len(sizes))


def _area(image: object, origin: Range, region: Range) -> tuple[list[float], list[float]]:
    count = 3 if isinstance(image, CLImage) and image.depth else 2
    return _sizes(origin, count), _sizes(region, count, 1)


def _map_flags(flags: int) -> int:
    return cl.MAP_WRITE if flags == defs.CL_MAP_WRITE_INVALIDATE_REGION else flags


def _fill(out: object, **members: object) -> None:
    (out if isinstance(out, MutableMapping) else vars(out)).update(members)


class CLCommandQueue(Resource[WebCLCommandQueue]):
    """Commands for one device. None blocks. Each may be given `events` to wait for.

    On the `waitable()` view of a queue they return a CLEvent, and otherwise None. Markers and maps, which are of
    no use without one, always do.
    """

    properties = Info(cl.QUEUE_PROPERTIES)

    @translated()
    def __init__(
        self,
        context: CLContext,
        device: CLDevice,
        isOutOfOrder: bool = False,
        isProfilingEnabled: bool = False,
    ) -> None:
        self.isOutOfOrder, self.isProfilingEnabled = bool(isOutOfOrder), bool(isProfilingEnabled)
        properties = (
            self.isOutOfOrder * cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
            | self.isProfilingEnabled * cl.QUEUE_PROFILING_ENABLE
        )
        super().__init__(
            library_for(context), context.handle.createCommandQueue(handle_of(device), properties)
        )
        self.context = context
        self.device = CLDevice(self.cl, self.handle.getInfo(cl.QUEUE_DEVICE))
        self.isWaitable = False

    def waitable(self, value: bool = True) -> "CLCommandQueue":
        """A view of the same queue whose commands do, or do not, return events."""
        if bool(value) == self.isWaitable:
            return self
        view = copy.copy(self)
        view.isWaitable = bool(value)
        return view

    @property
    def waitableVersion(self) -> "CLCommandQueue":
        return self.waitable(True)

    @property
    def notWaitableVersion(self) -> "CLCommandQueue":
        return self.waitable(False)

    @translated()
    def flush(self) -> None:
        self.handle.flush()

    def _submit(
        self, method: Callable[..., R], events: Events, wanted: bool, *args: object
    ) -> tuple[R, CLEvent | None]:
        """Calls one of WebCL's `enqueue` methods. Returns its result and, if `wanted`, its event."""
        event = WebCLEvent() if wanted else None
        with translated():
            result = method(*map(handle_of, args), handles_of(events) if events else None, event)
        return result, None if event is None else CLEvent(self.context, event, self)

    def _enqueue(self, method: Callable[..., object], events: Events, *args: object) -> CLEvent | None:
        return self._submit(method, events, self.isWaitable, *args)[1]

    def enqueueNDRangeKernel(
        self,
        kernel: CLKernel,
        globalRange: Range,
        localRange: Range = None,
        offset: Range = None,
        events: Events = None,
    ) -> CLEvent | None:
        """Runs `kernel` with the arguments it has now. Unlike in WebCL, the offset comes last."""
        size = _sizes(globalRange)
        local = _sizes(localRange, len(size), 1) if _sizes(localRange) else None
        ranges = (len(size), _sizes(offset, len(size)), size, local)
        return self._enqueue(self.handle.enqueueNDRangeKernel, events, kernel, *ranges)

    def enqueueTask(self, kernel: CLKernel, events: Events = None) -> CLEvent | None:
        """Runs `kernel` as a single work-item."""
        return self.enqueueNDRangeKernel(kernel, NDRange(1), NDRange(1), None, events)

    @translated()
    def enqueueMarker(self) -> CLEvent:
        """An event that completes once all earlier commands have."""
        event = WebCLEvent()
        self.handle.enqueueMarker(event)
        return CLEvent(self.context, event, self)

    @translated()
    def enqueueBarrier(self) -> CLEvent | None:
        self.handle.enqueueBarrier()
        return self.enqueueMarker() if self.isWaitable else None

    @translated()
    def enqueueWaitForEvents(self, events: Events) -> CLEvent | None:
        """Makes later commands wait for the events, if there are any."""
        if events:
            self.handle.enqueueWaitForEvents(handles_of(events))
        return self.enqueueMarker() if self.isWaitable else None

    def enqueueReadBuffer(
        self, buffer: CLBuffer, offset: int, size: int, ptr: HostMemory, events: Events = None
    ) -> CLEvent | None:
        return self._enqueue(
            self.handle.enqueueReadBuffer, events, buffer, False, offset, size, as_bytes(ptr)
        )

    def enqueueWriteBuffer(
        self, buffer: CLBuffer, offset: int, size: int, ptr: HostMemory, events: Events = None
    ) -> CLEvent | None:
        return self._enqueue(
            self.handle.enqueueWriteBuffer, events, buffer, False, offset, size, as_bytes(ptr)
        )

    def enqueueReadBufferRect(
        self,
        buffer: CLBuffer,
        bufferOrigin: Range,
        hostOrigin: Range,
        region: Range,
        ptr: HostMemory,
        bufferRowPitch: int = 0,
        bufferSlicePitch: int = 0,
        hostRowPitch: int = 0,
        hostSlicePitch: int = 0,
        events: Events = None,
    ) -> CLEvent | None:
        box = _box(
            bufferOrigin, hostOrigin, region, bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch
        )
        return self._enqueue(self.handle.enqueueReadBufferRect, events, buffer, False, *box, as_bytes(ptr))

    def enqueueWriteBufferRect(
        self,
        buffer: CLBuffer,
        bufferOrigin: Range,
        hostOrigin: Range,
        region: Range,
        ptr: HostMemory,
        bufferRowPitch: int = 0,
        bufferSlicePitch: int = 0,
        hostRowPitch: int = 0,
        hostSlicePitch: int = 0,
        events: Events = None,
    ) -> CLEvent | None:
        box = _box(
            bufferOrigin, hostOrigin, region, bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch
        )
        return self._enqueue(self.handle.enqueueWriteBufferRect, events, buffer, False, *box, as_bytes(ptr))

    def enqueueReadImage(
        self,
        image: CLImage,
        origin: Range,
        region: Range,
        ptr: HostMemory,
        rowPitch: int | None = 0,
        slicePitch: int | None = 0,
        events: Events = None,
    ) -> CLEvent | None:
        pixels = _pixels(image, origin, region, rowPitch, slicePitch)
        return self._enqueue(self.handle.enqueueReadImage, events, image, False, *pixels, as_bytes(ptr))

    def enqueueWriteImage(
        self,
        image: CLImage,
        origin: Range,
        region: Range,
        ptr: HostMemory,
        rowPitch: int | None = 0,
        slicePitch: int | None = 0,
        events: Events = None,
    ) -> CLEvent | None:
        pixels = _pixels(image, origin, region, rowPitch, slicePitch)
        return self._enqueue(self.handle.enqueueWriteImage, events, image, False, *pixels, as_bytes(ptr))

    def enqueueCopyBuffer(
        self,
        srcBuffer: CLBuffer,
        dstBuffer: CLBuffer,
        srcOffset: int,
        dstOffset: int,
        size: int,
        events: Events = None,
    ) -> CLEvent | None:
        return self._enqueue(
            self.handle.enqueueCopyBuffer, events, srcBuffer, dstBuffer, srcOffset, dstOffset, size
        )

    def enqueueCopyBufferRect(
        self,
        srcBuffer: CLBuffer,
        dstBuffer: CLBuffer,
        srcOrigin: Range,
        dstOrigin: Range,
        region: Range,
        srcRowPitch: int = 0,
        srcSlicePitch: int = 0,
        dstRowPitch: int = 0,
        dstSlicePitch: int = 0,
        events: Events = None,
    ) -> CLEvent | None:
        box = _box(srcOrigin, dstOrigin, region, srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch)
        return self._enqueue(self.handle.enqueueCopyBufferRect, events, srcBuffer, dstBuffer, *box)

    def enqueueCopyImage(
        self,
        srcImage: CLImage,
        dstImage: CLImage,
        srcOrigin: Range,
        dstOrigin: Range,
        region: Range,
        events: Events = None,
    ) -> CLEvent | None:
        (start, sides), (end, _) = _area(srcImage, srcOrigin, region), _area(dstImage, dstOrigin, region)
        return self._enqueue(self.handle.enqueueCopyImage, events, srcImage, dstImage, start, end, sides)

    def enqueueCopyImageToBuffer(
        self,
        srcImage: CLImage,
        dstBuffer: CLBuffer,
        srcOrigin: Range,
        region: Range,
        dstOffset: int,
        events: Events = None,
    ) -> CLEvent | None:
        area = _area(srcImage, srcOrigin, region)
        return self._enqueue(
            self.handle.enqueueCopyImageToBuffer, events, srcImage, dstBuffer, *area, dstOffset
        )

    def enqueueCopyBufferToImage(
        self,
        srcBuffer: CLBuffer,
        dstImage: CLImage,
        srcOffset: int,
        dstOrigin: Range,
        region: Range,
        events: Events = None,
    ) -> CLEvent | None:
        area = _area(dstImage, dstOrigin, region)
        return self._enqueue(
            self.handle.enqueueCopyBufferToImage, events, srcBuffer, dstImage, srcOffset, *area
        )

    def enqueueMapBuffer(
        self, buffer: CLBuffer, flags: int, offset: int, size: int, out: object, events: Events = None
    ) -> CLEvent:
        """Sets `ptr` in `out`, a dict or an object, to a view that holds the bytes once the event has completed."""
        _fill(out)  # If `out` can take nothing, nothing is mapped.
        request = (buffer, False, _map_flags(flags), offset, size)
        view, event = self._submit(self.handle.enqueueMapBuffer, events, True, *request)
        _fill(out, ptr=view)
        return cast(CLEvent, event)

    def enqueueMapImage(
        self, image: CLImage, flags: int, origin: Range, region: Range, out: object, events: Events = None
    ) -> CLEvent:
        """As `enqueueMapBuffer`. It also sets `rowPitch` and `slicePitch`."""
        _fill(out)
        request = (image, False, _map_flags(flags), *_area(image, origin, region))
        (view, row_pitch, slice_pitch), event = self._submit(
            self.handle.enqueueMapImage, events, True, *request
        )
        _fill(out, ptr=view, rowPitch=row_pitch, slicePitch=slice_pitch)
        return cast(CLEvent, event)

    def enqueueUnmapMemory(self, memory: CLMemory, ptr: HostMemory, events: Events = None) -> CLEvent | None:
        return self._enqueue(self.handle.enqueueUnmapMemObject, events, memory, ptr)

    def enqueueAcquireGLObjects(self, memObjects: object, events: Events = None) -> CLEvent | None:
        """Takes objects from the `createFromGL` methods of the context's `handle`."""
        return self._enqueue(self.handle.enqueueAcquireGLObjects, events, handles_of(memObjects))

    def enqueueReleaseGLObjects(self, memObjects: object, events: Events = None) -> CLEvent | None:
        return self._enqueue(self.handle.enqueueReleaseGLObjects, events, handles_of(memObjects))


def _box(first: Range, second: Range, region: Range, *pitches: int | None) -> tuple[object, ...]:
    return _sizes(first, 3), _sizes(second, 3), _sizes(region, 3, 1), *(pitch or 0 for pitch in pitches)


def _pixels(
    image: CLImage, origin: Range, region: Range, row_pitch: int | None, slice_pitch: int | None
) -> tuple[object, ...]:
    corner, sides = _area(image, origin, region)
    return corner, sides, (row_pitch or 0, slice_pitch or 0) if len(sides) == 3 else row_pitch or 0
