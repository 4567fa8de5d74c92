"""`webcl trace`: a program's WebCL calls, in a file."""

import argparse
import sys
from pathlib import Path

from webcl._cli import recording


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "record the WebCL calls of a script, a page or a Python program"
    recording.add_command(commands, "trace", summary, ["PROGRAM"], _add_options, run)


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="the trace; by default PROGRAM's name with .trace.jsonl",
    )


def run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    from webcl._porting.trace import file, running
    from webcl._porting.trace.summary import summarise

    [program] = arguments.files
    output = arguments.output or Path(f"{program.name}.trace.jsonl")
    if output.exists() and (not output.is_file() or output.suffix.lower() in running.SUFFIXES):
        parser.error(f"-o must name a file for the trace, and {output} is a program or no plain file")
    try:
        trace = running.trace(recording.job_for(parser, arguments, program, output), arguments.seconds)
    except file.TraceError as error:
        print(f"webcl: {error}", file=sys.stderr)
        return 2
    print(f"\n{summarise(trace)}\nThe trace is in {output}.")
    cut, failure = trace.ending.get("cut"), running.failure(trace)
    if failure is None:
        return 0
    print(f"webcl: {program} {failure}", file=sys.stderr)
    return 0 if cut == "seconds" else 130 if cut == "interrupt" else 2
