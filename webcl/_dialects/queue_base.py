"""Nokia's returned events.

Its `enqueue` methods ended with the wait list, which was required, and returned an event. So a call that ends
with a positional wait list gets one, and no other call pays for it.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from webcl._dialects.events import WebCLEvent
from webcl._dialects.resource import OlderResource
from webcl._extensions import interfaces as standard

#: An event or None. `Any` stands for the None, so that code in Nokia's dialect needs no check to satisfy mypy.
Returned: TypeAlias = WebCLEvent | Any


class OlderQueue(standard.WebCLCommandQueue, OlderResource):
    @staticmethod
    def _enqueue(
        method: Callable[..., object], before: int, args: tuple[Any, ...], named: dict[str, Any]
    ) -> Returned:
        """Calls a 1.0 method, which has `before` parameters ahead of its wait list."""
        if len(args) != before + 1 or named or not isinstance(args[-1], list | tuple):
            return method(*args, **named)
        event = WebCLEvent()
        method(*args, event)
        return event
