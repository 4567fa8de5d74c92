"""Finding out, without blocking the caller, when the commands of one queue end."""

import heapq
import itertools
import threading
from collections.abc import Callable

from webcl._runtime import background

_MAX_WORKERS = 8


class Watch:
    """Calls listeners as commands end. In an in-order queue, one worker waits for each in turn.

    Another joins it for a command that may end sooner than the one it is waiting for.
    """

    def __init__(self, in_order: bool) -> None:
        self._in_order = in_order
        self._lock = threading.RLock()
        #: A heap, by the command's place in the queue and then by arrival.
        self._watched: list[tuple[int, int, background.Job, background.Job]] = []
        self._arrivals = itertools.count()
        self._workers = 0
        #: The places of the commands that workers are waiting for.
        self._awaited: list[int] = []

    def add(self, place: int, block: background.Job, listener: Callable[[], object]) -> None:
        """Calls `listener` once `block`, which waits for the command at `place` in the queue, has returned."""
        with self._lock:
            heapq.heappush(self._watched, (place, next(self._arrivals), block, listener))
            if self._workers == len(self._awaited) < _MAX_WORKERS and self._may_end_sooner(place):
                self._workers += 1
                background.run(self._work)

    def _may_end_sooner(self, place: int) -> bool:
        return not self._in_order or all(place < other for other in self._awaited)

    def _work(self) -> None:
        place = None
        while True:
            with self._lock:
                if place is not None:
                    self._awaited.remove(place)
                if not self._watched or not self._may_end_sooner(self._watched[0][0]):
                    self._workers -= 1
                    return
                place, _, block, listener = heapq.heappop(self._watched)
                self._awaited.append(place)
                if self._watched and self._workers < _MAX_WORKERS and not self._in_order:
                    self._workers += 1
                    background.run(self._work)
            block()
            listener()
