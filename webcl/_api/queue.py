"""WebCLCommandQueue: launches and synchronization here, copies and transfers in the modules beside it."""

from collections.abc import Sequence
from typing import Any

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, from_driver, translated
from webcl._idl.values import Number, Numbers
from webcl._kernels.kernels import Kernel
from webcl._kernels.ndrange import CALL
from webcl._memory.copies import Copies
from webcl._memory.transfers import Transfers
from webcl._runtime import callbacks, waiting
from webcl._runtime.events import Event, WaitList
from webcl._runtime.lanes import Order
from webcl._runtime.queues import require_empty
from webcl._runtime.resources import valid


class CommandQueue(Copies, Transfers):
    """Commands for one device. Each `enqueue` method takes events to wait for, and an empty one to fill."""

    def enqueueNDRangeKernel(
        self,
        kernel: Kernel,
        workDim: Number,
        globalWorkOffset: Numbers | None = None,
        globalWorkSize: Numbers | None = None,
        localWorkSize: Numbers | None = None,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Runs `kernel`, with the arguments it has now, over a range of `workDim` dimensions.

        `globalWorkSize` is required, and must be a multiple of `localWorkSize`. Without that, the driver chooses.
        """
        request = (workDim, globalWorkOffset, globalWorkSize, localWorkSize)
        if eventWaitList is not None or event is not None or not self._relaunch(kernel, request):
            self._launch(kernel, request, eventWaitList, event)

    def _relaunch(self, kernel: Kernel, request: tuple[Any, ...]) -> bool:
        """Repeats the kernel's last launch, if `request` is the same and its checks therefore still hold."""
        try:
            lock = kernel._arguments_lock
        except AttributeError:  # It is no kernel, which the full checks will say.
            return False
        try:
            lock.acquire()  # `with` costs a tenth of the launch more.
            lane, planned, arguments = kernel._plan
            if lane is not self._handle or lane is None or not lane.direct or planned != request:
                return False
            lane.busy = True
            driver.launch(*arguments)
            return True
        except ValueError:  # An array in the request, which has no single answer to `!=`.
            return False
        except driver.Error as error:
            raise from_driver(CALL, error) from error
        finally:
            lock.release()

    def _launch(
        self, kernel: Kernel, request: tuple[Any, ...], wait_list: WaitList, event: Event | None
    ) -> None:
        """Checks a launch in full. One that can go straight to the driver becomes the kernel's plan."""
        if request[2] is None:
            raise TypeError(
                f"{CALL}: globalWorkSize is required; the arguments are "
                "(kernel, workDim, globalWorkOffset, globalWorkSize, localWorkSize)"
            )
        needs = self._begin(CALL, (valid(CALL, "kernel", kernel, Kernel),), wait_list, event)
        lane = self._use(CALL)
        try:
            with kernel._arguments_lock:
                launch = kernel._prepare(self._device, request)
                if lane.direct and not needs and event is None and launch.variant.plain_launch:
                    lane.busy = True
                    driver.launch(*kernel._make_plan(lane, launch))
                    return
            action = launch.action()
        except driver.Error as error:
            raise from_driver(CALL, error) from error
        self._submit(CALL, cl.COMMAND_NDRANGE_KERNEL, action, needs, event)

    def enqueueMarker(self, event: Event) -> None:
        """Fills `event` with a command that completes once all earlier ones have."""
        call = "enqueueMarker"
        lane = self._use(call)
        require_empty(call, event)
        self._submit(call, cl.COMMAND_MARKER, lane.marker, (), event, order=Order.MARKER)

    def enqueueBarrier(self) -> None:
        """Makes later commands wait for all earlier ones, as they do anyway in an in-order queue."""
        self._submit("enqueueBarrier", cl.COMMAND_MARKER, driver.barrier, (), None, order=Order.BARRIER)

    def enqueueWaitForEvents(self, eventWaitList: Sequence[Event]) -> None:
        """Makes later commands wait for the events. If one of them fails, so do the commands waiting by then."""
        call = "enqueueWaitForEvents"
        needs = self._begin(call, (), eventWaitList, None)
        if not needs:
            raise WebCLException("INVALID_VALUE", f"{call}: eventWaitList is empty; list at least one event")
        self._submit(call, cl.COMMAND_MARKER, driver.barrier, needs, None, order=Order.GATE)

    def finish(self, whenFinished: callbacks.Callback | None = None) -> None:
        """Blocks until every command so far has ended or, given `whenFinished`, calls that once they have."""
        call = "finish"
        self._use(call)
        if whenFinished is None:
            waiting.refuse_in_callback(call, "pass whenFinished")
            self._submit(call, cl.COMMAND_MARKER, driver.marker, (), None, blocking=True, order=Order.MARKER)
        else:
            callbacks.require_callable(call, "whenFinished", whenFinished)
            marker = self._submit(call, cl.COMMAND_MARKER, driver.marker, (), None, order=Order.MARKER)
            marker.when_done(callbacks.notifier(callbacks.fitted(whenFinished), self._alive))

    def flush(self) -> None:
        """Has the device start on the commands so far."""
        with translated("flush"):
            self._use("flush").native.flush()

    def getInfo(self, name: Number) -> Any:
        """The QUEUE_* property `name`."""
        self._use("getInfo")
        answers = {
            "QUEUE_CONTEXT": self._context,
            "QUEUE_DEVICE": self._device,
            "QUEUE_PROPERTIES": self._properties,
        }
        return values.answer("getInfo", name, answers)
