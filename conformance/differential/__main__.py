"""Compares webcl with plain pyopencl on every kernel in a folder of .cl files, with made-up arguments.

WEBCL_DEVICE chooses the device. The exit status is 1 if there is a finding in capitals. Such a finding may
still be the kernel's own fault: a read of private memory that was never written.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

from conformance.differential import generator
from conformance.differential.comparison import Comparison, Finding, Verdict, read_source
from conformance.differential.sides import Code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m conformance.differential", description=__doc__)
    parser.add_argument("folder", type=Path, help="searched with its subfolders; or a single file")
    parser.add_argument("-D", dest="macros", action="append", default=[], metavar="NAME[=TEXT]")
    parser.add_argument(
        "--timeout", type=float, default=30, help="seconds for a build or a launch (default 30)"
    )
    parser.add_argument(
        "--reference",
        default="",
        metavar="DEVICE",
        help="another device for the plain side, as in WEBCL_DEVICE",
    )
    parser.add_argument("--jobs", type=int, default=1, help="files to work on at a time (default 1)")
    parser.add_argument(
        "--generate", type=int, default=0, metavar="N", help="first write N seeded files there"
    )
    parser.add_argument(
        "--verbose", action="store_true", help="also list the launches that went as they should"
    )
    return parser


def _findings(codes: Iterable[Code], options: argparse.Namespace) -> Iterator[list[Finding]]:
    """Those of each program, in order."""
    idle: SimpleQueue[Comparison] = SimpleQueue()

    def judge(code: Code) -> list[Finding]:
        comparison = idle.get()
        try:
            return list(comparison.of_program(code))
        finally:
            idle.put(comparison)

    with ExitStack() as stack:
        comparisons = [
            stack.enter_context(Comparison(options.timeout, options.reference)) for _ in range(options.jobs)
        ]
        print("webcl on {}\nplain on {}".format(*comparisons[0].device_names()), flush=True)
        for comparison in comparisons:
            idle.put(comparison)
        yield from stack.enter_context(ThreadPoolExecutor(options.jobs)).map(judge, codes)


def main(words: list[str] | None = None) -> int:
    options = _parser().parse_args(words)
    generator.write_files(options.folder, range(options.generate))
    paths = [options.folder] if options.folder.is_file() else sorted(options.folder.rglob("*.cl"))
    if not paths:
        sys.exit(f"there is no .cl file in {options.folder}")
    distinct = {read_source(path): path for path in paths}
    macros = " ".join(f"-D{macro}" for macro in options.macros)
    counts: Counter[Verdict] = Counter()
    results = _findings([Code(source, macros) for source in distinct], options)
    for path, findings in zip(distinct.values(), results, strict=True):
        for subject, verdict, detail in findings:
            counts[verdict] += 1
            if options.verbose or verdict not in (Verdict.SAME, Verdict.CONFINED):
                print(": ".join(filter(None, [str(path), subject, verdict.value, detail])), flush=True)
    print(f"{len(distinct):6} distinct files")
    for verdict in Verdict:
        print(f"{counts[verdict]:6} {verdict.value}")
    return int(any(verdict.is_failure for verdict in counts))


if __name__ == "__main__":
    sys.exit(main())
