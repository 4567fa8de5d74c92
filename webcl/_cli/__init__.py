"""The `webcl` command. Each subcommand is a module with `add_parser`."""

import argparse
import io
import sys
from collections.abc import Sequence

from webcl import WebCLException, __version__
from webcl._cli import bundled, check, compare, info, port, run, trace
from webcl._runtime import stopping


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a character that we quote.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="webcl", description="Khronos WebCL for Python.")
    parser.add_argument("--version", action="version", version=f"webcl {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (
        info,
        check,
        run,
        port,
        trace,
        compare,
        bundled,
    ):
        command.add_parser(commands)
    arguments = parser.parse_args(argv)
    try:
        status: int = arguments.run(arguments)
    except WebCLException as error:
        print(f"webcl: {error.message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        stopping.stop_everything()
        return 130
    return status
