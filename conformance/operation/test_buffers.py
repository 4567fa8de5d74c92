"""Transfers and copies of buffers and sub-buffers."""

import array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from conformance.operation.model import Box, Memory, boxes, memories, noise, regions, seeded
from webcl import constants as cl

pytestmark = pytest.mark.section("3.5")

offsets = st.integers(0, 40)
elements = st.sampled_from([np.uint8, np.int16, np.float32, np.float64]).map(np.dtype)


def host_for(size, element, seed=9):
    return noise(-(-size // element.itemsize) * element.itemsize, seed)


@seeded(40)
@given(offsets, st.integers(0, 20), elements, st.booleans(), st.data())
def test_write_and_read(bench, alignment, offset, count, element, blocking, data):
    """A write or read moves exactly its bytes, between the offset and the start of the host array."""
    size = count * element.itemsize
    memory = data.draw(memories(bench, alignment, offset + size))
    host = host_for(size + data.draw(st.integers(0, 9)), element)
    expected = np.concatenate([memory.model[offset : offset + size], host[size:]])
    written = host.copy()
    bench.queue.enqueueReadBuffer(memory.buffer, blocking, offset, size, host.view(element))
    bench.queue.enqueueWriteBuffer(memory.buffer, blocking, offset, size, written.view(element))
    memory.model[offset : offset + size] = written[:size]
    memory.check()
    assert_array_equal(host, expected)


@seeded(80)
@given(regions, elements, st.booleans(), st.data())
def test_write_and_read_rect(bench, alignment, region, element, blocking, data):
    """A rectangle transfer moves exactly its box, whatever the origins and pitches on either side."""
    inside, outside = data.draw(boxes(region)), data.draw(boxes(region, element.itemsize))
    memory = data.draw(memories(bench, alignment, inside.end))
    host = host_for(outside.end, element)
    expected, written = host.copy(), host.copy()
    expected[outside.indices()] = memory.model[inside.indices()]
    numbers = (inside.origin, outside.origin, region, *inside.pitches, *outside.pitches)
    bench.queue.enqueueReadBufferRect(memory.buffer, blocking, *numbers, host.view(element))
    bench.queue.enqueueWriteBufferRect(memory.buffer, blocking, *numbers, written.view(element))
    memory.model[inside.indices()] = written[outside.indices()]
    memory.check()
    assert_array_equal(host, expected)


@seeded(40)
@given(offsets, offsets, offsets, st.data())
def test_copy(bench, alignment, start, end, size, data):
    """A copy between buffers or sub-buffers moves exactly its bytes."""
    source = data.draw(memories(bench, alignment, start + size))
    target = data.draw(memories(bench, alignment, end + size, seed=1))
    bench.queue.enqueueCopyBuffer(source.buffer, target.buffer, start, end, size)
    target.model[end : end + size] = source.model[start : start + size]
    source.check()
    target.check()


@seeded(80)
@given(regions, st.data())
def test_copy_rect(bench, alignment, region, data):
    """A rectangle copy between buffers or sub-buffers moves exactly its box."""
    start, end = data.draw(boxes(region)), data.draw(boxes(region))
    source = data.draw(memories(bench, alignment, start.end))
    target = data.draw(memories(bench, alignment, end.end, seed=1))
    bench.queue.enqueueCopyBufferRect(
        source.buffer, target.buffer, start.origin, end.origin, region, *start.pitches, *end.pitches
    )
    target.model[end.indices()] = source.model[start.indices()]
    source.check()
    target.check()


def check_copy_within(api, memory, sources, targets, copy):
    """`copy` has to be refused if `sources` and `targets` share an index of `memory`, and to work if not."""
    if np.intersect1d(sources, targets).size:
        with pytest.raises(api.WebCLException, match=r"^MEM_COPY_OVERLAP"):
            copy()
    else:
        copy()
        memory.model[targets] = memory.model[sources]
    memory.check()


def alias(memory, alignment, steps):
    """Return the buffer itself or a sub-buffer of its end, and where that starts."""
    if steps is None:
        return memory.buffer, 0
    start = steps * alignment
    return memory.buffer.createSubBuffer(cl.MEM_READ_WRITE, start, memory.model.size - start), start


aliases = st.sampled_from([None, 0, 1])


@seeded(60)
@given(aliases, aliases, offsets, st.integers(1, 9), st.integers(-10, 10))
def test_copy_within(api, bench, alignment, first, second, place, size, distance):
    """Within one buffer, through any of its sub-buffers, a copy is refused exactly if it overlaps."""
    memory = Memory(bench, alignment + 80)
    (source, source_base), (target, target_base) = (alias(memory, alignment, n) for n in (first, second))
    start, end = alignment + 10 + place, alignment + 10 + place + distance

    def copy():
        bench.queue.enqueueCopyBuffer(source, target, start - source_base, end - target_base, size)

    check_copy_within(api, memory, start + np.arange(size), end + np.arange(size), copy)


@seeded(150)
@given(aliases, aliases, regions, st.data())
def test_copy_rect_within(api, bench, alignment, first, second, region, data):
    """So is a rectangle copy. Rows that interleave, even with different pitches, do not overlap."""
    start, end = data.draw(boxes(region)), data.draw(boxes(region))
    memory = Memory(bench, alignment + max(start.end, end.end))
    (source, source_base), (target, target_base) = (alias(memory, alignment, n) for n in (first, second))
    origins = [
        np.add(box.origin, [alignment - base, 0, 0]).tolist()
        for box, base in [(start, source_base), (end, target_base)]
    ]

    def copy():
        bench.queue.enqueueCopyBufferRect(source, target, *origins, region, *start.pitches, *end.pitches)

    check_copy_within(api, memory, alignment + start.indices(), alignment + end.indices(), copy)


@pytest.mark.parametrize("shift", range(9))
def test_interleaved_rows(api, bench, shift):
    """Of rows 3 bytes wide and 8 apart, those moved by 3, 4 or 5 fall in the gaps."""
    memory, start, end = (
        Memory(bench, 48),
        Box((0, 0, 0), (3, 4, 1), 8, 0),
        Box((shift, 0, 0), (3, 4, 1), 8, 0),
    )

    def copy():
        bench.queue.enqueueCopyBufferRect(
            *[memory.buffer] * 2, start.origin, end.origin, start.region, 8, 0, 8, 0
        )

    check_copy_within(api, memory, start.indices(), end.indices(), copy)


def test_kinds_of_host_memory(api, bench):
    """Host memory is any contiguous buffer object, and is used in place."""
    data = noise(24)
    buffer = bench.buffer(data)
    backing = api.ArrayBuffer(40)
    for host in (
        bytearray(24),
        array.array("h", bytes(24)),
        memoryview(bytearray(30))[6:],
        np.zeros((2, 3), np.float32),
        np.zeros(3, [("x", "f4"), ("n", "i4")]),
        api.Float64Array(3),
        api.Int32Array(backing, 8, 6),
    ):
        bench.queue.enqueueReadBuffer(buffer, True, 0, 24, host)
        assert bytes(host) == data.tobytes()
    assert bytes(backing) == bytes(8) + data.tobytes() + bytes(8)
    bench.queue.enqueueWriteBuffer(buffer, True, 1, 3, b"abc")
    assert bench.read(buffer)[1:4].tobytes() == b"abc"


@pytest.mark.section("3.4")
@pytest.mark.parametrize("flags", ["MEM_READ_WRITE", "MEM_READ_ONLY", "MEM_WRITE_ONLY"])
def test_creation(flags, bench):
    """A buffer starts as a copy of its host data. Its flags do not hinder the host."""
    host = noise(50)
    buffer = bench.context.createBuffer(getattr(cl, flags), 37, host)
    host[:] = 0
    assert_array_equal(bench.read(buffer), noise(50)[:37])
    bench.queue.enqueueWriteBuffer(buffer, True, 0, 37, host)
    assert not bench.read(buffer).any()


def test_blocking_write_is_done_with_its_array(bench):
    """The caller may change it at once, however large it is and whatever came before."""
    data = noise(1 << 22)
    host, buffer, other = data.copy(), bench.buffer(np.zeros_like(data)), bench.buffer(data)
    bench.queue.enqueueCopyBuffer(buffer, other, 0, 0, data.size)
    bench.queue.enqueueWriteBuffer(buffer, True, 0, data.size, host)
    host[:] = 0
    assert_array_equal(bench.read(buffer), data)


@pytest.mark.section("3.6.1")
def test_sub_buffers_in_a_kernel(bench, alignment):
    """A kernel's sub-buffers are windows on their parent, in step with the host's writes and reads."""
    source = """kernel void twice(global int* to, global const int* from) {
        to[get_global_id(0)] = 2 * from[get_global_id(0)];
    }"""
    step = alignment // 4
    values = np.arange(4 * step, dtype=np.int32)
    parent = bench.buffer(np.zeros_like(values))
    low, high = (parent.createSubBuffer(cl.MEM_READ_WRITE, n * alignment, alignment) for n in (1, 2))
    for _ in range(2):
        values += 5
        bench.queue.enqueueWriteBuffer(parent, True, 0, values.nbytes, values)
        bench.run(source, "twice", high, low, size=[step])
        bench.run(source, "twice", low, high, size=[step])
        values[2 * step : 3 * step] = 2 * values[step : 2 * step]
        values[step : 2 * step] *= 4
        assert_array_equal(bench.read(parent, np.int32), values)
