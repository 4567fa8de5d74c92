"""Tracing and comparing programs that a test has written."""

import sys
import textwrap
from pathlib import Path

from tests import processes
from webcl._porting.compare.verdict import judge
from webcl._porting.trace import running

PROGRAMS = Path(__file__).with_name("programs")

#: Enough of a program to launch a kernel that adds to each float of a buffer.
PRELUDE = """\
import numpy as np, webcl
context = webcl.createContext()
queue = context.createCommandQueue()
program = context.createProgram("kernel void add(global float* a, float x) { a[get_global_id(0)] += x; }")
program.build()
kernel = program.createKernel("add")
def launch(buffer, *waits, x=1, on=queue):
    kernel.setArg(0, buffer)
    kernel.setArg(1, x)
    on.enqueueNDRangeKernel(kernel, 1, None, [4], None, *waits)
"""


def webcl(*arguments, cwd=processes.ROOT, **variables):
    command = [sys.executable, "-m", "webcl", *map(str, arguments)]
    return processes.run(command, cwd=cwd, PYTHONPATH=str(processes.ROOT), **variables)


def traced(program, folder, **job):
    job = running.Job(str(program), str(folder / f"{program.name}.jsonl"), store=str(folder), **job)
    return running.trace(job, processes.TIMEOUT)


def written(path, *parts):
    path.write_text("".join(map(textwrap.dedent, parts)), encoding="utf-8")
    return path


def compared(first, second, launches=None, tolerance=None):
    return judge(first, second, launches, tolerance)


def place_of(text, program):
    lines = program.read_text(encoding="utf-8").splitlines()
    return f"{program.name}:{next(number for number, line in enumerate(lines, 1) if text in line)} "
