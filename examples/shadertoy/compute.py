"""All the WebCL of the example: `examples/shadertoy/compute.js` from node-webcl 0.8, statement by statement.

It has the original's names, and its calls in their 2013 spelling. Each place where it differs is marked "Departure".
"""

from __future__ import annotations

from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from errors import MUST_DEFINE, KernelError, ShadertoyError, log
from fitting import best_device, fit_group

from webcl import WebCL, WebCLException

if TYPE_CHECKING:
    from graphics import Graphics, WebGL
    from moderngl import Texture

    from webcl import WebCLCommandQueue, WebCLContext, WebCLDevice, WebCLImage, WebCLKernel, WebCLProgram


def Compute() -> SimpleNamespace:
    """Return the functions that set up, and run, a kernel which paints a texture."""
    clContext: WebCLContext
    clQueue: WebCLCommandQueue
    clProgram: WebCLProgram | None
    clDevice: WebCLDevice
    clDeviceType = best_device().getInfo(WebCL.DEVICE_TYPE)  # Departure: the original insists on a GPU.
    clTexture: WebCLImage | None = None
    clKernel: WebCLKernel
    max_workgroup_size = warp_size = 0
    TextureWidth = TextureHeight = 0
    COMPUTE_KERNEL_ID: Path
    COMPUTE_KERNEL_NAME: str

    def init(gfx: Graphics, kernel_id: Path, kernel_name: str) -> None:
        """Make a context that shares with `gfx`, and build the kernel `kernel_name` of the file `kernel_id`."""
        nonlocal COMPUTE_KERNEL_ID, COMPUTE_KERNEL_NAME, clContext, clDevice, clQueue
        log.debug("Starting WebCL")
        gl = gfx.gl()
        if kernel_id is None or kernel_name is None:
            raise ShadertoyError("init needs a kernel's file and its name.")

        COMPUTE_KERNEL_ID = kernel_id
        COMPUTE_KERNEL_NAME = kernel_name

        platformList = WebCL.getPlatforms()
        platform = platformList[0]

        try:
            clContext = WebCL.createContext(
                {"deviceType": clDeviceType, "shareGroup": gl, "platform": platform}
            )
        except WebCLException as err:
            raise ShadertoyError(f"Could not create a context.\n{err}") from err

        device_ids = clContext.getInfo(WebCL.CONTEXT_DEVICES)
        if not device_ids:
            raise ShadertoyError("The context has no devices.")

        device_found = False
        for i in range(device_ids.length):
            device_type = device_ids[i].getInfo(WebCL.DEVICE_TYPE)
            if device_type == clDeviceType:
                clDevice = device_ids[i]
                device_found = True
                break

        if not device_found:
            raise ShadertoyError("The context has no device of the type that was asked for.")

        if not clDevice.getInfo(WebCL.DEVICE_IMAGE_SUPPORT):
            raise ShadertoyError("This device has no images; choose another with WEBCL_DEVICE.")

        try:
            clQueue = clContext.createCommandQueue(clDevice, 0)
        except WebCLException as ex:
            raise ShadertoyError(f"Could not create a command queue.\n{ex}") from ex

        vendor_name = clDevice.getInfo(WebCL.DEVICE_VENDOR)
        device_name = clDevice.getInfo(WebCL.DEVICE_NAME)
        log.debug("  Using %s %s", vendor_name, device_name)

        log.debug("    global cache:    %d kB", clDevice.getInfo(WebCL.DEVICE_GLOBAL_MEM_CACHE_SIZE) / 1024)
        log.debug("    local memory:    %d kB", clDevice.getInfo(WebCL.DEVICE_LOCAL_MEM_SIZE) / 1024)
        log.debug("    compute units:   %d", clDevice.getInfo(WebCL.DEVICE_MAX_COMPUTE_UNITS))
        log.debug("    work-item sizes: %s", clDevice.getInfo(WebCL.DEVICE_MAX_WORK_ITEM_SIZES))
        log.debug("    work-group size: %d", clDevice.getInfo(WebCL.DEVICE_MAX_WORK_GROUP_SIZE))

        init_cl_buffers()
        init_cl_kernels()

    def init_cl_kernels() -> None:
        """Read and build the kernel file."""
        nonlocal clProgram, clKernel, max_workgroup_size, warp_size
        log.debug("  Making the kernel")

        clProgram = None

        # Departure: the original has a second branch here, which in a browser reads a <script> element.
        log.debug("    file:            %s", COMPUTE_KERNEL_ID)
        source = COMPUTE_KERNEL_ID.read_text(encoding="utf-8-sig", errors="replace")
        if not source:
            raise KernelError(f"{COMPUTE_KERNEL_ID} is empty.{MUST_DEFINE}")

        try:
            clProgram = clContext.createProgram(source)
        except WebCLException as ex:
            raise KernelError(f"{COMPUTE_KERNEL_ID} is not a program.\n{ex}") from ex

        try:
            clProgram.build(clDevice, "-cl-fast-relaxed-math -cl-mad-enable -DMAC")
        except WebCLException as err:
            raise KernelError(
                f"{COMPUTE_KERNEL_ID} does not build:\n"
                + clProgram.getBuildInfo(clDevice, WebCL.PROGRAM_BUILD_LOG).strip()
            ) from err

        try:
            clKernel = clProgram.createKernel(COMPUTE_KERNEL_NAME)
        except WebCLException as ex:
            raise KernelError(f"Could not find the kernel in {COMPUTE_KERNEL_ID}.\n{ex}{MUST_DEFINE}") from ex

        max_workgroup_size = clKernel.getWorkGroupInfo(clDevice, WebCL.KERNEL_WORK_GROUP_SIZE)
        warp_size = clKernel.getWorkGroupInfo(clDevice, WebCL.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        log.debug("    work-group size: %d", max_workgroup_size)
        log.debug("    local bytes:     %d", clKernel.getWorkGroupInfo(clDevice, WebCL.KERNEL_LOCAL_MEM_SIZE))
        log.debug(
            "    private bytes:   %d", clKernel.getWorkGroupInfo(clDevice, WebCL.KERNEL_PRIVATE_MEM_SIZE)
        )
        log.debug("    warp size:       %d", warp_size)

    def resetKernelArgs(time: float, image_width: int, image_height: int) -> None:
        """Set the arguments for the frame at `time`, in seconds."""
        nonlocal TextureWidth, TextureHeight
        TextureWidth = image_width
        TextureHeight = image_height

        try:
            clKernel.setArg(0, clTexture)
            clKernel.setArg(1, time, WebCL.type.FLOAT)
        except WebCLException as err:
            raise KernelError(
                f"Could not set the arguments of {COMPUTE_KERNEL_ID}.\n{err}{MUST_DEFINE}"
            ) from err

    def init_cl_buffers() -> None:
        """Create the buffers that the kernel needs: none."""

    def configure_shared_data(gfx: Graphics, glTexture: Texture) -> WebCLImage:
        """Make the image that stands for `glTexture`, in place of the last one."""
        nonlocal clTexture
        gl = gfx.gl()

        if clTexture:
            clTexture.release()
        clTexture = None
        try:
            clTexture = clContext.createFromGLTexture(WebCL.MEM_WRITE_ONLY, gl.TEXTURE_2D, 0, glTexture)
        except WebCLException as ex:
            raise ShadertoyError(f"Could not share the texture.\n{ex}") from ex

        return clTexture

    def execute_kernel(gl: WebGL) -> None:
        """Paint one frame into the texture."""
        gl.flush()
        clQueue.enqueueAcquireGLObjects(clTexture)  # type: ignore[arg-type]

        local = [0, 0]
        local[0] = warp_size
        local[1] = max_workgroup_size // local[0]
        # Departure: the original pads the range to whole groups, with clu.DivUp. Kernels take their resolution from
        # the range, so that stretches the picture and crops it. Here the group is made to fit the range.
        global_ = [TextureWidth, TextureHeight]
        local = fit_group(clKernel, local, global_)

        try:
            clQueue.enqueueNDRangeKernel(clKernel, None, global_, local)
        except WebCLException as err:
            raise KernelError(f"Could not run {COMPUTE_KERNEL_ID}.\n{err}{MUST_DEFINE}") from err

        clQueue.enqueueReleaseGLObjects(clTexture)  # type: ignore[arg-type]
        clQueue.flush()

    return SimpleNamespace(
        init=init,
        configure_shared_data=configure_shared_data,
        resetKernelArgs=resetKernelArgs,
        execute_kernel=execute_kernel,
        getKernel=lambda: clKernel,
        getQueue=lambda: clQueue,  # Departure: the window stops a frame through this.
        clean=lambda: None,
    )
