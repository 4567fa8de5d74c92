"""The rest of NOOOCL's interface, and the faults of the original that the port does not have."""

import threading

import numpy as np
import pytest

import webcl
from conformance.extensions.opengl import new_gl
from tests.ports.promises import contents, result_of
from webcl import _driver as driver
from webcl.ports.nooocl import (
    Buffer,
    CLBuffer,
    CLCommandQueue,
    CLContext,
    CLDevice,
    CLError,
    CLImage2D,
    CLImage3D,
    CLUserEvent,
    NDRange,
)

RGBA8 = {"imageChannelOrder": webcl.RGBA, "imageChannelDataType": webcl.UNSIGNED_INT8}


def test_the_programs_own_contexts_stay_checked(context):
    with pytest.raises(webcl.WebCLException, match="WEBCL_EXTENSION_NOT_ENABLED"):
        webcl.createContext().getNativeObject()


def test_every_device_property_answers(device):
    names = [name for name in vars(CLDevice) if not name.startswith("_") and name != "platform"]
    assert {type(getattr(device, name)).__name__ for name in names} == {
        "str",
        "int",
        "bool",
        "float",
        "Array",
    }
    assert ("cl_khr_fp64" in device.extensions) == bool(device.doubleFpConfig)


def test_waitable_can_be_turned_off(context, queue):
    buffer = CLBuffer(context, 0, 4)
    views = [
        queue.waitable(),
        queue.waitable().waitable(False),
        queue.waitableVersion,
        queue.notWaitableVersion,
    ]
    assert [view.isWaitable for view in views] == [True, False, True, False]
    assert [view.enqueueWriteBuffer(buffer, 0, 4, b"abcd") is not None for view in views] == [
        True,
        False,
        True,
        False,
    ]


def test_a_second_buffer_replaces_the_first(context, queue, program):
    first, second, kernel = CLBuffer(context, 0, 4), CLBuffer(context, 0, 4), program.createKernel("doStuff")
    kernel.setArgs([first, {"uint": 1}, 4])
    kernel.setArg(0, second)
    queue.enqueueTask(kernel)
    assert (contents(queue, first), contents(queue, second)) == ([0], [1])


def test_kinds_of_argument(context, device, queue, program):
    out, kernel = CLBuffer(context, 0, 16), program.createKernel("kinds")
    kernel.setArgs(out, None, {"uint": 2**32 - 1}, {"float": [1, 2.5]}, np.int32([3, 4]))
    queue.enqueueTask(kernel)
    assert contents(queue, out) == [0, -1, 2.5, 4]
    assert kernel.getWorkgroupSize(device) >= kernel.getPreferredWorkGroupSizeMultiple(device) >= 1
    assert kernel.getCompileWorkGroupSize(device) == [0, 0, 0]


@pytest.mark.parametrize(
    ("position", "value", "complaint"),
    [
        (2, 5, "bare number"),
        (2, {"float": 5}, "int number"),
        (2, {"short": 5}, "INVALID_ARG_SIZE"),
        (2, {"int": 2**40}, "no value of that type"),
        (2, {"number": 5}, "type must be one of"),
        (3, {"int": [1, 2]}, "float2 vector"),
        (0, {"ulong": 5}, "pass a WebCLBuffer"),
        (9, None, "INVALID_ARG_INDEX"),
    ],
)
def test_wrong_arguments(program, position, value, complaint):
    with pytest.raises(CLError, match=complaint):
        program.createKernel("kinds").setArg(position, value)


def test_sub_buffers(context, device, queue, defs):
    step = device.memBaseAddrAlign // 8
    whole = CLBuffer(
        context, defs.CL_MEM_READ_ONLY | defs.CL_MEM_COPY_HOST_PTR, step + 2, bytes(step) + b"ab"
    )
    part = whole.createSubBuffer(0, step, 2)
    assert (part.superBuffer, whole.superBuffer, part.offset, part.memFlags) == (
        whole,
        None,
        step,
        whole.memFlags,
    )
    assert contents(queue, part, np.uint8) == list(b"ab")


def test_rectangles_and_copies(context, queue):
    first, second, third = (CLBuffer(context, 0, 8) for _ in range(3))
    queue.enqueueWriteBufferRect(
        first, NDRange(1), NDRange(0), NDRange(2, 2), bytes([1, 2, 3, 4]), 4, 0, 2, 0
    )
    queue.enqueueCopyBufferRect(first, second, NDRange(1), NDRange(2), NDRange(2, 2, 1), 4, 0, 4, 0)
    queue.enqueueCopyBuffer(second, third, 2, 0, 6)
    assert contents(queue, third, np.uint8) == [1, 2, 0, 0, 3, 4, 0, 0]
    host = np.zeros(1, np.uint32)
    result_of(
        queue.waitable().enqueueReadBufferRect(third, NDRange(), NDRange(), NDRange(1, 2), host, 4, 0, 3, 0)
    )
    assert host.tobytes() == bytes([1, 0, 0, 3])


