"""Fixtures that move data and run kernels, so that a test spells out only what it expects."""

import numpy as np
import pytest

from conformance.operation.steps import Steps
from webcl import constants as cl


class Bench:
    """Fills, runs and reads on one queue."""

    def __init__(self, context, queue, build):
        self.context, self.queue, self.build = context, queue, build

    def buffer(self, data):
        return self.context.createBuffer(cl.MEM_READ_WRITE, data.nbytes, data)

    def image(self, pixels, channel_type, flags=cl.MEM_READ_WRITE):
        """Return an RGBA image of an array of rows."""
        descriptor = {"channelType": channel_type, "width": pixels.shape[1], "height": pixels.shape[0]}
        return self.context.createImage(flags, descriptor, pixels)

    def read(self, buffer, dtype=np.uint8):
        data = np.empty(buffer.getInfo(cl.MEM_SIZE), np.uint8)
        self.queue.enqueueReadBuffer(buffer, True, 0, data.nbytes, data)
        return data.view(dtype)

    def pixels(self, image, dtype=np.uint8):
        shape = image.getInfo()
        data = np.empty(image.getInfo(cl.MEM_SIZE), np.uint8)
        self.queue.enqueueReadImage(image, True, [0, 0], [shape.width, shape.height], 0, data)
        return data.view(dtype).reshape(shape.height, shape.width, -1)

    def kernel(self, source, name, *arguments, options=None):
        kernel = self.build(source, options).createKernel(name)
        for index, value in enumerate(arguments):
            kernel.setArg(index, value)
        return kernel

    def run(self, source, name, *arguments, size=(1,), local=None, offset=None):
        kernel = self.kernel(source, name, *arguments)
        self.queue.enqueueNDRangeKernel(kernel, len(size), offset, size, local)


@pytest.fixture
def bench(context, queue, build):
    return Bench(context, queue, build)


@pytest.fixture
def unordered(context, device):
    """An out-of-order queue."""
    if not device.getInfo(cl.DEVICE_QUEUE_PROPERTIES) & cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE:
        pytest.skip("the device has no out-of-order queues")
    with context.createCommandQueue(device, cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) as queue:
        yield queue


@pytest.fixture(scope="session")
def alignment(device):
    """The bytes that a sub-buffer's origin is a multiple of."""
    return device.getInfo(cl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8


@pytest.fixture
def steps(api, bench):
    return Steps(api, bench)


@pytest.fixture
def gate(context):
    """A user event. If the test leaves it unset, what waits for it fails."""
    with context.createUserEvent() as event:
        yield event
