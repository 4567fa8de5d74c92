"""A trace as its commands, each with the calls that set it up. All else in it cannot affect a result.

An object counts from the command that first uses it, and memory objects are numbered in that order. So it does not
matter in which order a program makes its objects or sets its arguments, nor whether it makes one kernel or two alike.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from webcl import constants as cl
from webcl._porting.compare.ordering import Ordering, Position, Queue
from webcl._porting.trace.contents import Kept
from webcl._porting.trace.file import Record, Trace
from webcl._porting.trace.summary import is_read, kernels_made

LAUNCH = "enqueueNDRangeKernel"

_OBJECTS = ("buffer", "image", "srcBuffer", "dstBuffer", "srcImage", "dstImage")
#: These say when a command runs, which `ordering` judges, or where its bytes came from.
_IGNORED = ("blockingRead", "blockingWrite", "blocking", "eventWaitList", "event", "hostPtr", "video")
_HOST_LAYOUT = ("hostOrigin", "hostRowPitch", "hostSlicePitch")
_MAKERS = ("createBuffer", "createSubBuffer", "createImage", "createImage3D", "createSampler")
_POLL = "EVENT_COMMAND_EXECUTION_STATUS"


@dataclass(eq=False)
class Thing:
    """A buffer, an image or a sampler."""

    made: Record
    parent: "Thing | None"
    #: Its place in the order of first use. A sampler has none, since two that are alike are as good as one.
    number: int | None = None


class Part(NamedTuple):
    """One call of a step, and those of its arguments that matter."""

    record: Record
    call: str
    fields: dict[str, Any]


@dataclass
class Step:
    number: int
    #: The command's own call is last.
    parts: list[Part]
    device: str = ""
    #: The kernel that it launches, or else the last that could write what it reads.
    kernel: str | None = None
    #: The place and number of the latest command that it races with.
    rival: tuple[int, str] | None = None
    #: For a read: whether the program waits for it before it goes on to anything but another read.
    awaited: bool | None = None
    #: The latest call since the step before that failed.
    failure: Record | None = None

    @property
    def command(self) -> Part:
        return self.parts[-1]


@dataclass
class Kernel:
    name: str
    made: Record
    #: The calls that made its program, and last built it.
    program: list[Record]
    arguments: dict[int, Record] = field(default_factory=dict)


class Steps:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.kept = Kept(trace.store)
        #: The latest call that failed and that no step has followed yet, and the first by which data got past us.
        self.failure: Record | None = None
        self.unseen: Record | None = None
        self._ordering = Ordering()
        self._queues: dict[str, tuple[Queue, str]] = {}
        self._things: dict[str, Thing] = {}
        self._programs: dict[str, list[Record]] = {}
        self._kernels: dict[str, Kernel] = {}
        self._mappings: dict[str, list[Record]] = {}
        self._used = self._draws = 0
        #: The place of each step, by its number less one.
        self._places: list[str] = []
        self._writers: dict[Thing, str | None] = {}
        self._reads: list[tuple[Step, Position]] = []
        #: Steps of which more may be learnt, and by call those that a later line may be about.
        self._ready: deque[Step] = deque()
        self._open: dict[int, Record] = {}
        #: The writes whose arrays the program changed before it had waited for them.
        self.spoilt: list[str] = []
        #: By chain, the reads that it has not waited for at all, with their places.
        self.unawaited: dict[int, deque[tuple[Position, str]]] = {}

    def __iter__(self) -> Iterator[Step]:
        for record in self.trace.records():
            if isinstance(record.get("data"), dict):
                self.kept.note(record["data"])
            if "of" in record:
                self._take_sequel(record)
            elif "call" in record:
                self._take(record)
            while self._ready and self._is_settled(self._ready[0]):
                yield self._ready.popleft()
        yield from self._ready

    def _is_settled(self, step: Step) -> bool:
        return not (self._reads and self._reads[0][0] is step) and step.command.record.get("data") != "later"

    def _take_sequel(self, record: Record) -> None:
        if "data" in record:
            self._open.pop(record["of"])["data"] = record["data"]
        elif "changed" in record:
            self.spoilt.append(record["at"])

    def _take(self, record: Record) -> None:
        call, owner, args = record["call"], record["on"], record["args"]
        self._draws = record["draws"] = record.get("draws", self._draws)
        if "error" in record:
            self.failure = record
        elif call in _MAKERS:
            self._things[record["result"]] = Thing(record, self._things.get(owner))
        elif call == "createCommandQueue":
            in_order = not args.get("properties", 0) & cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
            self._queues[record["result"]] = Queue(in_order), record["device"]
        elif call.startswith("createFromGL"):
            self._things[record["result"]] = Thing(record, None)
        elif call == "createProgram":
            self._programs[record["result"]] = [record]
        elif call == "build" and owner in self._programs:
            self._programs[owner] = [self._programs[owner][0], record]
        elif call.startswith("createKernel"):
            for kernel, name in kernels_made(record).items():
                self._kernels[kernel] = Kernel(name, record, self._programs.get(owner, []))
        elif call == "setArg":
            self._kernels[owner].arguments[args["index"]] = record
        elif call in ("getNativeObject", "createProgramWithBinaries", "abort"):
            self.unseen = self.unseen or record
        elif call == "setStatus" and args["executionStatus"] < 0:
            self._places.append(record["at"])
            self._ready.append(Step(len(self._places), [Part(record, call, args)]))
        elif call == "release":
            self._ordering.forget(owner)
        elif not self._take_wait(call, owner, args) and call.startswith("enqueue"):
            self._take_command(record)

    def _take_wait(self, call: str, owner: str, args: Record) -> bool:
        """A callback counts as a wait, and so does asking for a status."""
        ordering = self._ordering
        if call == "finish":
            ordering.wait(self._queues[owner][0].everything)
        elif call == "waitForEvents":
            ordering.wait_for(args["eventWaitList"])
        elif call in ("setCallback", "__await__") or (call == "getInfo" and args.get("name") == _POLL):
            ordering.wait_for([owner])
        elif call == "enqueueMarker":
            ordering.mark(self._queues[owner][0], args["event"])
        elif call in ("enqueueBarrier", "enqueueWaitForEvents"):
            ordering.hold_back(self._queues[owner][0], args.get("eventWaitList"))
        else:
            return False
        self._note_waits()
        return True

    def _note_waits(self) -> None:
        for step, position in self._reads:
            step.awaited = self._ordering.has_ended(position)
        self._reads = [each for each in self._reads if not each[0].awaited]
        for reads in self.unawaited.values():
            while reads and self._ordering.has_ended(reads[0][0]):
                reads.popleft()

    def _take_command(self, record: Record) -> None:
        call, args = record["call"], record["args"]
        if call.startswith(("enqueueMap", "enqueueUnmap")):
            call, args = self._as_transfer(record)
            if "data" not in record:  # It moves nothing, so it is no more than a marker.
                self._take_wait("enqueueWaitForEvents", record["on"], {"eventWaitList": [], **record["args"]})
                self._take_wait("enqueueMarker", record["on"], {"event": "", **record["args"]})
                if record["args"].get("blocking"):
                    self._take_wait("finish", record["on"], {})
                return
        parts: list[Part] = []
        uses: dict[Thing, bool] = {}
        kernel = self._kernels[args["kernel"]] if call == LAUNCH else None
        if kernel is not None:
            self._add_kernel(kernel, parts, uses)
        fields = _fields(call, args)
        for name in [name for name in fields if name in _OBJECTS]:
            writes = name.startswith("dst") or call.startswith("enqueueWrite")
            fields[name] = self._use(self._things[fields[name]], writes, parts, uses)
        if "memObjects" in fields:
            fields["memObjects"] = [
                self._use(self._things[each], True, parts, uses) for each in args["memObjects"]
            ]
        self._add_step(record, [*parts, Part(record, call, fields)], uses, kernel.name if kernel else None)

    def _add_step(
        self, record: Record, parts: list[Part], uses: dict[Thing, bool], kernel: str | None
    ) -> None:
        args, (queue, device) = record["args"], self._queues[record["on"]]
        self._places.append(record["at"])
        step = Step(len(self._places), parts, device, kernel, failure=self.failure)
        self.failure = None
        wait_list = args["eventWaitList"] if isinstance(args.get("eventWaitList"), list) else []
        clock, position, rival = self._ordering.command(
            step.number, queue, wait_list, args.get("event"), uses
        )
        step.rival = (rival, self._places[rival - 1]) if rival else None
        step.kernel = kernel or next(filter(None, map(self._writers.get, uses)), None)
        self._writers.update({thing: step.kernel for thing, writes in uses.items() if writes})
        if is_read(record["call"]):
            step.awaited = False
            self._reads.append((step, position))
            self.unawaited.setdefault(position[0], deque()).append((position, record["at"]))
        else:
            self._reads = []
        if any(args.get(flag) for flag in ("blockingRead", "blockingWrite", "blocking")):
            self._ordering.wait(clock)
            self._note_waits()
        if record.get("data") == "later":
            self._open[record["n"]] = record
        self._ready.append(step)

    def _as_transfer(self, record: Record) -> tuple[str, Record]:
        """A map as the read that it is, and an unmap as the write."""
        args = record["args"]
        if record["call"] == "enqueueUnmapMemObject":
            way, args = "Write", self._mappings[args["memObject"]].pop(record["mapping"])
        else:
            way = "Read"
            self._mappings.setdefault(args.get("buffer") or args["image"], []).append(args)
        if "image" in args:
            return f"enqueue{way}Image", {name: args[name] for name in ("image", "origin", "region")}
        span = {"buffer": args["buffer"], "bufferOffset": args["offset"], "numBytes": args["size"]}
        return f"enqueue{way}Buffer", span

    def _add_kernel(self, kernel: Kernel, parts: list[Part], uses: dict[Thing, bool]) -> None:
        parts.append(Part(kernel.made, "createKernel", {"kernelName": kernel.name}))
        parts += [Part(each, each["call"], {}) for each in kernel.program]
        for _, record in sorted(kernel.arguments.items()):
            value = record["args"]["value"]
            if isinstance(value, str):
                thing = self._things[value]
                constant = record["parameter"].startswith(("constant", "read_only"))
                writes = not constant and thing.made["args"].get("memFlags") != "MEM_READ_ONLY"
                value = self._use(thing, writes, parts, uses)
            parts.append(Part(record, "setArg", {"value": value}))

    def _use(self, thing: Thing, writes: bool, parts: list[Part], uses: dict[Thing, bool]) -> Thing:
        """Adds the call that made an object to `parts`, if this is its first use."""
        made = thing.made
        if thing.number is None:
            fields = _fields(made["call"], made["args"])
            if thing.parent is not None:
                fields["parent"] = self._use(thing.parent, False, parts, {})
            parts.append(Part(made, made["call"], fields))
        if made["call"] != "createSampler":
            if thing.number is None:
                thing.number = self._used = self._used + 1
            whole = thing.parent or thing
            uses[whole] = writes or uses.get(whole, False)
        return thing


def _fields(call: str, args: Record) -> dict[str, Any]:
    """The arguments that matter, each in one of its equivalent forms."""
    ignored = (*_IGNORED, "kernel", *(() if is_read(call) else _HOST_LAYOUT))
    fields = {name: value for name, value in args.items() if name not in ignored}
    fields |= fields.pop("descriptor", {})
    fields.pop("rowPitch", None)
    if call == LAUNCH:
        offset, local = fields.get("globalWorkOffset") or [], fields.get("localWorkSize")
        fields |= {"globalWorkOffset": offset if any(offset) else None, "localWorkSize": local or None}
    elif call == "enqueueReadImage":
        fields.setdefault("hostRowPitch", 0)
    for side in ("buffer", "host", "src", "dst"):
        if call.endswith("Rect") and f"{side}RowPitch" in fields:
            width, height, _ = fields["region"]
            rows = fields[f"{side}RowPitch"] = fields[f"{side}RowPitch"] or width
            fields[f"{side}SlicePitch"] = fields[f"{side}SlicePitch"] or rows * height
    return fields
