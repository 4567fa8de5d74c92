"""Random numbers and the time: the real ones, except in a traced program, where they are the same in every run.

The numbers are those of Python's `random.random`, whose generator `_bridge/js/tracing.js` continues from the same
state. So a port gets the original's numbers whether it asks `webcl.js` or `random`.

The clock moves with a program's commands, and not with its readings, so a port may time more or less than its
original does. Only when a program keeps reading it with no command between, as one that waits does, does each reading
move it too.
"""

import random as _random
import time

SEED = 2014
#: Milliseconds since the epoch at first: too many for 32 bits, yet few enough for a float of seconds to hold
#: nanoseconds.
START = 5_000_000_000
#: Milliseconds for each command.
STEP = 10
#: How many readings in a row find the clock where it was.
PATIENCE = 20


class Clock:
    def __init__(self) -> None:
        self._now = START
        self._readings = 0

    def step(self) -> None:
        self._now += STEP
        self._readings = 0

    def read(self) -> int:
        self._readings += 1
        if self._readings > PATIENCE:
            self._now += STEP
        return self._now


_clock: Clock | None = None

#: A number from 0 up to 1, as `Math.random` gives.
random = _random.random


def now() -> float:
    """Milliseconds since the epoch, with a fraction."""
    return time.time() * 1000 if _clock is None else float(_clock.read())


def origin() -> float:
    """The time to count from. Asking for it is no reading of the clock."""
    return time.time() * 1000 if _clock is None else START


def begin() -> Clock:
    """Makes both repeatable for the rest of the process. The caller steps the clock."""
    global _clock
    _random.seed(SEED)
    _clock = Clock()
    return _clock
