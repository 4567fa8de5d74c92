"""A kernel whose launches leave a record of their order, and helpers for watching events."""

import numpy as np

from webcl import constants as cl

PATIENCE = 60  # seconds; only a failing test waits this long

# It dawdles between reading and writing, so that a launch which does not wait for another loses a digit.
SOURCE = """
kernel void append(global uint* number, uint digit, uint rounds) {
    uint before = ((volatile global uint*)number)[0], churn = digit;
    for (uint i = 0; i < rounds; i++) churn = churn * churn + i;
    number[1] = churn;
    number[0] = before * 10 + digit;
}
"""


def status(event):
    return event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS)


class Steps:
    """A number on the device, to which each launch appends a digit."""

    def __init__(self, api, bench):
        self.api, self.bench = api, bench
        self.buffer = bench.buffer(np.zeros(2, np.uint32))
        self.kernel = bench.kernel(SOURCE, "append", self.buffer)

    def append(self, queue, digit, *wait_list):
        """Enqueue a launch and return its event. Low digits are slow, so that later ones would overtake."""
        event = self.api.WebCLEvent()
        self.kernel.setArg(1, np.uint32([digit]))
        self.kernel.setArg(2, np.uint32([1_000_000 // digit**2]))
        queue.enqueueNDRangeKernel(self.kernel, 1, None, [1], None, wait_list, event)
        return event

    def number(self, *queues):
        """Return the digits, once `queues` have finished."""
        for queue in queues:
            queue.finish()
        return self.bench.read(self.buffer, np.uint32)[0]
