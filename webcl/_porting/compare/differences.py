"""Where two steps part, if they do."""

import json
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from webcl._porting.compare import data, sources
from webcl._porting.compare.data import Mismatch, Side
from webcl._porting.compare.steps import Part, Step, Thing
from webcl._porting.trace.contents import Kept
from webcl._porting.trace.file import Record
from webcl._porting.trace.summary import is_read


class Difference(NamedTuple):
    call: str
    #: The call on each side.
    records: tuple[Record, Record]
    mismatch: Mismatch
    #: Whether it is in the bytes that were read, when all that leads to them is the same.
    in_result: bool = False


class Comparer:
    """Takes the steps of two traces in pairs, and counts what agrees."""

    def __init__(self, kept: tuple[Kept, Kept], tolerance: float | None) -> None:
        self._kept, self._tolerance = kept, tolerance
        self.calls = self.bytes = 0
        #: The first input, and the first result, that agreed only within the tolerance.
        self.inexact_input: Record | None = None
        self.inexact_result: Record | None = None

    def compare(self, first: Step, second: Step) -> Difference | None:
        ends = first.command.record, second.command.record
        if first.command.call != second.command.call:
            return Difference("", ends, Mismatch("the next command", (describe(first), describe(second))))
        # An object that only one side uses for the first time shows in the argument that names it.
        for a, b in zip_longest(*_aligned(first.parts, second.parts)):
            if a is None or b is None:
                return Difference("", ends, Mismatch("the kernel", (describe(first), describe(second))))
            if mismatch := self._in_call(a, b, first):
                return Difference(a.call, (a.record, b.record), mismatch)
        if mismatch := _in_order(first, second):
            return Difference(first.command.call, ends, mismatch)
        if mismatch := self._in_data(first.command, second.command):
            return Difference(first.command.call, ends, mismatch, is_read(first.command.call))
        if is_read(first.command.call) and isinstance(ends[0].get("data"), dict):
            sides = (Side(record["data"], kept) for record, kept in zip(ends, self._kept, strict=True))
            if mismatch := data.misreading(*sides):
                return Difference(first.command.call, ends, mismatch)
        return None

    def _in_call(self, a: Part, b: Part, step: Step) -> Mismatch | None:
        if a.call != b.call:
            return Mismatch("the kind of object", (a.call, b.call))
        if not a.record.get("counted"):
            a.record["counted"] = True
            self.calls += 1
        if a.call == "createProgram":
            return sources.source_mismatch(a.record["args"]["source"], b.record["args"]["source"])
        if a.call == "build":
            return _in_build(a.record, b.record, step.parts[1].record["args"]["source"])
        for name in a.fields | b.fields:
            values = a.fields.get(name), b.fields.get(name)
            if not self._same(*values, a.record):
                about = (
                    f"argument {a.record['args']['index']} of {step.kernel}" if a.call == "setArg" else name
                )
                declared = f" ({a.record['parameter']})" if a.call == "setArg" else ""
                return Mismatch(about + declared, (_show(values[0]), _show(values[1])))
        return None if a is step.command else self._in_data(a, b)

    def _same(self, a: Any, b: Any, record: Record) -> bool:
        if isinstance(a, Thing) and isinstance(b, Thing):
            return a.number == b.number
        if isinstance(a, list) and isinstance(b, list):
            return len(a) == len(b) and all(self._same(x, y, record) for x, y in zip(a, b, strict=True))
        if not (isinstance(a, dict) and isinstance(b, dict) and record["call"] == "setArg") or repr(
            a
        ) == repr(b):
            return bool(a == b)
        first, second = _numbers(a), _numbers(b)
        if (first.dtype, first.size) != (second.dtype, second.size):
            return False
        self.inexact_input = self.inexact_input or record
        return not data.beyond(first, second, self._tolerance).any()

    def _in_data(self, a: Part, b: Part) -> Mismatch | None:
        first, second = a.record.get("data"), b.record.get("data")
        if "later" in (first, second):
            states = ["never ended" if each == "later" else "ended" for each in (first, second)]
            return None if first == second else Mismatch("the read", (states[0], states[1]))
        if (size := (first or second or {"bytes": 0})["bytes"]) == 0:
            return None
        first, second = first or data.zeros(size), second or data.zeros(size)
        reads, sides = is_read(a.call), (Side(first, self._kept[0]), Side(second, self._kept[1]))
        if not data.identical(first, second):
            if mismatch := data.first_mismatch(*sides, self._tolerance, reads and bool(self.inexact_input)):
                return mismatch
            if reads:
                self.inexact_result = self.inexact_result or a.record
            else:
                self.inexact_input = self.inexact_input or a.record
        self.bytes += size
        return None


def _aligned(first: list[Part], second: list[Part]) -> tuple[list[Part], list[Part]]:
    """Without the calls that made objects, from the first place at which only one side has such a call."""

    def makes(part: Part) -> bool:
        return part.call.startswith("create") and part.call not in ("createKernel", "createProgram")

    pairs = enumerate(zip(first, second, strict=False))
    at = next((index for index, (a, b) in pairs if makes(a) != makes(b)), len(first))
    a, b = (parts[:at] + [part for part in parts[at:] if not makes(part)] for parts in (first, second))
    return a, b


def _in_build(a: Record, b: Record, source: str) -> Mismatch | None:
    first, second = a["args"].get("options", ""), b["args"].get("options", "")
    if first != second and sources.meaning_of(first) != sources.meaning_of(second):
        return Mismatch("options", (json.dumps(first), json.dumps(second)))
    for name in sorted(sources.tested_extensions(source)):
        states = ["enabled" if name in each["extensions"] else "not enabled" for each in (a, b)]
        if states[0] != states[1]:
            return Mismatch(f"{name}, which the source tests for", (states[0], states[1]))
    return None


def _in_order(first: Step, second: Step) -> Mismatch | None:
    if (first.rival or (0,))[0] != (second.rival or (0,))[0]:
        a, b = (
            f"may overtake the command at {step.rival[1]}, which uses the same memory"
            if step.rival
            else "follows every command that uses the same memory"
            for step in (first, second)
        )
        return Mismatch("the order", (a, b), "A wait list, a barrier or a finish is missing on one side.")
    if first.awaited != second.awaited:
        a, b = ("waits for it" if step.awaited else "goes on without waiting" for step in (first, second))
        note = "Until it is waited for, a read with blockingRead false may not have filled its array."
        return Mismatch("the wait for the read", (a, b), note)
    return None


def _numbers(value: Record) -> np.ndarray:
    [(kind, numbers)] = value.items()
    return np.array(numbers, object).astype(kind)


def _show(value: object) -> str:
    if isinstance(value, Thing):
        return f"the {value.made['result'].rstrip('0123456789')} made at {value.made['at']} ({value.made['result']})"
    if isinstance(value, dict):
        texts = [str(each) for each in _numbers(value)]
        return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
    if isinstance(value, list):
        return f"[{', '.join(map(_show, value))}]"
    return "null" if value is None else str(value)


def describe(step: Step) -> str:
    call = step.command.record["call"]
    if call == "enqueueNDRangeKernel":
        return f"{call} of {step.kernel}"
    moved = step.command.record.get("data")
    return f"{call} of {moved['bytes']:,} bytes" if isinstance(moved, dict) else str(call)
