"""Runs kernels through the public API alone."""

from functools import cache

import numpy as np

import webcl


@cache
def queue():
    return webcl.createContext().createCommandQueue()


def build(source):
    program = queue().getInfo(webcl.QUEUE_CONTEXT).createProgram(source)
    program.build()
    return program


def run(program, name, *arguments, items=1, group=None):
    """Launch a kernel. Arrays among the arguments become buffers, and are updated in place."""
    context, kernel, buffers = queue().getInfo(webcl.QUEUE_CONTEXT), program.createKernel(name), []
    for position, value in enumerate(arguments):
        if isinstance(value, np.ndarray):
            buffers.append((context.createBuffer(webcl.MEM_READ_WRITE, value.nbytes, value), value))
        kernel.setArg(position, buffers[-1][0] if isinstance(value, np.ndarray) else value)
    queue().enqueueNDRangeKernel(kernel, 1, None, [items], group and [group])
    for buffer, array in buffers:
        queue().enqueueReadBuffer(buffer, True, 0, array.nbytes, array)
