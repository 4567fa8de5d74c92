"""Compares the races and divergent barriers that WEBCL_DEBUG finds with those that Oclgrind finds.

Each kernel in a folder of .cl files is launched with made-up arguments. Where Oclgrind finds nothing wrong, the
launch is repeated on each mutant: the file with one barrier deleted, or with one atomic made plain. The exit status
is 1 if only Oclgrind finds something, if only webcl does in a kernel as it was written, or if webcl gives no result.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from conformance.differential import sides
from conformance.differential.child import Child, Failure
from conformance.differential.comparison import read_source
from conformance.differential.launches import SCENARIOS, Launch, make_launch
from conformance.differential.sides import Code, Tier
from webcl._language import Rejected, Target, translate

OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
_OURS = re.compile("data race|only part of a work-group")
_THEIRS = re.compile("^.*(data race|divergence detected).*$", re.MULTILINE)
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MUTABLE = re.compile(
    r"\bbarrier\s*\([^()]*\)|\batom(?:ic)?_(add|sub|inc|dec|xchg|min|max|and|or|xor|cmpxchg)\b"
)
_PLAIN = """#define plain_add(p, v) ((*(p) += (v)) - (v))
#define plain_sub(p, v) ((*(p) -= (v)) + (v))
#define plain_inc(p) ((*(p))++)
#define plain_dec(p) ((*(p))--)
#define plain_xchg(p, v) (*(p) = (v))
#define plain_min(p, v) (*(p) = *(p) < (v) ? *(p) : (v))
#define plain_max(p, v) (*(p) = *(p) > (v) ? *(p) : (v))
#define plain_and(p, v) (*(p) &= (v))
#define plain_or(p, v) (*(p) |= (v))
#define plain_xor(p, v) (*(p) ^= (v))
#define plain_cmpxchg(p, old, v) (*(p) == (old) ? (*(p) = (v), (old)) : *(p))
#line 1
"""


class Mutant(NamedTuple):
    code: Code
    line: int
    kernel: str


def mutants(code: Code, kernels: Collection[str]) -> Iterator[Mutant]:
    """Each change is paired with those of the `kernels` that it changes."""
    text = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), code.source)
    before = _translations(code, kernels)
    for found in _MUTABLE.finditer(text) if kernels else ():
        new = f"plain_{found[1]}" if found[1] else "(void)0"
        changed = code._replace(source=_PLAIN + text[: found.start()] + new + text[found.end() :])
        for name, translation in _translations(changed, kernels).items():
            if translation != before.get(name):
                yield Mutant(changed, text.count("\n", 0, found.start()) + 1, name)


def _translations(code: Code, kernels: Collection[str]) -> dict[str, str]:
    """There are none if the program is not valid."""
    source = f"#define printf(...) 0\n{code.source}"
    try:
        program = translate(source, Target(extensions=frozenset({"cl_khr_fp64"})), code.options.split())
    except Rejected:
        return {}
    return {name: program.source(kernel=name) for name in kernels}


def oclgrind(seconds: float, library: str) -> Child:
    """A child whose only device is Oclgrind's, which looks for races."""
    return Child(
        seconds,
        OCL_ICD_VENDORS=library,
        WEBCL_DEVICE="",
        OCLGRIND_DATA_RACES="1",
        OCLGRIND_MAX_ERRORS=str(2**31 - 1),
    )


def _run_logged(code: Code, launch: Launch) -> str:
    """What the driver prints during a launch."""
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        sides.run_plain(code, launch)
        log.seek(0)
        return log.read().decode(errors="replace")


class Judge:
    def __init__(self, seconds: float, library: str, verbose: bool) -> None:
        self.ours = Child(seconds)
        self.theirs = oclgrind(seconds, library)
        self.verbose = verbose
        self.counts: Counter[tuple[str, str]] = Counter()

    def of_file(self, path: Path, code: Code) -> None:
        try:
            signatures = self.ours.call(sides.signatures, code)
        except Failure:
            self.counts["files", "not built"] += 1
            return
        sound: dict[str, Launch] = {}
        for signature in signatures:
            for scenario in SCENARIOS[:2]:
                launch = make_launch(signature, scenario)
                if self._compare("as written", f"{path}: {signature.name}, {scenario.name}", code, launch):
                    sound.setdefault(signature.name, launch)
        for changed, line, name in mutants(code, sound):
            self._compare("mutants", f"{path}: {name}, mutated on line {line}", changed, sound[name])

    def _compare(self, group: str, subject: str, code: Code, launch: Launch) -> bool:
        """Whether the launch is sound."""
        try:
            result = self.ours.call(sides.run_webcl, code, launch, Tier.REPORTING)
        except Failure as failure:
            return self._note(
                group, "endless" if failure.kind == "overran" else "NO RESULT", subject, str(failure)
            )
        if result.faults:
            return self._note(group, "out of bounds", subject, result.faults[0])
        ours = next(filter(_OURS.search, result.findings), "")
        try:
            log = self.theirs.call(_run_logged, code, launch)
        except Failure as failure:
            return self._note(
                group,
                f"no result from Oclgrind, and webcl finds {'some' if ours else 'none'}",
                subject,
                f"{failure} {ours}",
            )
        theirs = _THEIRS.search(log)
        if bool(ours) == bool(theirs):
            self._note(group, "both" if ours else "neither", subject, ours)
            return not ours
        if theirs:
            return self._note(group, "ONLY OCLGRIND", subject, " ".join(log[theirs.start() :][:700].split()))
        return self._note(group, "only webcl" if group == "mutants" else "ONLY WEBCL", subject, ours)

    def _note(self, group: str, verdict: str, subject: str, detail: str) -> bool:
        self.counts[group, verdict] += 1
        if self.verbose or verdict not in ("both", "neither", "out of bounds"):
            print(f"{subject}: {verdict}: {detail}", flush=True)
        return False


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.differential.races", description=__doc__)
    parser.add_argument(
        "folders", nargs="+", type=Path, help="searched with their subfolders; or single files"
    )
    parser.add_argument("-D", dest="macros", action="append", default=[], metavar="NAME[=TEXT]")
    parser.add_argument("--oclgrind", default=OCLGRIND, metavar="LIBRARY", help=f"default {OCLGRIND}")
    parser.add_argument(
        "--timeout", type=float, default=60, help="seconds for a build or a launch (default 60)"
    )
    parser.add_argument("--verbose", action="store_true", help="also list the launches on which both agree")
    options = parser.parse_args(words)
    if not Path(options.oclgrind).is_file():
        parser.error(f"there is no {options.oclgrind}; install Oclgrind, or name its library with --oclgrind")
    paths = [
        path
        for each in options.folders
        for path in ([each] if each.is_file() else sorted(each.rglob("*.cl")))
    ]
    macros = " ".join(f"-D{macro}" for macro in options.macros)
    judge = Judge(options.timeout, options.oclgrind, options.verbose)
    try:
        for source, path in {read_source(path): path for path in paths}.items():
            judge.of_file(path, Code(source, macros))
    finally:
        judge.ours.stop()
        judge.theirs.stop()
    for (group, verdict), count in sorted(judge.counts.items()):
        print(f"{count:6} {group}: {verdict}")
    return int(any(verdict.isupper() for _, verdict in judge.counts))


if __name__ == "__main__":
    sys.exit(main())
