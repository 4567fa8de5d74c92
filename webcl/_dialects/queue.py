"""WebCLCommandQueue. Its older forms are in `commands`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeAlias, cast, overload

from webcl import constants as cl
from webcl._api import queue as api
from webcl._api.events import AnyEvent, WaitList
from webcl._api.kernel import AnyKernel
from webcl._api.memory import AnyBuffer, AnyImage, AnyMemoryObject
from webcl._api.resource import unwrap
from webcl._arrays.typed_arrays import Int32Array, Uint32Array
from webcl._dialects.commands import FORMS
from webcl._dialects.devices import WebCLDevice
from webcl._dialects.events import WebCLEvent
from webcl._extensions.html.pictures import Picture
from webcl._idl.coercion import undefined
from webcl._idl.values import OMITTED, Number, Numbers
from webcl._memory.host import HostMemory
from webcl._memory.transfers import READ_BUFFER, WRITE_BUFFER
from webcl._runtime.events import Event

if TYPE_CHECKING:
    from webcl._dialects.context import WebCLContext

P = ParamSpec("P")
_Queue: TypeAlias = api.WebCLCommandQueue["WebCLContext", WebCLDevice]
#: An event or None. `Any` stands for the None, so that code in Nokia's dialect needs no check to satisfy mypy.
Returned: TypeAlias = WebCLEvent | Any

_SIZES = (list, tuple, Int32Array, Uint32Array)

# Looked up once, since `super()` would cost these three a tenth of their time.
_launch, _read_buffer, _write_buffer = (
    _Queue.enqueueNDRangeKernel,
    _Queue.enqueueReadBuffer,
    _Queue.enqueueWriteBuffer,
)


def _command(method: Callable[Concatenate[_Queue, P], object]) -> Callable[Concatenate[_Queue, P], Returned]:
    return FORMS.taken_by(method)


class _ImageTransfer(Protocol[P]):
    """The type of a method whose row pitch may be followed by a slice pitch, as in OpenCL."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Returned: ...
    @overload
    def __call__(
        self,
        image: AnyImage,
        blocking: bool | int,
        origin: Numbers,
        region: Numbers,
        rowPitch: Number | Numbers,
        slicePitch: Number,
        hostPtr: HostMemory,
        /,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Returned: ...


def _image_transfer(method: Callable[Concatenate[_Queue, P], object]) -> _ImageTransfer[P]:
    return cast(_ImageTransfer[P], FORMS.taken_by(method))


_read_image, _write_image = (
    _image_transfer(_Queue.enqueueReadImage),
    _image_transfer(_Queue.enqueueWriteImage),
)


class WebCLCommandQueue(_Queue):
    """Commands for one device. From `createCommandQueue`.

    As in Nokia's dialect, an `enqueue` call that is given no event, and the wait list `[]` or one that holds a
    returned event, returns an event.
    """

    def enqueueNDRangeKernel(
        self,
        kernel: AnyKernel,
        workDim: Number | Numbers | None = OMITTED,
        globalWorkOffset: Numbers | None = None,
        globalWorkSize: Numbers | None = None,
        localWorkSize: Numbers | WaitList = None,
        eventWaitList: api.Early = None,
        event: AnyEvent | None = None,
    ) -> Returned:
        """Runs `kernel`, with the arguments it has now. `workDim` may be left out, as in the working drafts.

        `globalWorkSize` is required, and must be a multiple of `localWorkSize`. Without that, the driver chooses.
        """
        if localWorkSize is undefined:
            localWorkSize = None
        if event is undefined:
            event = None
        if (
            type(workDim) is int
            and workDim
            and globalWorkOffset is None
            and (eventWaitList is None or event is not None)
        ):
            return _launch(self, kernel, workDim, None, globalWorkSize, localWorkSize, eventWaitList, event)  # type: ignore[arg-type]
        if workDim is localWorkSize is eventWaitList is None and type(globalWorkOffset) in _SIZES:
            size = cast(
                Numbers, globalWorkOffset
            )  # The drafts' form, in which the others come one place early.
            if 0 < len(size) < 4:
                return _launch(self, kernel, len(size), None, size, globalWorkSize, None, event)
        return FORMS.call(
            _launch,
            self,
            kernel,
            workDim,
            globalWorkOffset,
            globalWorkSize,
            localWorkSize,
            eventWaitList,
            event,
        )

    def enqueueTask(
        self, kernel: AnyKernel, eventWaitList: WaitList = None, event: AnyEvent | None = None
    ) -> Returned:
        """Runs `kernel` as a single work-item."""
        returned = self.enqueueNDRangeKernel(kernel, 1, None, (1,), (1,), eventWaitList, event)
        if isinstance(filled := unwrap(returned or event), Event):
            filled.command_type = cl.COMMAND_TASK
        return returned

    def enqueueReadBuffer(
        self,
        buffer: AnyBuffer,
        blockingRead: bool | int,
        bufferOffset: Number,
        numBytes: Number,
        hostPtr: HostMemory | Picture,
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Returned:
        """Reads `numBytes`, a whole number of `hostPtr`'s elements, from a byte offset into its start.

        With WEBCL_html_image, `hostPtr` may be a canvas.
        """
        if eventWaitList is None and event is not undefined:
            return self._move_span(
                READ_BUFFER, buffer, blockingRead, bufferOffset, numBytes, hostPtr, None, event
            )
        return FORMS.call(
            _read_buffer, self, buffer, blockingRead, bufferOffset, numBytes, hostPtr, eventWaitList, event
        )

    def enqueueWriteBuffer(
        self,
        buffer: AnyBuffer,
        blockingWrite: bool | int,
        bufferOffset: Number,
        numBytes: Number | Picture,
        hostPtr: HostMemory | WaitList = OMITTED,
        eventWaitList: api.Early = None,
        event: AnyEvent | None = None,
    ) -> Returned:
        """Writes the first `numBytes` of `hostPtr`, a whole number of its elements, to a byte offset.

        With WEBCL_html_image, a picture may stand for `numBytes, hostPtr`.
        """
        if eventWaitList is None and type(numBytes) is int and event is not undefined:
            return self._move_span(
                WRITE_BUFFER, buffer, blockingWrite, bufferOffset, numBytes, hostPtr, None, event
            )
        return FORMS.call(
            _write_buffer, self, buffer, blockingWrite, bufferOffset, numBytes, hostPtr, eventWaitList, event
        )

    def enqueueMarker(self, event: AnyEvent | None = None) -> Returned:
        """Fills `event`, or returns a new one, with a command that completes once all earlier ones have."""
        return FORMS.call(_Queue.enqueueMarker, self, event)

    def enqueueAcquireGLObjects(
        self,
        memObjects: AnyMemoryObject | Sequence[AnyMemoryObject],
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Returned:
        """Gives a memory object, or a list of them, the contents that their GL objects have now."""
        return FORMS.call(_Queue.enqueueAcquireGLObjects, self, memObjects, eventWaitList, event)

    def enqueueReleaseGLObjects(
        self,
        memObjects: AnyMemoryObject | Sequence[AnyMemoryObject],
        eventWaitList: WaitList = None,
        event: AnyEvent | None = None,
    ) -> Returned:
        """Writes the contents of a memory object, or a list of them, to their GL objects."""
        return FORMS.call(_Queue.enqueueReleaseGLObjects, self, memObjects, eventWaitList, event)

    enqueueReadBufferRect = _command(_Queue.enqueueReadBufferRect)
    enqueueWriteBufferRect = _command(_Queue.enqueueWriteBufferRect)
    enqueueReadImage = _read_image
    enqueueWriteImage = _write_image
    enqueueCopyBuffer = _command(_Queue.enqueueCopyBuffer)
    enqueueCopyBufferRect = _command(_Queue.enqueueCopyBufferRect)
    enqueueCopyImage = _command(_Queue.enqueueCopyImage)
    enqueueCopyImageToBuffer = _command(_Queue.enqueueCopyImageToBuffer)
    enqueueCopyBufferToImage = _command(_Queue.enqueueCopyBufferToImage)
    enqueueMapImage = FORMS.taken_by(_Queue.enqueueMapImage)
    enqueueUnmapMemObject = _command(_Queue.enqueueUnmapMemObject)
    getCommandQueueInfo = _Queue.getInfo
    releaseCLResources = _Queue.release
