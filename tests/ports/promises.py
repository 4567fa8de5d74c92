"""Waiting for NOOOCL's promises in a test."""

import asyncio

import numpy as np

from tests.processes import TIMEOUT
from webcl.ports.nooocl import Buffer


def result_of(awaitable):
    return asyncio.run(asyncio.wait_for(awaitable, TIMEOUT))


def contents(queue, buffer, dtype=np.float32):
    data = Buffer(buffer.size)
    result_of(queue.waitable().enqueueReadBuffer(buffer, 0, buffer.size, data).promise)
    return np.frombuffer(data, dtype).tolist()
