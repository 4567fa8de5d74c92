"""The state of events and user events, and waiting for a list of them."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._runtime import background, callbacks, overruns, process, waiting
from webcl._runtime.interrupts import locked
from webcl._runtime.lanes import Command, Listener
from webcl._runtime.resources import Resource

if TYPE_CHECKING:
    from webcl._runtime.contexts import Context

_TIMES = tuple(f"PROFILING_COMMAND_{stage}" for stage in ("QUEUED", "SUBMIT", "START", "END"))
_STATUSES = ("COMPLETE", "RUNNING", "SUBMITTED", "QUEUED")
_COMMAND_TYPES = tuple(name for name in cl.__all__ if name.startswith("COMMAND_"))


class Event(Resource[Command]):
    """It is empty until `fill` gives it a command."""

    interface = "WebCLEvent"
    invalid = "INVALID_EVENT"

    command_type: int
    #: Whether an `enqueue` call made and returned it, as in Nokia's dialect.
    returned = False

    def __init__(self) -> None:
        self.empty = True

    def fill(self, context: "Context", command_type: int, command: Command) -> None:
        self.command_type = command_type
        Resource.__init__(self, context, command)
        self.empty = False

    def use(self, call: str) -> Command:
        if self.empty:
            raise WebCLException(
                "INVALID_EVENT", f"{call}: this event is empty; pass it to an enqueue call first"
            )
        return super().use(call)

    def poll(self, call: str) -> int:
        """The status, for a loop that may ask until it changes."""
        command = self.use(call)
        with translated(call):
            if command.lane is not None:
                command.lane.flush()
                command.lane.drop_finished_transfers()
            if (status := command.status()) <= cl.COMPLETE:
                command.note_end()
            return status

    def time(self, call: str, name: object) -> int:
        command = self.use(call)
        stage = values.enum(call, "name", name, _TIMES)
        with translated(call):
            if command.lane is None:
                problem = "a user event has no times"
            elif not command.lane.timed:
                problem = "create the queue with QUEUE_PROFILING_ENABLE to record times"
            elif command.native is None or command.status() != cl.COMPLETE:
                problem = "the command has not completed; wait for it first"
            elif command.first is None or stage == cl.PROFILING_COMMAND_END:
                return driver.event_time(command.native, stage)
            else:
                return driver.event_time(command.first, stage)
        raise WebCLException("PROFILING_INFO_NOT_AVAILABLE", f"{call}: {problem}")

    def when_done(self, listener: Listener) -> None:
        """Calls `listener` once the command has completed or failed, unless this has been released."""
        if (command := self.handle) is not None:
            command.when_done(listener)

    def release(self) -> None:
        self.empty = False
        super().release()

    def describe(self) -> str:
        status = self.use("repr").status()
        outcome = f"failed with status {status}" if status < 0 else values.name_of(status, _STATUSES)
        return f"{values.name_of(self.command_type, _COMMAND_TYPES)}, {outcome}"

    def __repr__(self) -> str:
        return f"<empty {self.interface}>" if self.empty else super().__repr__()


class UserEvent(Event):
    """If it is released or dropped unset, the commands that wait for it fail, since nothing can start them now."""

    interface = "WebCLUserEvent"

    def __init__(self, context: "Context") -> None:
        self._command = command = Command(None)
        self._listeners: list[Listener] = []
        self._cancel_abandoning = background.post_when_dropped(
            self, partial(command.settle, cl.INVALID_EVENT)
        )
        self.fill(context, cl.COMMAND_USER, command)

    @locked
    def when_done(self, listener: Listener) -> None:
        # A listener refers to this event. Left with the command, it would keep us from ever being dropped.
        if self.handle is not None and self.handle.outcome is None:
            self._listeners.append(listener)
        else:
            listener()

    def set_status(self, call: str, value: object) -> None:
        command = self.use(call)
        status = values.as_integer(value)
        if status is None or not -(2**31) <= status <= cl.COMPLETE:
            raise WebCLException(
                "INVALID_VALUE",
                f"{call}: executionStatus must be COMPLETE or a negative integer, got {show(value)}",
            )
        if not command.settle(status, self._listeners):
            raise WebCLException(
                "INVALID_OPERATION", f"{call}: the status is already set, to {command.outcome}"
            )
        self._listeners.clear()
        self._cancel_abandoning()

    def release(self) -> None:
        super().release()
        self._listeners.clear()
        if self._command.held and not process.forked:
            self._command.settle(cl.INVALID_EVENT)
        self._cancel_abandoning()


def commands_of(call: str, events: Sequence[Event], context: "Context") -> list[Command]:
    """The commands behind `events`, which must all belong to `context`."""
    for index, event in enumerate(events):
        if event.context is not context:
            raise WebCLException(
                "INVALID_CONTEXT", f"{call}: eventWaitList[{index}] belongs to another context"
            )
    return [event.use(call) for event in events]


def refuse_empty(call: str, wait_list: Sequence[object]) -> None:
    if not wait_list:
        raise WebCLException("INVALID_VALUE", f"{call}: eventWaitList is empty; list at least one event")


def refuse_failed(call: str, commands: Sequence[Command]) -> None:
    with translated(call):
        for index, command in enumerate(commands):
            if (status := command.status()) < 0:
                overruns.refuse(call, command)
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


def wait_for_all(call: str, events: Sequence[Event], then: background.Job | None) -> None:
    """Blocks until `events` have completed or, given `then`, has that called back once they have ended."""
    refuse_empty(call, events)
    commands = commands_of(call, events, events[0].context)
    refuse_failed(call, commands)
    if then is not None:
        notify = callbacks.notifier(then, lambda: all(event.alive() for event in events))
        # User events first: a command's listeners are kept for it, and must not keep an unset user event alive.
        users = [event.when_done for event in events if isinstance(event, UserEvent)]
        others = [command.when_done for command in commands if command.lane is not None]
        after_all(users, partial(after_all, others, notify))
        return
    refuse_user_events(call, commands)
    with translated(call):
        for command in commands:
            waiting.wait(call, command)
    refuse_failed(call, commands)


def after_all(subscriptions: Sequence[Callable[[Listener], None]], listener: Listener) -> None:
    """Calls `listener` once each of these `when_done` methods has called back."""
    ended, total = itertools.count(), len(subscriptions)

    def count() -> None:
        if next(ended) == total:
            listener()

    for when_done in subscriptions:
        when_done(count)
    count()


async def completion(event: Event) -> None:
    """Waits in asyncio for the event's command, and raises if it fails."""
    import asyncio

    command, loop, ended = event.use("await"), asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with suppress(RuntimeError):  # The loop has been closed.
            loop.call_soon_threadsafe(ended.set)

    try:
        command.when_done(wake)
        await ended.wait()
    finally:
        command.forget(wake)
    for job in waiting.after_wait:
        job()
    refuse_failed("await", [command])
