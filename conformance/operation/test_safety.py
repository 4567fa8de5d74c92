"""Kernels touch only their own memory, by every route, and all memory starts as zeros."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from conformance.operation.model import FORMATS, Memory, descriptor, noise
from webcl import constants as cl

pytestmark = pytest.mark.section("5.1")
zeroed = pytest.mark.section("5.3")

# Each route adds 1 to element `i` of four, and leaves the value that it found there in `seen`.
GLOBAL_ROUTES = {
    "index": "seen = data[i]; data[i] = seen + 1;",
    "arithmetic": "global int* p = data + 100; p += i; p -= 100; seen = (*p)++;",
    "cast": "global uchar4* p = (global uchar4*)data; seen = as_int(p[i]); p[i] = as_uchar4(seen + 1);",
    "function": "seen = bump(data + i);",
    "pointer-in-a-struct": "holder h = {data}; holder copy = h; seen = copy.p[i]++;",
    "member": "seen = ((global wrapped*)data)[i].value++;",
    "choice": "global int* p = i == 77 ? out : data; seen = p[i]++;",
    "vload-vstore": "global short* p = (global short*)data; seen = as_int(vload2(i, p)); "
    "vstore2(as_short2(seen + 1), i, p);",
    "atomic": "seen = atomic_inc(data + i);",
    "out-pointer": "seen = data[i]; frexp(ldexp(0.5f, seen + 1), data + i);",
}
# The same on a copy of the four elements in another address space.
COPIED = "for (int n = 0; n < 4; n++) {0}[n] = data[n]; seen = {0}[i]++; for (int n = 0; n < 4; n++) data[n] = {0}[n];"
ROUTES = GLOBAL_ROUTES | {
    "private": COPIED.format("own"),
    "local": COPIED.format("common"),
    "local-argument": COPIED.format("scratch"),
}

SOURCE = f"""
typedef struct {{ global int* p; }} holder;
typedef struct {{ int value; }} wrapped;
constant int table[4] = {{1, 2, 3, 4}};
int bump(global int* p) {{ return (*p)++; }}

kernel void reach(global int* out, global int* data, local int* scratch, int route, long i) {{
    int own[4], seen = -1;
    local int common[4];
    {" ".join(f"if (route == {number}) {{ {code} }}" for number, code in enumerate(ROUTES.values()))}
    out[0] = seen;
}}

kernel void look_up(global int* out, constant int* given, long i) {{ out[0] = table[i]; out[1] = given[i]; }}

kernel void straddle(global int* out, global int4* data) {{
    vstore4(data[1], 0, out);
    data[1] = (int4)(-1);
}}

kernel void fill(global uchar* data) {{ data[get_global_id(0)] = 0; }}

kernel void draw(write_only image2d_t image) {{
    write_imageui(image, (int2)(get_global_id(0), get_global_id(1)) - 8, (uint4)(get_global_id(0)));
}}

kernel void divide(global int* n) {{ n[3] = n[0] / n[1] + n[0] % n[1] + n[2] / (n[1] - 1); n[4] = 1; }}

