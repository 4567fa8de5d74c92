"""WebCLEvent and WebCLUserEvent, and the checks on a wait list."""

import weakref
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import Number
from webcl._runtime import background, callbacks, waiting
from webcl._runtime.lanes import Command, Listener, lock
from webcl._runtime.resources import Resource

if TYPE_CHECKING:
    from webcl._api.context import Context
    from webcl._runtime.queues import QueueBase

WaitList: TypeAlias = "Sequence[Event] | None"

_TIMES = (
    "PROFILING_COMMAND_QUEUED",
    "PROFILING_COMMAND_SUBMIT",
    "PROFILING_COMMAND_START",
    "PROFILING_COMMAND_END",
)


class Event(Resource[Command]):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it.

    `await event` waits for the command in asyncio, and raises if it fails.
    """

    _interface = "WebCLEvent"
    _invalid = "INVALID_EVENT"

    _empty = True
    _queue: "QueueBase | None" = None
    _type: int

    def _fill(
        self, context: "Context", queue: "QueueBase | None", command_type: int, command: Command
    ) -> None:
        self._empty = False
        self._queue = queue
        self._type = command_type
        self._attach(context, command)

    def _use(self, call: str) -> Command:
        if self._empty:
            raise WebCLException(
                "INVALID_EVENT", f"{call}: this event is empty; pass it to an enqueue call first"
            )
        return super()._use(call)

    def getInfo(self, name: Number) -> Any:
        """The EVENT_* property `name`."""
        command = self._use("getInfo")
        with translated("getInfo"):
            if command.lane is not None and values.as_integer(name) == cl.EVENT_COMMAND_EXECUTION_STATUS:
                command.lane.native.flush()  # Or a loop that polls the status might never end.
                command.lane.drop_finished_transfers()
            answers = {
                "EVENT_COMMAND_QUEUE": self._queue,
                "EVENT_CONTEXT": self._context,
                "EVENT_COMMAND_TYPE": self._type,
                "EVENT_COMMAND_EXECUTION_STATUS": command.status(),
            }
        return values.answer("getInfo", name, answers)

    def getProfilingInfo(self, name: Number) -> int:
        """The device's clock, in nanoseconds, at one of the PROFILING_COMMAND_* stages of a finished command."""
        call = "getProfilingInfo"
        command = self._use(call)
        stage = values.enum(call, "name", name, _TIMES)
        with translated(call):
            if self._queue is None:
                problem = "a user event has no times"
            elif not self._queue._properties & cl.QUEUE_PROFILING_ENABLE:
                problem = "create the queue with QUEUE_PROFILING_ENABLE to record times"
            elif command.native is None or command.status() != cl.COMPLETE:
                problem = "the command has not completed; wait for it first"
            elif command.first is None or stage == cl.PROFILING_COMMAND_END:
                return driver.event_time(command.native, stage)
            else:
                return driver.event_time(command.first, stage)
        raise WebCLException("PROFILING_INFO_NOT_AVAILABLE", f"{call}: {problem}")

    def setCallback(self, commandExecCallbackType: Number, notify: callbacks.Callback) -> None:
        """Calls `notify(event)` on the callback thread once the command has completed or failed.

        `commandExecCallbackType` must be COMPLETE. Releasing the event cancels the call.
        """
        callbacks.require_callable("setCallback", "notify", notify)
        command = self._use("setCallback")
        values.enum("setCallback", "commandExecCallbackType", commandExecCallbackType, ["COMPLETE"])
        self._when_done(command, callbacks.notifier(callbacks.fitted(notify, self), self._alive))

    def _when_done(self, command: Command, listener: Listener) -> None:
        command.when_done(listener)

    def release(self) -> None:
        """Frees this event and cancels its callbacks. The command still runs."""
        self._empty = False
        super().release()

    def __await__(self) -> Generator[Any, None, Self]:
        import asyncio

        command = self._use("await")
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has been closed.
                loop.call_soon_threadsafe(ended.set)

        command.when_done(wake)
        yield from ended.wait().__await__()
        refuse_failed("await", [command])
        return self

    def __repr__(self) -> str:
        return f"<empty {type(self).__name__}>" if self._empty else super().__repr__()


class UserEvent(Event):
    """An event whose status the program sets. Make one with `createUserEvent`.

    If it is released or dropped unset, the commands that wait for it fail, since nothing can start them now.
    """

    def __init__(self, context: "Context") -> None:
        command = Command(None)
        self._fill(context, None, cl.COMMAND_USER, command)
        weakref.finalize(self, _abandon_later, command).atexit = False
        self._listeners: list[Listener] = []

    def _when_done(self, command: Command, listener: Listener) -> None:
        # A listener refers to this event. Left with the command, it would keep us from ever being dropped.
        with lock:
            if command.outcome is None:
                self._listeners.append(listener)
                return
        listener()

    def setStatus(self, executionStatus: Number) -> None:
        """Ends this event, once: COMPLETE starts the commands that wait for it, a negative number fails them."""
        command = self._use("setStatus")
        status = values.as_integer(executionStatus)
        if status is None or not -(2**31) <= status <= cl.COMPLETE:
            raise WebCLException(
                "INVALID_VALUE",
                f"setStatus: executionStatus must be COMPLETE or a negative integer, got {show(executionStatus)}",
            )
        if not command.settle(status):
            raise WebCLException(
                "INVALID_OPERATION", f"setStatus: the status is already set, to {command.outcome}"
            )
        listeners, self._listeners = self._listeners, []
        for listener in listeners:
            listener()

    def release(self) -> None:
        """Frees this event and cancels its callbacks. If it is unset, the commands that wait for it fail."""
        command = self._handle
        super().release()
        if command is not None:
            self._listeners = []
            command.settle(cl.INVALID_EVENT)


def _abandon_later(command: Command) -> None:
    if command.held:
        background.post(partial(command.settle, cl.INVALID_EVENT))


def listed_events(call: str, wait_list: object) -> list[Event]:
    """The events of an `eventWaitList`, each of which must be filled and not released."""
    events = values.as_list(wait_list)
    if events is None:
        raise WebCLException(
            "INVALID_EVENT_WAIT_LIST",
            f"{call}: eventWaitList must be a sequence of events, got {show(wait_list)}",
        )
    for index, event in enumerate(events):
        if not isinstance(event, Event) or not event._alive():
            raise WebCLException(
                "INVALID_EVENT_WAIT_LIST",
                f"{call}: eventWaitList[{index}] must be a user event, or an event that an enqueue call has "
                f"filled, and not be released; got {show(event)}",
            )
    return events


def commands_of(call: str, events: Sequence[Event], context: "Context") -> list[Command]:
    """The commands behind `events`, which must all belong to `context`."""
    for index, event in enumerate(events):
        if event._context is not context:
            raise WebCLException(
                "INVALID_CONTEXT", f"{call}: eventWaitList[{index}] belongs to another context"
            )
    return [event._use(call) for event in events]


def refuse_failed(call: str, commands: Sequence[Command]) -> None:
    with translated(call):
        for index, command in enumerate(commands):
            if (status := command.status()) < 0:
                raise WebCLException(
                    "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
                    f"{call}: event {index} of those waited for has failed, with {waiting.explain(status)}",
                )


def refuse_user_events(call: str, commands: Sequence[Command]) -> None:
    for index, command in enumerate(commands):
        if command.lane is None:
            raise WebCLException(
                "INVALID_EVENT_WAIT_LIST",
                f"{call}: eventWaitList[{index}] is a user event, which a blocking call may not wait for; "
                "use the non-blocking form",
            )
