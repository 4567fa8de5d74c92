"""Finding out, without blocking the caller, when the commands of one queue end."""

import heapq
import itertools
from typing import NamedTuple

from webcl._runtime import background
from webcl._runtime.interrupts import locked

_MAX_WORKERS = 8


class _Watched(NamedTuple):
    place: int
    arrival: int
    block: background.Job
    listener: background.Job


class Watch:
    """Calls listeners as commands end. In an in-order queue, one worker waits for each in turn.

    Another joins it for a command that may end sooner than the one it is waiting for.
    """

    def __init__(self, in_order: bool) -> None:
        self._in_order = in_order
        #: A heap, by the command's place in the queue and then by arrival.
        self._watched: list[_Watched] = []
        self._arrivals = itertools.count()
        #: Whether a worker is on its way to take the first of those.
        self._called = False
        #: The places of the commands that workers are waiting for.
        self._awaited: list[int] = []

    def add(self, place: int, block: background.Job, listener: background.Job) -> None:
        """Calls `listener` once `block`, which waits for the command at `place` in the queue, has returned.

        The lanes' lock must be held for this call, and is held for that of `listener`.
        """
        self._call_worker_for(place)  # First, so that an interrupt leaves nothing unwatched.
        heapq.heappush(self._watched, _Watched(place, next(self._arrivals), block, listener))

    def _call_worker_for(self, place: int) -> None:
        if not self._called and self._needs_worker(place):
            background.run(self._work)
            self._called = True

    def _needs_worker(self, place: int) -> bool:
        may_end_sooner = not self._in_order or all(place < other for other in self._awaited)
        return may_end_sooner and len(self._awaited) < _MAX_WORKERS

    def _work(self) -> None:
        taken = self._take(None)
        while taken is not None:
            taken.block()
            taken = self._take(taken)

    @locked
    def _take(self, ended: _Watched | None) -> _Watched | None:
        """What a worker is to wait for, now that it has arrived or its last command has ended."""
        if ended is None:
            self._called = False
        else:
            self._awaited.remove(ended.place)
            ended.listener()
        if not self._watched or not self._needs_worker(self._watched[0].place):
            return None
        taken = heapq.heappop(self._watched)
        self._awaited.append(taken.place)
        if self._watched:
            self._call_worker_for(self._watched[0].place)
        return taken
