"""Finds commands that use the same memory with nothing to order them, and host arrays that change under a write.

One command precedes another if a queue's order, a wait list, a marker or a barrier says so, or if the program had
seen it end before the other went to the driver. How long either took plays no part. Each command is numbered as
it goes to the driver, and so after all that it follows. Its `Past` says which of the last `WINDOW` those are.
"""

import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from webcl._debug import findings
from webcl._debug.contents import Contents
from webcl._debug.findings import Caller, Findings
from webcl._language.usage import Kind
from webcl._runtime import waiting
from webcl._runtime.interrupts import locked
from webcl._runtime.lanes import Command, Lane, Order
from webcl._runtime.queues import Queue, Request

if TYPE_CHECKING:
    from webcl._memory.regions import Box
    from webcl._runtime.contexts import Context

P = ParamSpec("P")
T = TypeVar("T")

WINDOW = 256


class Past(NamedTuple):
    """A set of commands. Bit `n` stands for the one numbered `newest - n`."""

    newest: int = 0
    bits: int = 0

    def __or__(self, other: "Past") -> "Past":
        newest = max(self.newest, other.newest)
        return Past(newest, self.bits_at(newest) | other.bits_at(newest))

    def bits_at(self, newest: int) -> int:
        return self.bits << min(newest - self.newest, WINDOW) & (1 << WINDOW) - 1

    def has(self, number: int) -> bool:
        return number <= self.newest and bool(self.bits >> self.newest - number & 1)

    def may_have(self, number: int) -> bool:
        return self.has(number) or number <= self.newest - WINDOW


class Use(NamedTuple):
    """Some bytes of a buffer or image that a command uses. `name` is what a message calls it."""

    memory: Contents
    box: "Box"
    kind: Kind
    name: str


class Step:
    """A command. What a launch used is known only once it has run, and until then it is not `complete`."""

    def __init__(self, caller: Caller, findings: Findings | None = None, kernel: str = "") -> None:
        self.caller = caller
        self.findings = findings
        self.kernel = kernel
        self.complete = not kernel
        self.uses: list[Use] = []
        #: What it does to the `Contents` of its buffers, which must be done in the order of the commands.
        self.effects: list[Callable[[], None]] = []
        self.past: Past | None = None
        self.unordered: list[Step] = []

    def __str__(self) -> str:
        return f"kernel {self.kernel!r} ({self.caller})" if self.kernel else str(self.caller)


class _Lent(NamedTuple):
    """The host's bytes in a non-blocking transfer that the program has not seen end. A read has no checksum."""

    step: Step
    view: np.ndarray
    checksum: int | None


class _Place:
    """Where a lane has got to: all its commands, and those that its next one follows."""

    def __init__(self) -> None:
        self.all = self.fence = Past()


