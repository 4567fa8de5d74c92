"""`webcl run`: an original JavaScript program, in Node or a browser, on this library."""

import argparse
import signal
import sys
import threading
import warnings
from pathlib import Path

from webcl._runtime import process, stopping

#: Seconds that exit waits for native kernels whose program has gone. They cannot be stopped, and may never end.
_GRACE = 2.0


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
        help="a script and its arguments, or a page (.html, .htm)",
    )
    _add_options(parser)
    parser.set_defaults(run=lambda arguments: run(parser, arguments))


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strict", action="store_true", help="take WebCL 1.0 alone, and none of the older forms"
    )
    pages = parser.add_argument_group("for pages")
    pages.add_argument(
        "--root", type=Path, metavar="DIR", help="the folder to serve; by default the page's own"
    )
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
    from webcl._bridge import HostError

    arguments.file, arguments.rest = Path(arguments.words[0]), arguments.words[1:]
    if not arguments.file.is_file():
        parser.error(f"there is no file {arguments.file}")
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # So that children are ended.
    warnings.showwarning = _show_warning
    try:
        is_page = arguments.file.suffix.lower() in (".html", ".htm")
        status = _run_page(parser, arguments) if is_page else _run_script(parser, arguments)
    except HostError as error:
        print(f"webcl: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except SystemExit as request:
        status = int(request.code or 0)
    stopping.stop_everything()
    timer = threading.Timer(_GRACE, process.exit_now, [status])
    timer.daemon = True
    timer.start()
    return status


def _show_warning(message: Warning | str, *place: object, **named: object) -> None:
    """Leaves out the place, which would be a line of the bridge and not of the program."""
    print(f"webcl: warning: {message}", file=sys.stderr)


def _run_script(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    from webcl._bridge import node

    if arguments.headless or any(
        x is not None for x in (arguments.root, arguments.seconds, arguments.screenshot)
    ):
        parser.error(f"only --strict applies to a script, and {arguments.file} is not named .html or .htm")
    return node.run(arguments.file, arguments.rest, strict=arguments.strict)


def _run_page(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> int:
    from webcl._bridge import page

    # A page takes no arguments, so options may follow it.
    trailing = argparse.ArgumentParser(prog=parser.prog, allow_abbrev=False)
    _add_options(trailing)
    trailing.parse_args(arguments.rest, arguments)
    file = arguments.file.resolve()
    folder = (arguments.root or file.parent).resolve()
    if not file.is_relative_to(folder):
        parser.error(f"--root must be a folder that holds {arguments.file}, got {arguments.root}")
    if any(part.startswith(".") for part in file.relative_to(folder).parts):
        parser.error(
            f"hidden files and folders are not served, and {file.relative_to(folder)} is one or is in one"
        )
    if arguments.seconds is not None and not arguments.seconds > 0:
        parser.error(f"--seconds must be positive, got {arguments.seconds}")
    if arguments.headless:
        return page.run_headless(
            file, folder, strict=arguments.strict, seconds=arguments.seconds, screenshot=arguments.screenshot
        )
    if arguments.seconds is not None or arguments.screenshot is not None:
        parser.error("--seconds and --screenshot need --headless")
    return page.show(file, folder, strict=arguments.strict)
