"""`webcl port`: a script or a page, translated to Python."""

import argparse
import sys
from pathlib import Path

from webcl._cli import programs


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "translate a script or a page to Python"
    parser = commands.add_parser("port", help=summary, description=f"{summary}.", allow_abbrev=False)
    parser.add_argument("program", metavar="PROGRAM", help="a script, or a page (.html, .htm)")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.py", help="by default the program's own name, with .py"
    )
    parser.add_argument("-f", "--force", action="store_true", help="overwrite the output if it exists")
    programs.add_program_options(parser)
    parser.set_defaults(run=lambda arguments: run(parser, arguments))


def run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    from webcl._porting.translate import PortError, translate

    program = programs.existing(parser, arguments.program)
    output: Path = arguments.output or program.with_suffix(".py")
    if output.exists() and output.samefile(program):
        parser.error(f"{output} is the program itself; give -o another name")
    if output.exists() and not arguments.force:
        parser.error(f"{output} exists; give --force to overwrite it, or -o another name")
    try:
        port = translate(program, output.parent, root=arguments.root, code=arguments.eval)
        with output.open("w" if arguments.force else "x", encoding="utf-8") as file:
            file.write(port.text)
    except (PortError, OSError) as error:
        print(f"webcl: {error}", file=sys.stderr)
        return 1
    print(f"Wrote {output}")
    if output.stem in ("webcl", *sys.stdlib_module_names):
        print(f"Rename it before you run it: Python would take it for the module {output.stem}.")
    for place, address in port.missing:
        print(f"{place}: there is no script {address!r}, so the port goes on without it, as a browser would.")
    if port.problems:
        print("Not translated, and so an error when reached:")
        print("\n".join(f"  {place}: {what}" for place, what in port.problems))
    return 0
