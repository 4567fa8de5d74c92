"""Staged transfers and pinned arrays. Any device can run them; a CPU is told that it is discrete."""

import gc

import numpy as np
import pytest

import webcl.strict as webcl
from webcl import _driver as driver
from webcl._api.devices import device_state
from webcl._memory import staging
from webcl.strict import Float32Array, WebCLEvent

SIZE = 100_003
DATA = np.random.default_rng(1).integers(1, 256, SIZE, np.uint8)


def context_where(**facts):
    root = type(webcl.WebCL)()
    device = root.getPlatforms()[0].getDevices()[0]
    state = device_state(device)
    state.facts = state.facts._replace(**facts)
    return root.createContext(device)


@pytest.fixture
def pieces(monkeypatch):
    """The size of each piece that is staged, with the limits made small."""
    sizes, move = [], staging.Stager._move_piece
    for name, value in (("THRESHOLD", 1000), ("PIECE_BYTES", 4096), ("THREADS", 4)):
        monkeypatch.setattr(staging, name, value)
    monkeypatch.setattr(staging.Stager, "_move_piece", lambda *a: sizes.append(a[1].size) or move(*a))
    return sizes


@pytest.fixture
def context(pieces):
    return context_where(discrete=True)


@pytest.mark.parametrize("blocking", [True, False])
def test_buffers_keep_their_place_in_the_queue(context, pieces, blocking):
    queue, result = context.createCommandQueue(), np.zeros(SIZE + 2, np.uint8)
    first, second = (context.createBuffer(webcl.MEM_READ_WRITE, SIZE + 5) for _ in range(2))
    queue.enqueueWriteBuffer(first, False, 3, 8, bytes(8))
    queue.enqueueWriteBuffer(first, blocking, 3, SIZE, DATA)
    queue.enqueueCopyBuffer(first, second, 3, 5, SIZE)
    queue.enqueueReadBuffer(second, blocking, 5, SIZE, result[1:])
    queue.enqueueWriteBuffer(second, False, SIZE - 3, 8, bytes(8))
    queue.finish()
    assert result.tolist() == [0, *DATA, 0]
    assert (sum(pieces), max(pieces)) == (2 * SIZE, 4096)


@pytest.mark.parametrize("blocking", [True, False])
def test_images_with_an_origin_and_a_pitch(context, pieces, blocking):
    queue, image = (
        context.createCommandQueue(),
        context.createImage(webcl.MEM_READ_WRITE, {"width": 70, "height": 90}),
    )
    source, result = DATA[: 80 * 300].reshape(80, 300), np.zeros((79, 260), np.uint8)
    queue.enqueueWriteImage(image, blocking, [5, 7], [60, 80], 300, source)
    queue.enqueueReadImage(image, blocking, [6, 8], [59, 79], 260, result.reshape(-1)[:-24])
    queue.finish()
    assert np.array_equal(result[:, :236], source[1:, 4:240]) and not result[:, 236:].any()
    assert sum(pieces) == 80 * 240 + 79 * 236


@pytest.mark.parametrize("properties", [0, webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE])
def test_wait_lists_events_and_times(context, properties):
    queue = context.createCommandQueue(None, properties | webcl.QUEUE_PROFILING_ENABLE)
    buffer, result = context.createBuffer(webcl.MEM_READ_WRITE, SIZE), np.zeros(SIZE, np.uint8)
    gate, doomed = context.createUserEvent(), context.createUserEvent()
    written, read, failed = WebCLEvent(), WebCLEvent(), WebCLEvent()
    queue.enqueueWriteBuffer(buffer, False, 0, SIZE, DATA, [gate], written)
    queue.enqueueWriteBuffer(buffer, False, 0, SIZE, bytes(SIZE), [written, doomed], failed)
    queue.enqueueReadBuffer(buffer, False, 0, SIZE, result, [written], read)
    assert written.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS) == webcl.QUEUED and not result.any()
    doomed.setStatus(-1)
    gate.setStatus(webcl.COMPLETE)
    webcl.waitForEvents([read])
    assert np.array_equal(result, DATA) and failed.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS) < 0
    assert read.getInfo(webcl.EVENT_COMMAND_TYPE) == webcl.COMMAND_READ_BUFFER
    stages = range(webcl.PROFILING_COMMAND_QUEUED, webcl.PROFILING_COMMAND_END + 1)
    times = [read.getProfilingInfo(stage) for stage in stages]
    assert times == sorted(times) and times[-2] < times[-1]


