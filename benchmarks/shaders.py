"""A frame of each of the example's kernels, against the same source on plain pyopencl, on every device.

Run `python -m benchmarks.shaders`. Times are taken as in `benchmarks.kernels`, once the kernel has earned its variant.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pyopencl as cl

import webcl
from benchmarks.kernels import Launch, least_times, same_device, time_on_pyopencl, time_on_webcl
from benchmarks.timing import Row
from webcl._kernels import tiers

KERNELS = Path(__file__).parent.parent / "examples" / "shadertoy" / "kernels"
OPTIONS = "-cl-fast-relaxed-math -cl-mad-enable"
SIZE, GROUP, TIME = (480, 272), (32, 4), np.float32(1)


def on_webcl(device: webcl.WebCLDevice, source: str) -> Launch:
    context = webcl.createContext(device)
    queue = context.createCommandQueue(None, webcl.QUEUE_PROFILING_ENABLE)
    program = context.createProgram(source)
    program.build(None, OPTIONS)
    kernel = program.createKernel("compute")
    kernel.setArg(0, context.createImage(webcl.MEM_WRITE_ONLY, {"width": SIZE[0], "height": SIZE[1]}))
    kernel.setArg(1, TIME)
    return partial(time_on_webcl, queue, kernel, SIZE, GROUP)


def on_pyopencl(device: cl.Device, source: str) -> Launch:
    context = cl.Context([device])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    kernel = cl.Kernel(cl.Program(context, source).build(OPTIONS), "compute")
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    image = cl.create_image(context, cl.mem_flags.WRITE_ONLY, rgba, SIZE)
    return partial(time_on_pyopencl, queue, kernel, SIZE, GROUP, image, TIME)


def main() -> None:
    tiers.PRICE = 0
    for device in (each for platform in webcl.getPlatforms() for each in platform.getDevices()):
        print(device.getInfo(webcl.DEVICE_NAME), device.getInfo(webcl.DRIVER_VERSION))
        for name in ("silk", "aurora", "orrery"):
            source = (KERNELS / f"{name}.cl").read_text(encoding="utf-8")
            safe, plain = least_times([on_webcl(device, source), on_pyopencl(same_device(device), source)], 1)
            print(Row(name, safe / 1e9, "plain pyopencl", plain / 1e9, 1.05), flush=True)


if __name__ == "__main__":
    main()
