"""What the commands that take a program have in common."""

import argparse
from pathlib import Path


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
