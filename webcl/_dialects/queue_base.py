"""Nokia's returned events.

Its `enqueue` methods ended with the wait list, which was required, and returned an event. Its programs start
with an empty list and go on with lists of those events. Only such calls get one, so 1.0 does not pay for it.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from webcl._dialects.events import WebCLEvent
from webcl._dialects.resource import OlderResource
from webcl._extensions import interfaces as standard

#: An event or None. `Any` stands for the None, so that code in Nokia's dialect needs no check to satisfy mypy.
Returned: TypeAlias = WebCLEvent | Any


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


class OlderQueue(standard.WebCLCommandQueue, OlderResource):
    @staticmethod
    def _enqueue(
        method: Callable[..., object], before: int, args: tuple[Any, ...], named: dict[str, Any]
    ) -> Returned:
        """Calls a 1.0 method, which has `before` parameters ahead of its wait list."""
        if len(args) != before + 1 or named or (event := event_for(args[-1])) is None:
            return method(*args, **named)
        method(*args, event)
        return event
