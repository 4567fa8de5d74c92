"""The choices that let the port run on any device, and at any size."""

import platform
from collections.abc import Sequence
from importlib.metadata import distributions

from errors import ShadertoyError

from webcl import WebCL, WebCLDevice, WebCLKernel

LARGEST_GROUP = 256  # What kernels written for GPUs count on.


def best_device() -> WebCLDevice:
    """Return a GPU if there is one, and else any device. It is on the first platform."""
    if not (platforms := WebCL.getPlatforms()):
        raise ShadertoyError("There is no OpenCL device; `webcl info` says what to install.")
    devices = platforms[0].getDevices()
    return max(devices, key=lambda device: device.getInfo(WebCL.DEVICE_TYPE) == WebCL.DEVICE_TYPE_GPU)


def advice_for_speed() -> str | None:
    """Return what to tell a user whose frames are slow, if a quicker driver can be had."""
    driver = best_device().getInfo(WebCL.DEVICE_PLATFORM).getInfo(WebCL.PLATFORM_NAME)
    could_install = platform.machine() in ("x86_64", "AMD64") and not any(
        distributions(name="intel-opencl-rt")
    )
    if driver == "Portable Computing Language" and could_install:
        return 'Frames are slow. Try a smaller --size, or Intel\'s quicker CPU driver: pip install "webcl[intel]".'
    return None


def fit_group(kernel: WebCLKernel, largest: Sequence[int], size: Sequence[int]) -> list[int]:
    """Return a work-group that divides `size`: the one that the kernel requires, or one no bigger than `largest`."""
    required = kernel.getWorkGroupInfo(None, WebCL.KERNEL_COMPILE_WORK_GROUP_SIZE)[:2]
    if any(required):
        if size[0] % required[0] or size[1] % required[1]:
            raise ShadertoyError(
                f"the kernel requires a size that is a multiple of {required[0]}x{required[1]}"
            )
        return required
    width = largest_divisor(size[0], min(largest[0], LARGEST_GROUP))
    return [width, largest_divisor(size[1], min(largest[0] * largest[1], LARGEST_GROUP) // width)]


def largest_divisor(number: int, limit: int) -> int:
    """Return the largest divisor of `number` that is at most `limit`."""
    return next(divisor for divisor in range(limit, 0, -1) if number % divisor == 0)
