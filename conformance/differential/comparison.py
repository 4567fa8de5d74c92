"""Judges each launch of each kernel in a file."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conformance.differential import sides
from conformance.differential.child import Child, Failure
from conformance.differential.launches import SCENARIOS, Launch, make_launch
from conformance.differential.sides import Code, Result, Tier

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"]+)".*$', re.MULTILINE)
_UNDEFINED = re.compile("data race|barrier")
# How often a launch is run again to see whether its result varies.
_REPEATS = 4
# As a float this is near 48, and as an integer it is large.
_LEFTOVER = 0x42424242


class Verdict(Enum):
    """Those in capitals count against webcl, until someone explains them."""

    SAME = "same"
    CONFINED = "out of bounds, and confined"
    UNOPTIMISED = "same as the plain driver with its optimiser off"
    FUSED = "same with FP_CONTRACT off"
    RACY = "differs, and has a data race or a divergent barrier"
    UNSETTLED = "varies from run to run"
    UNWRITTEN = "reads local memory that it never wrote"
    ENDLESS = "endless on both sides"
    NO_REFERENCE = "no result from the plain driver"
    NOT_OPENCL = "the driver refuses the file too"
    REFUSED = "refused by webcl alone"
    DIFFERENT = "DIFFERENT"
    ESCAPED = "WROTE OUTSIDE ITS BUFFERS"
    FAILED = "NO RESULT FROM WEBCL"

    @property
    def is_failure(self) -> bool:
        return self.value.isupper()


class Finding(NamedTuple):
    """`subject` names the kernel and the scenario, unless the finding is about the whole file."""

    subject: str
    verdict: Verdict
    detail: str = ""


def read_source(path: Path, including: tuple[Path, ...] = ()) -> str:
    """A file's text, with the files that it includes pasted in where they lie beside it or one folder up."""

    def pasted(directive: re.Match[str]) -> str:
        candidates = ((folder / directive[1]).resolve() for folder in (path.parent, path.parent.parent))
        header = next((each for each in candidates if each.is_file()), None)
        if header is None:
            return directive[0]
        inner = "" if header in including else read_source(header, (*including, header))
        line = text.count("\n", 0, directive.end()) + 2
        return f'#line 1 "{header.name}"\n{inner}\n#line {line} "{path.name}"'

    text = path.read_text(encoding="utf-8-sig", errors="replace")
    return _INCLUDE.sub(pasted, text)


