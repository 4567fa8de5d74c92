"""A program as it comes from JavaScript, older forms and all. mypy must accept it, and it must run."""

from typing import assert_type

import webcl
from webcl import Float32Array, Uint8Array, WebCL, WebCLEvent, clu

SOURCE = """
kernel void scale(global float* data, float factor, uint count) {
    if (get_global_id(0) < count) data[get_global_id(0)] *= factor;
}
"""


def describe(device: webcl.WebCLDevice) -> str:
    platform = device.getInfo(webcl.DEVICE_PLATFORM)
    return device.getInfo(webcl.DEVICE_NAME).strip() + " on " + platform.getInfo(webcl.PLATFORM_NAME).strip()


platforms = WebCL.getPlatforms()
context = WebCL.createContext({"platform": platforms[0], "deviceType": WebCL.DEVICE_TYPE_DEFAULT})
device = assert_type(context.getInfo(webcl.CONTEXT_DEVICES)[0], webcl.WebCLDevice)
assert_type(context.getInfo(WebCL.CL_CONTEXT_DEVICES)[0].getInfo(WebCL.DEVICE_MAX_COMPUTE_UNITS), int)
print(describe(device), "of", platforms.length)

program = context.createProgram(SOURCE)
try:
    program.build(device, "-cl-mad-enable")
except webcl.WebCLException as error:
    raise SystemExit(error.name + program.getBuildInfo(device, WebCL.PROGRAM_BUILD_LOG).strip()) from error

data = Float32Array([1, 2, 3])
with context.createCommandQueue(device, WebCL.QUEUE_PROFILING_ENABLE) as queue:
    buffer = context.createBuffer(WebCL.MEM_READ_WRITE | WebCL.MEM_COPY_HOST_PTR, data.byteLength, data)
    kernel = program.createKernel("scale")
    kernel.setArg(0, buffer)
    kernel.setArg(1, 2.5, WebCL.type.FLOAT)
    kernel.setArg(2, webcl.Uint32Array([data.length]))
    group = clu.min(2, kernel.getWorkGroupInfo(device, WebCL.KERNEL_WORK_GROUP_SIZE))
    launched = WebCLEvent()
    queue.enqueueNDRangeKernel(kernel, 1, None, [clu.roundUp(group, data.length)], [group], None, launched)
    queue.enqueueNDRangeKernel(kernel, None, [data.length])
    read = queue.enqueueReadBuffer(buffer, False, 0, data.byteLength, data, [])
    WebCL.waitForEvents([launched, read])
    assert_type(launched.getInfo(WebCL.EVENT_CONTEXT), webcl.WebCLContext)
    assert_type(launched.getProfilingInfo(WebCL.PROFILING_COMMAND_END), int)

    if device.getInfo(WebCL.DEVICE_IMAGE_SUPPORT):
        image = context.createImage(WebCL.MEM_READ_ONLY, {"size": [2, 2], "order": WebCL.RGBA})
        queue.enqueueWriteImage(image, True, [0, 0, 0], [image.getInfo().width, 2, 1], 0, 0, Uint8Array(16))

print(data.join(" "))
