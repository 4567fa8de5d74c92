"""WebCLEvent and WebCLUserEvent, and the events that a call is given."""

from collections.abc import Generator, Sequence
from typing import Any, Generic, Self, TypeAlias, overload

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.resource import ContextT, QueueT, Resource, unwrap
from webcl._idl import functions, queries, values
from webcl._idl.errors import WebCLException, show
from webcl._idl.functions import Callback
from webcl._idl.values import Number
from webcl._runtime import callbacks, events
from webcl._runtime.devices import NATIVE
from webcl._runtime.events import Event, UserEvent

#: Stands for the state of every new event, until that is given to a call or released.
_UNUSED = Event()


class WebCLEvent(Resource, Generic[ContextT, QueueT]):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it.

    `await event` waits for the command in asyncio, and raises if it fails.
    """

    _state: Event = _UNUSED
    _context: ContextT
    _queue: QueueT | None = None

    @overload
    def getInfo(self, name: queries.EventNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.EventContext) -> ContextT: ...
    @overload
    def getInfo(self, name: queries.EventCommandQueue) -> QueueT | None: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The EVENT_* property `name`."""
        self._state.use("getInfo")
        polls = values.as_integer(name) == cl.EVENT_COMMAND_EXECUTION_STATUS
        answers = {
            "EVENT_COMMAND_QUEUE": self._queue,
            "EVENT_CONTEXT": self._context,
            "EVENT_COMMAND_TYPE": self._state.command_type,
            "EVENT_COMMAND_EXECUTION_STATUS": self._state.poll("getInfo") if polls else None,
        }
        return values.answer("getInfo", name, answers)

    def getProfilingInfo(self, name: Number) -> int:
        """The device's clock, in nanoseconds, at one of the PROFILING_COMMAND_* stages of a finished command."""
        return self._state.time("getProfilingInfo", name)

    def setCallback(self, commandExecCallbackType: Number, notify: Callback) -> None:
        """Calls `notify(event)` on the callback thread once the command has completed or failed.

        `commandExecCallbackType` must be COMPLETE. Releasing the event cancels the call.
        """
        call = "setCallback"
        job = functions.fitted(functions.require_callback(call, "notify", notify), self)
        self._state.use(call)
        values.enum(call, "commandExecCallbackType", commandExecCallbackType, ["COMPLETE"])
        self._state.when_done(callbacks.notifier(job, self._state.alive))

    def release(self) -> None:
        """Frees this event and cancels its callbacks. The command still runs.

        If this is a user event that has not been set, the commands that wait for it fail.
        """
        if self._state is _UNUSED:
            self._state = Event()
        super().release()

    def getNativeObject(self) -> driver.Event | None:
        """WEBCL_native: the `pyopencl.Event`. None for a user event, or a command that still waits for one."""
        command = self._state.use("getNativeObject")
        self._state.context.require("getNativeObject", NATIVE)
        return command.native

    def __await__(self) -> Generator[object, None, Self]:
        yield from events.completion(self._state).__await__()
        return self


class WebCLUserEvent(WebCLEvent[ContextT, QueueT]):
    """An event whose status the program sets. From `createUserEvent`."""

    _state: UserEvent

    def __init__(self, state: UserEvent, context: ContextT) -> None:
        self._state = state
        self._context = context

    def setStatus(self, executionStatus: Number) -> None:
        """Ends this event, once: COMPLETE starts the commands that wait for it, a negative number fails them."""
        self._state.set_status("setStatus", executionStatus)


AnyEvent: TypeAlias = WebCLEvent[object, object]
WaitList: TypeAlias = Sequence[AnyEvent] | None


def claim(event: object, context: object, queue: object) -> Event | None:
    """The state that a command of `queue` is to fill, or None unless `event` is an empty event."""
    if not isinstance(event, WebCLEvent) or not event._state.empty:  # noqa: SLF001
        return None
    event._state, event._context, event._queue = (state := Event()), context, queue  # noqa: SLF001
    return state


def listed_events(call: str, wait_list: object) -> list[Event]:
    """The states of an `eventWaitList`, each of whose events must be filled and not released."""
    listed, found = values.as_list(wait_list), []
    if listed is None:
        raise WebCLException(
            "INVALID_EVENT_WAIT_LIST",
            f"{call}: eventWaitList must be a sequence of events, got {show(wait_list)}",
        )
    for index, event in enumerate(map(unwrap, listed)):
        if not isinstance(event, Event) or not event.alive():
            raise WebCLException(
                "INVALID_EVENT_WAIT_LIST",
                f"{call}: eventWaitList[{index}] must be a user event, or an event that an enqueue call has "
                f"filled, and not be released; got {show(event)}",
            )
        found.append(event)
    return found