kernel void leave_traces(global int* out, local int* scratch) {{
    int own[64];
    local int common[64];
    int unset;
    for (int n = 0; n < 64; n++) out[0] |= own[n] | common[n] | scratch[n] | unset;
    for (int n = 0; n < 64; n++) own[n ^ out[1]] = common[n ^ out[1]] = scratch[n ^ out[1]] = -1;
    out[2] = own[out[1]] + common[out[1]] + scratch[out[1]];
}}
"""

OUTSIDE = (-1, 4, 1000, -(2**20), 2**30, 2**32, 2**62, -(2**63))


@pytest.mark.parametrize("route", ROUTES)
def test_route(route, bench, alignment):
    """Inside a buffer or array an access works. Outside, a read gives zero and a write is dropped."""
    memory, out = Memory(bench, 16, alignment), bench.buffer(np.int32([0]))
    values = memory.model.view(np.int32)
    values[:] = 10, 20, 30, 40
    bench.queue.enqueueWriteBuffer(memory.buffer, True, 0, 16, values)
    number = np.int32([list(ROUTES).index(route)])
    for index in (0, 3, *OUTSIDE[:6]):
        bench.run(SOURCE, "reach", out, memory.buffer, np.uint32([16]), number, np.int64([index]))
        assert bench.read(out, np.int32)[0] == (values[index] if index in (0, 3) else 0), index
        if index in (0, 3):
            values[index] += 1
        memory.check()


def test_constant_memory(bench):
    """A read outside a constant array or buffer gives zero, even at an index whose bytes would wrap round."""
    out, given = bench.buffer(np.int32([0, 0])), bench.buffer(np.int32([5, 6, 7, 8]))
    for index in (3, *OUTSIDE):
        bench.run(SOURCE, "look_up", out, given, np.int64([index]))
        assert bench.read(out, np.int32).tolist() == ([4, 8] if index == 3 else [0, 0]), index


def test_element_across_the_end(bench, alignment):
    """A vector that is only partly inside is outside."""
    memory, out = Memory(bench, 31, alignment), bench.buffer(noise(16))
    bench.run(SOURCE, "straddle", out, memory.buffer)
    assert not bench.read(out).any()
    memory.check()


def test_bounds_follow_the_arguments(bench, alignment):
    """A launch that fits its buffer does not excuse the next, with a smaller buffer or a larger range."""
    kernel = bench.kernel(SOURCE, "fill")
    for size, items in ((64, 64), (63, 64), (64, 64), (64, 65), (1, 4096)):
        memory = Memory(bench, size, alignment)
        kernel.setArg(0, memory.buffer)
        bench.queue.enqueueNDRangeKernel(kernel, 1, None, [items], [1])
        memory.model[:] = 0
        memory.check()


def test_image_writes(bench):
    """Those outside the image are dropped, and do not come back in on another row."""
    image = bench.context.createImage(cl.MEM_WRITE_ONLY, descriptor("UNSIGNED_INT8", 4, 3))
    bench.run(SOURCE, "draw", image, size=[24, 24])
    assert_array_equal(bench.pixels(image), np.broadcast_to(np.arange(8, 12)[:, None], (3, 4, 4)))


def test_division_by_zero(bench):
    """Neither that nor dividing the least integer by -1 stops the kernel."""
    numbers = bench.buffer(np.int32([7, 0, -(2**31), 0, 0]))
    bench.run(SOURCE, "divide", numbers)
    assert bench.read(numbers, np.int32)[4] == 1


@zeroed
def test_local_and_private_memory(bench):
    """Neither holds what an earlier launch left there."""
    out = bench.buffer(np.int32([0, 0, 0]))
    for _ in range(3):
        bench.run(SOURCE, "leave_traces", out, np.uint32([256]))
    assert bench.read(out, np.int32).tolist() == [0, 0, -3]


@zeroed
@pytest.mark.parametrize("size", [1, 7, 4096, (1 << 20) + 3])
def test_new_buffer(size, bench):
    """It is all zeros, although memory of its size has just been used and freed."""
    for _ in range(3):
        with bench.buffer(noise(size)) as used:
            assert bench.read(used).all()
        with bench.context.createBuffer(cl.MEM_READ_WRITE, size) as buffer:
            assert not bench.read(buffer).any()


@zeroed
@pytest.mark.parametrize("name", FORMATS)
def test_new_image(name, bench):
    """So is an image."""
    for _ in range(3):
        with bench.context.createImage(
            cl.MEM_READ_ONLY, descriptor(name, 33, 17), noise(33 * 17 * 16)
        ) as used:
            assert bench.pixels(used).any()
        with bench.context.createImage(cl.MEM_READ_ONLY, descriptor(name, 33, 17)) as image:
            assert not bench.pixels(image).any()


@zeroed
def test_zeroing_does_not_wait_or_come_late(bench, gate):
    """A buffer can be made while a queue is blocked, and a write that follows at once is not overwritten."""
    blocked = bench.context.createCommandQueue()
    blocked.enqueueWaitForEvents([gate])
    buffer = bench.context.createBuffer(cl.MEM_READ_WRITE, 1 << 24)
    bench.queue.enqueueWriteBuffer(buffer, False, (1 << 24) - 1, 1, b"\x07")
    gate.setStatus(cl.COMPLETE)
    assert np.flatnonzero(bench.read(buffer)).tolist() == [(1 << 24) - 1]
