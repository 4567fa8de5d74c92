"""The snippets of NOOOCL's own guide, in its order, with their results checked."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

from tests.ports.promises import contents, result_of
from webcl.ports import nooocl
from webcl.ports.nooocl import (
    Buffer,
    CLBuffer,
    CLCommandQueue,
    CLContext,
    CLError,
    CLHost,
    CLImage2D,
    CLKernel,
    CLSampler,
    NDRange,
    ref,
)

c_float = ref.types.float
THREE = pytest.approx([1.1, 2.2, 3.3])


@pytest.fixture
def nodeBuffer():
    buffer = Buffer(c_float.size * 3)
    for index, value in enumerate((1.1, 2.2, 3.3)):
        c_float.set(buffer, c_float.size * index, value)
    return buffer


def test_exports():
    kinds = "Host Platform Device Context Buffer CommandQueue UserEvent Program Kernel Image2D Image3D Sampler Error"
    for name in ("NDRange", *(f"CL{kind}" for kind in kinds.split())):
        assert isinstance(getattr(nooocl, name), type)


def test_hosts():
    hosts = [CLHost.createV11(), CLHost.createV12(), CLHost(1.1), CLHost(1.2)]
    assert [host.cl.version for host in hosts] == [1.1, 1.2, 1.1, 1.2]
    assert hosts[0].cl.defs.CL_MEM_COPY_HOST_PTR == 32
    with pytest.raises(CLError, match=r"1\.1 or 1\.2"):
        CLHost(2.0)


def test_a_raw_call_becomes_a_call_on_the_handles(host, context, queue, program):
    with pytest.raises(AttributeError, match="use `handle`"):
        host.cl.imports.clEnqueueNDRangeKernel()
    kernel, data = program.createKernel("doStuff"), CLBuffer(context, 0, 8)
    kernel.setArgs(data, {"uint": 5}, 8)
    queue.handle.enqueueNDRangeKernel(kernel.handle, 1, None, [2])
    assert contents(queue, data) == [5, 5]


def test_platforms(host, device):
    assert host.platformsCount == host.getPlatforms().length
    platform = device.platform
    assert platform in host.getPlatforms()
    raw = platform.handle.getNativeObject()
    info = (platform.name, platform.vendor, platform.clVersion, platform.profile, platform.extensions)
    assert info == tuple(
        text.strip() for text in (raw.name, raw.vendor, raw.version, raw.profile, raw.extensions)
    )


def test_devices(device, defs):
    platform = device.platform
    cpus, gpus, accels = platform.cpuDevices(), platform.gpuDevices(), platform.accelDevices()
    assert device in platform.allDevices()
    assert {*cpus, *gpus, *accels} == set(platform.allDevices())
    assert set(platform.getDevices(defs.CL_DEVICE_TYPE_GPU | defs.CL_DEVICE_TYPE_CPU)) == {*cpus, *gpus}
    assert platform.getDevices(defs.CL_DEVICE_TYPE_CUSTOM) == []
    raw = device.handle.getNativeObject()
    assert (device.maxComputeUnits, device.maxWorkItemSizes) == (
        raw.max_compute_units,
        raw.max_work_item_sizes,
    )


def test_contexts(device, defs):
    platform = device.platform
    assert CLContext(device).devices == [device]
    assert CLContext(platform.allDevices()).numDevices == platform.allDevices().length
    assert device in CLContext(platform, device.deviceType).devices
    with pytest.raises(CLError) as caught:
        CLContext(platform, defs.CL_DEVICE_TYPE_CUSTOM)
    assert caught.value.code == defs.CL_DEVICE_NOT_FOUND


def test_queue_options(context, device, defs):
    out_of_order = bool(device.commandQueueProperties & defs.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    queue = CLCommandQueue(context, device, out_of_order, True)
    assert (queue.isOutOfOrder, queue.isProfilingEnabled) == (out_of_order, True)
    assert (queue.properties, queue.context, queue.device) == (2 + out_of_order, context, device)


def test_fire_and_forget_then_read(context, queue, program):
    kernel, data, dest = program.createKernel("doStuff"), CLBuffer(context, 0, 40), Buffer(40)
    kernel.setArgs(data, {"uint": 3}, 40)
    assert queue.enqueueNDRangeKernel(kernel, NDRange(10)) is None
    read = queue.waitable().enqueueReadBuffer(data, 0, 40, dest).promise
    seen = result_of(read.then(lambda: (c_float.get(dest, 36), threading.current_thread().name)))
    assert seen == (3, "webcl-callbacks")


def test_allocated_memory_is_read_changed_and_written_back(context, queue, defs):
    openCLBuffer = CLBuffer(context, defs.CL_MEM_ALLOC_HOST_PTR, 12)
    dest = Buffer(openCLBuffer.size)

    def change():
        c_float.set(dest, 0, 1.1)
        c_float.set(dest, c_float.size, 1.1)
        queue.enqueueWriteBuffer(openCLBuffer, 0, openCLBuffer.size, dest)

    result_of(
        queue.waitable().enqueueReadBuffer(openCLBuffer, 0, openCLBuffer.size, dest).promise.then(change)
    )
    assert contents(queue, openCLBuffer) == pytest.approx([1.1, 1.1, 0])


def test_copied_memory(context, queue, defs, nodeBuffer):
    openCLBuffer = CLBuffer(context, defs.CL_MEM_COPY_HOST_PTR, nodeBuffer.length, nodeBuffer)
    nodeBuffer.fill(0)
    assert contents(queue, openCLBuffer) == THREE


@pytest.mark.parametrize("shortcut", [False, True])
def test_used_memory_is_mapped_in_place(context, queue, defs, nodeBuffer, shortcut):
    if shortcut:
        openCLBuffer = CLBuffer.wrap(context, nodeBuffer)
    else:
        openCLBuffer = CLBuffer(context, defs.CL_MEM_USE_HOST_PTR, nodeBuffer.length, nodeBuffer)
    out = SimpleNamespace()

    def mapped():
        assert ref.address(out.ptr) == ref.address(nodeBuffer) + c_float.size
        assert bytes(ref.reinterpret(out.ptr, 2 * c_float.size, 0)) == bytes(nodeBuffer[c_float.size :])
        assert ref.reinterpret(out.ptr, 2 * c_float.size, c_float.size).length == c_float.size
        assert (openCLBuffer.mapCount, ref.address(openCLBuffer.hostPtr)) == (1, ref.address(nodeBuffer))
        c_float.set(out.ptr, 0, 9)
        queue.enqueueUnmapMemory(openCLBuffer, out.ptr)

    flags = defs.CL_MAP_READ | defs.CL_MAP_WRITE
    result_of(
        queue.enqueueMapBuffer(openCLBuffer, flags, c_float.size, 2 * c_float.size, out).promise.then(mapped)
    )
    assert contents(queue, openCLBuffer) == pytest.approx([1.1, 9, 3.3])


def test_wrapped_image_to_gray(host, context, queue, program, defs):
    rgba = host.cl.types.ImageFormat(
        {"imageChannelOrder": defs.CL_RGBA, "imageChannelDataType": defs.CL_UNSIGNED_INT8}
    )
    assert rgba in context.getSupportedImageFormats(defs.CL_MEM_READ_ONLY, defs.CL_MEM_OBJECT_IMAGE2D)
    src = CLImage2D.wrapReadOnly(context, rgba, 2, 1, Buffer([10, 20, 60, 255, 0, 0, 9, 7]))
    assert src.memFlags == defs.CL_MEM_READ_ONLY | defs.CL_MEM_USE_HOST_PTR
    assert (src.format, src.width, src.height, src.rowPitch, src.elementSize) == (rgba, 2, 1, 8, 4)
    dst = CLImage2D(context, defs.CL_MEM_ALLOC_HOST_PTR, rgba, 2, 1)
    sampler = CLSampler(context, False, defs.CL_ADDRESS_NONE, defs.CL_FILTER_NEAREST)
    program.createKernel("toGray").bind(queue, NDRange(2, 1))(src, dst, sampler)
    out = {}
    result_of(queue.enqueueMapImage(dst, defs.CL_MAP_READ, NDRange(0, 0, 0), NDRange(2, 1, 1), out))
    assert (list(out["ptr"]), out["rowPitch"]) == ([30, 30, 30, 255, 3, 3, 3, 7], 8)


@pytest.mark.parametrize(("body", "status"), [("", "CL_BUILD_SUCCESS"), ("mistake;", "CL_BUILD_ERROR")])
def test_a_build_is_fulfilled_either_way(context, device, defs, body, status):
    source = f"kernel void foo(global float* data) {{ {body} }}"
    program = context.createProgram(source)
    built = program.build("-cl-fast-relaxed-math").then(lambda: program.getBuildStatus(device))
    assert result_of(built) == getattr(defs, status)
    assert ("mistake" in program.getBuildLog(device)) == ("mistake" in program.getBuildLogs()) == bool(body)
    assert (program.sourceCode, program.getBuildOptions(device)) == (source, "-cl-fast-relaxed-math")


def test_binaries_through_a_file(context, device, queue, program, defs, tmp_path):
    binaries = dict(zip(program.devices, program.getBinaries(), strict=True))
    (tmp_path / "foo.bin").write_bytes(binaries[device])
    loaded = context.createProgram((tmp_path / "foo.bin").read_bytes(), device)
    assert result_of(loaded.build().then(lambda: loaded.getBuildStatus(device))) == defs.CL_BUILD_SUCCESS
    data = CLBuffer(context, 0, 4)
    loaded.createKernel("doStuff").bind(queue, NDRange(1))(data, {"uint": 8}, 4)
    assert contents(queue, data) == [8]


def test_kernels(program, context):
    kernels = {kernel.name: kernel for kernel in program.createAllKernels()}
    assert set(kernels) == {"doStuff", "toGray", "kinds"}
    for kernel in (kernels["doStuff"], program.createKernel("doStuff"), CLKernel(program, "doStuff")):
        assert (kernel.numArgs, kernel.context) == (3, context)


def by_index(kernel, queue, buffer, *ranges):
    kernel.setArg(0, buffer.handle)
    kernel.setArg(1, 55, "uint")
    kernel.setArg(2, 100 * c_float.size)
    queue.enqueueNDRangeKernel(kernel, *ranges)


def at_once(kernel, queue, buffer, *ranges):
    kernel.setArgs(buffer, {"uint": 55}, 100 * c_float.size)
    queue.enqueueNDRangeKernel(kernel, *ranges)


def bound(kernel, queue, buffer, *ranges):
    kernel.bind(queue, *ranges)(buffer, {"uint": 55}, 100 * c_float.size)


@pytest.mark.parametrize("launch", [by_index, at_once, bound])
def test_arguments_and_an_offset(context, queue, program, launch):
    buffer = CLBuffer.wrap(context, np.float32([1, 2, 3, 4, 5]))
    launch(program.createKernel("doStuff"), queue, buffer, NDRange(3), None, NDRange(1))
    assert contents(queue, buffer) == [1, 57, 58, 59, 5]


def test_ranges():
    ranges = [NDRange.nullRange, NDRange(10), NDRange(10, 20), NDRange(10, 20, 30)]
    assert [each.dimensions for each in ranges] == [0, 1, 2, 3]
    assert (ranges[2].xSize, ranges[2].ySize, ranges[2].zSize) == (10, 20, 0)
