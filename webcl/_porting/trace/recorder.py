"""Makes each of a program's calls, and writes a line about it.

A line goes out as soon as its call has returned, so a crash loses none. What is known only later follows in a line
`of` that call: a launch's time, and the bytes of a read that waited for a user event.

Any other read is waited for before its call returns, which is the one moment at which the array is sure to hold what
was read. That hides a program's failure to wait, so `compare` works that out from the calls.
"""

import itertools
import threading
import traceback
from collections import deque
from collections.abc import Callable
from typing import BinaryIO, NamedTuple, NoReturn

from webcl import _driver as driver
from webcl import _repeatable
from webcl import constants as cl
from webcl._api.resource import unwrap, valid
from webcl._dialects.events import WebCLEvent
from webcl._dialects.forms import Call
from webcl._idl.errors import WebCLException
from webcl._kernels.kernels import Kernel
from webcl._kernels.programs import Program
from webcl._porting.trace import contents, transfers
from webcl._porting.trace.file import Record, line_of
from webcl._porting.trace.interception import Invocation
from webcl._porting.trace.spelling import Names
from webcl._porting.trace.transfers import Moved
from webcl._runtime import lanes, waiting
from webcl._runtime.devices import LANGUAGE_EXTENSIONS
from webcl._runtime.events import Event
from webcl._runtime.lanes import Command
from webcl._runtime.queues import Queue

LAUNCH = "enqueueNDRangeKernel"
#: A program that makes more calls than this is stopped.
MOST_CALLS = 2_000_000

_READS = ("enqueueRead", "enqueueMap")


class Host(NamedTuple):
    """What the recorder needs of whatever runs the program."""

    #: `FILE:LINE` of the call that is being made, or None if it is not the program's own.
    place: Callable[[], str | None]
    #: How many random numbers the program has drawn, modulo 312, which is all that the generator's state shows.
    draws: Callable[[], int]
    stop: Callable[[], NoReturn]
    #: Whether the program can change an array while a command uses it.
    shares_arrays: bool


class _Inside(threading.local):
    call = False


