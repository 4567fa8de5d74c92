"""The order of commands: which go to the driver at once, and which we hold back until they can run.

The driver never sees a user event. Given one that fails, or is never set, drivers hang, abort, or run the
commands anyway. So a command that waits for a user event is *held* here, with everything that must follow
it, and is handed over only once it can run to its end unaided. It follows that:

- every command the driver has will finish, so waiting for one cannot deadlock;
- a command whose wait list holds a failure is failed by us, and never reaches the driver;
- commands that merely follow a failed one still run, so the queue stays usable.

The same holding lets a command do part of its work on the host (`Lane.enqueue_on_host`).
All state here is guarded by `lanes_lock`. Held commands are unblocked only out of the reach of Ctrl-C.
"""

import itertools
import threading
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from webcl import _driver as driver
from webcl import constants as cl
from webcl._runtime import background
from webcl._runtime.interrupts import at_once, locked, redo_if_interrupted
from webcl._runtime.stop_flags import STOPPED, StopFlag
from webcl._runtime.watching import Watch

if TYPE_CHECKING:
    from webcl._debug.ordering import Monitor

#: Enqueues a command on the driver without blocking, given the queue and the wait list. One that has an effect
#: does so through `issue`.
Action: TypeAlias = Callable[[driver.Queue, list[driver.Event] | None], driver.Event]
Listener: TypeAlias = Callable[[], object]

#: Every queue that exists, or still has work. Exit waits for them.
lanes: "set[Lane]" = set()

_FAILED_WAIT = cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
_serial_numbers = itertools.count()
#: The events that the present action has had from the driver.
_issued: list[driver.Event] = []


class Order(Enum):
    """How a command is ordered in an out-of-order queue, beyond its wait list."""

    FREE = auto()
    #: Follows every earlier command.
    MARKER = auto()
    #: Every later command follows it, and fails if its wait list does.
    GATE = auto()
    #: Follows every earlier command, and every later one follows it.
    BARRIER = auto()


class Command:
    """What an event stands for. It is held, then either submitted to the driver or settled by us.

    A user event is a command with no lane, which `settle` ends.
    """

    __slots__ = (
        "__weakref__",
        "action",
        "blockers",
        "dependents",
        "failure",
        "first",
        "followers",
        "held",
        "lane",
        "listeners",
        "native",
        "needs",
        "outcome",
        "serial",
        "work",
    )

    def __init__(self, lane: "Lane | None", action: Action = driver.marker, needs: "Sequence[Command]" = ()):
        self.lane = lane
        self.action = action
        self.needs = needs
        #: What to do on the host, once the event of `action` has completed.
        self.work: background.Job | None = None
        self.held = True
        self.native: driver.Event | None = None
        #: For host work, the marker that preceded it. Profiling times start there.
        self.first: driver.Event | None = None
        #: The final status, if we settled it.
        self.outcome: int | None = None
        #: The status that it will end with, whatever the driver says, if it has been cut short.
        self.failure: int | None = None
        #: Those that went to the driver with this in their wait lists, before it had ended.
        self.dependents: list[weakref.ref[Command]] | None = None
        self.serial = 0
        self.blockers = 0
        self.followers: list[Command] = []
        self.listeners: list[Listener] = []

    def status(self) -> int:
        if self.outcome is not None:
            return self.outcome
        if self.native is not None:
            status = driver.event_status(self.native)
            return status if self.failure is None or status > cl.COMPLETE else self.failure
        return cl.QUEUED if self.lane else cl.SUBMITTED

    def cut_short(self, status: int) -> None:
        """Has this fail once it ends, and with it the commands that the driver takes it to have satisfied.

        It takes no lock, which a thread may be holding while the driver keeps it waiting for this very kernel.
        """
        self.failure, pending = status, [self]
        while pending:
            for dependent in (each() for each in pending.pop().dependents or ()):
                if dependent is not None and dependent.failure is None:
                    dependent.failure = _FAILED_WAIT
                    pending.append(dependent)

    def note_dependent(self, command: "Command") -> None:
        self.dependents = self.dependents or []
        self.dependents.append(weakref.ref(command))
        if self.failure is not None:
            command.failure = _FAILED_WAIT

    def settle(self, status: int, listeners: Sequence[Listener] = ()) -> bool:
        """Ends a user event, unblocks what waited for it, and calls `listeners`. False if it had ended already."""
        return self._settle_alone(status, listeners) or background.run_to_the_end(
            partial(self._settle_and_unblock, status, listeners)
        )

    @locked
    def _settle_alone(self, status: int, listeners: Sequence[Listener]) -> bool:
        """Saves the trip to a worker, if nothing waits."""
        if self.outcome is not None or self.followers or self.listeners or listeners:
            return False
        at_once(partial(setattr, self, "outcome", status), partial(setattr, self, "held", False))
        return True

    @locked
    def _settle_and_unblock(self, status: int, listeners: Sequence[Listener]) -> bool:
        if self.outcome is not None:
            return False
        self.outcome = status
        self.listeners += listeners
        _unblock(self)
        return True

    @locked
    def when_done(self, listener: Listener) -> None:
        """Calls `listener`, which must be brief, on any thread once this has completed or failed."""
        if self.held or self._watch():
            self.listeners.append(listener)
        else:
            listener()

    @locked
    def forget(self, listener: Listener) -> None:
        """Undoes `when_done`, for one who has stopped waiting."""
        if listener in self.listeners:
            self.listeners.remove(listener)

    def _watch(self) -> bool:
        """For a command that is not held: has the listeners called when the driver ends it, if the driver has it."""
        if self.lane is None or self.native is None:
            return False
        if self not in self.lane.watched:
            self.lane.watch.add(self.serial, partial(self.lane.block_on, self), self._tell_listeners)
            self.lane.watched[self] = None
        return True

    def _tell_listeners(self) -> None:
        if self.lane is not None:
            self.lane.watched.pop(self, None)
            self.note_end()
        listeners, self.listeners = self.listeners, []
        for listener in listeners:
            listener()

    def note_end(self) -> None:
        """To be called before the program learns that this has ended."""
        if self.lane is not None and self.lane.monitor is not None:
            self.lane.monitor.note_end(self)

    def unhold(self) -> None:
        self.held = False
        if self.listeners and not self._watch():
            self._tell_listeners()


