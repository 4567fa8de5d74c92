"""Info queries tell the truth about their own object. interface/ checks only their types and ranges."""

import dataclasses

import numpy as np
import pytest

from conformance.devices import devices_of
from conformance.things import SOURCE
from webcl import constants as cl

section = pytest.mark.section

FLAGS = ["MEM_READ_WRITE", "MEM_READ_ONLY", "MEM_WRITE_ONLY"]


def check(ask, **expected):
    """Compare the answers to some queries, by name. Objects are equal only if they are the same."""
    assert {name: ask(getattr(cl, name)) for name in expected} == expected


@section("3.3")
def test_device_and_platform(root, device):
    """A device's platform lists that very device, under its type too, each time it is asked."""
    platform = device.getInfo(cl.DEVICE_PLATFORM)
    assert platform in root.getPlatforms()
    assert device in platform.getDevices()
    assert device in platform.getDevices(device.getInfo(cl.DEVICE_TYPE))
    sizes = device.getInfo(cl.DEVICE_MAX_WORK_ITEM_SIZES)
    assert len(sizes) == device.getInfo(cl.DEVICE_MAX_WORK_ITEM_DIMENSIONS)


@section("3.4")
def test_context(context, device, simulate):
    """A context and its programs list the devices that it was made for."""
    root = simulate({}, {}, {})
    pair = devices_of(root)[1:]
    for owner, devices in ((context, [device]), (root.createContext(pair), pair)):
        check(owner.getInfo, CONTEXT_NUM_DEVICES=len(devices), CONTEXT_DEVICES=devices)
        check(owner.createProgram(" ").getInfo, PROGRAM_NUM_DEVICES=len(devices), PROGRAM_DEVICES=devices)


@section("3.5")
def test_queue(context, device):
    """A queue has its context, its device and its properties, which are none by default."""
    check(
        context.createCommandQueue().getInfo, QUEUE_CONTEXT=context, QUEUE_DEVICE=device, QUEUE_PROPERTIES=0
    )
    offered = device.getInfo(cl.DEVICE_QUEUE_PROPERTIES)
    for properties in {offered & bits for bits in range(4)}:
        check(context.createCommandQueue(device, properties).getInfo, QUEUE_PROPERTIES=properties)


@section("3.6")
@pytest.mark.parametrize("name", FLAGS)
def test_memory_objects(name, context, alignment):
    """Buffers, sub-buffers and images have their type, flags, size, parent and offset."""
    flags = getattr(cl, name)
    parent = context.createBuffer(cl.MEM_READ_WRITE, alignment + 9)
    shape = {"channelType": cl.UNORM_INT16, "width": 5, "height": 3}
    for thing, kind, size, made_from, offset in [
        (context.createBuffer(flags, 7), cl.MEM_OBJECT_BUFFER, 7, None, 0),
        (context.createBuffer(flags, 7, bytes(9)), cl.MEM_OBJECT_BUFFER, 7, None, 0),
        (parent.createSubBuffer(flags, alignment, 5), cl.MEM_OBJECT_BUFFER, 5, parent, alignment),
        (context.createImage(flags, shape), cl.MEM_OBJECT_IMAGE2D, 5 * 3 * 8, None, 0),
    ]:
        check(thing.getInfo, MEM_TYPE=kind, MEM_FLAGS=flags, MEM_SIZE=size, MEM_CONTEXT=context)
        check(thing.getInfo, MEM_ASSOCIATED_MEMOBJECT=made_from, MEM_OFFSET=offset)


@section("3.6.2")
def test_image_descriptor(api, context):
    """An image gives a new descriptor each time, and shares none with its caller."""
    given = api.WebCLImageDescriptor(cl.RGBA, cl.FLOAT, 2, 3, 48)
    expected = dataclasses.astuple(given)
    image = context.createImage(cl.MEM_READ_ONLY, given, bytes(3 * 48))
    given.width = image.getInfo().height = 9
    assert dataclasses.astuple(image.getInfo())[:5] == expected[:5]


@section("3.7")
@pytest.mark.parametrize(
    "settings",
    [(False, cl.ADDRESS_CLAMP, cl.FILTER_LINEAR), (True, cl.ADDRESS_MIRRORED_REPEAT, cl.FILTER_NEAREST)],
    ids=["pixels", "normalized"],
)
def test_sampler(settings, context):
    """A sampler has its context and its three settings."""
    normalized, addressing, filtering = settings
    ask = context.createSampler(*settings).getInfo
    check(ask, SAMPLER_CONTEXT=context, SAMPLER_NORMALIZED_COORDS=normalized)
    check(ask, SAMPLER_ADDRESSING_MODE=addressing, SAMPLER_FILTER_MODE=filtering)


