"""What the window shows: the newest kernel that works, under a banner that says what is wrong with the file."""

import functools
import os
import textwrap
from pathlib import Path
from types import SimpleNamespace

from compute import Compute
from errors import KernelError, log
from graphics import Graphics
from PIL import Image, ImageDraw, ImageFont

from webcl import WebCLCommandQueue, WebCLException

LONGEST_FRAME = "5"  # Seconds, unless WEBCL_TIMEOUT says otherwise.


class Painter:
    """Call its methods where the GL context is current. Only `is_outdated` and `stop` are for any thread."""

    def __init__(self, kernel: Path, gfx: Graphics) -> None:
        self.kernel, self.gfx = kernel, gfx
        self.compute: SimpleNamespace | None = None  # The newest that has not failed.
        self.queue: WebCLCommandQueue | None = None  # That of the latest frame.
        self.problem = ""  # What is wrong with the file as it was last saved.
        self.size = (0, 0)
        self.version = self.file_version()

    def start(self) -> None:
        """Make the WebCL context, and build the kernel."""
        os.environ.setdefault("WEBCL_TIMEOUT", LONGEST_FRAME)
        log.info("OpenGL: %s", self.gfx.context.info["GL_RENDERER"])
        try:
            self.compute = self.load()
        except KernelError as error:
            self.report(error)

    def load(self) -> SimpleNamespace:
        """Build the file as it is now."""
        compute = Compute()
        try:
            compute.init(self.gfx, self.kernel, "compute")
        except OSError as error:
            raise KernelError(f"Could not read {self.kernel}: {error.strerror}.") from error
        return compute

    def paint(self, size: tuple[int, int], time: float) -> None:
        """Fill the window's back buffer."""
        if size != self.size:
            self.size = size
            texture = self.gfx.configure_shared_data(*size)
            if self.compute:
                self.compute.configure_shared_data(self.gfx, texture)
        if self.is_outdated():
            self.reload(time)
        elif self.compute:
            try:
                self.execute(self.compute, time)
            except KernelError as error:
                self.compute = None
                self.report(error)
        self.gfx.display(banner(self.problem, size[0]) if self.problem else None)

    def reload(self, time: float) -> None:
        """Try the file in a new `Compute`, so that a failure leaves the last good kernel in place."""
        self.version = self.file_version()
        try:
            candidate = self.load()
            candidate.configure_shared_data(self.gfx, self.gfx.texture)
            self.execute(candidate, time)
        except KernelError as error:
            self.report(error)
            return
        if not self.is_outdated():  # Or a further save may have cut its frame short.
            self.compute, self.problem = candidate, ""
            log.info("Reloaded %s", self.kernel)

    def execute(self, compute: SimpleNamespace, time: float) -> None:
        """Make the two calls that paint a frame."""
        self.queue = compute.getQueue()
        compute.resetKernelArgs(time, *self.size)
        try:
            compute.execute_kernel(self.gfx.gl())
        except WebCLException as error:
            raise KernelError(f"A frame of {self.kernel} did not finish.\n{error.message}") from error

    def stop(self) -> None:
        """Cut short the frame that is being painted."""
        if self.queue:
            self.queue.abort()

    def report(self, error: KernelError) -> None:
        """Show a problem in the terminal now, and in the window until it is mended."""
        self.problem = str(error)
        log.error("%s", error)

    def is_outdated(self) -> bool:
        """Tell whether the file has been saved since it was read."""
        return self.file_version() != self.version

    def file_version(self) -> tuple[int, int] | None:
        """Return something that changes when the file is saved."""
        try:
            status = self.kernel.stat()
        except OSError:  # Some editors remove the file for a moment as they save it.
            return None
        return status.st_mtime_ns, status.st_size


@functools.lru_cache(maxsize=1)
def banner(text: str, width: int) -> Image.Image:
    """Draw the start of `text` on a dark red strip, in a grid so that a compiler's carets line up."""
    cell, row, margin = 8, 19, 10
    columns = max((width - 2 * margin) // cell, 10)
    lines = [piece for line in text.splitlines()[:12] for piece in textwrap.wrap(line, columns)][:12]
    strip = Image.new("RGBA", (width, len(lines) * row + 2 * margin), (60, 0, 8, 230))
    pen, font = ImageDraw.Draw(strip), ImageFont.load_default(14)
    for y, line in enumerate(lines):
        for x, character in enumerate(line):
            centre = margin + (x + 0.5) * cell, margin + (y + 0.5) * row
            pen.text(centre, character, "white", font, anchor="mm")
    return strip
