"""River Trail's runtime, on every device of every platform."""

import numpy as np
import pytest
from PIL import Image

from webcl import ArrayBuffer, Float32Array, Float64Array, Int32Array, Uint8ClampedArray
from webcl.ports.rivertrail import DPOError, DPOInterface

SOURCE = """
__kernel void map(__global int* _FAILRET, __global float* in, __global float* out, float factor, int shift) {
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    if (in[i] < 0) *_FAILRET = 7;
    out[i + shift] = in[i] * factor;
}
__kernel void plain(float x, __global float* out) { out[0] = x; }
"""
DOUBLES = """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void put(__global int* _FAILRET, __global double* out, double x, uint n) { out[0] = x + n; }
"""


@pytest.fixture(scope="module")
def trail(index):
    interface = DPOInterface()
    platforms = [interface.getPlatform(number) for number in range(interface.numberOfPlatforms)]
    platform, target = [(each, n) for each in platforms for n in range(each.numberOfDevices)][index]
    assert platform.version.startswith("OpenCL")
    assert platform.deviceNames.count("#") == platform.numberOfDevices
    return platform.createContext(target)


@pytest.fixture(scope="module")
def kernel(trail):
    return trail.compileKernel(SOURCE, "map")


def prepare(trail, kernel, source, shift=0):
    data = trail.mapData(source)
    result = trail.allocateData2(data)
    kernel.setArgument(0, data)
    kernel.setArgument(1, result)
    kernel.setScalarArgument(2, 100, False, False)
    kernel.setScalarArgument(3, shift + 0.5, True, False)
    assert data.getValue() is source
    return result


def test_run(trail, kernel):
    result = prepare(trail, kernel, Float32Array([1, 2, 3, 4]))
    assert (kernel.numberOfArgs, kernel.run(2, [2, 2], [7, 7])) == (4, 0)
    value = result.getValue()
    assert (type(value), list(value)) == (Float32Array, [100, 200, 300, 400])
    assert value.ctypes.data % trail.alignmentSize == 0
    assert trail.lastExecutionTime >= 0 < trail.lastRoundTripTime
    result.writeTo(pixels := Uint8ClampedArray(4))
    assert list(pixels) == [100, 200, 255, 255]


def test_each_run_has_its_own_input_output_and_failure_code(trail, kernel):
    source = Float32Array([1, -1])
    result = prepare(trail, kernel, source)
    assert kernel.run(1, [2]) == 7
    first = result.getValue()
    source[1] = 5
    assert kernel.run(1, [2]) == 0
    assert result.getValue() is first
    assert list(first) == [100, 500]


def test_kernels_are_checked(trail, kernel):
    result = prepare(trail, kernel, Float32Array([1, 2]), shift=10**8)
    assert (kernel.run(1, [2]), list(result.getValue())) == (0, [0, 0])


def test_cloned_data_is_a_snapshot(trail, kernel):
    result = prepare(trail, kernel, source := Float32Array([3]))
    kernel.setArgument(0, trail.cloneData(source))
    source[0] = 4
    assert (kernel.run(1, [1]), list(result.getValue())) == (0, [300])


def test_doubles(trail):
    if "cl_khr_fp64" not in trail.extensions:
        pytest.skip("the device has no double precision")
    kernel, result = trail.compileKernel(DOUBLES, "put"), trail.allocateData(Float64Array(0), 1)
    kernel.setArgument(0, result)
    kernel.setScalarArgument(1, 0.1, False, True)
    kernel.setScalarArgument(2, 3, True, False)
    assert (kernel.run(1, [1]), result.getValue()[0]) == (0, 3.1)


def test_allocation_and_alignment(trail):
    assert trail.allocateData(Int32Array(3)).getValue().tolist() == [0, 0, 0]
    assert trail.allocateData2(trail.mapData(np.zeros(0, np.int16)), 5).getValue().nbytes == 10
    assert trail.allocateData(Int32Array(0)).getValue().length == 0
    room = ArrayBuffer(3 * trail.alignmentSize)
    aligned = Float32Array(room, trail.getAlignmentOffset(room), 2)
    assert (aligned.ctypes.data % trail.alignmentSize, trail.getAlignmentOffset(aligned)) == (
        0,
        trail.alignmentSize,
    )


def test_drawing(trail):
    canvas = Image.new("RGBA", (2, 1))
    trail.writeToContext2D(canvas, Float32Array([-5, 7.2, 300, 255]), 1, 1)
    assert canvas.tobytes() == bytes([0, 7, 255, 255, 0, 0, 0, 0])


def test_the_log_is_kept_when_a_build_fails(trail):
    with pytest.raises(DPOError, match="NS_ERROR_NOT_AVAILABLE"):
        trail.compileKernel("__kernel void f(__global int* code) { mistake; }", "f")
    assert "mistake" in trail.buildLog


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda trail, kernel: DPOInterface().getPlatform(99), "INVALID_ARG: index"),
        (
            lambda trail, kernel: DPOInterface().getPlatform().createContext().lastExecutionTime,
            "NOT_AVAILABLE",
        ),
        (lambda trail, kernel: trail.compileKernel("", "map"), "ILLEGAL_VALUE"),
        (lambda trail, kernel: trail.compileKernel(SOURCE, "plain"), "first parameter"),
        (lambda trail, kernel: trail.mapData([1, 2]), "typed array"),
        (lambda trail, kernel: trail.allocateData(Int32Array(1), 2**62), "NOT_AVAILABLE"),
        (lambda trail, kernel: kernel.setArgument(-1, trail.mapData(Int32Array(1))), "INVALID_ARG: number"),
        (lambda trail, kernel: kernel.setArgument(2, trail.mapData(Int32Array(1))), "float factor"),
        (lambda trail, kernel: kernel.setScalarArgument(2, 1.5, 0, 0), "booleans"),
        (lambda trail, kernel: kernel.setScalarArgument(2, 1, True, False), "float factor"),
        (lambda trail, kernel: kernel.run(4, [1, 1, 1, 1]), "ABORT"),
    ],
)
def test_mistakes(trail, kernel, call, complaint):
    with pytest.raises(DPOError, match=complaint):
        call(trail, kernel)


def test_only_rank_sizes_count(trail, kernel):
    result = prepare(trail, kernel, Float32Array([1, 2, 3, 4]))
    assert kernel.run(1, [2, 2]) == 0
    assert list(result.getValue()) == [100, 200, 0, 0]


@pytest.mark.parametrize("length", [-1, 10**400, float("nan"), "4"], ids=["negative", "huge", "nan", "text"])
def test_a_length_that_is_none(trail, length):
    with pytest.raises(DPOError, match="NS_ERROR_INVALID_ARG: length"):
        trail.allocateData(Float32Array(1), length)
