"""The root, platforms, devices, contexts and queues."""

import contextlib

import numpy as np
import pytest

from conformance.extensions.opengl import new_gl
from tests.dialects.forms import form
from tests.dialects.rig import Calls
from webcl import WebCLException
from webcl import constants as cl


@contextlib.contextmanager
def opengl():
    gl = new_gl()
    try:
        yield gl
    finally:
        gl.release()


def write_through(context, gl, shaped):
    """Checks that what the context writes reaches a GL buffer. `shaped` makes the argument of acquire and release."""
    vertices, queue = gl.buffer(b"abcd"), context.createCommandQueue()
    shared = context.createFromGLBuffer(cl.MEM_READ_WRITE, vertices)
    queue.enqueueAcquireGLObjects(shaped(shared))
    queue.enqueueWriteBuffer(shared, True, 2, 2, b"yz")
    queue.enqueueReleaseGLObjects(shaped(shared))
    assert vertices.read() == b"abyz"


@form("capital-root")
def capital_root(rig):
    assert rig.api.WebCL.getPlatforms() == rig.api.getPlatforms() != []


@form("prefixed-constants")
def prefixed_constants(rig):
    assert rig.api.WebCL.CL_MEM_READ_ONLY == 4


@form("prefixed-constants")
def prefixed_constants_of_the_module(rig):
    assert rig.api.CL_MEM_READ_ONLY == 4
    assert rig.api.CL_CONTEXT_PLATFORM == 0x1084


@form("get-platform-ids")
def get_platform_ids(rig):
    assert rig.root.getPlatformIDs() == rig.root.getPlatforms()


@form("get-device-ids")
def get_device_ids(rig):
    assert rig.platform.getDeviceIDs(cl.DEVICE_TYPE_DEFAULT) == [rig.device]


@form("named-get-info")
def named_get_info(rig):
    assert rig.device.getDeviceInfo(cl.DEVICE_PLATFORM) is rig.platform
    assert rig.platform.getPlatformInfo(cl.PLATFORM_NAME) == rig.platform.getInfo(cl.PLATFORM_NAME)
    assert rig.context.getContextInfo(cl.CONTEXT_DEVICES) == [rig.device]
    assert rig.queue.getCommandQueueInfo(cl.QUEUE_DEVICE) is rig.device
    assert rig.buffer([1, 2]).getMemObjectInfo(cl.MEM_SIZE) == 8
    assert rig.program.getProgramInfo(cl.PROGRAM_CONTEXT) is rig.context
    assert rig.program.createKernel("place").getKernelInfo(cl.KERNEL_FUNCTION_NAME) == "place"
    assert rig.context.createUserEvent().getEventInfo(cl.EVENT_COMMAND_TYPE) == cl.COMMAND_USER
    rig.need_images()
    sampler = rig.context.createSampler(False, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST)
    assert sampler.getSamplerInfo(cl.SAMPLER_FILTER_MODE) == cl.FILTER_NEAREST


@form("device-queries")
def device_queries(rig):
    device, supported = rig.device, rig.device.getSupportedExtensions()
    assert bool(device.getInfo(0x1032) & cl.FP_INF_NAN) == ("KHR_fp64" in supported)
    assert device.getInfo(rig.api.DEVICE_HALF_FP_CONFIG) == 0 or "KHR_fp16" in supported
    assert device.getInfo(rig.api.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE).bit_count() == 1
    assert not device.getInfo(cl.DEVICE_EXECUTION_CAPABILITIES) & rig.api.EXEC_NATIVE_KERNEL
    if "NVIDIA" in rig.platform.getInfo(cl.PLATFORM_VENDOR):
        assert device.getInfo(rig.api.DEVICE_WARP_SIZE_NV) == 32
    else:
        with pytest.raises(WebCLException, match=r"INVALID_VALUE.*NVIDIA"):
            device.getInfo(rig.api.DEVICE_WARP_SIZE_NV)


@form("type-sizes")
def type_sizes(rig):
    size = rig.root.size
    sizes = [size.CHAR, size.SHORT, size.INT, size.LONG, size.FLOAT, size.DOUBLE, size.HALF]
    assert sizes == [np.dtype(kind).itemsize for kind in "bhiqfde"]


@form("unload-compiler")
def unload_compiler(rig):
    rig.root.unloadCompiler()
    assert rig.echo("int", 3) == 3


@form("release-resources")
def release_resources(rig):
    context = rig.root.createContext()
    made = [
        context.createBuffer(cl.MEM_READ_WRITE, 4),
        context.createCommandQueue(),
        context.createUserEvent(),
    ]
    for each in [*made, context.createProgram(" "), rig.program.createKernel("place"), context]:
        each.releaseCLResources()
        with pytest.raises(WebCLException, match="released"):
            each.getInfo(0)


