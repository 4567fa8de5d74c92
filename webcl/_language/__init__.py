"""WebCL C: the user's text in, OpenCL C that cannot leave its memory out.

`preprocessor` and `reader` turn text into the tree of `tree`. `proof` finds the guards that a launch does not
need, `passes` put the others into the tree, and `writer` prints it. All of those are imported on first use, so
this package is cheap to import, and a program from the disk cache never loads libclang.
"""

from collections.abc import Sequence

from webcl._language.ctype import NUMERIC_TYPES, Scalar, Vector
from webcl._language.diagnostics import Rejected
from webcl._language.interface import (
    BALLOT_BYTES,
    NO_FEATURES,
    STOP_FLAG_WORD,
    STOP_FLAGS,
    Features,
    HiddenArgument,
    Kernel,
    Parameter,
    hidden_arguments,
)
from webcl._language.program import Program, place
from webcl._language.report import REPORT_BYTES, Fault
from webcl._language.target import Target
from webcl._language.tree import name_in_driver

__all__ = [
    "BALLOT_BYTES",
    "NO_FEATURES",
    "NUMERIC_TYPES",
    "REPORT_BYTES",
    "STOP_FLAGS",
    "STOP_FLAG_WORD",
    "Fault",
    "Features",
    "HiddenArgument",
    "Kernel",
    "Parameter",
    "Program",
    "Rejected",
    "Scalar",
    "Target",
    "Vector",
    "hidden_arguments",
    "name_in_driver",
    "place",
    "translate",
]


def translate(source: str, target: Target, options: Sequence[str] = (), name: str = "<source>") -> Program:
    """Check `source`, which diagnostics call `name`, or raise `Rejected`.

    Each of `options` is one valid build option, with no space after `-D`.
    """
    from webcl._language.translation import run

    return run(source, target, options, name)