class Monitor:
    """Watches the queues of one context."""

    def __init__(self) -> None:
        self._findings = Findings()
        self._count = 0
        self._seen = Past()
        self._places: WeakKeyDictionary[Lane, _Place] = WeakKeyDictionary()
        self._steps: WeakKeyDictionary[Command, Step] = WeakKeyDictionary()
        #: By number, those in the window that use memory and that the program has not seen end.
        self._unseen: dict[int, Step] = {}
        self._unchecked: deque[Step] = deque()
        self._lent: list[_Lent] = []

    @classmethod
    def of(cls, context: "Context") -> "Monitor":
        return context.cached("monitor", cls)

    @classmethod
    def attach(cls, queue: Queue) -> None:
        lane = queue.use("createCommandQueue")
        lane.close()
        lane.monitor = cls.of(queue.context)
        waiting.call_after_waits(findings.tell)

    def note_build(self) -> None:
        """A build starts another try, so findings that concern no program are to be told again too."""
        self._findings.forget()

    def watch(self, request: Request, start: Callable[P, T], order: Order) -> Callable[P, T]:
        """`start`, which hands a request's command to the driver or does its work on the host."""
        step = request.watched = request.step or Step(Caller(request.call, "", 0, ""))
        request.step, lane, needs = None, request.lane, request.needs

        def watched(*arguments: P.args, **named: P.kwargs) -> T:
            result = start(*arguments, **named)
            self._number(step, lane, needs, order)
            return result

        return watched

    @locked
    def name(self, command: Command, step: Step) -> None:
        self._steps[command] = step

    @locked
    def _number(self, step: Step, lane: Lane, needs: Sequence[Command], order: Order) -> None:
        self._count = number = self._count + 1
        place = self._places.setdefault(lane, _Place())
        past = (
            Past(number, 1)
            | self._seen
            | (place.all if order in (Order.MARKER, Order.BARRIER) else place.fence)
        )
        for need in needs:
            past |= self._past_of(need)
        step.past, place.all = past, place.all | past
        if lane.in_order or order in (Order.GATE, Order.BARRIER):
            place.fence = past
        self._unseen.pop(number - WINDOW, None)
        if step.uses or step.kernel:
            if past.bits.bit_count() < min(number, WINDOW):
                step.unordered = [each for n, each in self._unseen.items() if not past.has(n)]
            self._unseen[number] = step
            self._unchecked.append(step)
            self.check()

    def _past_of(self, command: Command) -> Past:
        step = self._steps.get(command)
        return (step and step.past) or Past()

    def note_end(self, command: Command) -> None:
        """The program may now know that a command has ended, and so have all that it follows."""
        self._note_ends(self._past_of(command))

    def note_idle(self, lane: Lane) -> None:
        self._note_ends(self._places.get(lane, _Place()).all)

    @locked
    def _note_ends(self, past: Past) -> None:
        self._seen |= past
        self._unseen = {number: step for number, step in self._unseen.items() if not past.has(number)}
        self._take_back(lambda lent: lent.step.past is not None and past.may_have(lent.step.past.newest))

    @locked
    def lend(self, step: Step, view: np.ndarray, reads: bool, blocking: bool) -> None:
        """A read into an array changes it lawfully, so a write from the same bytes is watched only up to then."""
        if reads:
            self._take_back(lambda lent: lent.checksum is not None and np.may_share_memory(lent.view, view))
        elif any(each.checksum is None and np.may_share_memory(each.view, view) for each in self._lent):
            return
        if not blocking:
            self._lent.append(_Lent(step, view, None if reads else _checksum(view)))
            if len(self._lent) > WINDOW:
                self._take_back(lambda lent: lent is self._lent[0])

    def _take_back(self, is_due: Callable[[_Lent], bool]) -> None:
        due = [each for each in self._lent if is_due(each)]
        self._lent = [each for each in self._lent if not is_due(each)] if due else self._lent
        for step, view, checksum in due:
            if checksum is not None and checksum != _checksum(view):
                self._findings.add(
                    step.caller,
                    f"the array given to {step} changed before the program had waited for that non-blocking write, "
                    "so the device may have got either; wait for the command first, or use the blocking form",
                    step.caller,
                )

    @locked
    def check(self) -> None:
        """Goes through the commands, as far as the first launch that has not been heard from."""
        while self._unchecked and self._unchecked[0].complete:
            step = self._unchecked.popleft()
            earlier, effects, step.unordered, step.effects = step.unordered, step.effects, [], []
            for effect in effects:
                effect()
            for other in earlier:
                if clash := next(_clashes(other, step), None):
                    self._report(other, step, *clash)

    def _report(self, first: Step, second: Step, earlier: Use, later: Use) -> None:
        (second.findings or first.findings or self._findings).add(
            frozenset((each.caller, each.kernel) for each in (first, second)),
            f"{second} {VERBS[later.kind]} {later.name}, and {first} {VERBS[earlier.kind]} the same memory, with "
            "nothing to order them; put the event of one in the wait list of the other",
            second.caller,
        )


VERBS = {Kind.READ: "reads", Kind.WRITE: "writes", Kind.ATOMIC: "atomically updates"}


def _checksum(view: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(view).data)


def _clashes(first: Step, second: Step) -> Iterator[tuple[Use, Use]]:
    for a in first.uses:
        for b in second.uses:
            if a.memory is b.memory and (a.kind != b.kind or a.kind is Kind.WRITE) and _overlap(a.box, b.box):
                yield a, b


def _overlap(first: "Box", second: "Box") -> bool:
    if first.end <= second.start or second.end <= first.start:
        return False
    ours, theirs = _row_starts(first), _row_starts(second)
    # For each of our rows, the last of theirs that starts before it ends.
    nearest = np.searchsorted(theirs, ours + first.region[0]) - 1
    return bool(np.any((nearest >= 0) & (theirs[nearest] + second.region[0] > ours)))


def _row_starts(box: "Box") -> np.ndarray:
    _, height, depth = box.region
    # A pitch that is never stepped by may be too large for NumPy.
    rows, slices = (min(pitch, box.end) for pitch in box.pitches)
    return (box.start + np.arange(depth)[:, None] * slices + np.arange(height) * rows).ravel()