@section("3.8")
def test_program(api, context, device):
    """A program has its source, and the status, options and log of its latest build."""
    source = "kernel void k(global int* out) { out[0] = VALUE; }"
    program = context.createProgram(source)

    def ask(name):
        return program.getBuildInfo(device, name)

    check(program.getInfo, PROGRAM_CONTEXT=context, PROGRAM_SOURCE=source)
    check(ask, PROGRAM_BUILD_STATUS=cl.BUILD_NONE, PROGRAM_BUILD_OPTIONS="", PROGRAM_BUILD_LOG="")
    with pytest.raises(api.WebCLException, match=r"^BUILD_PROGRAM_FAILURE"):
        program.build(None, "-w")
    check(ask, PROGRAM_BUILD_STATUS=cl.BUILD_ERROR, PROGRAM_BUILD_OPTIONS="-w")
    assert "VALUE" in ask(cl.PROGRAM_BUILD_LOG)
    program.build(None, "-D VALUE=1")
    check(
        ask, PROGRAM_BUILD_STATUS=cl.BUILD_SUCCESS, PROGRAM_BUILD_OPTIONS="-D VALUE=1", PROGRAM_BUILD_LOG=""
    )


@section("3.8")
def test_warnings(api, context, device):
    """A warning is in the log. -w keeps it out, and -Werror makes it a failure."""
    program = context.createProgram("#warning take care\nkernel void k(global int* out) { out[0] = 1; }")
    for options in ("", "-w"):
        program.build(None, options)
        assert ("take care" in program.getBuildInfo(device, cl.PROGRAM_BUILD_LOG)) == (not options)
    with pytest.raises(api.WebCLException, match=r"^BUILD_PROGRAM_FAILURE"):
        program.build(None, "-Werror")


@section("3.9")
def test_kernels(context, build):
    """Each kernel of a program has its name, its number of arguments and its required group size."""
    program = build(SOURCE)
    counts = {"plain": 1, "shaped": 1, "kinds": 7, "numbers": 16}
    kernels = program.createKernelsInProgram()
    names = [kernel.getInfo(cl.KERNEL_FUNCTION_NAME) for kernel in kernels]
    assert sorted(names) == sorted(counts)
    for name, kernel in zip(names, kernels, strict=True):
        check(kernel.getInfo, KERNEL_NUM_ARGS=counts[name], KERNEL_CONTEXT=context, KERNEL_PROGRAM=program)
        required = kernel.getWorkGroupInfo(None, cl.KERNEL_COMPILE_WORK_GROUP_SIZE)
        assert required == ([2, 3, 1] if name == "shaped" else [0, 0, 0])


@section("3.9")
def test_local_memory_of_a_kernel(things):
    """KERNEL_LOCAL_MEM_SIZE counts the local arguments that have been set."""
    kernel = things.kernel("kinds")
    before = kernel.getWorkGroupInfo(None, cl.KERNEL_LOCAL_MEM_SIZE)
    kernel.setArg(5, np.uint32([256]))
    assert kernel.getWorkGroupInfo(None, cl.KERNEL_LOCAL_MEM_SIZE) == before + 256


@section("3.9.1")
def test_argument_info(build):
    """Types and qualifiers come in their plain spelling, however the source has them."""
    declarations = {
        "__global const unsigned int* a": ("a", "uint", "global", "none"),
        "__constant float4* b": ("b", "float4", "constant", "none"),
        "__local unsigned char* c": ("c", "uchar", "local", "none"),
        "const unsigned d": ("d", "uint", "private", "none"),
        "__private long int e": ("e", "long", "private", "none"),
        "image2d_t f": ("f", "image2d_t", "private", "read_only"),
        "__write_only image2d_t g": ("g", "image2d_t", "private", "write_only"),
        "sampler_t h": ("h", "sampler_t", "private", "none"),
    }
    kernel = build(f"__kernel void k({', '.join(declarations)}) {{}}").createKernel("k")
    found = [kernel.getArgInfo(index) for index in range(len(declarations))]
    assert [(a.name, a.typeName, a.addressQualifier, a.accessQualifier) for a in found] == [
        *declarations.values()
    ]


@section("3.10")
def test_events(things, gate):
    """A marker's event and a user event have their context, queue, type and status."""
    for event, queue, kind, status in [
        (things.event(), things.queue, cl.COMMAND_MARKER, cl.COMPLETE),
        (gate, None, cl.COMMAND_USER, cl.SUBMITTED),
    ]:
        check(event.getInfo, EVENT_CONTEXT=things.context, EVENT_COMMAND_QUEUE=queue)
        check(event.getInfo, EVENT_COMMAND_TYPE=kind, EVENT_COMMAND_EXECUTION_STATUS=status)
