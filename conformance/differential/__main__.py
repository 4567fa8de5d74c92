"""Compares webcl with plain pyopencl on every kernel in a folder of .cl files, with made-up arguments.

WEBCL_DEVICE chooses the device. The exit status is 1 if there is a finding in capitals. Such a finding may
still be the kernel's own fault: a race, or a read of memory that was never written.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from conformance.differential import generator
from conformance.differential.comparison import Comparison, Verdict, read_source
from conformance.differential.sides import Code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m conformance.differential", description=__doc__)
    parser.add_argument("folder", type=Path, help="searched with its subfolders; or a single file")
    parser.add_argument("-D", dest="macros", action="append", default=[], metavar="NAME[=TEXT]")
    parser.add_argument(
        "--timeout", type=float, default=30, help="seconds for a build or a launch (default 30)"
    )
    parser.add_argument(
        "--generate", type=int, default=0, metavar="N", help="first write N seeded files there"
    )
    parser.add_argument(
        "--verbose", action="store_true", help="also list the launches that went as they should"
    )
    return parser


def main(words: list[str] | None = None) -> int:
    options = _parser().parse_args(words)
    generator.write_files(options.folder, range(options.generate))
    paths = [options.folder] if options.folder.is_file() else sorted(options.folder.rglob("*.cl"))
    if not paths:
        sys.exit(f"there is no .cl file in {options.folder}")
    distinct = {read_source(path): path for path in paths}
    macros = " ".join(f"-D{macro}" for macro in options.macros)
    counts: Counter[Verdict] = Counter()
    with Comparison(options.timeout) as comparison:
        print(f"{len(distinct)} distinct files on {comparison.device_name()}", flush=True)
        for source, path in distinct.items():
            for subject, verdict, detail in comparison.of_program(Code(source, macros)):
                counts[verdict] += 1
                if options.verbose or verdict not in (Verdict.SAME, Verdict.CONFINED):
                    print(": ".join(filter(None, [str(path), subject, verdict.value, detail])), flush=True)
    for verdict in Verdict:
        print(f"{counts[verdict]:6} {verdict.value}")
    return int(any(verdict.is_failure for verdict in counts))


if __name__ == "__main__":
    sys.exit(main())
