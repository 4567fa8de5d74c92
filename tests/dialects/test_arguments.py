"""Numbers as kernel arguments are cast as in C, and a type that would misread one is refused."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webcl
from tests.dialects.rig import SCALARS
from webcl import Float32Array, Int32Array, Uint8Array, WebCLException
from webcl import WebCLKernelArgumentTypes as Draft
from webcl import _driver as driver
from webcl import type as node
from webcl import types as nokia

BITS = {"char": 8, "short": 16, "int": 32, "long": 64}


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from(SCALARS[:-1]), st.integers(-(2**70), 2**70) | st.integers(-300, 300) | st.floats())
def test_integers_truncate_and_wrap(rig, type_name, number):
    size = 2 ** BITS[type_name.removeprefix("u")]
    lowest = 0 if type_name.startswith("u") else -size // 2
    whole = math.trunc(number) if math.isfinite(number) else 0
    assert rig.echo(type_name, number) == (whole - lowest) % size + lowest


@pytest.mark.parametrize(
    ("type_name", "arguments", "expected"),
    [
        ("float", (1e39,), math.inf),
        ("float", (-(10**400),), -math.inf),
        ("float", (np.float64(0.5),), 0.5),
        ("int", (True,), 1),
        ("int", (np.bool_(True),), 1),
        ("int", (np.uint8(200),), 200),
        ("int", (-1, node.UINT), -1),
        ("int", (257, node.UCHAR), 1),
        ("int", (Int32Array([4]), node.INT), 4),
        ("int8", (tuple(range(8)),), list(range(8))),
        ("float3", ([1, 2, 3], node.FLOAT | 0x300), [1, 2, 3]),
    ],
)
def test_casts(rig, type_name, arguments, expected):
    assert rig.echo(type_name, *arguments) == expected


def test_not_a_number_is_a_float(rig):
    assert math.isnan(rig.echo("float", math.nan, node.FLOAT))


def test_a_bare_type_is_read_by_its_method(rig):
    assert rig.echo("float", 2.5, 8) == 2.5
    assert rig.echo("long", 2.5, 8, method="setKernelArg") == 2
    for type_name, method in [("long", "setArg"), ("float", "setKernelArg")]:
        with pytest.raises(WebCLException, match="INVALID_ARG_VALUE"):
            rig.echo(type_name, 2.5, 8, method=method)


@pytest.mark.parametrize(
    ("type_name", "arguments", "error"),
    [
        ("float", ([1, 2],), "INVALID_ARG_SIZE"),
        ("long", ([1, 0], node.LONG), "INVALID_ARG_SIZE"),
        ("float3", ([1, 2, 3, 4, 5],), "INVALID_ARG_SIZE"),
        ("float", (1, node.INT), "INVALID_ARG_VALUE"),
        ("float", (1, nokia.LONG), "INVALID_ARG_VALUE"),
        ("int", (1, node.FLOAT), "INVALID_ARG_VALUE"),
        ("int", (1, node.QUAD), "INVALID_ARG_VALUE"),
        ("int", (1, node.LOCAL_MEMORY_SIZE), "INVALID_ARG_VALUE"),
        ("int", (1, 77), "INVALID_ARG_VALUE"),
        ("int", (1, "int"), "INVALID_ARG_VALUE"),
        ("int", ("1",), "INVALID_ARG_VALUE"),
        ("int", (None,), "INVALID_ARG_VALUE"),
        ("int", (Float32Array([1]),), "INVALID_ARG_VALUE"),
        ("int", (Uint8Array([1, 0, 0, 0]),), "INVALID_ARG_VALUE"),
        ("char", (Int32Array([1]),), "INVALID_ARG_VALUE"),
        ("float2", ([1, 2], Draft.FLOAT | Draft.VEC3), "INVALID_ARG_VALUE"),
        ("float4", ([1, 2, "3", 4],), "INVALID_ARG_VALUE"),
        ("float4", ([1, 2, 3],), "INVALID_ARG_SIZE"),
        ("float4", (1,), "INVALID_ARG_SIZE"),
    ],
)
def test_refusals(rig, type_name, arguments, error):
    with pytest.raises(WebCLException, match=f"{error}.*`{type_name} value`"):
        rig.echo(type_name, *arguments)


def test_a_number_is_no_buffer_and_needs_a_parameter(rig):
    kernel = rig.program.createKernel("echo_int")
    for index, error in [(0, "INVALID_ARG_VALUE"), (2, "INVALID_ARG_INDEX"), ([], "INVALID_ARG_INDEX")]:
        with pytest.raises(WebCLException, match=error):
            kernel.setArg(index, 1)
    kernel.release()
    with pytest.raises(WebCLException, match="INVALID_KERNEL"):
        kernel.setArg(1, 1)


def test_a_number_that_changes_between_launches_keeps_them_in_bounds(rig):
    program = rig.context.createProgram("kernel void f(global int* out, int i) { out[i] = i + 1; }")
    program.build()
    step = rig.device.getInfo(webcl.DEVICE_MEM_BASE_ADDR_ALIGN) // 32
    whole = rig.buffer([0] * 2 * step)
    kernel = rig.kernel("f", whole.createSubBuffer(webcl.MEM_READ_WRITE, 0, 8), program)
    for index in (0, 1, step):
        kernel.setArg(1, index)
        rig.run(kernel)
    assert rig.read(whole)[1:] == [2] + [0] * (2 * step - 2)


@pytest.mark.parametrize("native", [False, True])
def test_a_typedef_takes_a_number_of_its_type(rig, native):
    root = rig.new_root()
    assert not native or root.enableExtension("WEBCL_native")
    context, data = root.createContext(), Float32Array(1)
    program = context.createProgram(
        "typedef float real; kernel void f(global real* out, real x) { *out = x; }"
    )
    program.build()
    out, queue = context.createBuffer(webcl.MEM_READ_WRITE, 4), context.createCommandQueue()
    kernel = rig.kernel("f", out, program)
    kernel.setArg(1, 2, node.FLOAT)
    queue.enqueueTask(kernel)
    queue.enqueueReadBuffer(out, True, 0, 4, data)
    assert data[0] == 2


def test_a_parameter_that_a_binary_does_not_describe_needs_its_type(rig, monkeypatch):
    root = rig.new_root()
    root.enableExtension("WEBCL_native")
    context, data = root.createContext(), Int32Array(1)
    program = context.createProgram(
        "kernel void f(global int* out, local int* room, int n) { *room = n; *out = *room; }"
    )
    program.build()
    monkeypatch.setattr(driver, "kernel_parameters", lambda kernel: kernel.get_arg_info(99, 0x119A))
    loaded = context.createProgramWithBinaries(rig.devices_of(context), program.getNativeObject().binaries)
    loaded.build()
    out, queue = context.createBuffer(webcl.MEM_READ_WRITE, 4), context.createCommandQueue()
    kernel = rig.kernel("f", out, loaded)
    for number in (4, [4]):
        with pytest.raises(WebCLException, match="INVALID_ARG_VALUE"):
            kernel.setArg(1, number)
    kernel.setKernelArgLocal(1, 4)
    kernel.setArg(2, 9, node.INT)
    queue.enqueueTask(kernel)
    queue.enqueueReadBuffer(out, True, 0, 4, data)
    assert data[0] == 9
