"""Making WebCL calls, counting them, and interrupting some of those on the main thread."""

import signal
import threading
from collections import Counter


class Interrupted(Exception):
    """The call may have happened or not."""


class Caller:
    """The calls of one thread. A timer is set for a `share` of them, if this is the main thread."""

    def __init__(self, random, share):
        self.random, self.counts = random, Counter()
        self.share = share if threading.current_thread() is threading.main_thread() else 0
        self._timing = False
        if self.share:
            signal.signal(signal.SIGALRM, self._interrupt_the_library)

    def _interrupt_the_library(self, _, frame):
        """A signal is dropped if it comes in the soak's own bookkeeping, or late, by way of a driver's thread."""
        while self._timing and frame is not None:
            if frame.f_globals.get("__name__", "").startswith("webcl."):
                raise KeyboardInterrupt
            frame = frame.f_back

    def __call__(self, method, *arguments):
        self.counts["calls"] += 1
        self.counts["launches"] += method.__name__ == "enqueueNDRangeKernel"
        if self.random.random() >= self.share:
            return method(*arguments)
        self._timing = True
        signal.setitimer(signal.ITIMER_REAL, 10 ** self.random.uniform(-5.7, -3.7))
        try:
            return method(*arguments)
        except KeyboardInterrupt:
            self.counts["interrupts"] += 1
            raise Interrupted from None
        finally:
            self._timing = False
            signal.setitimer(signal.ITIMER_REAL, 0)

    def insist(self, method, *arguments):
        """For a call that may be made twice."""
        for _ in range(3):
            try:
                return self(method, *arguments)
            except Interrupted:
                pass
        self.counts["calls"] += 1
        return method(*arguments)
