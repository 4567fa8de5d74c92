"""Accesses that memFlags rule out, division by zero, misalignment, and images."""

import numpy as np
import pytest

import webcl


def test_memory_flags(rig):
    program = rig.build("""void put(global int *p) { *p = 1; }
    kernel void k(global int *a, global int *b, int wrong) {
        b[0] = a[0];
        if (wrong) { put(a + 2);
            b[3] += 1; } }""")
    a, b = (rig.buffer(np.zeros(4, np.int32), each) for each in (webcl.MEM_READ_ONLY, webcl.MEM_WRITE_ONLY))
    assert rig.run(program, "k", a, b, 0) == []
    write, read = rig.run(program, "k", a, b, 1)
    assert "line 1: write to 'a' at index 2, a MEM_READ_ONLY buffer (work-item (0, 0, 0))" in write
    assert "line 5: read of 'b' at index 3, a MEM_WRITE_ONLY buffer" in read


def test_division_by_zero(rig):
    program = rig.build("""kernel void k(global int *a, int n) {
        int i = get_global_id(0); const int zero = 0;
        a[i] = 12 / (i - n);
        a[i] += ((int3)(5) % (int3)(1, 1, i - n)).z + (n - i ? 1 / (n - i) : 0) * 0 + (int)(1.0f / (i - n)) * 0;
        if (i == n) a[i] += 0 / zero; }""")
    a = np.zeros(4, np.int32)
    assert rig.run(program, "k", a, 4, items=4) == []
    findings = rig.run(program, "k", a, 2, items=4)
    assert [each.partition(";")[0] for each in findings] == [
        f"kernel 'k', line {line}: integer division by zero (work-item (2, 0, 0))" for line in (3, 4, 5)
    ]
    assert a.tolist() == [-5, -12, 12, 12]


def test_a_misaligned_access_is_called_that(rig):
    program = rig.build("kernel void k(global char *bytes, int at) { *(global int *)(bytes + at) = 1; }")
    assert rig.run(program, "k", np.zeros(16, np.int8), 4) == []
    (finding,) = rig.run(program, "k", np.zeros(16, np.int8), 2)
    assert "line 1: misaligned write to 'bytes' at byte 2 was dropped" in finding
    assert "a multiple of 4" in finding
    (finding,) = rig.run(program, "k", np.zeros(16, np.int8), 18)
    assert "out-of-bounds" in finding


IMAGES = """constant sampler_t plain = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;
kernel void k(read_only image2d_t from, write_only image2d_t to) {
    uint4 pixel = read_imageui(from, plain, (int2)(0));
    if (get_image_channel_data_type(to) == CLK_UNSIGNED_INT8) write_imageui(to, (int2)(1), pixel);
    else write_imagef(to, (int2)(1), convert_float4(pixel));
}"""


def test_images(rig):
    if not rig.queue.getInfo(webcl.QUEUE_DEVICE).getInfo(webcl.DEVICE_IMAGE_SUPPORT):
        pytest.skip("needs a device with images")

    def image(type, flags=webcl.MEM_READ_WRITE):
        return rig.context.createImage(flags, {"width": 2, "height": 2, "channelType": type})

    program, whole = rig.build(IMAGES), image(webcl.UNSIGNED_INT8)
    assert rig.run(program, "k", whole, image(webcl.UNORM_INT8)) == []
    assert rig.run(program, "k", whole, image(webcl.UNSIGNED_INT8)) == []
    read, write = rig.run(program, "k", image(webcl.UNORM_INT8), image(webcl.SIGNED_INT32))
    assert "line 3: read_imageui on 'from', whose channel type is UNORM_INT8" in read
    assert "use read_imagef" in read
    assert "line 5: write_imagef on 'to', whose channel type is SIGNED_INT32" in write
    (finding,) = rig.run(program, "k", whole, whole)
    assert "one image as both its input 'from' and its output 'to'" in finding
    (finding,) = rig.run(program, "k", whole, image(webcl.FLOAT, webcl.MEM_READ_ONLY))
    assert "writes 'to', a MEM_READ_ONLY image" in finding
