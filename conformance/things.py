"""Valid objects, and a valid call of each method of the queue.

The numbers in a call all differ, so that a check that looks at the wrong one does not pass by luck.
"""

import numpy as np

import spec
from conformance.devices import devices_of
from webcl.constants import (
    ADDRESS_CLAMP,
    COMPLETE,
    DEVICE_PLATFORM,
    FILTER_NEAREST,
    MEM_READ_WRITE,
    QUEUE_DEVICE,
)
from webcl.strict import WebCLEvent

SOURCE = """
kernel void plain(global int* out) { out[0] = 1; }

kernel __attribute__((reqd_work_group_size(2, 3, 1))) void shaped(global int* out) { out[0] = 1; }

kernel void kinds(global float* buffer, constant float* table, read_only image2d_t picture,
                  write_only image2d_t canvas, sampler_t sampler, local float* scratch, float number) {
    scratch[0] = table[0] + number;
    buffer[0] = scratch[0];
    write_imagef(canvas, (int2)(0, 0), read_imagef(picture, sampler, (int2)(0, 0)));
}

kernel void numbers(char c, uchar uc, short s, ushort us, int i, uint ui, long l, ulong ul, float f,
                    float2 f2, float3 f3, float4 f4, short8 s8, uchar16 uc16, long3 l3, ulong16 ul16) {}
"""

BUFFER_RECT = {"bufferOrigin": [1, 2, 1], "bufferRowPitch": 8, "bufferSlicePitch": 48, "region": [4, 3, 2]}
HOST_RECT = {"hostOrigin": [8, 1, 2], "hostRowPitch": 12, "hostSlicePitch": 60}
COPY_RECT = {
    "srcOrigin": [1, 2, 1],
    "srcRowPitch": 8,
    "srcSlicePitch": 48,
    "region": [4, 3, 2],
    "dstOrigin": [8, 1, 2],
    "dstRowPitch": 12,
    "dstSlicePitch": 60,
}
IMAGE_RECT = {"origin": [1, 2], "region": [4, 3], "hostRowPitch": 24}

# The numbers of each call. `Things.arguments` adds the objects.
NUMBERS = {
    "enqueueCopyBuffer": {"srcOffset": 3, "dstOffset": 5, "numBytes": 16},
    "enqueueCopyBufferRect": COPY_RECT,
    "enqueueCopyImage": {"srcOrigin": [1, 2], "dstOrigin": [5, 6], "region": [4, 3]},
    "enqueueCopyImageToBuffer": {"srcOrigin": [1, 2], "srcRegion": [4, 3], "dstOffset": 8},
    "enqueueCopyBufferToImage": {"srcOffset": 8, "dstOrigin": [1, 2], "dstRegion": [4, 3]},
    "enqueueReadBuffer": {"bufferOffset": 3, "numBytes": 16},
    "enqueueWriteBuffer": {"bufferOffset": 3, "numBytes": 16},
    "enqueueReadBufferRect": BUFFER_RECT | HOST_RECT,
    "enqueueWriteBufferRect": BUFFER_RECT | HOST_RECT,
    "enqueueReadImage": IMAGE_RECT,
    "enqueueWriteImage": IMAGE_RECT,
    "enqueueNDRangeKernel": {"workDim": 1, "globalWorkOffset": None, "globalWorkSize": [1]},
}


def parameters(method, *types):
    """Return the names of a queue method's parameters of these IDL types."""
    core = next(row for row in spec.overloads() if (row.interface, row.name) == ("WebCLCommandQueue", method))
    return [parameter.name for parameter in core.parameters if parameter.type in types]


def released(thing):
    thing.release()
    return thing


def host(size=512, dtype=np.uint8):
    """Return host memory of `size` bytes."""
    return np.zeros(size, np.uint8).view(dtype)


class Things:
    """Makes objects in one context, and calls on one queue."""

    def __init__(self, context, queue, build=None):
        self.context = context
        self.queue = queue
        self.build = build

    def buffer(self, size=512):
        return self.context.createBuffer(MEM_READ_WRITE, size)

    def sub_buffer(self):
        return self.buffer().createSubBuffer(MEM_READ_WRITE, 0, 4)

    def image(self, width=16, height=12, flags=MEM_READ_WRITE, **fields):
        return self.context.createImage(flags, {"width": width, "height": height, **fields})

    def sampler(self):
        return self.context.createSampler(False, ADDRESS_CLAMP, FILTER_NEAREST)

    def program(self):
        """Return a built program: the one that all tests share, if there is one."""
        if self.build:
            return self.build(SOURCE)
        program = self.context.createProgram(SOURCE)
        program.build()
        return program

    def kernel(self, name="plain"):
        """Return a kernel of `SOURCE`. Those that take just a buffer are ready to launch."""
        kernel = self.program().createKernel(name)
        if name in ("plain", "shaped"):
            kernel.setArg(0, self.buffer())
        return kernel

    def event(self):
        """Return the event of a command that has completed."""
        event = WebCLEvent()
        self.queue.enqueueMarker(event)
        self.queue.finish()
        return event

    def user_event(self, status=COMPLETE):
        event = self.context.createUserEvent()
        event.setStatus(status)
        return event

    def instances(self, interface):
        """Return a new object of each kind that has this interface, or the one there is."""
        device = self.queue.getInfo(QUEUE_DEVICE)
        makers = {
            "WebCLPlatform": [lambda: device.getInfo(DEVICE_PLATFORM)],
            "WebCLDevice": [lambda: device],
            "WebCLContext": [lambda: self.context],
            "WebCLCommandQueue": [self.context.createCommandQueue],
            "WebCLMemoryObject": [self.buffer, self.sub_buffer, self.image],
            "WebCLBuffer": [self.buffer],
            "WebCLImage": [self.image],
            "WebCLSampler": [self.sampler],
            "WebCLProgram": [self.program],
            "WebCLKernel": [self.kernel],
            "WebCLEvent": [self.event, self.user_event],
            "WebCLUserEvent": [self.context.createUserEvent],
        }
        return [make() for make in makers[interface]]

    def query(self, thing, method, name):
        """Ask an object one of its info queries."""
        needs_device = method in ("getBuildInfo", "getWorkGroupInfo")
        return getattr(thing, method)(*[self.queue.getInfo(QUEUE_DEVICE)] * needs_device, name)

    def arguments(self, method):
        """Return valid arguments for a method of the queue, by name."""
        makers = {
            "WebCLBuffer": self.buffer,
            "WebCLImage": self.image,
            "WebCLKernel": self.kernel,
            "WebCLEvent": WebCLEvent,
            "sequence<WebCLEvent>": lambda: [self.event()],
            "ArrayBufferView": host,
            "CLboolean": lambda: True,
        }
        objects = {name: make() for kind, make in makers.items() for name in parameters(method, kind)}
        return objects | NUMBERS.get(method, {})

    def call(self, method, blocking=True, **changes):
        """Make the valid call of a method of the queue, except for `changes`."""
        modes = dict.fromkeys(parameters(method, "CLboolean"), blocking)
        getattr(self.queue, method)(**(self.arguments(method) | modes | changes))


def things_on(root, index=0):
    """Return things in a context of all the root's devices, with a queue for one of them."""
    devices = devices_of(root)
    context = root.createContext(devices)
    return Things(context, context.createCommandQueue(devices[index]))
