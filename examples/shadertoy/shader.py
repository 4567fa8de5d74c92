"""A kernel file that has been built, and is ready to paint."""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from compute import Compute
from errors import KernelError
from inputs import Channel, Frame, Inputs
from plain import PlainImages

from webcl import WebCLCommandQueue, WebCLException

if TYPE_CHECKING:
    from graphics import Graphics


class Shader:
    """It paints the texture of `gfx`, if there is one. Call `resize` whenever that has been replaced."""

    def __init__(self, file: Path, channels: Sequence[Channel], gfx: "Graphics | None") -> None:
        self.file, self.gfx, self.compute = file, gfx, Compute()
        try:
            self.compute.init(gfx or SimpleNamespace(gl=lambda: None), file, "compute")
        except OSError as error:
            raise KernelError(f"Could not read {file}: {error.strerror}.") from error
        self.queue: WebCLCommandQueue = self.compute.getQueue()
        self.inputs = Inputs(self.compute.getKernel(), self.queue, channels)
        self.has_feedback = "previous" in self.inputs.positions
        self.plain: PlainImages | None = None

    def resize(self, size: tuple[int, int]) -> None:
        self.size = size
        if self.gfx and not self.has_feedback:
            self.compute.configure_shared_data(self.gfx, self.gfx.texture)
        else:
            self.plain = PlainImages(self.inputs, self.queue, size)

    def paint(self, frame: Frame) -> None:
        try:
            if self.plain:
                self.painted = self.plain.paint(frame)
                if self.gfx:
                    self.gfx.texture.write(self.painted)
            elif self.gfx:
                self.compute.resetKernelArgs(frame.time, *self.size)
                self.inputs.set(frame)
                self.compute.execute_kernel(self.gfx.gl())
        except WebCLException as error:
            raise KernelError(f"A frame of {self.file} did not finish.\n{error.message}") from error

    def render(self, frame: Frame) -> bytes:
        """Paint a frame, and return its RGBA pixels, with the bottom row first."""
        self.paint(frame)
        return self.gfx.texture.read() if self.gfx else self.painted