@form("error-description")
def error_description(rig):
    with pytest.raises(WebCLException) as caught:
        rig.context.createProgram("")
    assert (caught.value.description, caught.value.code) == (caught.value.message, cl.INVALID_VALUE)


@form("extension-case")
def extension_case(rig):
    for depth in range(3):
        root = rig.new_root()
        platform = root.getPlatforms()[0]
        assert [root, platform, platform.getDevices()[0]][depth].enableExtension("KHR_GL_SHARING")
        assert root.createContext().getGLContext() is None


@form("get-extension")
def get_extension(rig):
    root = rig.new_root()
    assert root.getExtension("KHR_NO_SUCH_THING") is None
    with opengl() as gl:
        context = root.getExtension("KHR_GL_SHARING").createContext({"deviceType": rig.device_type})
        write_through(context, gl, lambda shared: [shared])
    assert root.getExtension("KHR_GL_SHARING") is None


@form("context-properties")
def context_properties(rig):
    for properties in [
        {},
        {"devices": rig.device, "platform": rig.platform},
        {"devices": [rig.device], "deviceType": cl.DEVICE_TYPE_ACCELERATOR, "hint": None},
        {"deviceType": rig.device_type, "shareGroup": None},
        {"platform": rig.platform, "devices": None, "deviceType": None},
    ]:
        assert rig.devices_of(rig.root.createContext(properties)) == [rig.device]
    everything = rig.root.createContext({"deviceType": cl.DEVICE_TYPE_ALL})
    assert rig.devices_of(everything) == rig.platform.getDevices()


@form("context-any-type")
def context_any_type(rig):
    assert rig.devices_of(rig.root.createContext(cl.DEVICE_TYPE_ALL)) == rig.platform.getDevices()
    assert rig.devices_of(rig.root.createContext(None)) == [rig.device]


@form("context-share-group")
def context_share_group(rig):
    with opengl() as gl:
        for key in ("shareGroup", "sharedContext"):
            write_through(rig.new_root().createContext({key: gl}), gl, lambda shared: [shared])


@form("one-gl-object")
def one_gl_object(rig):
    root = rig.new_root()
    root.enableExtension("KHR_gl_sharing")
    with opengl() as gl:
        write_through(root.createContext(gl), gl, lambda shared: shared)


@form("gl-texture-2d")
def gl_texture_2d(rig):
    root = rig.new_root()
    root.enableExtension("KHR_gl_sharing")
    with opengl() as gl:
        texture = gl.texture((3, 2), 4)
        image = root.createContext(gl).createFromGLTexture2D(cl.MEM_READ_WRITE, 0x0DE1, 0, texture)
        assert (image.getInfo().width, image.getInfo().height) == (3, 2)


@form("context-callback")
def context_callback(rig):
    for first in (rig.device, {"devices": rig.device}):
        assert rig.devices_of(rig.root.createContext(first, "data", Calls())) == [rig.device]
    with pytest.raises(TypeError, match="follow a dict"):
        rig.root.createContext({}, [rig.device])


@form("context-from-type")
def context_from_type(rig):
    context = rig.root.createContextFromType([cl.CONTEXT_PLATFORM, rig.platform], cl.DEVICE_TYPE_DEFAULT)
    assert rig.devices_of(context) == [rig.device]
    with pytest.raises(WebCLException, match="INVALID_PROPERTY"):
        rig.root.createContextFromType([cl.CONTEXT_DEVICES, rig.platform], cl.DEVICE_TYPE_DEFAULT)


@form("context-property-list")
def context_property_list(rig):
    for properties in ([cl.CONTEXT_PLATFORM, rig.platform], [cl.CONTEXT_PLATFORM, rig.platform, 0], []):
        assert rig.devices_of(rig.root.createContext(properties, [rig.device])) == [rig.device]


@form("queue-without-device")
def queue_without_device(rig):
    queue = rig.context.createCommandQueue(cl.QUEUE_PROFILING_ENABLE)
    assert queue.getInfo(cl.QUEUE_PROPERTIES) == cl.QUEUE_PROFILING_ENABLE


@form("queue-device-list")
def queue_device_list(rig):
    assert rig.context.createCommandQueue([rig.device], None).getInfo(cl.QUEUE_DEVICE) is rig.device


@form("queue-flag-list")
def queue_flag_list(rig):
    offered = rig.device.getInfo(cl.DEVICE_QUEUE_PROPERTIES)
    for flags, bits in [([offered & 1, offered & 2], offered), ([], 0)]:
        assert rig.context.createCommandQueue(rig.device, flags).getInfo(cl.QUEUE_PROPERTIES) == bits
