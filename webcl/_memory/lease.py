"""Doing something once memory has been let go of, and no command can use it any more."""

import itertools
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from webcl import _driver as driver
from webcl._runtime import background
from webcl._runtime import lanes as commands
from webcl._runtime.lanes import Listener, Order


class Lease:
    """Held by a memory object and its sub-buffers. When the last lets go, the memory's last commands are awaited.

    The driver keeps its own memory for commands in flight, but not the host's, and pyopencl has no destructor
    callback. So `kept` outlives every command that the context's queues have by then, and then `listeners` run,
    the newest first.
    """

    def __init__(self, context: driver.Context) -> None:
        self.kept: list[object] = []
        self.listeners: list[Listener] = []
        self.parent: Lease | None = None
        weakref.finalize(self, _end, context, self.kept, self.listeners).atexit = False


def _end(context: driver.Context, kept: list[object], listeners: list[Listener]) -> None:
    if kept or listeners:
        background.post(partial(_after_all_commands, context, kept, listeners))


def _after_all_commands(context: driver.Context, kept: object, listeners: Sequence[Listener]) -> None:
    markers = []
    for lane in list(commands.lanes):
        with suppress(driver.Error):  # The device is lost, and its work with it.
            if lane.context == context:
                markers.append(lane.enqueue(driver.marker, order=Order.MARKER))
    ended = itertools.count()

    def count(_kept: object) -> None:
        if next(ended) == len(markers):
            for listener in reversed(listeners):
                listener()

    for marker in markers:
        marker.when_done(partial(count, kept))
    count(kept)
