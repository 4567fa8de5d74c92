"""Arguments of every type, ranges, work-groups and build options, as a kernel sees them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from webcl import constants as cl

pytestmark = pytest.mark.section("3.9")

# Each scalar type, and the typed array that sets it. A 64-bit integer goes as two halves, low first.
SCALARS = {
    "char": (np.int8, "Int8Array"),
    "uchar": (np.uint8, "Uint8Array"),
    "short": (np.int16, "Int16Array"),
    "ushort": (np.uint16, "Uint16Array"),
    "int": (np.int32, "Int32Array"),
    "uint": (np.uint32, "Uint32Array"),
    "long": (np.int64, "Int32Array"),
    "ulong": (np.uint64, "Uint32Array"),
    "float": (np.float32, "Float32Array"),
}
LENGTHS = (1, 2, 3, 4, 8, 16)

ECHOES = "".join(
    f"""kernel void echo_{t}(global {t}* out, {t} a, {t}2 b, {t}3 c, {t}4 d, {t}8 e, {t}16 f) {{
        out[0] = a; vstore2(b, 0, out + 1); vstore3(c, 0, out + 3); vstore4(d, 0, out + 6);
        vstore8(e, 0, out + 10); vstore16(f, 0, out + 18);
    }}\n"""
    for t in SCALARS
)

SOURCE = """
kernel void where(global uint* out) {
    size_t item = 0;
    for (int d = 2; d >= 0; d--) item = item * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    for (uint d = 0; d < 3; d++) {
        uint8 facts = (uint8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d),
                              get_local_size(d), get_num_groups(d), get_global_offset(d), get_work_dim());
        vstore8(facts, item * 3 + d, out);
    }
}

kernel void put(global int* out, int index, int value) { out[index + get_global_id(0)] = value; }

kernel void reverse(global int* data, local int* scratch, constant int* bias) {
    size_t id = get_local_id(0), count = get_local_size(0);
    scratch[id] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = scratch[count - 1 - id] + bias[get_group_id(0)];
}