class Comparison:
    """Has a child process for each side, so that an unchecked kernel cannot harm a checked one."""

    def __init__(self, seconds: float, reference: str = "") -> None:
        self._ours = Child(seconds)
        self._plain = Child(seconds, WEBCL_DEVICE=reference) if reference else Child(seconds)

    def __enter__(self) -> "Comparison":
        return self

    def __exit__(self, *exception: object) -> None:
        self._ours.stop()
        self._plain.stop()

    def device_names(self) -> tuple[str, str]:
        """Where webcl runs, and where plain pyopencl does."""
        return self._ours.call(sides.device_name), self._plain.call(sides.device_name)

    def of_program(self, code: Code) -> Iterator[Finding]:
        """A finding for each kernel in each scenario, or a single one if the program does not build."""
        try:
            signatures = self._ours.call(sides.signatures, code)
        except Failure as failure:
            yield self._unbuilt(code, failure)
            return
        for signature in signatures:
            for scenario in SCENARIOS:
                verdict, detail = self._of_launch(code, make_launch(signature, scenario))
                yield Finding(f"{signature.name}, {scenario.name}", verdict, detail)
                if verdict is Verdict.ENDLESS:
                    break

    def _unbuilt(self, code: Code, failure: Failure) -> Finding:
        reason = failure.detail if failure.kind == "raised" else str(failure)
        try:
            self._plain.call(sides.build_plain, code)
        except Failure:
            return Finding("", Verdict.NOT_OPENCL, reason)
        try:
            self._ours.call(sides.validate, code)
        except Failure:
            return Finding("", Verdict.REFUSED, reason)
        return Finding("", Verdict.FAILED, reason)

    def _of_launch(self, code: Code, launch: Launch) -> tuple[Verdict, str]:
        try:
            ours = self._run_ours(code, launch)
        except Failure as failure:
            return self._without_our_result(code, launch, failure)
        if not all(result.canaries_alive for result in ours):
            return Verdict.ESCAPED, ""
        try:
            judge = self._out_of_bounds if ours[0].faults else self._against_plain
            verdict, detail = judge(code, launch, ours)
        except Failure as failure:
            return Verdict.NO_REFERENCE, str(failure)
        race = next(filter(_UNDEFINED.search, ours[0].findings), None)
        return (Verdict.RACY, race) if race and verdict is Verdict.DIFFERENT else (verdict, detail)

    def _run_ours(self, code: Code, launch: Launch) -> list[Result]:
        return [self._ours.call(sides.run_webcl, code, launch, tier) for tier in Tier]

    def _without_our_result(self, code: Code, launch: Launch, failure: Failure) -> tuple[Verdict, str]:
        try:
            self._plain.call(sides.run_plain, code, launch)
        except Failure as other:
            detail = f"webcl {failure}; plain {other}"
            if failure.kind == other.kind == "overran":
                return Verdict.ENDLESS, ""
            # A checked kernel may be endless or be refused, but must never crash.
            return Verdict.FAILED if failure.kind == "crashed" else Verdict.NO_REFERENCE, detail
        finally:
            self._plain.stop()  # Nothing says that this launch stayed in bounds.
        return Verdict.FAILED, str(failure)

    def _out_of_bounds(self, code: Code, launch: Launch, ours: list[Result]) -> tuple[Verdict, str]:
        """Plain OpenCL gives such a launch no meaning, but all our variants must agree on it."""
        if not (difference := _differences(ours, ours[0])):
            return Verdict.CONFINED, ours[0].faults[0]
        detail = f"out of bounds, and unlike the reporting variant {difference}"
        for _ in range(_REPEATS):
            if any(map(_difference, self._run_ours(code, launch), ours)):
                return Verdict.UNSETTLED, detail
        unfused = self._run_ours(code.unfused(), launch)
        return Verdict.DIFFERENT if _differences(unfused, unfused[0]) else Verdict.FUSED, detail

    def _against_plain(self, code: Code, launch: Launch, ours: list[Result]) -> tuple[Verdict, str]:
        plain = partial(self._plain.call, sides.run_plain)
        expected = plain(code, launch)
        if not (detail := _differences(ours, expected)):
            return Verdict.SAME, ""
        if any(_difference(plain(code, launch), expected) for _ in range(_REPEATS)):
            return Verdict.UNSETTLED, detail
        soiled = [_difference(plain(code, launch, _LEFTOVER), expected) for _ in range(_REPEATS)]
        if any(soiled):
            return Verdict.UNWRITTEN if all(soiled) else Verdict.UNSETTLED, detail
        if any(each.dtype.kind == "f" for each in expected.outputs.values()):
            unfused = plain(code.unfused(), launch)
            if not _differences(self._run_ours(code.unfused(), launch), unfused):
                return Verdict.FUSED, detail
        unoptimised = plain(code.unoptimised(), launch)
        if all(not (_difference(each, expected) and _difference(each, unoptimised)) for each in ours):
            return Verdict.UNOPTIMISED, detail
        return Verdict.DIFFERENT, detail


def _differences(ours: list[Result], expected: Result) -> str:
    """Says which tiers differ, if any, and how the last of them does."""
    found = {
        tier.value: text
        for tier, each in zip(Tier, ours, strict=True)
        if (text := _difference(each, expected))
    }
    if not found:
        return ""
    return f"{'in every variant' if len(found) == len(Tier) else ' and '.join(found)}, {found.popitem()[1]}"


def _difference(found: Result, expected: Result) -> str:
    """Describes the first argument whose bytes differ, if any."""
    for position, wanted in expected.outputs.items():
        values, bits = found.outputs[position], f"u{wanted.itemsize}"
        places = np.flatnonzero(values.view(bits) != wanted.view(bits))
        if places.size:
            first = f"[{places[0]}] is {values[places[0]]!s} for {wanted[places[0]]!s}"
            with np.errstate(all="ignore"):
                gap = np.abs(values[places].astype(float) - wanted[places]).max()
            return f"argument {position} differs in {places.size} elements, by up to {gap:.2g}: {first}"
    return ""
