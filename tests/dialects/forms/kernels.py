"""Kernel arguments and launches."""

import warnings

import numpy as np
import pytest

import webcl
from tests.dialects.forms import form
from webcl import Float32Array, Int32Array, Uint8Array, Uint32Array, WebCLException
from webcl import WebCLKernelArgumentTypes as Draft
from webcl import constants as cl


def check_local(rig, set_room):
    data = rig.buffer([1, 2, 3, 4])
    kernel = rig.kernel("reverse", data)
    set_room(kernel)
    rig.run(kernel, 4)
    assert rig.read(data) == [4, 3, 2, 1]


def placed(rig, *arguments, **named):
    """For each work-item that a launch with these arguments runs, 100 times its group's size plus its id."""
    out = rig.buffer([0] * 4)
    rig.queue.enqueueNDRangeKernel(rig.kernel("place", out), *arguments, **named)
    return rig.read(out)


@form("get-kernel-work-group-info")
def get_kernel_work_group_info(rig):
    kernel, name = rig.program.createKernel("place"), cl.KERNEL_WORK_GROUP_SIZE
    assert kernel.getKernelWorkGroupInfo(rig.device, name) == kernel.getWorkGroupInfo(rig.device, name)


@form("plain-number")
def plain_number(rig):
    assert (rig.echo("float", 2.5), rig.echo("float", 2), rig.echo("int", -2.5)) == (2.5, 2, -2)
    check_local(rig, lambda kernel: kernel.setArg(1, 32 / 2))


@form("plain-number")
def plain_list(rig):
    assert rig.echo("float3", [1, 2.5, 3]) == [1, 2.5, 3]


@form("typed-number")
def typed_number(rig):
    assert rig.echo("float", 2.5, webcl.type.FLOAT) == 2.5
    assert rig.echo("uint", 7, Draft.UINT) == 7


@form("typed-vector")
def typed_vector(rig):
    for table in (webcl.type, Draft):
        assert rig.echo("float4", [1, 2, 3, 4.5], table.FLOAT | table.VEC4) == [1, 2, 3, 4.5]
        assert rig.echo("float3", Float32Array([1, 2, 3]), table.FLOAT | table.VEC3) == [1, 2, 3]
        assert rig.echo("uchar16", list(range(16)), table.UCHAR | table.VEC16) == list(range(16))


@form("local-size")
def local_size(rig):
    check_local(rig, lambda kernel: kernel.setArg(1, 16, Draft.LOCAL_MEMORY_SIZE))


@form("typed-object")
def typed_object(rig):
    out = rig.buffer([0] * 4)
    kernel = rig.kernel("sample", out)
    kernel.setArg(1, rig.image(bytes([0] * 4 + [255, 0, 255, 0] + [0] * 16)), webcl.type.MEM)
    kernel.setArg(
        2, rig.context.createSampler(False, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST), webcl.type.SAMPLER
    )
    rig.run(kernel)
    assert rig.read(out, np.float32) == [1, 0, 1, 0]


@form("type-constants")
def type_constants(rig):
    tables = [rig.api.WebCLKernelArgumentTypes, rig.api.WebCLTypes, rig.root.type, rig.root.types]
    for table in tables:
        for method in ("setArg", "setKernelArg"):
            assert rig.echo("float", 2.5, table.FLOAT, method=method) == 2.5
            assert rig.echo("long", -(2**40), table.LONG, method=method) == -(2**40)


@form("other-integer-array")
def other_integer_array(rig):
    assert rig.echo("int", Uint32Array([2**32 - 1])) == -1
    assert rig.echo("uint", Int32Array([-1])) == 2**32 - 1
    assert rig.echo("int", Uint8Array([200])) == 200
    assert rig.echo("long", Uint32Array([1, 2])) == np.array([1, 2], np.uint32).view(np.int64)[0]
    check_local(rig, lambda kernel: kernel.setArg(1, Int32Array([16])))


@form("longer-array")
def longer_array(rig):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert rig.echo("float", Float32Array([1.5, 2])) == 1.5
        assert rig.echo("uint", Int32Array([7, 2])) == 7
    assert "first 1 of these 2" in str(caught[0].message)


@form("set-kernel-arg")
def set_kernel_arg(rig):
    types, nokia = webcl.types, {"method": "setKernelArg"}
    assert rig.echo("float", 2.5, types.FLOAT, **nokia) == rig.echo("float", 2.5, **nokia) == 2.5
    assert rig.echo("uint", 3, types.UNKNOWN, **nokia) == rig.echo("uint", 3, types.SIZE_T, **nokia) == 3
    assert rig.echo("float2", [1, 2], types.FLOAT_V, **nokia) == [1, 2]


@form("set-kernel-arg-local")
def set_kernel_arg_local(rig):
    check_local(rig, lambda kernel: kernel.setKernelArgLocal(1, 16))


@form("no-work-dim")
def no_work_dim(rig):
    assert placed(rig, None, [4], [2]) == [200, 201, 202, 203]
    assert placed(rig, None, Int32Array([4, 1]), Int32Array([2, 1])) == [200, 201, 202, 203]
    assert placed(rig, None, [1]) == [100, 0, 0, 0]
    event = webcl.WebCLEvent()
    assert placed(rig, [2], [2], [1], None, event) == [0, 0, 102, 103]
    assert event.getInfo(cl.EVENT_COMMAND_TYPE) == cl.COMMAND_NDRANGE_KERNEL


@form("no-work-dim")
def no_work_dim_with_keywords(rig):
    assert placed(rig, [2], globalWorkSize=[2], localWorkSize=[1]) == [0, 0, 102, 103]
    assert placed(rig, None, [4], localWorkSize=[2]) == [200, 201, 202, 203]
    gate, event = rig.context.createUserEvent(), webcl.WebCLEvent()
    gate.setStatus(-1)
    assert placed(rig, None, [4], localWorkSize=[2], eventWaitList=[gate], event=event) == [0, 0, 0, 0]
    assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) < 0
    assert placed(rig, globalWorkOffset=[2], globalWorkSize=[2], localWorkSize=[2]) == [0, 0, 202, 203]


@form("zero-offset")
def zero_offset(rig):
    assert placed(rig, 0, [4], [2]) == [200, 201, 202, 203]
    assert placed(rig, 0, [1], None) == [100, 0, 0, 0]
    with pytest.raises(WebCLException, match="INVALID_WORK_DIMENSION"):
        placed(rig, 0, None, [4])


@form("empty-offset")
def empty_offset(rig):
    assert placed(rig, 1, [], [4], [2], []) == placed(rig, [], [4], [2]) == [200, 201, 202, 203]


@form("empty-local-size")
def empty_local_size(rig):
    assert placed(rig, 1, None, [1], []) == [100, 0, 0, 0]


@form("enqueue-task")
def enqueue_task(rig):
    out, gate, event = rig.buffer([0, 0]), rig.context.createUserEvent(), webcl.WebCLEvent()
    rig.queue.enqueueTask(rig.kernel("place", out), [gate], event)
    assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) == cl.QUEUED
    gate.setStatus(cl.COMPLETE)
    assert rig.read(out) == [100, 0]
    assert event.getInfo(cl.EVENT_COMMAND_TYPE) == cl.COMMAND_TASK
