"""`webcl run`: an original JavaScript program, in Node or a browser, on this library."""

import argparse
from pathlib import Path

from webcl._bridge import is_page, needs_browser
from webcl._cli.programs import add_program_options, existing, served_folder


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "run a node-webcl script in Node, or a WebCL page in a browser"
    usage = "%(prog)s [OPTIONS] FILE [ARGUMENTS]"
    parser = commands.add_parser(
        "run", help=summary, description=f"{summary}.", usage=usage, allow_abbrev=False
    )
    # One list, since argparse would take a `--` that follows a positional of its own.
    parser.add_argument(
        "words",
        nargs=argparse.PARSER,
        metavar="FILE",
        help="a script and its arguments, or a page (.html, .htm, .xhtml)",
    )
    _add_options(parser)
    parser.set_defaults(run=lambda arguments: run(parser, arguments))


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strict", action="store_true", help="take WebCL 1.0 alone, and none of the older forms"
    )
    add_program_options(parser)
    pages = parser.add_argument_group("for pages")
    pages.add_argument(
        "--headless", action="store_true", help="use Chromium without a window, and print the console"
    )
    pages.add_argument(
        "--seconds", type=float, metavar="N", help="with --headless: stop then, not when the page is quiet"
    )
    pages.add_argument(
        "--screenshot", type=Path, metavar="PNG", help="with --headless: save a picture at the end"
    )


def run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    from webcl._bridge.ending import status_of

    file = existing(parser, arguments.words[0])
    return status_of(lambda: (_run_page if needs_browser(file) else _run_script)(parser, file, arguments))


def _run_script(parser: argparse.ArgumentParser, file: Path, arguments: argparse.Namespace) -> int:
    from webcl._bridge import node
    from webcl._bridge.options import Options

    if arguments.headless or any(
        x is not None for x in (arguments.root, arguments.seconds, arguments.screenshot)
    ):
        parser.error(
            f"only --strict and --eval apply to a script, and {file} is no page and needs no node-webgl"
        )
    return node.run(file, Options(arguments.strict, arguments.eval, arguments=arguments.words[1:]))


def _run_page(parser: argparse.ArgumentParser, file: Path, arguments: argparse.Namespace) -> int:
    from webcl._bridge import page
    from webcl._bridge.options import Options

    # Options may follow a page, or a node-webgl script, which gets the other words.
    trailing = argparse.ArgumentParser(prog=parser.prog, allow_abbrev=False, add_help=is_page(file))
    _add_options(trailing)
    _, others = trailing.parse_known_args(arguments.words[1:], arguments)
    if others and is_page(file):
        parser.error(f"a page takes no arguments, got {' '.join(others)}")
    folder = served_folder(parser, file, arguments.root)
    options = Options(arguments.strict, arguments.eval, arguments=[word for word in others if word != "--"])
    if arguments.seconds is not None and not arguments.seconds > 0:
        parser.error(f"--seconds must be positive, got {arguments.seconds}")
    if arguments.headless:
        return page.run_headless(
            file, folder, options, seconds=arguments.seconds, screenshot=arguments.screenshot
        )
    if arguments.seconds is not None or arguments.screenshot is not None:
        parser.error("--seconds and --screenshot need --headless")
    return page.show(file, folder, options)
