# mypy: disable-error-code="override"
"""WebCLCommandQueue: launches and markers here, and the commands that move data in the module beside it."""

from typing import Any, overload

from webcl import constants as cl
from webcl._core import values
from webcl._core.errors import WebCLException, show
from webcl._core.event import Event, WaitList
from webcl._core.kernel import Kernel
from webcl._core.ndrange import CALL
from webcl._core.values import Number, Numbers
from webcl._dialects import shapes
from webcl._dialects.events import WebCLEvent
from webcl._dialects.queue_base import Returned
from webcl._dialects.queue_memory import MemoryCommands
from webcl._extensions import interfaces as standard

_launch = standard.WebCLCommandQueue.enqueueNDRangeKernel


class WebCLCommandQueue(MemoryCommands):
    """Commands for one device. From `createCommandQueue`.

    An `enqueue` call whose last positional argument is its wait list returns an event, as Nokia's did.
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

    def enqueueNDRangeKernel(self, *args: Any, **named: Any) -> Returned:
        """`(kernel, workDim, globalWorkOffset, globalWorkSize, localWorkSize, eventWaitList, event)`.

        Runs `kernel` with the arguments it has now. `workDim` may be left out, as in the working drafts.
        `globalWorkSize` must be a multiple of `localWorkSize`. Without that, the driver chooses.
        """
        if not named and 2 < len(args) < 6:  # The usual forms, with as little as can be before the launch.
            second, third = args[1], args[2]
            if third is None:
                if second.__class__ is int and len(args) > 3:
                    return _launch(self, args[0], second, None, args[3], args[4] if len(args) > 4 else None)
            elif second is None and third.__class__ is list and len(args) < 5:
                return _launch(self, args[0], len(third), None, third, args[3] if len(args) > 3 else None)
        args, named = _standard_launch(args, named)
        return self._enqueue(super().enqueueNDRangeKernel, 5, args, named)

    def enqueueTask(
        self, kernel: Kernel, eventWaitList: WaitList = None, event: Event | None = None
    ) -> Returned:
        """Runs `kernel` as a single work-item."""
        returned = WebCLEvent() if eventWaitList is not None and event is None else None
        event = returned or event
        super().enqueueNDRangeKernel(kernel, 1, None, [1], [1], eventWaitList, event)
        if event is not None:
            event._type = cl.COMMAND_TASK
        return returned

    def enqueueMarker(self, event: Event | None = None) -> Returned:
        """Fills `event`, or returns a new one, with a command that completes once all earlier ones have."""
        if event is not None:
            return super().enqueueMarker(event)
        returned = WebCLEvent()
        super().enqueueMarker(returned)
        return returned

    def getCommandQueueInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)


def _standard_launch(args: tuple[Any, ...], named: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arguments of a launch in any form, as 1.0 has them."""
    if shapes.lacks_work_dim(args):
        size = args[2] if len(args) > 2 else named.get("globalWorkSize")
        args = (args[0], _dimensions(size), *args[1:])
    elif len(args) < 2 and "workDim" not in named:
        named = {**named, "workDim": _dimensions(named.get("globalWorkSize"))}
    if len(args) > 2 and shapes.is_no_offset(args[2]):
        args = (*args[:2], None, *args[3:])
    # Ranges were often an Int32Array. As lists they can be compared with the last launch's, which is quick.
    ranges = [values.as_list(part) or part for part in args[2:5]]
    return (*args[:2], *ranges, *args[5:]), named


def _dimensions(size: object) -> int:
    sizes = values.as_list(size)
    if size is None:
        raise TypeError(f"{CALL}: globalWorkSize is required, as in (kernel, None, globalWorkSize)")
    if not sizes or len(sizes) > 3:
        raise WebCLException(
            "INVALID_GLOBAL_WORK_SIZE", f"{CALL}: globalWorkSize must list 1, 2 or 3 sizes, got {show(size)}"
        )
    return len(sizes)
