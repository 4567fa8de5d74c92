"""The subcommands that run what a checkout keeps beside the package, and a wheel inside it."""

import argparse
import importlib.util
import os
import runpy
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_CONFORMANCE_HELP = """usage: webcl conformance [PART ...] [--report DIR] [--khronos DIR] [PYTEST'S OPTIONS]

Tests whether WebCL holds on each device, or on the one that WEBCL_DEVICE names, and gives a verdict.

  PART           a folder or file of the suite: interface, validation, operation, extensions or differential
  --report DIR   write report.html and report.json to DIR
  --khronos DIR  also run a checkout of KhronosGroup/WebCL-conformance
  -k WORDS       run only the tests whose names have these words
  -n NUMBER      run in this many processes

`pytest --help` lists the other options."""


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    for name, summary, run in (
        ("conformance", "test whether WebCL holds on your devices; takes pytest's arguments", _conformance),
        ("shadertoy", "run a kernel that paints a picture, in a window or into a file", _shadertoy),
    ):
        # No word starts with this prefix, so all of them are passed on, and --help too.
        parser = commands.add_parser(name, help=summary, add_help=False, prefix_chars="\0")
        parser.add_argument("words", nargs=argparse.REMAINDER)
        parser.set_defaults(run=run)


def _root() -> Path:
    return _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def _conformance(arguments: argparse.Namespace) -> int:
    if {"-h", "--help"}.intersection(arguments.words):
        print(_CONFORMANCE_HELP)
        return 0
    if not all(map(importlib.util.find_spec, ("pytest", "hypothesis"))):
        print(
            'webcl: the suite needs pytest and Hypothesis; pip install "webcl[conformance]"', file=sys.stderr
        )
        return 1
    sys.path.insert(0, str(_root()))
    # It runs in the user's folder, but neither reads their settings nor leaves files there.
    own = [
        "-c",
        os.devnull,
        "--rootdir",
        str(_root()),
        "--confcutdir",
        str(_root()),
        "-p",
        "no:cacheprovider",
    ]
    own += ["-o", f"console_output_style={'classic' if sys.stdout.isatty() else 'count'}"]
    words = [*own, "-p", "conformance.command", "-qra", str(_root() / "conformance"), *arguments.words]
    return int(importlib.import_module("pytest").main(words))


def _shadertoy(arguments: argparse.Namespace) -> int:
    folder = _root() / "examples" / "shadertoy"
    sys.path.insert(0, str(folder))
    status: int = runpy.run_path(str(folder / "__main__.py"))["main"]("webcl shadertoy", arguments.words)
    return status
