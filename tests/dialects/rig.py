"""A context with one program, and helpers that use nothing but WebCL 1.0."""

import threading

import numpy as np
import pytest

from tests.processes import TIMEOUT

SCALARS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"]
ECHOED = [*SCALARS, "float2", "float3", "float4", "int8", "uchar16"]

SOURCE = (
    "".join(f"kernel void echo_{t}(global {t}* out, {t} value) {{ *out = value; }}\n" for t in ECHOED)
    + """
    kernel void place(global int* out) { out[get_global_id(0)] = 100 * get_local_size(0) + get_global_id(0); }
    kernel void reverse(global int* data, local int* room) {
        room[get_local_id(0)] = data[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_local_id(0)] = room[get_local_size(0) - 1 - get_local_id(0)];
    }
    kernel void sample(global float4* out, read_only image2d_t image, sampler_t sampler) {
        *out = read_imagef(image, sampler, (int2)(1, 0));
    }
    """
)


class Rig:
    """`api` is `webcl` or `webcl.strict`."""

    def __init__(self, api):
        self.api = api
        self.root = self.new_root()
        self.context = self.root.createContext()
        [self.device] = self.context.getInfo(api.CONTEXT_DEVICES)
        self.platform = self.device.getInfo(api.DEVICE_PLATFORM)
        self.device_type = self.device.getInfo(api.DEVICE_TYPE)
        self.queue = self.context.createCommandQueue()
        self.program = self.context.createProgram(SOURCE)
        self.program.build()

    def new_root(self):
        """A `WebCL` object of its own, on which to enable extensions."""
        return type(self.api.WebCL)()

    def devices_of(self, context):
        return context.getInfo(self.api.CONTEXT_DEVICES)

    def buffer(self, numbers):
        data = np.array(numbers, np.int32)
        return self.context.createBuffer(self.api.MEM_READ_WRITE, data.nbytes, data)

    def read(self, buffer, dtype=np.int32):
        data = np.zeros(buffer.getInfo(self.api.MEM_SIZE), np.uint8)
        self.queue.enqueueReadBuffer(buffer, True, 0, data.size, data)
        return data.view(dtype).tolist()

    def need_images(self):
        if not self.device.getInfo(self.api.DEVICE_IMAGE_SUPPORT):
            pytest.skip("the device has no images")

    def image(self, pixels=None):
        """A 3 x 2 RGBA image of bytes."""
        self.need_images()
        return self.context.createImage(self.api.MEM_READ_WRITE, {"width": 3, "height": 2}, pixels)

    def pixels(self, image):
        data = np.zeros(24, np.uint8)
        self.queue.enqueueReadImage(image, True, [0, 0], [3, 2], 0, data)
        return data.tolist()

    def kernel(self, name, out, program=None):
        kernel = (program or self.program).createKernel(name)
        kernel.setArg(0, out)
        return kernel

    def run(self, kernel, size=1):
        self.queue.enqueueNDRangeKernel(kernel, 1, None, [size], [size])

    def echo(self, type_name, *arguments, method="setArg"):
        """What a kernel receives for a parameter of this type, set from `arguments`."""
        base = type_name.rstrip("0123456789")
        dtype = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "float": "f4"}[
            base.removeprefix("u")
        ]
        out = self.buffer([0] * 16)
        kernel = self.kernel(f"echo_{type_name}", out)
        getattr(kernel, method)(1, *arguments)
        self.run(kernel)
        numbers = self.read(out, dtype.replace("i", "u") if base.startswith("u") else dtype)
        return numbers[0] if base == type_name else numbers[: int(type_name.removeprefix(base))]

    def result_of(self, program, size=1):
        """The two integers that the kernel `f` of a built program leaves."""
        out = self.buffer([0, 0])
        self.run(self.kernel("f", out, program), size)
        return self.read(out)


class Calls:
    """A callback that keeps its arguments."""

    def __init__(self):
        self._called = threading.Event()

    def __call__(self, *arguments):
        self._arguments = arguments
        self._called.set()

    def wait(self):
        assert self._called.wait(TIMEOUT)
        return self._arguments
