"""The event loop: timers, frames and WebCL's callbacks, one at a time, after the script's last line."""

import heapq
import itertools
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from webcl._api.events import WebCLEvent
from webcl._idl.coercion import to_integer, to_number, undefined
from webcl._runtime import background
from webcl.js._dates import performance
from webcl.js._members import get
from webcl.js._objects import Untranslated, call

Task = Callable[[], object]

#: Milliseconds between frames.
_FRAME = 1000 / 60
#: Seconds between looks at whether WebCL still has work in flight.
_POLL = 0.005


class _Timer(NamedTuple):
    task: Task
    period: float | None


class _Loop:
    """Timers are ordered by a time that stands still during a task, so their order is the same on any machine."""

    def __init__(self) -> None:
        self.posted: SimpleQueue[Task] = SimpleQueue()
        self.timers: dict[int, _Timer] = {}
        #: A page goes on after an error that nothing caught, and Node does not.
        self.survives_errors = False
        self.status = 0
        self._due: list[tuple[float, int, int]] = []
        self._numbers = itertools.count(1)
        self._now = 0.0

    def add(
        self, callback: object, delay: float, arguments: tuple[object, ...], *, repeat: bool = False
    ) -> int:
        if isinstance(callback, str):
            raise Untranslated(f"a timer cannot run JavaScript source, got {callback!r}")
        number = next(self._numbers)
        self.timers[number] = _Timer(
            partial(call, callback, undefined, *arguments), delay if repeat else None
        )
        heapq.heappush(self._due, (self._now + delay, number, number))
        return number

    def run(self) -> None:
        origin = time.monotonic() - self._now / 1000
        while self.timers or not background.idle() or not self.posted.empty():
            while self._due and self._due[0][2] not in self.timers:
                heapq.heappop(self._due)
            wait = origin + self._due[0][0] / 1000 - time.monotonic() if self._due else _POLL
            task = None
            with suppress(Empty):
                task = self.posted.get(timeout=max(wait, 0))
            if task or self._due:
                self._perform(task or self._next_timer())
                origin = max(origin, time.monotonic() - self._now / 1000 - _FRAME / 1000)
        if self.status:
            sys.exit(self.status)

    def _next_timer(self) -> Task:
        self._now, _, number = heapq.heappop(self._due)
        task, period = self.timers[number]
        if period is None:
            del self.timers[number]
        else:
            heapq.heappush(self._due, (self._now + period, next(self._numbers), number))
        return task

    def _perform(self, task: Task) -> None:
        try:
            task()
        except Exception:
            if not self.survives_errors:
                raise
            traceback.print_exc()
            self.status = 1


loop = _Loop()


def _delay(milliseconds: object) -> float:
    delay = to_number(milliseconds)
    return int(delay) if 1 <= delay < 2**31 else 1


def setTimeout(callback: object, delay: object = 0, *arguments: object) -> int:
    return loop.add(callback, _delay(delay), arguments)


def setInterval(callback: object, delay: object = 0, *arguments: object) -> int:
    return loop.add(callback, _delay(delay), arguments, repeat=True)


def setImmediate(callback: object, *arguments: object) -> int:
    return loop.add(callback, 1, arguments)


def requestAnimationFrame(callback: object, *_: object) -> int:
    # A traced program's clock counts its readings.
    is_timed = get(callback, "length")
    return loop.add(
        lambda: call(callback, undefined, performance.now() if is_timed else undefined), _FRAME, ()
    )


def clearTimeout(timer: object = undefined) -> None:
    """Cancels a timer of any kind."""
    loop.timers.pop(to_integer(timer), None)


clearInterval = clearTimeout


def queued(callback: Any) -> Any:
    """A callback for WebCL that waits for `run`, as in JavaScript, and is not called on the library's thread."""
    if not callable(callback):
        return None if callback is undefined else callback

    def deliver(*arguments: object) -> None:
        # Releasing an event cancels its callback, and the script may have done that since.
        if all(each._state.alive() for each in arguments[:1] if isinstance(each, WebCLEvent)):
            call(callback, undefined, *arguments)

    return lambda *arguments: loop.posted.put(partial(deliver, *arguments))


def run() -> None:
    """Runs timers, frames, a page's `load` and queued callbacks until none is left. It is a port's last line."""
    loop.run()
