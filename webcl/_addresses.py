"""The file that a page means by an address."""

import os
from pathlib import Path


def in_any_case(folder: Path, path: str) -> Path:
    """Pages that were written on macOS or Windows often give a file's name in the wrong case."""
    for name in path.split("/"):
        is_exact = os.path.exists(folder / name) or not os.path.isdir(folder)
        alike = (
            () if is_exact else (each for each in folder.iterdir() if each.name.casefold() == name.casefold())
        )
        folder = min(alike, default=folder / name)
    return folder
