"""The command line that `webcl trace` and `webcl compare` share."""

import argparse
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from webcl._bridge import needs_browser
from webcl._cli.programs import add_program_options, existing, served_folder

if TYPE_CHECKING:
    from webcl._porting.trace.running import Job


def add_command(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]",
    name: str,
    summary: str,
    files: Sequence[str],
    add_options: Callable[[argparse.ArgumentParser], None],
    run: Callable[[argparse.ArgumentParser, argparse.Namespace], int],
) -> None:
    """Options may stand anywhere. `run` finds the paths in `files`, and what follows them in `rest`."""

    def add_all(parser: argparse.ArgumentParser) -> None:
        add_options(parser)
        add_program_options(parser)
        parser.add_argument("--launches", type=int, metavar="N", help="cut a program after N launches")
        parser.add_argument("--seconds", type=float, metavar="N", help="stop a program that runs for longer")

    def parse_and_run(arguments: argparse.Namespace) -> int:
        words = [*arguments.words, "--"]
        own, passed = words[: words.index("--")], words[words.index("--") + 1 : -1]
        trailing = argparse.ArgumentParser(prog=parser.prog, usage=usage, allow_abbrev=False)
        add_all(trailing)
        trailing.add_argument("plain", nargs="*")
        plain = trailing.parse_intermixed_args(own, arguments).plain
        if len(plain) < len(files):
            parser.error(f"{' and '.join(files)} must be given, got {' '.join(plain) or 'nothing'}")
        for option in ("launches", "seconds"):
            if (value := getattr(arguments, option)) is not None and not value > 0:
                parser.error(f"--{option} must be positive, got {value}")
        arguments.files = [existing(parser, each) for each in plain[: len(files)]]
        arguments.rest = plain[len(files) :] + passed
        signal.signal(
            signal.SIGTERM, lambda number, frame: sys.exit(128 + number)
        )  # So that children are ended.
        return run(parser, arguments)

    usage = f"%(prog)s [OPTIONS] {' '.join(files)} [-- ARGUMENTS]"
    parser = commands.add_parser(
        name, help=summary, description=f"{summary}.", usage=usage, allow_abbrev=False
    )
    # One list, since argparse can neither mix options among a subcommand's positionals nor keep a `--`.
    parser.add_argument("words", nargs=argparse.PARSER, help=argparse.SUPPRESS, metavar=" ".join(files))
    add_all(parser)
    parser.set_defaults(run=parse_and_run)


def job_for(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace, program: Path, output: Path
) -> "Job":
    from webcl._porting.trace.running import SUFFIXES, Job

    if program.suffix.lower() not in SUFFIXES:
        parser.error(f"a program's name must end in one of {', '.join(SUFFIXES)}, got {program}")
    root = str(served_folder(parser, program, arguments.root)) if needs_browser(program) else None
    return Job(str(program), str(output), arguments.rest, arguments.eval, root, arguments.launches)
