"""What every command of a WebCLCommandQueue goes through: the common checks, then the queue's lane."""

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from webcl import _driver as driver
from webcl._idl.errors import WebCLException, from_driver, show
from webcl._memory.objects import Image
from webcl._runtime import events, waiting
from webcl._runtime.devices import Device
from webcl._runtime.events import Event, WaitList
from webcl._runtime.lanes import Action, Command, Lane, Order
from webcl._runtime.resources import Resource

if TYPE_CHECKING:
    from webcl._api.context import Context


class QueueBase(Resource[Lane]):
    """An `enqueue` method checks its objects with `valid`, calls `_begin`, checks its numbers, and `_submit`s.

    That is the order of errors which the Khronos suite expects.
    """

    _interface = "WebCLCommandQueue"
    _invalid = "INVALID_COMMAND_QUEUE"

    def __init__(self, context: "Context", device: Device, properties: int) -> None:
        native = driver.create_queue(context._use("createCommandQueue"), device._facts.handle, properties)
        lane = Lane(native, properties)
        self._attach(context, lane)
        self._device = device
        self._properties = properties
        self._retire = weakref.finalize(self, lane.retire)
        self._retire.atexit = False

    def _begin(
        self,
        call: str,
        objects: Sequence[Resource[Any]],
        wait_list: WaitList,
        event: object,
        blocking: bool = False,
    ) -> Sequence[Command]:
        """Checks this queue, the objects' context, the wait list and the event. Returns the commands to wait for."""
        self._use(call)
        if blocking:
            waiting.refuse_in_callback(call, "use the non-blocking form")
        for each in objects:
            if each._context is not self._context:
                raise WebCLException(
                    "INVALID_CONTEXT", f"{call}: this {each._interface} belongs to another context"
                )
            if isinstance(each, Image):
                each._check_device(call, self._device)
        needs = () if wait_list is None else self._needs(call, wait_list, blocking)
        if event is not None:
            require_empty(call, event)
        return needs

    def _needs(self, call: str, wait_list: object, blocking: bool) -> list[Command]:
        needs = events.commands_of(call, events.listed_events(call, wait_list), self._context)
        if blocking:
            events.refuse_failed(call, needs)
            events.refuse_user_events(call, needs)
        return needs

    def _submit(
        self,
        call: str,
        command_type: int,
        action: Action,
        needs: Sequence[Command],
        event: Event | None,
        *,
        blocking: bool = False,
        order: Order = Order.FREE,
    ) -> Command:
        """Enqueues `action`, fills `event`, and if `blocking` waits for the command and raises its failure."""
        lane = self._use(call)
        try:
            if blocking:  # Before enqueueing, so that a call which cannot go on leaves nothing behind.
                waiting.wait_until_submitted(call, [lane.fence, *needs])
            command = lane.enqueue(action, needs, order)
            self._conclude(call, command_type, command, event, blocking)
            if blocking and (lane.in_order or order is Order.MARKER):
                lane.busy = False
            return command
        except driver.Error as error:
            raise from_driver(call, error) from error

    def _conclude(
        self, call: str, command_type: int, command: Command, event: Event | None, blocking: bool
    ) -> None:
        """The second half of `_submit`, for a command that is already in the lane."""
        if event is not None:
            event._fill(self._context, self, command_type, command)
        if blocking and (status := waiting.wait(call, command)) < 0:
            waiting.raise_failure(call, status)

    def _disown(self) -> object:
        self._retire.detach()
        return super()._disown()

    def release(self) -> None:
        """Releases this queue, and cancels the callbacks of `finish`. Commands already enqueued still run."""
        super().release()
        self._retire()


def require_empty(call: str, event: object) -> None:
    if not isinstance(event, Event) or not event._empty:
        raise WebCLException(
            "INVALID_EVENT",
            f"{call}: event must be a new WebCLEvent(), which serves one command; got {show(event)}",
        )
