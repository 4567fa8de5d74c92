"""The rules about what goes wrong below the API. The driver's part is injected."""

import multiprocessing
import os
import threading

import pytest

import webcl
from conformance.devices import devices_of
from conformance.rules import each_method
from conformance.simulation import driver_replaced
from conformance.things import SOURCE, host, things_on
from conformance.validation.conftest import PATIENCE
from webcl import constants as cl
from webcl._memory import staging

rule = pytest.mark.rule

# The function of the driver layer in which each method ends.
COMMANDS = {
    "enqueueCopyBuffer": "copy_buffer",
    "enqueueCopyImage": "copy_image",
    "enqueueCopyBufferToImage": "copy_buffer_to_image",
    "enqueueCopyImageToBuffer": "copy_image_to_buffer",
    "enqueueNDRangeKernel": "launch",
}
OTHER_COMMANDS = {
    "enqueueCopyBufferRect": "copy_buffer_rect",
    "enqueueReadBuffer": "read_buffer",
    "enqueueWriteBuffer": "write_buffer",
    "enqueueReadBufferRect": "read_buffer_rect",
    "enqueueWriteBufferRect": "write_buffer_rect",
    "enqueueReadImage": "read_image",
    "enqueueWriteImage": "write_image",
    "enqueueMarker": "marker",
    "enqueueBarrier": "barrier",
}


@each_method("allocation-failure", COMMANDS)
def test_device_without_room(method, things, inject, refused):
    with inject(COMMANDS[method], cl.MEM_OBJECT_ALLOCATION_FAILURE), refused():
        things.call(method)
    things.call(method)


@rule("general.out-of-resources")
@pytest.mark.parametrize(("method", "function"), (COMMANDS | OTHER_COMMANDS).items())
def test_command_that_the_driver_refuses(method, function, things, inject, refused):
    with inject(function, cl.OUT_OF_RESOURCES), refused():
        things.call(method)
    things.call(method)


@rule("general.out-of-resources")
def test_staged_transfer_that_the_driver_refuses(simulate, inject, monkeypatch, refused):
    monkeypatch.setattr(staging, "THREADS", 3)  # a host with fewer processors would not stage
    things, size = things_on(simulate({"discrete": True})), staging.THRESHOLD
    large = {"buffer": things.buffer(size), "bufferOffset": 0, "numBytes": size, "hostPtr": host(size)}
    with inject("write_buffer", cl.OUT_OF_RESOURCES), refused():
        things.call("enqueueWriteBuffer", **large)
    things.call("enqueueWriteBuffer", **large)


@rule("general.out-of-resources")
def test_repeated_launch_that_the_driver_refuses(things, inject, refused):
    kernel = things.kernel()
    things.call("enqueueNDRangeKernel", kernel=kernel)
    with inject("launch", cl.OUT_OF_RESOURCES), refused():
        things.call("enqueueNDRangeKernel", kernel=kernel)


@rule("general.out-of-resources")
def test_command_that_fails_while_running(things, monkeypatch, refused):
    with driver_replaced(monkeypatch, "event_status", lambda *_: cl.OUT_OF_RESOURCES), refused():
        things.queue.finish()
    things.queue.finish()


@pytest.mark.parametrize(
    "failure",
    [
        pytest.param(cl.OUT_OF_RESOURCES, marks=rule("general.out-of-resources"), id="resources"),
        pytest.param(cl.OUT_OF_HOST_MEMORY, marks=rule("general.out-of-host-memory"), id="driver-memory"),
        pytest.param(MemoryError(), marks=rule("general.out-of-host-memory"), id="python-memory"),
        pytest.param(-9999, marks=rule("general.implementation-failure"), id="nameless"),
    ],
)
def test_object_that_the_driver_refuses(failure, root, device, things, inject, refused):
    makers = {
        "create_context": lambda: root.createContext(device),
        "create_queue": things.context.createCommandQueue,
        "create_buffer": things.buffer,
        "create_sub_buffer": things.sub_buffer,
        "create_image": things.image,
        "create_sampler": things.sampler,
    }
    for function, make in makers.items():
        with inject(function, failure), refused():
            make()
        make()


@rule("general.implementation-failure")
def test_guards_that_the_driver_cannot_build(context, device, queue, monkeypatch, refused):
    program = context.createProgram("kernel void k(local char* room) { room[0] = 1; }")
    program.build()
    kernel = program.createKernel("k")
    # A kernel that leaves no local memory for our own use needs another build.
    kernel.setArg(0, webcl.Uint32Array([device.getInfo(cl.DEVICE_LOCAL_MEM_SIZE) - 16]))

    def spoilt(build, context, device, _text, options):
        return build(context, device, "not C", options)

    with driver_replaced(monkeypatch, "build", spoilt), refused():
        queue.enqueueNDRangeKernel(kernel, 1, None, [1])
    queue.enqueueNDRangeKernel(kernel, 1, None, [1])


@rule("build.in-progress")
def test_second_build_during_the_first(simulate, monkeypatch, refused):
    root = simulate({}, {})
    first, second = devices_of(root)
    program = root.createContext([first, second]).createProgram(SOURCE)
    began, proceed, built = threading.Event(), threading.Event(), threading.Event()

    def slowly(build, *arguments):
        if not began.is_set():
            began.set()
            proceed.wait(PATIENCE)
        return build(*arguments)

    with driver_replaced(monkeypatch, "build", slowly):
        program.build([first], None, built.set)
        try:
            assert began.wait(PATIENCE)
            program.build([second])
            for devices in ([first], None):
                with refused():
                    program.build(devices)
        finally:
            proceed.set()
        assert built.wait(PATIENCE)
    program.build()


@rule("enqueueNDRangeKernel.no-linker")
def test_launch_without_a_linker(simulate, monkeypatch, refused):
    other, pocl = (things_on(simulate({"links_kernels": links})) for links in (False, True))
    with driver_replaced(monkeypatch, "missing_link_tools", lambda *_: ["ld"]):
        other.call("enqueueNDRangeKernel")
        with refused():
            pocl.call("enqueueNDRangeKernel")


@rule("getProfilingInfo.incomplete")
def test_times_of_a_running_command(profiled, monkeypatch, refused):
    event = profiled.event()
    with driver_replaced(monkeypatch, "event_status", lambda *_: cl.RUNNING), refused():
        event.getProfilingInfo(cl.PROFILING_COMMAND_QUEUED)
    event.getProfilingInfo(cl.PROFILING_COMMAND_QUEUED)


@rule("general.endless-wait")
def test_waiting_behind_an_event_that_nobody_can_set(things, monkeypatch, refused):
    gate = things.context.createUserEvent()
    things.call("enqueueCopyBuffer", eventWaitList=[gate])
    rescue = threading.Timer(PATIENCE / 4, gate.release)  # so that this test fails, and does not hang
    rescue.start()
    with monkeypatch.context() as patch, refused():
        # The test runner's threads will not set the event, but the library cannot know that.
        patch.setattr(threading, "enumerate", lambda: [threading.current_thread()])
        things.queue.finish()
    rescue.cancel()
    threading.Timer(0.15, gate.setStatus, [cl.COMPLETE]).start()
    things.queue.finish()


@rule("general.forked")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="the system has no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_call_in_a_forked_child(root, things, refused):
    def child():
        try:
            things.buffer()
        except Exception as error:
            sender.send(error)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(PATIENCE)
    assert receiver.poll(), "the child's call was not refused"
    with refused():
        raise receiver.recv()
    root.getPlatforms()
    things.buffer()
