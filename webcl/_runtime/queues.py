"""The state of a WebCLCommandQueue, and what every one of its commands goes through."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from webcl import _driver as driver
from webcl._idl import values
from webcl._idl.errors import WebCLException, from_driver, show, translated
from webcl._runtime import background, daemons, events, idle, lanes, stopping, waiting
from webcl._runtime.contexts import Context
from webcl._runtime.device_info import QUEUE_PROPERTY_BITS
from webcl._runtime.devices import Device, one_of
from webcl._runtime.events import Event
from webcl._runtime.lanes import Action, Command, Lane, Order
from webcl._runtime.resources import Resource
from webcl._runtime.stop_flags import StopFlag

if TYPE_CHECKING:
    from webcl._debug.ordering import Step

_PROPERTIES = ("QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", "QUEUE_PROFILING_ENABLE")


class Queue(Resource[Lane]):
    interface = "WebCLCommandQueue"
    invalid = "INVALID_COMMAND_QUEUE"
    #: What every queue gets from the driver, unseen by the program. `webcl trace` times kernels by it.
    hidden_properties = 0

    def __init__(self, context: Context, device: object, properties: object) -> None:
        """Without a `device`, it is for the first that supports the `properties`."""
        call = "createCommandQueue"
        handle = context.use(call)
        if not context.native and not context.relaxed.blocking_in_callback:
            waiting.refuse_in_callback(call, "create the queue beforehand")
        candidates = context.devices if device is None else [one_of(call, device, context.devices, "context")]
        self.properties = _read_properties(call, properties)
        self.device = _first_with(call, candidates, self.properties)
        timeout, facts = stopping.read_timeout(call), self.device.facts
        with translated(call):
            native = driver.create_queue(handle, facts.handle, self.properties | self.hidden_properties)
            lane = Lane(native, facts, self.properties)
        self.watchdog = stopping.Watchdog(lane, facts, timeout) if timeout and not context.native else None
        self._cancel_retiring = background.post_when_dropped(self, partial(_retire, lane))
        super().__init__(context, lane)

    def use(self, call: str) -> Lane:
        daemons.admit(self.handle)
        return super().use(call)

    def abort(self, call: str) -> None:
        lane = self.use(call)
        if self.context.native:
            raise WebCLException(
                "INVALID_OPERATION",
                f"{call}: a kernel of WEBCL_native has no checks, so it cannot be stopped; wait for it, or end the "
                "process, and use an ordinary context for kernels that may not end",
            )
        with translated(call):
            stopping.abort(call, lane)
        if lane.monitor is not None:
            lane.monitor.note_idle(lane)

    def release(self) -> None:
        if (lane := self.handle) is not None:
            background.post(partial(_retire, lane))
        super().release()
        self._cancel_retiring()

    def describe(self) -> str:
        return ", ".join(
            filter(None, [f"on {self.device.facts.name}", values.names_of(self.properties, _PROPERTIES)])
        )


def _read_properties(call: str, properties: object) -> int:
    bits = 0 if properties is None else values.as_integer(properties)
    if bits is None or bits & ~QUEUE_PROPERTY_BITS:
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: properties may combine {' and '.join(_PROPERTIES)}, got {show(properties)}",
        )
    return bits


def _first_with(call: str, candidates: list[Device], properties: int) -> Device:
    for candidate in candidates:
        if not properties & ~candidate.facts.queue_properties:
            return candidate
    raise WebCLException(
        "INVALID_QUEUE_PROPERTIES",
        f"{call}: properties {properties} are not supported by {candidates}; see DEVICE_QUEUE_PROPERTIES",
    )


def _retire(lane: Lane) -> None:
    idle.keep_until_idle(lane)
    lane.retire()


class Request:
    """One call that enqueues, on its way to the lane.

    A method checks its objects, makes a request, checks its numbers, and submits. That is the order of errors
    which the Khronos suite expects.
    """

    #: The commands of the wait list.
    needs: Sequence[Command] = ()
    #: The event to fill.
    event: Event | None = None
    #: For a launch that can be stopped, the flag that it watches.
    stop_flag: StopFlag | None = None
    #: For the lane's monitor: the memory that the next command uses, and that of the last one.
    step: "Step | None" = None
    watched: "Step"
    #: What the request became.
    command: Command

    def __init__(
        self, call: str, command_type: int, queue: Queue, objects: Sequence[Resource[object]], blocking: bool
    ) -> None:
        self.call = call
        self.command_type = command_type
        self.queue = queue
        self.blocking = blocking
        self.lane = queue.use(call)
        if blocking and not queue.context.relaxed.blocking_in_callback:
            waiting.refuse_in_callback(call, "use the non-blocking form")
        for each in objects:
            each.check_context(call, queue.context)
            each.check_device(call, queue.device)

    def wait_for(self, wait_list: Sequence[Event]) -> None:
        self.needs = events.commands_of(self.call, wait_list, self.queue.context)
        if self.blocking:
            events.refuse_failed(self.call, self.needs)
            events.refuse_user_events(self.call, self.needs)

    def keeping_alive(self, transfer: Callable[..., driver.Event], *arguments: object) -> Action:
        """The non-blocking form of one of the driver's transfers, whose host array lives until it has ended."""
        start = self.lane.start_transfer
        return lambda queue, wait_for: start(transfer, queue, *arguments, wait_for, False)

    def submit(self, action: Action, order: Order = Order.FREE) -> None:
        """Enqueues `action` and fills the event. If blocking, it waits for the command and raises its failure."""
        if self.lane.monitor is not None:
            action = self.lane.monitor.watch(self, action, order)
        try:
            self._wait_for_held_commands()
            self._enqueue(Command(self.lane, action, self.needs), order)
            self._wait_if_blocking()
        except driver.Error as error:
            raise from_driver(self.call, error) from error
        if self.blocking and (self.lane.in_order or order is Order.MARKER):
            self.lane.note_idle()

    def may_work_inline(self) -> bool:
        """Whether nothing can tell if the command's work is done by the calling thread."""
        return self.blocking and self.event is None and self.lane.in_order

    def submit_on_host(self, work: background.Job) -> None:
        """Has `work` done at this place in the queue's order. The wait for that place is open to Ctrl-C."""
        with translated(self.call):
            if self.may_work_inline():
                self.submit(driver.barrier)
                work()
            else:
                if self.lane.monitor is not None:
                    work = self.lane.monitor.watch(self, work, Order.FREE)
                self._wait_for_held_commands()
                background.run_to_the_end(lambda: self._record(self.lane.enqueue_on_host(work, self.needs)))
                self._wait_if_blocking()

    def _wait_for_held_commands(self) -> None:
        """A blocking call does so before it enqueues, so that one which cannot go on leaves nothing behind."""
        if self.blocking and (not self.lane.direct or any(need.held for need in self.needs)):
            # A later callback may be the one that would set the event.
            if waiting.in_callback() and lanes.any_awaits_user_event():
                waiting.refuse_in_callback(
                    self.call, "it may wait for a user event, so use the non-blocking form"
                )
            waiting.wait_until_submitted(self.call, [self.lane.fence, *self.needs])

    def _enqueue(self, command: Command, order: Order) -> None:
        """Even if this is interrupted, the event is filled exactly if the command will run."""
        try:
            self.lane.add(command, order)
            self._record(command)
        except BaseException:
            if self.lane.has(command):
                self._record(command)
            raise

    def _record(self, command: Command) -> None:
        self.command = command
        if self.lane.monitor is not None:
            self.lane.monitor.name(command, self.watched)
        if self.stop_flag is not None:
            self.stop_flag.cover(command)
        if self.event is not None:
            self.event.fill(self.queue.context, self.command_type, command)

    def _wait_if_blocking(self) -> None:
        if self.blocking and (status := waiting.wait(self.call, self.command)) < 0:
            waiting.raise_failure(self.call, status)
