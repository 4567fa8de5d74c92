"""All the WebCL of the example: a port of `examples/shadertoy/compute.js` from node-webcl 0.8.

It has the original's function and variable names, and makes the same WebCL calls in the same order and
the same 2013 spelling. Each of the two places where it departs is marked "Departure".
"""

from __future__ import annotations

import itertools
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from webcl import WebCL, WebCLException

if TYPE_CHECKING:
    import moderngl
    from graphics import Graphics, WebGL
    from nogl import NoGraphics

    from webcl import WebCLImage, WebCLKernel, WebCLPlatform

SIGNATURE = "kernel void compute(write_only image2d_t picture, float time)"

log = logging.getLogger("shadertoy")


class ShadertoyError(Exception):
    """A failure that the user can put right, with a message meant for them."""


class KernelError(ShadertoyError):
    """A failure that editing the kernel file can put right."""


@contextmanager
def failing_as(kind: type[ShadertoyError], message: str) -> Iterator[None]:
    """Stand for the original's `try {...} catch (err) { throw message + err; }`."""
    try:
        yield
    except WebCLException as error:
        raise kind(f"{message}\n{error.name}: {error.message}") from error


class Compute:
    """Runs a kernel that paints a shared texture."""

    clTexture: WebCLImage | None = None

    def init(self, gfx: Graphics | NoGraphics, kernel_id: Path, kernel_name: str) -> None:
        """Make a WebCL context that shares with `gfx`, and build the kernel in the file `kernel_id`."""
        gl = gfx.gl()
        self.COMPUTE_KERNEL_ID = kernel_id
        self.COMPUTE_KERNEL_NAME = kernel_name

        with failing_as(ShadertoyError, "Could not create a context."):
            platformList = WebCL.getPlatforms()
            clDeviceType = self.create_context(list(platformList), gl)

        device_ids = self.clContext.getInfo(WebCL.CONTEXT_DEVICES)
        self.clDevice = next(each for each in device_ids if each.getInfo(WebCL.DEVICE_TYPE) & clDeviceType)

        if not self.clDevice.getInfo(WebCL.DEVICE_IMAGE_SUPPORT):
            raise ShadertoyError("This device has no images; choose another with WEBCL_DEVICE.")

        with failing_as(ShadertoyError, "Could not create a command queue."):
            self.clQueue = self.clContext.createCommandQueue(self.clDevice, 0)

        info = self.clDevice.getInfo
        log.info("Device: %s, %s", info(WebCL.DEVICE_VENDOR), info(WebCL.DEVICE_NAME))
        log.debug("  global cache:    %d kB", info(WebCL.DEVICE_GLOBAL_MEM_CACHE_SIZE) / 1024)
        log.debug("  local memory:    %d kB", info(WebCL.DEVICE_LOCAL_MEM_SIZE) / 1024)
        log.debug("  compute units:   %d", info(WebCL.DEVICE_MAX_COMPUTE_UNITS))
        log.debug("  work-item sizes: %s", info(WebCL.DEVICE_MAX_WORK_ITEM_SIZES))
        log.debug("  work-group size: %d", info(WebCL.DEVICE_MAX_WORK_GROUP_SIZE))

        self.init_cl_buffers()
        self.init_cl_kernels()

    def create_context(self, platformList: list[WebCLPlatform], gl: WebGL | None) -> int:
        """Set `clContext`, and return the device type it was asked for.

        Departure: the original gives up unless the first platform has a GPU. Here a GPU on any platform
        comes first, and then any device at all.
        """
        types = (WebCL.DEVICE_TYPE_GPU, WebCL.DEVICE_TYPE_CPU, WebCL.DEVICE_TYPE_ACCELERATOR)
        for clDeviceType, platform in itertools.product(types, platformList):
            try:
                self.clContext = WebCL.createContext(
                    {"deviceType": clDeviceType, "shareGroup": gl, "platform": platform}
                )
            except WebCLException as error:
                if error.name != "DEVICE_NOT_FOUND":
                    raise
            else:
                return clDeviceType
        raise ShadertoyError("There is no OpenCL device; `webcl info` says what to install.")

    def init_cl_kernels(self) -> None:
        """Read and build the kernel file."""
        path = self.COMPUTE_KERNEL_ID
        try:
            source = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise KernelError(f"Could not read {path}: {error.strerror}.") from error
        if not source.strip():
            raise KernelError(f"{path} is empty. It must define\n    {SIGNATURE}")

        with failing_as(KernelError, f"{path} is not a program."):
            self.clProgram = self.clContext.createProgram(source)

        try:
            self.clProgram.build(self.clDevice, "-cl-fast-relaxed-math -cl-mad-enable -DMAC")
        except WebCLException as error:
            build_log = self.clProgram.getBuildInfo(self.clDevice, WebCL.PROGRAM_BUILD_LOG)
            raise KernelError(f"{path} does not build:\n{build_log.strip() or error.message}") from error

        with self.failing_as_misdeclared():
            self.clKernel = self.clProgram.createKernel(self.COMPUTE_KERNEL_NAME)

        info, device = self.clKernel.getWorkGroupInfo, self.clDevice
        self.max_workgroup_size: int = info(device, WebCL.KERNEL_WORK_GROUP_SIZE)
        self.warp_size: int = info(device, WebCL.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        log.debug("Kernel: %s", path)
        log.debug("  work-group size: %d", self.max_workgroup_size)
        log.debug("  local memory:    %d bytes", info(device, WebCL.KERNEL_LOCAL_MEM_SIZE))
        log.debug("  private memory:  %d bytes", info(device, WebCL.KERNEL_PRIVATE_MEM_SIZE))
        log.debug("  warp size:       %d", self.warp_size)

    def resetKernelArgs(self, time: float, image_width: int, image_height: int) -> None:
        """Set the arguments for the frame at `time`, in seconds."""
        self.TextureWidth = image_width
        self.TextureHeight = image_height

        with self.failing_as_misdeclared():
            self.clKernel.setArg(0, self.clTexture)
            self.clKernel.setArg(1, time, WebCL.type.FLOAT)

    def init_cl_buffers(self) -> None:
        """Create the buffers that the kernel needs: none, here as in the original."""

    def configure_shared_data(self, gfx: Graphics, glTexture: moderngl.Texture) -> WebCLImage:
        """Make the image that stands for `glTexture`, in place of the last one."""
        gl = gfx.gl()

        if self.clTexture:
            self.clTexture.release()
        self.clTexture = None
        with failing_as(ShadertoyError, "Could not share the texture."):
            self.clTexture = self.clContext.createFromGLTexture(
                WebCL.MEM_WRITE_ONLY, gl.TEXTURE_2D, 0, glTexture
            )

        return self.clTexture

    def execute_kernel(self, gl: WebGL) -> None:
        """Paint one frame into the texture."""
        assert self.clTexture is not None
        gl.flush()
        self.clQueue.enqueueAcquireGLObjects(self.clTexture)

        try:
            self.enqueue_kernel()
        finally:
            self.clQueue.enqueueReleaseGLObjects(self.clTexture)
            self.clQueue.flush()

    def enqueue_kernel(self) -> None:
        """Run one work-item for each pixel.

        Departure: the original pads the range to whole groups of the largest size, with `clu.DivUp`.
        Kernels take their resolution from the range, so that stretches the picture and crops it. Here the
        group is made to fit the range, and kept to the 256 items that kernels written for GPUs count on.
        """
        global_ = [self.TextureWidth, self.TextureHeight]
        group_size = min(self.max_workgroup_size, 256)
        local = [largest_divisor(global_[0], min(self.warp_size, group_size))]
        local += [largest_divisor(global_[1], group_size // local[0])]
        required = self.clKernel.getWorkGroupInfo(self.clDevice, WebCL.KERNEL_COMPILE_WORK_GROUP_SIZE)
        if any(required):
            local = required[:2]
            if global_[0] % local[0] or global_[1] % local[1]:
                raise ShadertoyError(
                    f"the kernel requires a size that is a multiple of {local[0]}x{local[1]}"
                )

        with self.failing_as_misdeclared():
            self.clQueue.enqueueNDRangeKernel(self.clKernel, None, global_, local)

    def getKernel(self) -> WebCLKernel:
        """Return the kernel, for a caller that has more arguments to set."""
        return self.clKernel

    def clean(self) -> None:
        """Do nothing, as the original does: WebCL objects free themselves when dropped."""

    def failing_as_misdeclared(self) -> AbstractContextManager[None]:
        """Report a failure together with the declaration that a kernel needs."""
        return failing_as(KernelError, f"Could not run {self.COMPUTE_KERNEL_ID} as\n    {SIGNATURE}")


def largest_divisor(number: int, limit: int) -> int:
    """Return the largest divisor of `number` that is at most `limit`."""
    return next(divisor for divisor in range(limit, 0, -1) if number % divisor == 0)
