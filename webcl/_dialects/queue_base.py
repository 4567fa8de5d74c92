"""Nokia's returned events, and blocking inside a callback as node-webcl allowed.

Nokia's `enqueue` methods ended with the wait list, which was required, and returned an event. Its programs start
with an empty list and go on with lists of those events. Only such calls get one, so 1.0 does not pay for it.
"""

from collections.abc import Callable, Sequence
from threading import get_ident
from typing import Any, TypeAlias

from webcl import _driver as driver
from webcl import constants as cl
from webcl._dialects.events import WebCLEvent
from webcl._dialects.resource import OlderResource
from webcl._extensions import interfaces as standard
from webcl._runtime import background, waiting
from webcl._runtime import lanes as commands
from webcl._runtime.callbacks import Callback
from webcl._runtime.events import WaitList
from webcl._runtime.lanes import Command, Order
from webcl._runtime.resources import Resource

#: An event or None. `Any` stands for the None, so that code in Nokia's dialect needs no check to satisfy mypy.
Returned: TypeAlias = WebCLEvent | Any

_begin = standard.WebCLCommandQueue._begin


def returnable_event() -> WebCLEvent:
    event = WebCLEvent()
    event._returned = True
    return event


def event_for(wait_list: object) -> WebCLEvent | None:
    """The event to fill and return, if a call with this wait list and no event of its own is Nokia's."""
    if not isinstance(wait_list, list):
        return None
    for each in wait_list:
        if each.__class__ is WebCLEvent and each._returned:
            return returnable_event()
    return None if wait_list else returnable_event()


def _callback_may_block() -> bool:
    """Whether this is a callback, and no command waits for a user event, which a later callback may have to set."""
    if get_ident() != background.callback_thread and not waiting.guest.in_callback:
        return False
    held = [command for lane in list(commands.lanes) for command in list(lane._held)]
    return not any(need.held and need.lane is None for command in held for need in command.needs)


class OlderQueue(standard.WebCLCommandQueue, OlderResource):
    def _begin(
        self,
        call: str,
        objects: Sequence[Resource[Any]],
        wait_list: WaitList,
        event: object,
        blocking: bool = False,
    ) -> Sequence[Command]:
        if not (blocking and _callback_may_block()):
            return _begin(self, call, objects, wait_list, event, blocking)
        _begin(self, call, objects, None, event)
        return () if wait_list is None else self._needs(call, wait_list, blocking)

    def finish(self, whenFinished: Callback | None = None) -> None:
        """Blocks until every command so far has ended or, given `whenFinished`, calls that once they have."""
        if whenFinished is None and _callback_may_block():
            self._submit(
                "finish", cl.COMMAND_MARKER, driver.marker, (), None, blocking=True, order=Order.MARKER
            )
        else:
            super().finish(whenFinished)

    @staticmethod
    def _enqueue(
        method: Callable[..., object], before: int, args: tuple[Any, ...], named: dict[str, Any]
    ) -> Returned:
        """Calls a 1.0 method, which has `before` parameters ahead of its wait list."""
        if len(args) != before + 1 or named or (event := event_for(args[-1])) is None:
            return method(*args, **named)
        method(*args, event)
        return event
