"""Whether two traces agree, and the words for it.

They agree only if both programs ended well or were cut as asked, both launched a kernel, and no step differs.
"""

import re
import zlib
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from webcl._porting.compare.data import TOLERANCES
from webcl._porting.compare.differences import Comparer, Difference, describe
from webcl._porting.compare.steps import LAUNCH, Step, Steps
from webcl._porting.trace.file import Record, Trace, TraceError
from webcl._porting.trace.running import failure
from webcl._porting.trace.summary import counted, is_read

AGREE, DIFFER, CANNOT_TELL = 0, 1, 2

#: A program's text must not be able to drive the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
#: A line of a JavaScript stack that is Node's or ours.
_FRAME = re.compile(r" +at .*(node:|_bridge/js/|/\.webcl/)")


class Verdict(NamedTuple):
    status: int
    text: str


class Side:
    """One trace, as far as it has been read."""

    def __init__(self, trace: Trace, most_launches: int | None) -> None:
        self.trace, self.name = trace, trace.header["program"]
        self.steps = Steps(trace)
        self.launches = 0
        self.is_cut = "cut" in trace.ending
        self.remaining = self._up_to(most_launches)

    def _up_to(self, most_launches: int | None) -> Iterator[Step]:
        for step in self.steps:
            if step.command.call == LAUNCH:
                if self.launches == most_launches:
                    self.is_cut = True
                    return
                self.launches += 1
            yield step


def judge(first: Trace, second: Trace, launches: int | None, tolerance: float | None) -> Verdict:
    try:
        status, lines = Judge(Side(first, launches), Side(second, launches), launches, tolerance).decide()
    except (LookupError, TypeError, ValueError, AttributeError, zlib.error) as error:
        raise TraceError(
            f"{first.path} or {second.path} is not as webcl trace writes it: {error!r}"
        ) from error
    return Verdict(status, _CONTROLS.sub("\ufffd", "\n".join(lines)))


