"""The rules that need several devices, or a device with limits low enough to reach. Both are simulated."""

import re

import numpy as np
import pytest

from conformance.devices import devices_of
from conformance.rules import each_method, methods_with
from conformance.things import SOURCE, Things, parameters, things_on
from webcl import constants as cl

rule = pytest.mark.rule

CROWDED = """
kernel void crowded(global int* out, local int* scratch) {
    int own[256];
    local int common[16];
    for (int i = 0; i < 256; i++) own[i] = out[i];
    common[out[0]] = scratch[0];
    out[0] = own[out[1]] + common[out[2]];
}
"""


def launch(things, kernel, size, local=None):
    """Have a launch checked. It waits for an event that is never set."""
    gate = things.context.createUserEvent()
    things.queue.enqueueNDRangeKernel(kernel, len(size), None, size, local, [gate])


def crowded(things, local_bytes=4):
    program = things.context.createProgram(CROWDED)
    program.build()
    kernel = program.createKernel("crowded")
    kernel.setArg(0, things.buffer(1024))
    kernel.setArg(1, np.uint32([local_bytes]))
    return kernel


@rule("createContext.mixed-platforms")
def test_context_across_platforms(simulate, refused):
    root = simulate({}, {}, simulate.elsewhere())
    first, second, stranger = devices_of(root)
    root.createContext([first, second])
    with refused():
        root.createContext([first, second, stranger])


@rule("createContext.device-unavailable")
def test_context_on_an_unavailable_device(simulate, refused):
    root = simulate({}, {"available": False})
    ready, busy = devices_of(root)
    root.createContext(ready)
    for wanted in (busy, [ready, busy]):
        with refused():
            root.createContext(wanted)


@rule("createContext.type-unavailable")
def test_context_of_an_unavailable_type(simulate, refused):
    root = simulate({"type": cl.DEVICE_TYPE_GPU}, {"type": cl.DEVICE_TYPE_ACCELERATOR, "available": False})
    for platform in ([], root.getPlatforms()):
        root.createContext(*platform, cl.DEVICE_TYPE_GPU)
        with refused():
            root.createContext(*platform, cl.DEVICE_TYPE_ACCELERATOR)


@rule("createContext.type-not-found")
def test_context_with_no_device_at_all(simulate, refused):
    simulate({}).createContext()
    with refused() as caught:
        simulate().createContext()
    assert "Install" in caught.value.message


@each_method("foreign-device", methods_with("foreign-device"))
def test_device_outside_the_context(method, simulate, refused):
    root = simulate({}, {})
    inside, outside = devices_of(root)
    context = root.createContext(inside)
    program = Things(context, None).program()
    call = {
        "createCommandQueue": context.createCommandQueue,
        "build": lambda device: program.build([inside, device]),
        "getBuildInfo": lambda device: program.getBuildInfo(device, cl.PROGRAM_BUILD_STATUS),
        "getWorkGroupInfo": lambda device: program.createKernel("plain").getWorkGroupInfo(
            device, cl.KERNEL_WORK_GROUP_SIZE
        ),
    }[method]
    call(inside)
    with refused():
        call(outside)


@rule("createCommandQueue.unsupported-properties")
def test_property_that_a_device_lacks(simulate, refused):
    root = simulate({"queue_properties": 0}, {"queue_properties": cl.QUEUE_PROFILING_ENABLE})
    plain, timing = devices_of(root)
    context = root.createContext([plain, timing])
    assert context.createCommandQueue(None, cl.QUEUE_PROFILING_ENABLE).getInfo(cl.QUEUE_DEVICE) is timing
    with refused():
        context.createCommandQueue(plain, cl.QUEUE_PROFILING_ENABLE)
    with refused():
        context.createCommandQueue(None, cl.QUEUE_PROFILING_ENABLE | cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)


@rule("createBuffer.bad-size")
def test_largest_buffer(simulate, refused):
    things = things_on(simulate({"max_allocation": 4096}))
    things.buffer(4096)
    with refused():
        things.buffer(4097)


@rule("build.failure")
def test_the_guards_take_room_among_the_arguments(simulate, refused):
    context = things_on(simulate({"max_argument_bytes": 256})).context

    def build(count):
        pointers = ", ".join(f"global int* p{number}" for number in range(count))
        context.createProgram(f"kernel void k(float4 v, {pointers}) {{ *p0 = v.x; }}").build()

    build(12)
    with refused():
        build(13)


@rule("createImage.too-many-bytes")
def test_image_with_the_most_bytes(simulate, refused):
    things = things_on(simulate({"max_allocation": 4096}))
    things.image(1024, 1)
    with refused():
        things.image(1025, 1)


@rule("createSubBuffer.misaligned")
def test_alignment_for_every_device(simulate, refused):
    step = simulate.facts.alignment
    parent = things_on(simulate({}, {"alignment": 2 * step})).buffer(3 * step)
    parent.createSubBuffer(cl.MEM_READ_WRITE, 2 * step, 1)
    with refused():
        parent.createSubBuffer(cl.MEM_READ_WRITE, step, 1)