def test_a_failing_piece_fails_the_transfer_and_loses_no_staging_buffer(context, monkeypatch):
    queue, buffer = context.createCommandQueue(), context.createBuffer(webcl.MEM_READ_WRITE, SIZE, DATA)
    result, read = np.zeros(SIZE, np.uint8), driver.read_buffer
    with monkeypatch.context() as patch:
        patch.setattr(driver, "read_buffer", lambda q, b, host, at, *rest: read(q, b, host, at + 1, *rest))
        for event in (None, WebCLEvent()):
            with pytest.raises(webcl.WebCLException, match="INVALID_VALUE"):
                queue.enqueueReadBuffer(buffer, True, 0, SIZE, result, None, event)
    queue.enqueueReadBuffer(buffer, True, 0, SIZE, result)
    assert np.array_equal(result, DATA)


def test_what_is_not_staged(context, pieces):
    pinned = context.createPinnedArray(webcl.Uint8Array, SIZE + 1)
    for each, host in (
        (context, DATA[:999]),
        (context, pinned.subarray(1)),
        (context_where(discrete=False), DATA),
    ):
        buffer = each.createBuffer(webcl.MEM_READ_WRITE, SIZE)
        each.createCommandQueue().enqueueWriteBuffer(buffer, True, 0, host.nbytes, host)
    assert pieces == []


@pytest.mark.parametrize("discrete", [True, False])
def test_a_pinned_array_is_a_typed_array_that_outlives_its_context(discrete):
    context = context_where(discrete=discrete)
    array = context.createPinnedArray(Float32Array, 1000)
    assert (type(array), array.length, array.any()) == (Float32Array, 1000, False)
    buffer = context.createBuffer(webcl.MEM_READ_WRITE, 4000, Float32Array(range(1000)))
    context.createCommandQueue().enqueueReadBuffer(buffer, True, 0, 4000, array)
    tail = array.subarray(998)
    context.releaseAll()
    del context, buffer, array
    gc.collect()
    assert list(tail) == [998, 999]


def test_bad_pinned_arrays_are_refused(context):
    with pytest.raises(TypeError, match="Float32Array"):
        context.createPinnedArray(np.float32, 4)
    for length in (0, -1, 2**60):
        with pytest.raises(webcl.WebCLException, match="INVALID_BUFFER_SIZE"):
            context.createPinnedArray(Float32Array, length)


def test_blocking_transfers_too_small_to_stage_keep_their_place():
    context = context_where(discrete=True)
    queue, data = context.createCommandQueue(), np.tile(DATA, 11)[: 1 << 20]
    buffer = context.createBuffer(webcl.MEM_READ_WRITE, data.size)
    image = context.createImage(webcl.MEM_READ_WRITE, {"width": 512, "height": 512})
    pixels, octets = np.zeros((2, data.size), np.uint8)
    queue.enqueueBarrier()
    queue.enqueueWriteBuffer(buffer, True, 0, data.size, data)
    queue.enqueueCopyBufferToImage(buffer, image, 0, [0, 0], [512, 512])
    queue.enqueueReadImage(image, True, [0, 0], [512, 512], 0, pixels)
    queue.enqueueWriteImage(image, True, [0, 0], [512, 512], 0, ~data)
    queue.enqueueCopyImageToBuffer(image, buffer, [0, 0], [512, 512], 0)
    queue.enqueueReadBuffer(buffer, True, 0, data.size, octets)
    assert np.array_equal(pixels, data) and np.array_equal(octets, ~data)