class Judge:
    def __init__(self, first: Side, second: Side, launches: int | None, tolerance: float | None) -> None:
        self._sides = first, second
        self._most_launches, self._tolerance = launches, tolerance
        self._comparer = Comparer((first.steps.kept, second.steps.kept), tolerance)
        self._launches = self._reads = 0
        self._devices: tuple[str, str] | None = None

    def decide(self) -> tuple[int, list[str]]:
        found = self._first_difference()
        for side in self._sides:
            for _ in side.remaining:
                pass
        problems = [line for side in self._sides for line in _problems(side)]
        if problems:
            before = ["", "Before that:", *found[1]] if found and all(s.launches for s in self._sides) else []
            return CANNOT_TELL, [*problems, *before]
        if found and found[0] == CANNOT_TELL:  # A changed array is a likelier cause than the kernel.
            return self._changed_array() or found
        return found or self._doubt() or (AGREE, self._agreement())

    def _first_difference(self) -> tuple[int, list[str]] | None:
        for a, b in zip_longest(*(side.remaining for side in self._sides)):
            if a is None or b is None:
                return self._past_the_end(a, b)
            if a.device != b.device:
                self._devices = a.device, b.device
            if difference := self._comparer.compare(a, b):
                return self._explain(difference, a, b)
            self._launches += a.command.call == LAUNCH
            self._reads += is_read(a.command.call)
        return None

    def _past_the_end(self, a: Step | None, b: Step | None) -> tuple[int, list[str]] | None:
        """One side has a step, and the other no more."""
        longer, shorter = self._sides if a else self._sides[::-1]
        step = a or b
        assert step is not None
        if failure(shorter.trace):
            return None
        if self._launches == self._most_launches and not shorter.is_cut:
            # A program that has ended need not prepare the launch at which the other was cut.
            reads = [each for each in (step, *longer.remaining) if is_read(each.command.call)]
            if longer.is_cut and not reads:
                return None
        rows = [(step.command.record["at"], describe(step)), (shorter.name, "has no more commands")]
        if shorter.is_cut:
            rows[1] = shorter.name, "goes straight on to its next launch"
        lines = [self._heading("the next command"), *_table(rows if a else rows[::-1])]
        return DIFFER, lines + _failed(shorter.steps.failure)

    def _heading(self, what: str, call: str = "") -> str:
        return f"They differ {call and f'at {call}, '}in {what}, after {self._counts()} that agree:"

    def _counts(self) -> str:
        comparer = self._comparer
        launches = counted(self._launches, "launch", "launches")
        return f"{counted(comparer.calls, 'call')} ({launches}) and {counted(comparer.bytes, 'byte')}"

    def _explain(self, difference: Difference, a: Step, b: Step) -> tuple[int, list[str]]:
        call, records, (what, values, note), in_result = difference
        rows = _table([(record["at"], value) for record, value in zip(records, values, strict=True)])
        notes = [note] if note else []
        inexact = self._comparer.inexact_input
        kernel = f"kernel {a.kernel}" if a.kernel else "device"
        if in_result and inexact is None and self._devices is None:
            heading = (
                f"Cannot tell: the {kernel} differs from itself between runs. After the same {self._counts()}, "
                f"{call} read another value for {what}:"
            )
            advice = (
                "Look for a race or float atomics in it, or in a kernel before it. WEBCL_DEBUG=1 finds some."
            )
            return CANNOT_TELL, [heading, *rows, *notes, advice]
        if in_result and self._devices:
            notes.append(f"The {kernel} ran on different devices: {' and '.join(self._devices)}.")
        elif in_result and inexact:
            notes.append(
                f"The inputs agreed only within the tolerance, first at {inexact['at']}. The {kernel} has magnified "
                "that, or differs from itself between runs: compare a program with itself to find out."
            )
        elif records[0] is not a.command.record:
            places = f"{a.command.record['at']} and {b.command.record['at']}"
            notes.append(f"It is for the {describe(a)} at {places}.")
        if records[0]["draws"] != records[1]["draws"]:
            notes.append("By then the two had not drawn the same number of random numbers.")
        heading = self._heading(what, call)
        return DIFFER, [heading, *rows, *notes, *_failed(a.failure), *_failed(b.failure)]

    def _changed_array(self) -> tuple[int, list[str]] | None:
        first, second = (side.steps for side in self._sides)
        if bool(first.spoilt) != bool(second.spoilt):
            return DIFFER, [
                f"They differ: the array of the write at {(first.spoilt or second.spoilt)[0]} is changed before the "
                "write has been waited for. JavaScript copies it at the call, and Python uses it in place: pass "
                "blockingWrite true, or a copy."
            ]
        return None

    def _doubt(self) -> tuple[int, list[str]] | None:
        """What may be wrong although every step agrees."""
        for side in self._sides:
            if record := side.steps.unseen:
                return CANNOT_TELL, [
                    f"Cannot tell: {self._counts()} agree, but a trace cannot follow what comes of the "
                    f"{record['call']} at {record['at']}."
                ]
        if changed := self._changed_array():
            return changed
        if not any(side.is_cut for side in self._sides):
            a, b = (
                {at[1]: place for reads in side.steps.unawaited.values() for at, place in reads}
                for side in self._sides
            )
            if lone := a.keys() ^ b.keys():
                return DIFFER, [
                    f"They differ: the read at {(a | b)[min(lone)]} is never waited for, and the other program's is."
                ]
        return None

    def _agreement(self) -> list[str]:
        comparer = self._comparer
        cut = f" up to launch {self._launches:,}" if any(side.is_cut for side in self._sides) else ""
        lines = [f"They agree{cut}: {self._counts()}."]
        if inexact := comparer.inexact_input or comparer.inexact_result:
            default = f"{TOLERANCES[4]:g} ({TOLERANCES[8]:g} for doubles)"
            allowed = default if self._tolerance is None else f"{self._tolerance:g}"
            lines.append(
                f"Some floats are equal only within a relative error of {allowed}, first at {inexact['at']}."
            )
        if not self._reads:
            lines.append("Neither has read a result.")
        return lines + [line for side in self._sides for line in _failed(side.steps.failure)]


def _problems(side: Side) -> list[str]:
    problem = failure(side.trace) or (None if side.launches else "launched no kernel")
    if problem is None:
        return []
    lines = [f"Cannot tell: {side.name} {problem}.", *_failed(side.steps.failure)]
    printed = [line for line in side.trace.output.splitlines() if line.strip() and not _FRAME.match(line)]
    if printed:
        lines += ["It last printed:", *(f"  {line[:300]}" for line in printed[-12:])]
    if not failure(side.trace) and not side.name.endswith(".py"):
        lines.append("If it waits for a click, or for its entry point to be called, pass --eval CODE.")
    return lines


def _failed(record: Record | None) -> list[str]:
    if record is None:
        return []
    error = record["error"]
    return [f"The {record['call']} at {record['at']} failed with {error['name']}: {error['message']}"]


def _table(rows: list[tuple[str, str]]) -> list[str]:
    width = max(len(place) for place, _ in rows)
    return [f"  {place:{width}}  {text}" for place, text in rows]