class Lane:
    """The commands of one queue. It outlives its WebCLCommandQueue until they have all ended."""

    def __init__(self, native: driver.Queue, device: driver.DeviceFacts, properties: int) -> None:
        self.native = native
        #: A driver may forget a context that only its queues refer to, and then cannot allocate in it.
        self.context = driver.context_of(native)
        self.in_order = not properties & cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        self.timed = bool(properties & cl.QUEUE_PROFILING_ENABLE)
        #: Nothing is held, so a command with no wait list may go straight to the driver, without the lock.
        self.direct = True
        #: Work of unknown length may be running, so a wait has to stay open to Ctrl-C. Only a hint.
        self.busy = False
        #: The newest held command that a new one has to follow.
        self.fence: Command | None = None
        self._gate: Command | None = None
        self.held: dict[Command, None] = {}
        #: In an out-of-order queue, the held commands that no held marker or barrier follows yet.
        self._frontier: dict[Command, None] = {}
        #: There, the newest held barrier. Since all that came after it is held too, we know what a marker follows.
        self._barrier: Command | None = None
        self._closed = False
        #: The last of the program's daemon threads to use it.
        self.daemon: threading.Thread | None = None
        self._transfers: deque[driver.Event] = deque()
        self.watch = Watch(self.in_order)
        #: The commands that `watch` has.
        self.watched: dict[Command, None] = {}
        #: What new launches watch.
        self.stop_flag = StopFlag(self.context, device)
        self.works_in_waiters = device.works_in_waiters
        #: The other flags that a launch in this lane may still be watching.
        self.other_flags: dict[StopFlag, None] = {}
        #: The latest launch of each kernel, by name.
        self.launched: dict[str, driver.Event] = {}
        #: For each other lane, the serial number of its last command that this one has followed, however indirectly.
        self.upstream: weakref.WeakKeyDictionary[Lane, int] = weakref.WeakKeyDictionary()
        #: Under WEBCL_DEBUG, what is told of each command, and of each that the program sees end.
        self.monitor: Monitor | None = None
        lanes.add(self)

    def enqueue(self, action: Action, needs: Sequence[Command] = (), order: Order = Order.FREE) -> Command:
        """Submits a command now, raising the driver's error if it has one, or holds it."""
        self.add(command := Command(self, action, needs), order)
        return command

    def enqueue_on_host(self, work: background.Job, needs: Sequence[Command] = ()) -> Command:
        """Runs `work` on a worker thread, at this place in the queue's order."""
        command = Command(self, self.marker_in_turn, needs)
        command.work = work
        background.run_to_the_end(partial(self.add, command, Order.FREE))
        return command

    def borrow(self) -> driver.Queue:
        """The driver's queue, for a caller that enqueues on it without us. That is in order only while `direct`."""
        self.busy = True
        return self.native

    def adopt(self, native: driver.Event) -> Command:
        """The command for what such a caller has enqueued."""
        command = Command(self)
        command.held, command.native, command.serial = False, native, next(_serial_numbers)
        return command

    def note_idle(self) -> None:
        """To be called once every command so far has been waited for."""
        self.busy = False

    def flush(self) -> None:
        driver.flush(self.native)

    def close(self) -> None:
        """Keeps every later command off the fast paths."""
        self._closed, self.direct = True, False

    def marker(self, queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
        """The action of a marker whose times may be asked for."""
        return (driver.timed_marker if self.timed else driver.marker)(queue, wait_for)

    def marker_in_turn(self, queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
        """A marker that follows its wait list and, in an in-order queue, all earlier commands. One alone may not."""
        if self.in_order and wait_for:
            driver.barrier(queue, wait_for)
            wait_for = None
        return self.marker(queue, wait_for)

    @locked
    def add(self, command: Command, order: Order) -> None:
        """`enqueue` for a command that the caller has made. If this is interrupted, `has` tells whether it counts."""
        follows_all = order is Order.MARKER or order is Order.BARRIER
        if self._gate is not None and not follows_all:
            command.needs = [*command.needs, self._gate]
        earlier = self._frontier if follows_all and not self.in_order else (self.fence,)
        blockers = {each for each in (*command.needs, *earlier) if each is not None and each.held}
        if follows_all and self._barrier is not None:
            command.action = partial(_following, blockers, command.action)
        if blockers or not self._start_now(command):
            redo_if_interrupted(self._hold, command, order, blockers)

    @locked
    def has(self, command: Command) -> bool:
        return not command.held or command in self.held

    def _start_now(self, command: Command) -> bool:
        _issued.clear()
        try:
            command.held = not self._start(command)
        except BaseException as error:
            if _issued and not isinstance(error, driver.Error):
                self._transfers.extend(_issued)
                command.held, command.native, command.serial = False, _issued[-1], next(_serial_numbers)
            raise
        _issued.clear()
        return not command.held

    def _hold(self, command: Command, order: Order, blockers: set[Command]) -> None:
        self.direct = False
        command.blockers = len(blockers)
        for blocker in blockers:
            if command not in blocker.followers[-1:]:
                blocker.followers.append(command)
        self.held[command] = None
        if self.in_order or order in (Order.GATE, Order.BARRIER):
            self.fence = command
        if not self.in_order:
            if order in (Order.MARKER, Order.BARRIER):
                self._frontier = {}
            self._frontier[command] = None
            if order is Order.BARRIER:
                self._barrier = command
        if order is Order.GATE:
            self._gate = command

    def _start(self, command: Command) -> bool:
        """Hands over a command whose turn has come. False if it stays held, for its work on the host."""
        needs, action, work = command.needs, command.action, command.work
        command.needs, command.action, command.work = (), driver.marker, None
        statuses = [need.status() for need in needs]
        for need in needs:
            if need.lane is not None and need.lane is not self:
                for lane, serial in (need.lane, need.serial), *need.lane.upstream.items():
                    self.upstream[lane] = max(serial, self.upstream.get(lane, -1))
        if command.failure is not None or min(statuses, default=0) < 0:
            command.outcome = command.failure or _FAILED_WAIT
            return True
        for need, status in zip(needs, statuses, strict=True):
            if status > cl.COMPLETE:
                need.note_dependent(command)
            if need.lane is not None and need.lane is not self:
                need.lane.flush()  # Or the driver may never start what we are about to wait for.
        self.busy = True
        native = action(self.native, [need.native for need in needs if need.native is not None] or None)
        if work is not None:
            command.first = native
            self.flush()
            background.run(partial(self._work_on_host, command, native, work))
            return False
        command.native, command.serial = native, next(_serial_numbers)
        return True

    def _work_on_host(self, command: Command, marker: driver.Event, work: background.Job) -> None:
        outcome: int | None = cl.OUT_OF_RESOURCES
        try:
            driver.wait(marker)
            work()
            command.native, command.serial = self.marker(self.native, [marker]), next(_serial_numbers)
            outcome = None
        except driver.Error as error:
            outcome = _status_of(error)
        finally:
            command.outcome = outcome
            _unblock(command)

    def resume(self, command: Command) -> bool:
        """`_start` for a held command. There is no caller to raise to, so an error becomes its status."""
        try:
            return self._start(command)
        except driver.Error as error:
            command.outcome = _status_of(error)
        except (ValueError, BufferError):  # Its host array has been made read-only meanwhile.
            command.outcome = cl.INVALID_VALUE
        except MemoryError:
            command.outcome = cl.OUT_OF_HOST_MEMORY
        return True

    @locked
    def cancel_held(self) -> None:
        """Fails what is held for a user event or another lane. The commands that follow keep their order."""
        foreign = {need for each in self.held for need in each.needs if need.held and need.lane is not self}
        for need in foreign:
            ours = [follower for follower in need.followers if follower.lane is self]
            need.followers = [follower for follower in need.followers if follower.lane is not self]
            for command in ours:
                command.failure, command.blockers = STOPPED, command.blockers - 1
        for command in [each for each in self.held if not each.blockers and each.first is None]:
            if self.resume(command):
                _unblock(command)

    def has_listeners(self) -> bool:
        return any(command.listeners for command in (*self.held, *self.watched))

    def unfinished_kernels(self) -> list[str]:
        return [
            name for name, event in list(self.launched.items()) if driver.event_status(event) > cl.COMPLETE
        ]

    def unhold(self, command: Command) -> None:
        self.held.pop(command, None)
        self._frontier.pop(command, None)
        if self.fence is command:
            self.fence = None
        if self._barrier is command:
            self._barrier = None
        if self._gate is command:
            self._gate = None
        self.direct = not (self.held or self._closed)

    def start_transfer(self, transfer: Callable[..., driver.Event], *arguments: object) -> driver.Event:
        """Within an action: starts a transfer, and keeps its event, and so its host array, until it has ended."""
        self.drop_finished_transfers()
        self._transfers.append(event := issue(transfer, *arguments))
        return event

    def drop_finished_transfers(self) -> None:
        if self._transfers:
            self._drop_finished_transfers()

    @locked
    def _drop_finished_transfers(self) -> None:
        while self._transfers and driver.event_status(self._transfers[0]) <= cl.COMPLETE:
            with suppress(driver.Error):
                driver.wait(self._transfers.popleft())

    def block_on(self, command: Command) -> None:
        """Blocks inside the driver, deaf to Ctrl-C, until a submitted command has completed or failed."""
        if command.native is not None:
            with suppress(driver.Error):  # A failure shows in the command's status.
                self.flush()
                driver.wait(command.native)
            self.drop_finished_transfers()

    def retire(self) -> None:
        """Lets this lane go once its work has ended. Until then, its kernels need the memory of its flags."""
        try:
            self.enqueue(driver.marker, order=Order.MARKER).when_done(partial(lanes.discard, self))
        except driver.Error:  # The device is lost, and the work with it.
            lanes.discard(self)


def any_awaits_user_event() -> bool:
    """Whether a command, in any lane, is held for a user event that has not been set."""
    held = [command for lane in list(lanes) for command in list(lane.held)]
    return any(need.held and need.lane is None for command in held for need in command.needs)


def _following(
    earlier: set[Command], action: Action, queue: driver.Queue, _: list[driver.Event] | None
) -> driver.Event:
    """A marker or barrier with a wait list. Without one, a driver may go through every unfinished command."""
    return action(queue, [each.native for each in earlier if each.native is not None] or None)


def _status_of(error: driver.Error) -> int:
    return driver.error_code(error) or cl.OUT_OF_RESOURCES


@locked
def _unblock(first: Command) -> None:
    """Marks a command as no longer held, and starts in order those that were waiting only for it."""
    ready = deque([first])
    touched = set()
    while ready:
        command = ready.popleft()
        if command.lane is not None:
            command.lane.unhold(command)
            touched.add(command.lane)
        command.unhold()
        followers, command.followers = command.followers, []
        for follower in followers:
            follower.blockers -= 1
            if not follower.blockers and follower.lane is not None and follower.lane.resume(follower):
                ready.append(follower)
    _issued.clear()
    for lane in touched:
        with suppress(driver.Error):  # The commands' own status will tell.
            lane.flush()


def issue(command: Callable[..., driver.Event], *arguments: object) -> driver.Event:
    """Within an action: calls one of the driver's commands, and notes its event before an interrupt can lose it."""
    _issued.extend(itertools.starmap(command, [arguments]))
    return _issued[-1]


def with_arguments(command: Callable[..., driver.Event], *arguments: object) -> Action:
    """The action that calls one of the driver's commands with `arguments` between its queue and wait list."""
    return lambda queue, wait_for: issue(command, queue, *arguments, wait_for)


def in_sequence(actions: Sequence[Action]) -> Action:
    """One action that runs each of `actions` after the one before, even in an out-of-order queue."""

    def run(queue: driver.Queue, wait_for: list[driver.Event] | None) -> driver.Event:
        for action in actions[:-1]:
            wait_for = [action(queue, wait_for)]
        return actions[-1](queue, wait_for)

    if len(actions) > 1:  # They copy between places that do not overlap, so they may be repeated.
        return partial(redo_if_interrupted, run)
    return actions[0] if actions else driver.marker
