"""Rendering on a machine with no OpenGL: the kernel paints a plain WebCL image, which is read back."""

from pathlib import Path

from compute import Compute
from errors import MUST_DEFINE, KernelError, ShadertoyError
from fitting import fit_group

from webcl import Uint8Array, WebCL, WebCLException


class PlainImage:
    """Takes the place of `Graphics` and its texture."""

    def __init__(self, kernel: Path, size: tuple[int, int]) -> None:
        compute = Compute()
        compute.init(self, kernel, "compute")
        self.file, self.size = kernel, size
        self.kernel, self.queue = compute.getKernel(), compute.getQueue()
        context = self.kernel.getInfo(WebCL.KERNEL_CONTEXT)
        try:
            self.image = context.createImage(WebCL.MEM_WRITE_ONLY, {"width": size[0], "height": size[1]})
        except WebCLException as error:
            raise ShadertoyError(f"Could not create a {size[0]}x{size[1]} image.\n{error}") from error

    def gl(self) -> None:
        """There is no context to share with."""

    def paint(self, time: float) -> bytes:
        """Paint one frame, and return its RGBA pixels."""
        largest = [self.kernel.getWorkGroupInfo(None, WebCL.KERNEL_WORK_GROUP_SIZE), 1]
        try:
            self.kernel.setArg(0, self.image)
            self.kernel.setArg(1, time, WebCL.type.FLOAT)
            self.queue.enqueueNDRangeKernel(
                self.kernel, None, self.size, fit_group(self.kernel, largest, self.size)
            )
        except WebCLException as error:
            raise KernelError(f"Could not run {self.file}.\n{error}{MUST_DEFINE}") from error
        pixels = Uint8Array(4 * self.size[0] * self.size[1])
        self.queue.enqueueReadImage(self.image, True, [0, 0], self.size, 0, pixels)
        return pixels.tobytes()
