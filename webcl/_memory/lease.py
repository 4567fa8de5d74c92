"""Doing something once memory has been let go of, and no command can use it any more."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from webcl import _driver as driver
from webcl._runtime import background, lanes
from webcl._runtime.events import after_all
from webcl._runtime.lanes import Listener, Order


class Lease:
    """Held by a memory object and its sub-buffers. When the last lets go, the memory's last commands are awaited.

    The driver keeps its own memory for commands in flight, but not the host's, and tells nobody when they have
    ended. So `keep_alive` outlives every command that the context's queues have by then, and then `listeners` run,
    the newest first.
    """

    def __init__(self, context: driver.Context) -> None:
        self.keep_alive: list[object] = []
        self.listeners: list[Listener] = []
        self.parent: Lease | None = None
        background.post_when_dropped(self, partial(_end, context, self.keep_alive, self.listeners))


def _end(context: driver.Context, keep_alive: list[object], listeners: list[Listener]) -> None:
    if keep_alive or listeners:
        _after_all_commands(context, partial(_notify, keep_alive, listeners))


def _notify(_keep_alive: object, listeners: Sequence[Listener]) -> None:
    for listener in reversed(listeners):
        listener()


def _after_all_commands(context: driver.Context, listener: Listener) -> None:
    markers = []
    for lane in list(lanes.lanes):
        with suppress(driver.Error):  # The device is lost, and its work with it.
            if lane.context == context:
                markers.append(lane.enqueue(driver.marker, order=Order.MARKER))
    after_all([marker.when_done for marker in markers], listener)
