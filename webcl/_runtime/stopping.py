"""Stopping kernels: `abort`, the limit that WEBCL_TIMEOUT sets, and the end of the process."""

import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl.errors import WebCLException, show
from webcl._runtime import background, idle, lanes, overruns, waiting
from webcl._runtime.interrupts import is_held, lanes_lock
from webcl._runtime.lanes import Action, Command, Lane, Order
from webcl._runtime.stop_flags import STOPPED, StopFlag

#: Seconds between the watchdog's looks.
_TICK = 0.005
#: Launches in a GPU's queue, under a timeout. NVIDIA's holds about 340 commands.
_MOST_PENDING = 64
#: The most seconds that a dying process waits for its kernels to stop.
_GRACE = 1.0
#: Not the lanes' lock, which a thread may be holding while the driver keeps it waiting for the kernel.
_replacing = threading.RLock()


def abort(call: str, lane: Lane) -> None:
    """Stops the lane's kernels, and waits until it is idle."""
    if is_held(lanes_lock):  # A signal handler has come in the middle of a call, which has to go on first.
        background.run(partial(_stop, lane))
        return
    marker, flags = background.run_to_the_end(partial(_stop, lane))
    waiting.wait_quietly(call, marker)
    # Another thread may have launched with the newest of them just as it was raised.
    for flag in flags[:-1]:
        _forget(lane, flag)


def _forget(lane: Lane, flag: StopFlag) -> None:
    idle.keep_until_idle(flag)
    lane.other_flags.pop(flag, None)


def _stop(lane: Lane) -> tuple[Command, list[StopFlag]]:
    """Returns a marker that follows nothing but stopped launches, and the flags that were raised first."""
    flags = raise_flags(lane)
    with lanes_lock:
        marker = lane.enqueue(driver.marker, order=Order.MARKER)
        raise_flags(lane)  # For what other threads have launched meanwhile.
        lane.cancel_held()
    return marker, flags


def raise_flags(lane: Lane) -> list[StopFlag]:
    with _replacing:
        lane.other_flags[lane.stop_flag] = None
        lane.stop_flag = lane.stop_flag.another()
        flags = list(lane.other_flags)
        for flag in reversed(flags):  # Or a launch that is waiting could start in between.
            if not flag.raised:
                flag.raise_()
    return flags


def stop_everything() -> None:
    """For a process that is ending. A GPU would otherwise be left to run an endless kernel."""
    with suppress(driver.Error):
        running = [lane for lane in list(lanes.lanes) if lane.held or lane.busy or lane.unfinished_kernels()]
        for lane in running:
            raise_flags(lane)
            lane.flush()
        deadline = time.monotonic() + _GRACE
        while any(lane.unfinished_kernels() for lane in running) and time.monotonic() < deadline:
            time.sleep(_TICK)


def read_timeout(call: str) -> float | None:
    """The seconds in WEBCL_TIMEOUT. Nothing, or 0, sets no limit."""
    text = os.environ.get("WEBCL_TIMEOUT", "").strip()
    with suppress(ValueError):
        if 0 <= (seconds := float(text or 0)) <= math.inf:
            return seconds or None
    raise WebCLException(
        "INVALID_VALUE", f"{call}: WEBCL_TIMEOUT must be a number of seconds, such as 2.5, got {show(text)}"
    )


@dataclass(eq=False)
class TimedLaunch:
    """A launch with a flag of its own. `place` words where the kernel was, given the site that it blamed."""

    kernel_name: str
    place: Callable[[int], str]
    flag: StopFlag
    command: Command | None = None
    #: Tells whether the kernel has begun, once the driver has it.
    has_begun: Callable[[], bool] | None = None
    started: float | None = None


class Watchdog:
    """Stops each launch of one lane that runs too long. Time spent waiting, or being compiled, does not count."""

    def __init__(self, lane: Lane, device: driver.DeviceFacts, seconds: float) -> None:
        self._lane, self._seconds = lane, seconds
        self._compiles_at_launch = device.links_kernels
        self._lock = threading.Lock()
        self._launches: dict[TimedLaunch, None] = {}
        self._watching = False
        self._most_pending = _MOST_PENDING if device.discrete else math.inf

    def make_room(self) -> None:
        """Comes before a launch. One that found the driver's queue full would wait where no flag can be raised."""
        while len(self._launches) > self._most_pending and self._watching and not background.stopped:
            time.sleep(_TICK)

    def timing(self, launch: TimedLaunch, start: Action) -> Action:
        """`start`, which gives the driver the launch or a slice of it, with the clock set to run from the first.

        A driver that compiles at a launch says when the kernel runs. Others may never say so, and there it has
        begun once a marker before it has ended.
        """

        def action(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
            if launch.has_begun is not None:
                return start(queue, wait_for)
            marker = None if self._compiles_at_launch else self._lane.marker_in_turn(queue, wait_for)
            event = start(queue, wait_for)
            sign, status = (event, cl.RUNNING) if marker is None else (marker, cl.COMPLETE)
            launch.has_begun = lambda: driver.event_status(sign) <= status
            self._watch(launch)
            return event

        return action

    def _watch(self, launch: TimedLaunch) -> None:
        with self._lock:
            self._launches[launch] = None
            resting, self._watching = not self._watching, True
        self._lane.flush()
        if resting:
            background.run(self._work)

    def _work(self) -> None:
        while True:
            with self._lock:
                launches = list(self._launches)
                if not launches:
                    self._watching = False
                    return
            for launch in launches:
                if self._has_ended(launch):
                    del self._launches[launch]
                    _forget(self._lane, launch.flag)
                elif self._lane.in_order:
                    break
            time.sleep(_TICK)

    def _has_ended(self, launch: TimedLaunch) -> bool:
        if launch.command is None or launch.has_begun is None:
            return False
        try:
            if launch.command.status() <= cl.COMPLETE:
                return True
            if launch.started is None:
                if launch.has_begun():
                    launch.started = time.monotonic()
            elif not launch.flag.raised and time.monotonic() - launch.started > self._seconds:
                self._stop(launch, launch.command)
        except driver.Error:  # The device is lost, and the kernel with it.
            return True
        return False

    def _stop(self, launch: TimedLaunch, command: Command) -> None:
        overruns.pending.append(overruns.Overrun(command, partial(self._describe, launch)))
        command.cut_short(STOPPED)
        launch.flag.raise_()

    def _describe(self, launch: TimedLaunch) -> str:
        site = launch.flag.blamed_site()
        where = "" if site is None else f", in the loop at {launch.place(site)}"
        return (
            f"kernel {launch.kernel_name!r} was stopped{where}, after the {self._seconds:g} seconds that "
            "WEBCL_TIMEOUT allows, so its results are incomplete; make sure that it ends, or raise the limit"
        )
