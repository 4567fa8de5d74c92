"""`webcl compare`: whether two programs make the same WebCL calls, with the same bytes."""

import argparse
import sys
import tempfile
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from webcl._cli import recording

if TYPE_CHECKING:
    from webcl._porting.trace.file import Trace

#: Bytes that are shown of what a failed program printed last.
_TAIL = 4000


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "compare two programs or traces call by call; exits with 0 if they agree, 1 if not, 2 if it cannot tell"
    recording.add_command(commands, "compare", summary, ["A", "B"], _add_options, run)


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tolerance",
        type=float,
        metavar="R",
        help="the relative error allowed in floats; by default 1e-6, and 1e-12 for doubles",
    )


def run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    from webcl._porting.compare.verdict import judge
    from webcl._porting.trace.file import TraceError

    if arguments.tolerance is not None and not 0 <= arguments.tolerance < 1:
        parser.error(f"--tolerance must be at least 0 and less than 1, got {arguments.tolerance}")
    try:
        with tempfile.TemporaryDirectory(prefix="webcl-") as folder:
            first, second = _traces(parser, arguments, Path(folder))
            verdict = judge(first, second, arguments.launches, arguments.tolerance)
        print(verdict.text)
        return verdict.status
    except (TraceError, OSError) as error:
        print(f"webcl: {error}", file=sys.stderr)
    except Exception:  # Python's own status for it would say that they differ.
        traceback.print_exc()
    return 2


def _traces(parser: argparse.ArgumentParser, arguments: argparse.Namespace, folder: Path) -> "list[Trace]":
    """A program is cut where a stored trace was."""
    from webcl._porting.trace import file, running

    paths: list[Path] = arguments.files
    stored = {path: file.load(path) for path in paths if path.suffix.lower() not in running.SUFFIXES}
    cuts = [arguments.launches, *(trace.ending.get("launches") for trace in stored.values())]
    arguments.launches = min(filter(None, cuts), default=None)
    jobs = {
        side: recording.job_for(parser, arguments, path, folder / side)._replace(store=str(folder))
        for side, path in zip("AB", paths, strict=True)
        if path not in stored
    }
    traces = []
    for side, path in zip("AB", paths, strict=True):
        with tempfile.TemporaryFile(dir=folder) as log:
            trace = stored.get(path) or running.trace(jobs[side], arguments.seconds, log)
            if path not in stored and trace.ending.get("cut") == "interrupt":
                raise KeyboardInterrupt
            log.seek(max(0, log.seek(0, 2) - _TAIL))
            traces.append(trace._replace(output=log.read().decode(errors="replace")))
    return traces
