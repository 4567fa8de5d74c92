import warnings

import numpy as np
import pytest

import webcl


class Rig:
    """A context under WEBCL_DEBUG, and the findings that it has told."""

    def __init__(self, caught):
        self.context = webcl.createContext()
        self.queue = self.context.createCommandQueue()
        self.caught = caught

    def build(self, source):
        program = self.context.createProgram(source)
        program.build()
        return program

    def buffer(self, array, flags=webcl.MEM_READ_WRITE):
        return self.context.createBuffer(flags, array.nbytes, array)

    def kernel(self, program, name, *arguments):
        kernel = program.createKernel(name)
        for position, value in enumerate(arguments):
            kernel.setArg(position, value)
        return kernel

    def run(self, program, name, *arguments, items=1, group=None, offset=None):
        """Launches a kernel, and gives the findings. Arrays become buffers, and are updated in place."""
        values = [self.buffer(each) if isinstance(each, np.ndarray) else each for each in arguments]
        items, group, offset = ([n] if isinstance(n, int) else n for n in (items, group, offset))
        self.queue.enqueueNDRangeKernel(self.kernel(program, name, *values), len(items), offset, items, group)
        for array, buffer in zip(arguments, values, strict=True):
            if isinstance(array, np.ndarray):
                self.queue.enqueueReadBuffer(buffer, True, 0, array.nbytes, array)
        return self.told()

    def told(self):
        """The findings since this was last asked, once the queue is idle."""
        self.queue.finish()
        self.last, self.caught[:] = list(self.caught), []
        assert all(each.category is RuntimeWarning for each in self.last)
        return [str(each.message) for each in self.last]


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setenv("WEBCL_DEBUG", "1")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        yield Rig(caught)