class Recorder:
    def __init__(self, stream: BinaryIO, keeper: contents.Keeper, host: Host, launches: int | None) -> None:
        self._stream, self._keeper, self._host = stream, keeper, host
        self._launched, self._most_launches = 0, launches
        self._names = Names()
        self._numbers = itertools.count(1)
        self._draws = 0
        self._inside = _Inside()
        self._lock = threading.RLock()
        self._closed = False
        self.clock = _repeatable.begin()
        self._launches: deque[tuple[int, Command]] = deque()
        self._held_reads: dict[int, tuple[Command, Moved]] = {}
        #: The non-blocking writes that the program has not waited for, with their lines.
        self._writes: dict[int, tuple[Moved, Record]] = {}
        Queue.hidden_properties = cl.QUEUE_PROFILING_ENABLE
        waiting.call_after_waits(self._take_held_reads)

    def __call__(self, invocation: Invocation) -> object:
        if self._inside.call or self._closed or (place := self._host.place()) is None:
            return invocation.run()
        self._inside.call = True
        try:
            return self._observe(invocation, place)
        finally:
            self._inside.call = False

    def _observe(self, invocation: Invocation, place: str) -> object:
        name, call = invocation.standard.__name__, invocation.in_standard_form()
        if name == LAUNCH and self._launched == self._most_launches:
            self.stop({"cut": "launches", "launches": self._launched})
        if self._writes and call is not None and _may_wait(call):
            self._check_writes()
        record: Record = {"at": place, "on": self._names.of(invocation.owner), "call": name}
        unmapped = None
        if call is not None and name == "enqueueUnmapMemObject":
            record["mapping"], unmapped = transfers.unmapped_by(call)
        try:
            result, command = _run(invocation, call)
        except Exception as error:
            with self._lock:
                record["args"] = self._names.arguments(call) if call else {}
                self._add(record | {"error": _describe(error)})
            raise
        try:
            assert call is not None
            self._record(record, call, result, command, unmapped or transfers.moved_by(call, result))
        except Exception:
            self.stop({"crash": f"webcl could not record the {name} at {place}:\n{traceback.format_exc()}"})
        return result

    def _record(
        self, record: Record, call: Call, result: object, own: Command | None, moved: Moved | None
    ) -> None:
        command = moved and (moved.after or own)
        held = command is not None and not _wait_unless_held(command)
        with self._lock:
            if isinstance(result, WebCLEvent) and call.name.startswith("enqueue"):
                call["event"], result = result, None  # Nokia's dialect returns it.
            if call.name == "setArg":
                record |= self._names.kernel_argument(call)
            else:
                record |= {"args": self._names.arguments(call), **_facts(call, result)}
            if result is not None:
                record["result"] = self._names.spell(result)
            if moved is not None:
                record["data"] = "later" if held else self._keeper.describe(moved.take(), moved.element)
            number = self._add(record)
            if moved is not None and command is not None and held:
                self._held_reads[number] = command, moved
            elif (
                moved is not None
                and record["args"].get("blockingWrite") is False
                and self._host.shares_arrays
            ):
                self._writes[number] = moved, record
            if own is not None and call.name == LAUNCH:
                self._launches.append((number, own))
                self._launched += 1
            if call.name.startswith((LAUNCH, "enqueueCopy")) or (moved and call.name.startswith("enqueue")):
                self.clock.step()
            self._take_times()
        if call.name == "setStatus":
            for command, _ in list(self._held_reads.values()):
                _wait_unless_held(command)
        self._take_held_reads()

    def _add(self, record: Record) -> int:
        if (number := next(self._numbers)) > MOST_CALLS:
            self.stop({"cut": "calls"})
        if (draws := self._host.draws()) != self._draws:
            record["draws"] = self._draws = draws
        self.write({"n": number} | record)
        return number

    def write(self, record: Record) -> None:
        with self._lock:
            if not self._closed:
                self._stream.write(line_of(record))
                self._stream.flush()

    def _take_held_reads(self) -> None:
        with self._lock:
            for number, (command, moved) in list(self._held_reads.items()):
                if command.status() <= cl.COMPLETE:
                    del self._held_reads[number]
                    self.write({"of": number, "data": self._keeper.describe(moved.take(), moved.element)})

    def _check_writes(self) -> None:
        """JavaScript's array is copied by the call. Python's is used in place, until the write has ended."""
        with self._lock:
            for number, (moved, record) in self._writes.items():
                if contents.digests(moved.take())[0] != record["data"]["digest"]:
                    self.write({"of": number, "at": record["at"], "changed": True})
            self._writes.clear()

    def _take_times(self) -> None:
        while self._launches and (status := self._launches[0][1].status()) <= cl.COMPLETE:
            number, command = self._launches.popleft()
            if status == cl.COMPLETE and command.native is not None:
                first = command.first or command.native
                start = driver.event_time(first, cl.PROFILING_COMMAND_START)
                end = driver.event_time(command.native, cl.PROFILING_COMMAND_END)
                self.write({"of": number, "nanoseconds": max(0, end - start)})
            else:
                self.write({"of": number, "status": status})

    def close(self, last: Record | None = None) -> None:
        with self._lock:
            if not self._closed:
                self._take_held_reads()
                self._take_times()
                if last is not None:
                    self.write(last)
                self._closed = True

    def stop(self, why: Record) -> NoReturn:
        self.close(why)
        self._host.stop()


def _run(invocation: Invocation, call: Call | None) -> tuple[object, Command | None]:
    """Makes a call. A launch, or a read that does not block, is given an event so that its command is known."""
    if call is None or not call.name.startswith((LAUNCH, *_READS)):
        return invocation.run(), None
    if call.name != LAUNCH and call.get("blockingRead", call["blocking"]):
        return invocation.run(), None
    event = WebCLEvent() if call["event"] is None else call["event"]
    result = invocation.method(call.owner, **call | {"event": event})
    command = valid(call.name, "event", event, Event).use(call.name)
    return result if call.finish is None else call.finish(result), command


def _may_wait(call: Call) -> bool:
    """Whether a program may learn from this call that its writes have ended."""
    waits = call.name.startswith((*_READS, "finish", "waitForEvents")) or call["blockingWrite"]
    return bool(waits) or (isinstance(unwrap(call.owner), Event) and call.name != "release")


def _wait_unless_held(command: Command) -> bool:
    """Whether the command has ended. Only the program can start one that waits for a user event."""
    if command.held and lanes.any_awaits_user_event():
        return False
    waiting.wait_quietly("trace", command)
    return True


def _facts(call: Call, result: object) -> Record:
    """What a call's arguments leave unsaid, and `compare` needs."""
    made, owner = unwrap(result), unwrap(call.owner)
    if isinstance(made, Queue):
        return {"device": made.device.facts.name}
    if call.name == "build" and isinstance(owner, Program):
        enabled = {name for device in owner.builds for name in device.enabled}
        return {"extensions": sorted(enabled.intersection(LANGUAGE_EXTENSIONS))}
    if call.name == "createKernelsInProgram" and isinstance(result, list):
        return {"kernels": [valid(call.name, "each result", each, Kernel).name for each in result]}
    return {}


def _describe(error: Exception) -> Record:
    if isinstance(error, WebCLException):
        return {"name": error.name, "message": error.message[:1000]}
    return {"name": type(error).__name__, "message": str(error)[:1000]}