@pytest.mark.parametrize(("kind", "shape"), [(CLImage2D, (2, 4)), (CLImage3D, (2, 2, 2))])
def test_image_transfers(context, queue, kind, shape):
    first, second, third = (
        kind.wrap(context, RGBA8, *shape, Buffer(32)),
        *(kind(context, 0, RGBA8, *shape) for _ in "ab"),
    )
    buffer, origin, region, result = CLBuffer(context, 0, 32), NDRange(), NDRange(*shape), Buffer(32)
    queue.enqueueWriteImage(first, origin, region, bytes(range(32)))
    queue.enqueueCopyImage(first, second, origin, origin, region)
    queue.enqueueCopyImageToBuffer(second, buffer, origin, region, 0)
    queue.enqueueCopyBufferToImage(buffer, third, 0, origin, region)
    result_of(queue.waitable().enqueueReadImage(third, origin, region, result, 8, third.slicePitch))
    assert list(result) == list(range(32))
    assert (third.depth, third.slicePitch) == ((2, 16) if kind is CLImage3D else (0, 0))


def test_events(context, device, defs):
    queue, gate = CLCommandQueue(context, device, False, True).waitable(), CLUserEvent(context)
    queue.enqueueWaitForEvents([])
    event = queue.enqueueWriteBuffer(CLBuffer(context, 0, 4), 0, 4, b"abcd", [gate])
    barrier = queue.enqueueBarrier()
    assert (event.commandType, event.commandQueue, event.context) == (
        defs.CL_COMMAND_WRITE_BUFFER,
        queue,
        context,
    )
    assert barrier.commandExecutionStatus > defs.CL_COMPLETE
    gate.setStatus(defs.CL_COMPLETE)
    result_of(barrier)
    times = event.profilingInfo
    assert times.profilingCommandQueued <= times.profilingCommandStart <= times.profilingCommandEnd


@pytest.mark.parametrize("end", [lambda gate: gate.setStatus(-1), CLUserEvent.release])
def test_a_failed_command_rejects_its_promise(context, queue, defs, end):
    gate = CLUserEvent(context)
    promise = queue.waitable().enqueueReadBuffer(CLBuffer(context, 0, 4), 0, 4, Buffer(4), [gate]).promise
    own = gate.promise.catch(lambda error: error.code < 0)
    end(gate)
    assert (
        result_of(promise.catch(lambda error: error.code))
        == defs.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    )
    assert result_of(own)


def test_promises_outlive_release(context, queue):
    gate, program = CLUserEvent(context), context.createProgram("not a program")
    event = queue.waitable().enqueueWaitForEvents([gate])
    promises = [event.promise, program.build()]
    for each in (event, program, queue):
        each.release()
    gate.setStatus(0)
    assert [result_of(promise) for promise in promises] == [None, None]
    with pytest.raises(CLError, match="released"):
        program.getBuildLogs()


def test_a_handler_can_make_contexts_and_queues(device, queue):
    made = result_of(queue.enqueueMarker().promise.then(lambda: CLCommandQueue(CLContext(device), device)))
    assert made.device == device


def test_destructor_callback(context):
    gone = threading.Event()
    CLBuffer.wrap(context, Buffer(4)).setDestructorCallback(gone.set)
    assert gone.wait(30)


def test_gl_objects_are_acquired_and_released(device, defs):
    gl = new_gl()
    try:
        context = CLContext(device, None, [defs.CL_GL_CONTEXT_KHR, gl, 0])
        queue, vertices = CLCommandQueue(context, device), gl.buffer(b"abcd")
        shared = context.handle.createFromGLBuffer(defs.CL_MEM_READ_WRITE, vertices)
        queue.enqueueAcquireGLObjects([shared])
        queue.enqueueWriteBuffer(shared, 2, 2, b"yz")
        result_of(queue.waitable().enqueueReleaseGLObjects(shared))
        assert (vertices.read(), context.contextProperties) == (b"abyz", [defs.CL_GL_CONTEXT_KHR, gl, 0])
    finally:
        gl.release()


def test_a_binary_that_says_nothing_of_its_parameters(context, device, queue, program, monkeypatch):
    monkeypatch.setattr(driver, "kernel_parameters", lambda kernel: kernel.get_arg_info(99, 0x119A))
    loaded = context.createProgram(program.handle.getNativeObject().binaries[0], device)
    result_of(loaded.build())
    data = CLBuffer(context, 0, 4)
    loaded.createKernel("doStuff").bind(queue, NDRange(1))(data, {"uint": 8}, 4)
    assert contents(queue, data) == [8]


def test_no_flags_and_wrong_ones(context, device, queue, defs):
    assert CLBuffer(context, None, 4).memFlags == defs.CL_MEM_READ_WRITE
    for call in (
        lambda: CLBuffer(context, "CL_MEM_READ_ONLY", 4),
        lambda: device.platform.getDevices("gpu"),
        lambda: CLContext(device, None, [defs.CL_CONTEXT_PLATFORM]),
        lambda: queue.enqueueNDRangeKernel(None, [1, 2, 3, 4]),
    ):
        with pytest.raises(CLError, match="got"):
            call()


def test_errors_are_clerrors(context, queue, defs):
    buffer = CLBuffer(context, 0, 4)
    calls = {
        defs.CL_INVALID_CONTEXT: lambda: CLBuffer(None, 0, 4),
        defs.CL_INVALID_BUFFER_SIZE: lambda: CLBuffer.wrap(context, Buffer(0)),
        defs.CL_INVALID_HOST_PTR: lambda: CLBuffer.wrap(context, [1, 2]),
        defs.CL_INVALID_VALUE: lambda: queue.enqueueReadBuffer(buffer, 0, 4, Buffer(3)),
        defs.CL_INVALID_DEVICE: lambda: CLContext("gpu"),
    }
    for code, call in calls.items():
        with pytest.raises(CLError) as caught:
            call()
        assert (caught.value.name, caught.value.code) == ("CLError", code)
