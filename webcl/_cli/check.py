"""`webcl check`: whether files are valid WebCL C. It needs no device."""

import argparse
import sys
from pathlib import Path

from webcl import _language as language
from webcl._idl.errors import is_debugging
from webcl._kernels.build_options import split_options
from webcl._runtime.devices import LANGUAGE_EXTENSIONS


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "check kernel files, and print their errors and warnings"
    parser = commands.add_parser("check", help=summary, description=f"{summary}. Exits with 1 on an error.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.cl")
    parser.add_argument(
        "-D", dest="definitions", action="append", default=[], metavar="NAME[=TEXT]", help="define a macro"
    )
    parser.add_argument(
        "--enable", action="append", default=[], choices=LANGUAGE_EXTENSIONS, help="allow double or half"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    options = split_options("check", " ".join(f'-D "{definition}"' for definition in arguments.definitions))
    extensions = frozenset(LANGUAGE_EXTENSIONS[name] for name in arguments.enable)
    target = language.Target(extensions=extensions, debugging=is_debugging())
    results = [_check(path, target, options) for path in arguments.files]
    return 0 if all(results) else 1


def _check(path: Path, target: language.Target, options: list[str]) -> bool:
    try:
        source = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        print(f"webcl: cannot read {path}: {error.strerror}", file=sys.stderr)
        return False
    try:
        program = language.translate(source, target, options, str(path))
    except language.Rejected as rejection:
        print(rejection.log)
        return False
    if program.warnings:
        print(program.warnings)
    print(f"{path}: valid WebCL C; kernels: {', '.join(program.kernels) or 'none'}")
    return True
