"""What the commands that take a program have in common."""

import argparse
from contextlib import suppress
from pathlib import Path

from webcl._bridge import is_page


def add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--eval",
        metavar="CODE",
        help="JavaScript to evaluate once a script or page has loaded, such as its entry point or a click",
    )
    parser.add_argument(
        "--root", type=Path, metavar="DIR", help="the folder to serve to a page; by default the page's own"
    )


def existing(parser: argparse.ArgumentParser, name: str) -> Path:
    if not Path(name).is_file():
        parser.error(f"there is no file {name}")
    with suppress(OSError), open(name, "rb") as file:  # Whoever reads the file in earnest says why it cannot.
        if b"\0" in file.read(4) and not is_page(Path(name)):  # A browser takes UTF-16.
            parser.error(f"{name} is UTF-16, or is not text; save it as UTF-8")
    return Path(name)


def served_folder(parser: argparse.ArgumentParser, program: Path, root: Path | None) -> Path:
    file = program.resolve()
    folder = (root or file.parent).resolve()
    if not file.is_relative_to(folder):
        parser.error(f"--root must be a folder that holds {program}, got {root}")
    if any(part.startswith(".") for part in file.relative_to(folder).parts):
        parser.error(
            f"hidden files and folders are not served, and {file.relative_to(folder)} is one or is in one"
        )
    return folder
