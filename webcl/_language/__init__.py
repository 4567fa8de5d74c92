"""WebCL C: the user's text in, OpenCL C that cannot leave its memory out.

`reader` turns text into the tree of `tree`, `writer` prints that tree with its guards, and `proof` finds
the guards that a launch does not need. A program from the disk cache needs neither of the first two, so
they are imported on first use.
"""

from collections.abc import Sequence

from webcl._language.diagnostics import Rejected
from webcl._language.program import REPORT_BYTES, Fault, Kernel, Parameter, Program
from webcl._language.proof import Prover
from webcl._language.target import Target

__all__ = [
    "REPORT_BYTES",
    "Fault",
    "Kernel",
    "Parameter",
    "Program",
    "Prover",
    "Rejected",
    "Target",
    "translate",
]


def translate(source: str, target: Target, options: Sequence[str] = (), name: str = "<source>") -> Program:
    """Check and guard `source`, which diagnostics call `name`, or raise `Rejected`.

    Each of `options` is one valid build option, with no space after `-D`.
    """
    from webcl._language.translation import run

    return run(source, target, options, name)