kernel void tally(global int* bins, global const uchar* data) { atomic_inc(&bins[data[get_global_id(0)]]); }
"""


def integers(count):
    return np.zeros(count, np.int32)


@pytest.mark.parametrize("scalar", SCALARS)
@pytest.mark.parametrize("form", ["typed-array", "numpy", "padded"])
def test_scalars_and_vectors(scalar, form, api, bench):
    """Each element of each argument arrives in its place, with all its bits. A 3-vector may be given as four."""
    dtype, typed_array = SCALARS[scalar]
    generator = np.random.default_rng(0)
    if scalar == "float":
        values = np.float32([-3.4e38, 1.2e-38, np.inf, *generator.normal(size=31)])
    else:
        limits = np.iinfo(dtype)
        values = generator.integers(limits.min, limits.max, 34, dtype)
        values[:3] = limits.max, limits.min, limits.max
    parts = np.split(values, np.cumsum(LENGTHS)[:-1])
    if form == "padded":
        parts[2] = values[3:7]
    if form != "numpy":
        parts = [
            getattr(api, typed_array)(part.copy().view(np.uint8).view(api.ArrayBuffer)) for part in parts
        ]
    out = bench.buffer(np.zeros_like(values))
    bench.run(ECHOES, f"echo_{scalar}", out, *parts)
    assert_array_equal(bench.read(out, dtype), values)


@pytest.mark.section("3.5")
@pytest.mark.parametrize(
    ("size", "local", "offset"),
    [([6], [2], None), ([6], [2], [2**31]), ([4, 6], [2, 1], [5, 9]), ([2, 3, 4], [2, 1, 1], [1, 0, 7])],
    ids=["1d", "far-offset", "2d", "3d"],
)
def test_range(size, local, offset, bench):
    """Each work-item runs, and sees its own place in the range and in its group."""
    out = bench.buffer(integers(np.prod(size) * 24))
    bench.run(SOURCE, "where", out, size=size, local=local, offset=offset)
    sizes, locals_, offsets = (
        np.array([*given, rest, rest, rest][:3]) for given, rest in [(size, 1), (local, 1), (offset or [], 0)]
    )
    ids = np.indices(sizes[::-1]).reshape(3, -1).T[:, ::-1]
    facts = (
        ids + offsets,
        ids % locals_,
        ids // locals_,
        sizes,
        locals_,
        sizes // locals_,
        offsets,
        len(size),
    )
    assert_array_equal(
        bench.read(out, np.uint32).reshape(-1, 3, 8), np.stack(np.broadcast_arrays(*facts), -1)
    )


@pytest.mark.section("3.5")
@pytest.mark.parametrize("offset", [2**31 - 4, 2**31, 2**32 - 9])
def test_far_ids(offset, bench):
    """A global id of 2^31 or more is not negative, and may be used as an index."""
    out = bench.buffer(np.zeros(16, np.uint64))
    source = f"""kernel void far(global ulong* out) {{
        out[get_global_id(0) - {offset}ul] = get_global_id(0);
        out[get_global_id(0) - {offset - 8}ul] = get_global_offset(0);
    }}"""
    bench.run(source, "far", out, size=[8], offset=[offset])
    assert bench.read(out, np.uint64).tolist() == [*range(offset, offset + 8), *[offset] * 8]


@pytest.mark.section("3.5")
def test_largest_group(device, bench):
    """A kernel of few variables runs in groups of DEVICE_MAX_WORK_GROUP_SIZE, however many guards it needs."""
    size = min(
        device.getInfo(cl.DEVICE_MAX_WORK_GROUP_SIZE), device.getInfo(cl.DEVICE_MAX_WORK_ITEM_SIZES)[0]
    )
    names = [f"a{number}" for number in range(16)]
    source = f"""kernel void chase(global int* out, {", ".join(f"global const int* {each}" for each in names)}) {{
        int at = get_global_id(0);
        for (int round = 0; round < a0[1]; round++) {{ {" ".join(f"at = {each}[at];" for each in names)} }}
        out[get_global_id(0)] = at;
    }}"""
    out, following = bench.buffer(integers(size)), bench.buffer(np.roll(np.arange(size, dtype=np.int32), -1))
    bench.run(source, "chase", out, *[following] * len(names), size=[size], local=[size])
    assert_array_equal(bench.read(out, np.int32), (np.arange(size) + 32) % size)


@pytest.mark.parametrize("held", [False, True], ids=["at-once", "held"])
def test_launch_keeps_the_arguments_it_had(held, bench):
    """Changing a value's array after setArg, or an argument after a launch, does not affect that launch."""
    gate, value = bench.context.createUserEvent(), integers(1)
    buffers = [bench.buffer(integers(4)), bench.buffer(integers(6))]
    kernel = bench.kernel(SOURCE, "put")
    for step in range(8):
        value[0] = 10 + step
        for index, argument in enumerate(
            [buffers[step // 2 % 2], np.int32([step // 4 * 2 + step % 2]), value]
        ):
            kernel.setArg(index, argument)
        value[0] = -1
        bench.queue.enqueueNDRangeKernel(kernel, 1, None, [1], None, [gate] if held else None)
    gate.setStatus(cl.COMPLETE)
    assert bench.read(buffers[0], np.int32).tolist() == [10, 11, 14, 15]
    assert bench.read(buffers[1], np.int32).tolist() == [12, 13, 16, 17, 0, 0]


@pytest.mark.section("3.5")
def test_range_is_read_at_each_launch(bench):
    """A list that the caller changes between launches gives the new range."""
    out, size = bench.buffer(integers(4)), [3]
    kernel = bench.kernel(SOURCE, "put", out, np.int32([0]))
    for value in (7, 8):
        kernel.setArg(2, np.int32([value]))
        bench.queue.enqueueNDRangeKernel(kernel, 1, None, size)
        size[0] = 1
    assert bench.read(out, np.int32).tolist() == [8, 7, 7, 0]


def test_kernels_of_one_function_are_independent(bench):
    """Each has its own arguments."""
    out = bench.buffer(integers(2))
    kernels = [bench.kernel(SOURCE, "put", out, np.int32([i]), np.int32([i + 5])) for i in range(2)]
    for kernel in kernels:
        bench.queue.enqueueNDRangeKernel(kernel, 1, None, [1])
    assert bench.read(out, np.int32).tolist() == [5, 6]


def test_local_and_constant_memory(api, bench, device):
    """A work-group shares its local memory across a barrier, and no other group's."""
    group = min(16, bench.kernel(SOURCE, "reverse").getWorkGroupInfo(device, cl.KERNEL_WORK_GROUP_SIZE))
    values, bias = (
        np.arange(5 * group, dtype=np.int32).reshape(5, group),
        np.int32([[0], [100], [7], [-1], [9]]),
    )
    data = bench.buffer(values)
    scratch = api.Uint32Array([4 * group])
    bench.run(SOURCE, "reverse", data, scratch, bench.buffer(bias), size=[values.size], local=[group])
    assert_array_equal(bench.read(data, np.int32), (values[:, ::-1] + bias).ravel())


def test_atomics(bench):
    """No increment is lost."""
    data = np.random.default_rng(0).integers(0, 16, 10007, np.uint8)
    bins = bench.buffer(integers(16))
    bench.run(SOURCE, "tally", bins, bench.buffer(data), size=[data.size])
    assert_array_equal(bench.read(bins, np.int32), np.bincount(data))


@pytest.mark.section("3.8")
def test_rebuilding_with_other_definitions(bench):
    """-D defines a macro, as 1 if it has no text, and a new build replaces the old one."""
    program = bench.context.createProgram("kernel void k(global int* out) { out[0] = A * 100 + B; }")
    out = bench.buffer(integers(1))
    for options, expected in (("-D A -D B=2+3", 105), ("-D A=4 -D B -cl-fast-relaxed-math -w", 401)):
        program.build(None, options)
        with program.createKernel("k") as kernel:
            kernel.setArg(0, out)
            bench.queue.enqueueNDRangeKernel(kernel, 1, None, [1])
        assert bench.read(out, np.int32).tolist() == [expected]