@each_method("image-unsupported", methods_with("image-unsupported"))
def test_image_that_only_another_device_can_use(method, simulate, refused):
    things = things_on(simulate({}, {"max_image_size": (20, 14)}), index=1)

    def use(name, image):
        if method != "enqueueNDRangeKernel":
            return things.call(method, **{name: image})
        values = [things.buffer(), things.buffer(), image, things.image(), things.sampler()]
        for index, value in enumerate([*values, np.uint32([4]), np.float32([1])]):
            kernel.setArg(index, value)
        return launch(things, kernel, [1])

    kernel = things.kernel("kinds") if method == "enqueueNDRangeKernel" else None
    for name in parameters(method, "WebCLImage", "WebCLKernel"):
        use(name, things.image(20, 14))
        for image in (things.image(21, 14), things.image(20, 15)):
            with refused():
                use(name, image)


@rule("enqueueNDRangeKernel.not-built-for-device")
def test_launch_on_a_device_without_a_build(simulate, refused):
    root = simulate({}, {})
    things, (first, second) = things_on(root), devices_of(root)
    program = things.context.createProgram(SOURCE)
    program.build([first])
    kernel = program.createKernel("plain")
    kernel.setArg(0, things.buffer())
    launch(things, kernel, [1])
    with refused():
        launch(Things(things.context, things.context.createCommandQueue(second)), kernel, [1])


@rule("getWorkGroupInfo.ambiguous-device")
def test_null_among_several_devices(simulate, things, refused):
    things.kernel().getWorkGroupInfo(None, cl.KERNEL_WORK_GROUP_SIZE)
    with refused():
        things_on(simulate({}, {})).kernel().getWorkGroupInfo(None, cl.KERNEL_WORK_GROUP_SIZE)


@rule("createKernel.definitions-differ")
def test_kernel_that_differs_between_devices(simulate, refused):
    root = simulate({}, {})
    source = "kernel void same(global int* a) { *a = 1; } kernel void varies(global T* a) { *a = 1; }"
    program = things_on(root).context.createProgram(source)
    for device, kind in zip(devices_of(root), ("int", "float"), strict=True):
        program.build([device], f"-D T={kind}")
    program.createKernel("same")
    with refused():
        program.createKernel("varies")


@rule("enqueueNDRangeKernel.item-size-too-large", "enqueueNDRangeKernel.group-too-large")
def test_each_limit_of_a_group_alone(simulate, refused):
    things = things_on(simulate({"max_group_size": 24, "max_item_sizes": (6, 5, 4)}))
    kernel = things.kernel()
    for local in ([6, 1, 4], [1, 5, 1]):
        launch(things, kernel, local, local)
    for local in ([7, 1, 1], [1, 6, 1], [1, 1, 5]):
        with refused("enqueueNDRangeKernel.item-size-too-large"):
            launch(things, kernel, local, local)
    with refused("enqueueNDRangeKernel.group-too-large"):
        launch(things, kernel, [5, 5], [5, 5])


@rule("enqueueNDRangeKernel.local-memory")
def test_most_local_memory(things, device, refused):
    kernel = crowded(things, local_bytes=4)
    variables = kernel.getWorkGroupInfo(device, cl.KERNEL_LOCAL_MEM_SIZE) - 4
    assert variables >= 16 * 4
    room = device.getInfo(cl.DEVICE_LOCAL_MEM_SIZE) - variables
    kernel.setArg(1, np.uint32([room]))
    launch(things, kernel, [1])
    kernel.setArg(1, np.uint32([room + 1]))
    with refused():
        launch(things, kernel, [1])


@rule("enqueueNDRangeKernel.private-memory")
def test_most_private_memory(simulate, refused):
    things = things_on(simulate({"stack": 16 * 1024}))
    kernel = crowded(things)
    largest = kernel.getWorkGroupInfo(None, cl.KERNEL_WORK_GROUP_SIZE)
    assert largest <= 16
    launch(things, kernel, [largest], [largest])
    launch(things, kernel, [4096])
    with refused():
        launch(things, kernel, [largest + 1], [largest + 1])


@rule("build.failure")
def test_most_private_memory_for_one_item(simulate, refused):
    with refused() as caught:
        crowded(things_on(simulate({"stack": 1024})))
    needed = int(re.search(r"needs (\d+) bytes", caught.value.message)[1])
    crowded(things_on(simulate({"stack": 2 * needed})))  # half the stack is kept for the driver
    with refused():
        crowded(things_on(simulate({"stack": 2 * needed - 1})))


@rule("enqueueNDRangeKernel.too-many-groups")
def test_most_groups(simulate, refused):
    if not simulate.facts.max_groups:
        pytest.skip("the rule is for PoCL's CPU device")
    things = things_on(simulate({}))
    launch(things, things.kernel(), [2**16 + 1, 2 * (2**16 - 1)], [1, 2])
    with refused():
        launch(things, things.kernel(), [2**16, 2 * 2**16], [1, 2])
