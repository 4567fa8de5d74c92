"""What must not grow with the number of calls."""

import asyncio
import gc
import tracemalloc

import pytest

import webcl


@pytest.fixture
def context():
    context = webcl.createContext()
    yield context
    context.releaseAll()


def bytes_kept_by(job):
    gc.collect()
    tracemalloc.start()
    try:
        job()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("which", ["user event", "held", "running"])
def test_a_cancelled_await_keeps_nothing(context, which):
    queue, event = context.createCommandQueue(), context.createUserEvent()
    if which != "user event":
        program = context.createProgram("kernel void endless(global volatile int* zero) { while (!*zero); }")
        program.build()
        kernel, gate = program.createKernel("endless"), event
        kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 4))
        wait_list = [gate] if which == "held" else None
        queue.enqueueNDRangeKernel(kernel, 1, None, [1], None, wait_list, event := webcl.WebCLEvent())

    async def cancel(times):
        for _ in range(times):
            task = asyncio.ensure_future(event)
            await asyncio.sleep(0)
            assert task.cancel()
        await asyncio.sleep(0)

    try:
        asyncio.run(cancel(1))
        assert bytes_kept_by(lambda: asyncio.run(cancel(500))) < 500 * 40
    finally:
        queue.abort()


def test_held_barriers_cost_the_same_however_many(context, monkeypatch):
    unordered = webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not context.getInfo(webcl.CONTEXT_DEVICES)[0].getInfo(webcl.DEVICE_QUEUE_PROPERTIES) & unordered:
        pytest.skip("the device has no out-of-order queues")
    queue, gate = context.createCommandQueue(None, unordered), context.createUserEvent()
    buffer, wait_lists, barrier = context.createBuffer(webcl.MEM_READ_WRITE, 8), [], webcl._driver.barrier
    queue.enqueueWaitForEvents([gate])
    monkeypatch.setattr(webcl._driver, "barrier", lambda *call: wait_lists.append(call[1]) or barrier(*call))

    def enqueue(times):
        for _ in range(times):
            queue.enqueueCopyBuffer(buffer, buffer, 0, 4, 4)
            queue.enqueueBarrier()

    early, _, late = (bytes_kept_by(lambda times=times: enqueue(times)) for times in (100, 1000, 100))
    assert late < 2 * early
    gate.setStatus(webcl.COMPLETE)
    queue.finish()
    # Given no list, a driver would go through all the earlier commands for each.
    assert [len(each) for each in wait_lists[1:]] == [2] * 1199
