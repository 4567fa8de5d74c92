"""`webcl port`: JavaScript into Python that means the same, or that says where it does not.

sources, pages, parser      the program's files, as one tree
scopes, flow                what each name refers to, and what hoisting means for it
inference, effects          which values each expression may have, and what each statement may change
writer, statements...       Python's own operators and loops where those show them to be right, else `webcl.js`
"""

import sys
import warnings
from pathlib import Path
from typing import NamedTuple

from webcl._porting.translate.context import Context
from webcl._porting.translate.parser import MOST_DEPTH
from webcl._porting.translate.sources import gather
from webcl._porting.translate.tree import Place
from webcl._porting.translate.tree import PortError as PortError
from webcl._porting.translate.writer import write

#: No pass makes more calls than this for one level of nesting.
_FRAMES = 20


class Port(NamedTuple):
    text: str
    #: What was not translated, and where.
    problems: list[tuple[Place, str]]
    #: The scripts that a page names and that are not there, and where it names them.
    missing: list[tuple[Place, str]]


def translate(file: Path, folder: Path, *, root: Path | None = None, code: str | None = None) -> Port:
    """The port of a script or page, to be saved in `folder`. `code` is JavaScript to run once it has loaded."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MOST_DEPTH * _FRAMES)
    try:
        with warnings.catch_warnings(
            action="ignore"
        ):  # Python's, of code such as `5()`, which throws in both.
            context = Context(gather(file, root, code), folder)
            return Port(write(context), sorted(context.problems), context.program.missing)
    finally:
        sys.setrecursionlimit(limit)
