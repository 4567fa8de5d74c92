# mypy: disable-error-code="override"
"""WebCLCommandQueue: launches and markers here, and the commands that move data in the module beside it."""

from typing import Any, overload

from webcl import constants as cl
from webcl._arrays.typed_arrays import Int32Array
from webcl._dialects import shapes
from webcl._dialects.queue_base import Returned, event_for, returnable_event
from webcl._dialects.queue_memory import MemoryCommands
from webcl._extensions import interfaces as standard
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import Number, Numbers
from webcl._kernels.kernels import Kernel
from webcl._kernels.ndrange import CALL
from webcl._runtime.events import Event, WaitList

_launch = standard.WebCLCommandQueue.enqueueNDRangeKernel
_LEFT_OUT: Any = object()


class WebCLCommandQueue(MemoryCommands):
    """Commands for one device. From `createCommandQueue`.

    As in Nokia's dialect, an `enqueue` call that ends with the wait list `[]`, or with one that holds a returned
    event, returns an event.
    """

    @overload
    def enqueueNDRangeKernel(
        self,
        kernel: Kernel,
        workDim: Number,
        globalWorkOffset: Numbers | None = None,
        globalWorkSize: Numbers | None = None,
        localWorkSize: Numbers | None = None,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> Returned: ...

    @overload
    def enqueueNDRangeKernel(
        self,
        kernel: Kernel,
        globalWorkOffset: Numbers | None = None,
        globalWorkSize: Numbers | None = None,
        localWorkSize: Numbers | None = None,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> Returned: ...

    def enqueueNDRangeKernel(  # type: ignore[misc]
        self,
        kernel: Kernel,
        workDim: Any = _LEFT_OUT,
        globalWorkOffset: Any = None,
        globalWorkSize: Any = None,
        localWorkSize: Any = None,
        eventWaitList: Any = None,
        event: Any = None,
    ) -> Returned:
        """Runs `kernel`, with the arguments it has now. `workDim` may be left out, as in the working drafts.

        `globalWorkSize` is required, and must be a multiple of `localWorkSize`. Without that, the driver chooses.
        """
        request = (workDim, globalWorkOffset, globalWorkSize, localWorkSize)
        if eventWaitList is None and event is None and self._relaunch(kernel, request):
            return None
        if workDim.__class__ is int and workDim:
            offset, size, local = globalWorkOffset, globalWorkSize, localWorkSize
        else:
            workDim, offset, size, local, eventWaitList, event = _with_work_dim(
                workDim, globalWorkOffset, globalWorkSize, localWorkSize, eventWaitList, event
            )
        if offset is not None and (not offset if offset.__class__ is list else shapes.is_no_offset(offset)):
            offset = None
        if size.__class__ is Int32Array:  # As lists they can be compared with the last launch's.
            size, local = size.tolist(), local.tolist() if local.__class__ is Int32Array else local
        returned = None if eventWaitList is None or event is not None else event_for(eventWaitList)
        _launch(self, kernel, workDim, offset, size, local, eventWaitList, returned or event)
        return returned

    def enqueueTask(
        self, kernel: Kernel, eventWaitList: WaitList = None, event: Event | None = None
    ) -> Returned:
        """Runs `kernel` as a single work-item."""
        returned = event_for(eventWaitList) if event is None else None
        event = returned or event
        super().enqueueNDRangeKernel(kernel, 1, None, [1], [1], eventWaitList, event)
        if event is not None:
            event._type = cl.COMMAND_TASK
        return returned

    def enqueueMarker(self, event: Event | None = None) -> Returned:
        """Fills `event`, or returns a new one, with a command that completes once all earlier ones have."""
        if event is not None:
            return super().enqueueMarker(event)
        returned = returnable_event()
        super().enqueueMarker(returned)
        return returned

    def getCommandQueueInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)


def _with_work_dim(
    first: Any, second: Any, third: Any, fourth: Any, fifth: Any, sixth: Any
) -> tuple[Any, ...]:
    """The arguments of a launch that follow its kernel, as 1.0 has them.

    Without `workDim`, positional arguments arrive one parameter early, but keywords arrive where they belong.
    """
    if first is _LEFT_OUT:
        return _dimensions(third), second, third, fourth, fifth, sixth
    if first is not None and not shapes.lacks_work_dim((None, first, second)):
        return first, second, third, fourth, fifth, sixth
    if second is None:
        return _dimensions(third), first, third, fourth, fifth, sixth
    if fourth is not None or fifth is not None:
        if third is None and any(map(shapes.is_number, values.as_list(fourth) or ())):
            third, fourth = fourth, None
        if fourth is None and values.as_list(fifth) is not None:
            fourth, fifth = fifth, None
        if fifth is not None and sixth is not None:
            raise TypeError(f"{CALL}: too many arguments for the form without workDim")
    return _dimensions(second), first, second, third, fourth, sixth if fifth is None else fifth


def _dimensions(size: object) -> int:
    sizes = size if isinstance(size, list) else values.as_list(size)
    if size is None:
        raise TypeError(f"{CALL}: globalWorkSize is required, as in (kernel, None, globalWorkSize)")
    if not sizes or len(sizes) > 3:
        raise WebCLException(
            "INVALID_GLOBAL_WORK_SIZE", f"{CALL}: globalWorkSize must list 1, 2 or 3 sizes, got {show(size)}"
        )
    return len(sizes)
