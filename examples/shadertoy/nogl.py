"""Rendering on a machine with no OpenGL: the kernel paints a plain WebCL image, which is read back."""

from compute import Compute, ShadertoyError, failing_as

from webcl import Uint8Array, WebCL


class NoGraphics:
    """Takes the place of `Graphics` in `Compute.init`."""

    def gl(self) -> None:
        """There is no context to share with."""


class ComputeWithoutGL(Compute):
    """`Compute` for a context that shares with nothing."""

    def configure_image(self, width: int, height: int) -> None:
        """Make the image that the kernel paints."""
        with failing_as(ShadertoyError, f"Could not create a {width}x{height} image."):
            descriptor = {"width": width, "height": height}
            self.image = self.clTexture = self.clContext.createImage(WebCL.MEM_WRITE_ONLY, descriptor)

    def read_frame(self) -> bytes:
        """Paint one frame, and return its RGBA pixels."""
        self.enqueue_kernel()
        size = [self.TextureWidth, self.TextureHeight]
        pixels = Uint8Array(4 * size[0] * size[1])
        self.clQueue.enqueueReadImage(self.image, True, [0, 0], size, 0, pixels)
        return pixels.tobytes()
