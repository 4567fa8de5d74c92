"""Painting into plain WebCL images, which are read back: with no OpenGL, or for a kernel that takes `previous`."""

from errors import MUST_DEFINE, KernelError, ShadertoyError
from fitting import fit_group
from inputs import Frame, Inputs

from webcl import Uint8Array, WebCL, WebCLCommandQueue, WebCLException

SHOW = """kernel void show(write_only image2d_t picture, read_only image2d_t floats) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(picture, pixel, read_imagef(floats, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, pixel));
}"""


class PlainImages:
    """With feedback, the kernel paints two images of floats in turn, and a second kernel turns each into bytes."""

    def __init__(self, inputs: Inputs, queue: WebCLCommandQueue, size: tuple[int, int]) -> None:
        self.inputs, self.queue, self.size = inputs, queue, size
        context = queue.getInfo(WebCL.QUEUE_CONTEXT)
        shape = {"width": size[0], "height": size[1]}
        try:
            self.picture = context.createImage(WebCL.MEM_WRITE_ONLY, shape)
            self.floats = [
                context.createImage(WebCL.MEM_READ_WRITE, shape | {"channelType": WebCL.FLOAT})
                for _ in range(2 if "previous" in inputs.positions else 0)
            ]
        except WebCLException as error:
            raise ShadertoyError(f"Could not create a {size[0]}x{size[1]} image.\n{error}") from error
        if self.floats:
            program = context.createProgram(SHOW)
            program.build()
            self.show = program.createKernel("show")
            self.show.setArg(0, self.picture)

    def paint(self, frame: Frame) -> bytes:
        """Paint one frame, and return its RGBA pixels."""
        self.floats.reverse()
        kernel, (target, previous) = self.inputs.kernel, self.floats or (self.picture, None)
        width = kernel.getWorkGroupInfo(None, WebCL.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        largest = [width, kernel.getWorkGroupInfo(None, WebCL.KERNEL_WORK_GROUP_SIZE) // width]
        try:
            kernel.setArg(0, target)
            kernel.setArg(1, frame.time, WebCL.type.FLOAT)
            self.inputs.set(frame, previous)
            self.queue.enqueueNDRangeKernel(kernel, None, self.size, fit_group(kernel, largest, self.size))
        except WebCLException as error:
            raise KernelError(f"Could not run the kernel.\n{error}{MUST_DEFINE}") from error
        if self.floats:
            self.show.setArg(1, target)
            self.queue.enqueueNDRangeKernel(self.show, None, self.size, None)
        pixels = Uint8Array(4 * self.size[0] * self.size[1])
        self.queue.enqueueReadImage(self.picture, True, [0, 0], self.size, 0, pixels)
        return pixels.tobytes()
